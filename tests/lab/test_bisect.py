"""Real npm, with a registry of our own on loopback, whose package runs the sample agent."""

import io
import json
import shlex
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from ptyscope.lab.bisect import Bisection, Trial
from ptyscope.lab.providers import sample_agent
from support import cli, cli_json, need
from support.lab import need_namespace

GOOD, BAD = (f"exec {shlex.join(sample_agent.command(f))}" for f in ([], ["duplicate-rows"]))
RELEASES = {"1.8.0": GOOD, "1.9.0": GOOD, "1.10.0-rc.1": BAD, "1.10.0": "exit 3"}
RELEASES |= {"1.11.0": BAD, "1.12.0": BAD}
BISECT = ["bisect", "--provider", "toy.toml", "--rule", "rows-duplicated"]


def tarball(version):
    manifest = json.dumps({"name": "toy", "version": version, "bin": {"toy": "toy"}})
    files = {"package.json": manifest, "toy": f"#!/bin/sh\n{RELEASES[version]}\n"}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size, entry.mode = len(text.encode()), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        url = f"http://{self.headers['host']}"
        versions = {
            v: {
                "name": "toy",
                "version": v,
                "bin": {"toy": "toy"},
                "dist": {"tarball": f"{url}/{v}.tgz"},
            }
            for v in RELEASES
        }
        listing = {"name": "toy", "versions": versions, "dist-tags": {"latest": "1.12.0"}}
        is_a_file = self.path.endswith(".tgz")
        self.send_response(200)
        self.end_headers()
        self.wfile.write(tarball(self.path[1:-4]) if is_a_file else json.dumps(listing).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def registry(monkeypatch, tmp_path):
    need("npm")
    need_namespace()
    Path("toy.toml").write_text(
        'command = ["toy"]\nready = "Type a message"\nscripted = {}\n'
        'install = { package = "toy", version = "1.12.0", executable = ".bin/toy" }'
    )
    Path("ptyscope.toml").write_text("[lab]\nquiet_ms = 200")
    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("npm_config_registry", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("npm_config_noproxy", "127.0.0.1")
        monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm"))
        monkeypatch.setenv("PTYSCOPE_CACHE", str(tmp_path / "cache"))
        yield
        server.shutdown()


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
        "from 1.8.0 to 1.12.0" in cli(*BISECT, "--good", "0.1", "--bad", "latest", status=2).stderr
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
