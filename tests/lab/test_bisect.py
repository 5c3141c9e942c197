"""Real npm, with a registry of our own on loopback, whose package runs the sample agent."""

import shlex
from pathlib import Path

import pytest

from ptyscope.lab.bisect import Bisection, Trial
from ptyscope.lab.providers import sample_agent
from support import cli, cli_json
from support.registry import serving

GOOD, BAD = (f"exec {shlex.join(sample_agent.command(f))}" for f in ([], ["duplicate-rows"]))
RELEASES = {"1.8.0": GOOD, "1.9.0": GOOD, "1.10.0-rc.1": BAD, "1.10.0": "exit 3"}
RELEASES |= {"1.11.0": BAD, "1.12.0": BAD, "2.0.0": GOOD}
TAGS = {"latest": "1.12.0", "stable": "1.9.0", "next": "1.10.0-rc.1"}
BISECT = ["bisect", "--provider", "toy.toml", "--rule", "rows-duplicated"]


@pytest.fixture
def registry(monkeypatch):
    Path("toy.toml").write_text(
        'command = ["toy"]\nready = "Type a message"\nscripted = {}\n'
        'install = { package = "toy", version = "1.12.0", executable = ".bin/toy" }'
    )
    Path("ptyscope.toml").write_text("[lab]\nquiet_ms = 200")
    scripts = {version: f"#!/bin/sh\n{command}\n" for version, command in RELEASES.items()}
    with serving(scripts, TAGS, monkeypatch):
        yield


@pytest.mark.slow
def test_latest_stable_and_next_are_npms_tags_and_not_the_highest_version(registry):
    found = cli_json(*BISECT, "--good", "stable", "--bad", "next")
    assert (found["last_good"], found["first_bad"]) == ("1.9.0", "1.10.0-rc.1")
    said = cli(*BISECT, "--good", "beta", "--bad", "latest", status=2).stderr
    assert 'toy has no tag "beta" on npm; it has latest, stable, next' in said


@pytest.mark.slow
def test_it_checks_both_ends_skips_what_does_not_start_and_resumes(registry):
    said = cli(*BISECT, "--good", "1.12.0", "--bad", "1.8.0", status=1).stderr
    assert "--good 1.12.0 is bad" in said
    found = cli_json(*BISECT, "--good", "1.8.0", "--bad", "latest")
    assert [(t["version"], t["verdict"], t["reused"]) for t in found["trials"]] == [
        ("1.8.0", "good", False),
        ("1.12.0", "bad", True),
        ("1.10.0", "skipped", False),
        ("1.9.0", "good", False),
        ("1.11.0", "bad", False),
    ]
    assert (found["last_good"], found["first_bad"]) == ("1.9.0", "1.11.0")
    assert {finding["rule"] for finding in found["diff"]["new_findings"]} == {"rows-duplicated"}
    again = cli(*BISECT, "--good", "1.8.0", "--bad", "1.12.0").stdout.splitlines()
    assert (again[-3], again[-1][-15:]) == ("good 1.9.0", "skipped: 1.10.0")
    assert len(cli_json("runs")) == 5
    unjudged = ["--rule", "pixels-match", "--good", "1.8.0", "--bad", "1.12.0"]
    assert "applied at no state" in cli(*BISECT, *unjudged, status=1).stderr
    assert (
        "from 1.8.0 to 2.0.0" in cli(*BISECT, "--good", "0.1", "--bad", "latest", status=2).stderr
    )


@pytest.mark.parametrize("first_bad", range(1, 20))
@pytest.mark.parametrize("broken", [(), (10,), range(5, 15)])
def test_the_search_ends_on_the_neighbours_of_the_change(first_bad, broken):
    def verdict(number):
        return "skipped" if number in broken else "bad" if number >= first_bad else "good"

    bisection = Bisection([str(number) for number in range(20)])
    bisection.trials = {end: Trial(end, verdict(int(end)), "") for end in ("0", "19")}
    while bisection.untried:
        version = bisection.next_to_try()
        bisection.trials[version] = Trial(version, verdict(int(version)), "")
    assert int(bisection.last_good.version) == max(n for n in range(20) if verdict(n) == "good")
    assert int(bisection.first_bad.version) == min(n for n in range(20) if verdict(n) == "bad")
    assert len(bisection.trials) <= 2 + (8 + len(broken) if broken else 5)
