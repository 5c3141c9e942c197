import json
import os
import sys
from pathlib import Path

import pytest

from ptyscope.api import PtyscopeError
from ptyscope.audit.configuration import Configuration
from ptyscope.lab import runner as lab_api
from ptyscope.lab.experiment import Conditions
from ptyscope.lab.providers.installer import Program
from ptyscope.lab.providers.launch import Launch, fill_within
from ptyscope.lab.providers.profiles import choose, load_profiles
from ptyscope.lab.scenario import load_scenario
from ptyscope.projection.conversation import count_responses
from support import cli, cli_json, is_running, need
from support.lab import MORE_STATES, STATES, lab, need_namespace, need_window, outcomes, scenario

# A stand-in CLI that asks the scripted model over HTTP, and says what it can see of the machine.
CLIENT = """
import json, os, socket, subprocess, sys, urllib.request
if "--version" in sys.argv: sys.exit(print("client 4.5.6"))
stray = subprocess.check_output("setsid sleep 99 >/dev/null 2>&1 & echo $!", shell=True)
seen = {"env": dict(os.environ), "net": socket.if_nameindex(), "stray": int(stray)}
json.dump(seen, open(os.environ["REPORT"], "w"))
body = {"tools": [1], "stream": True, "messages": [{"role": "user", "content": input("ready ")}]}
for line in urllib.request.urlopen(os.environ["URL"] + "/chat/completions", json.dumps(body).encode()):
    if line.startswith(b"data: {"):
        print(json.loads(line[6:])["choices"][0]["delta"].get("content", ""), end="", flush=True)
input()
"""


def test_with_neither_real_nor_scripted_no_provider_starts():
    said = cli("lab", status=2).stderr
    assert "--scripted" in said
    assert "--real" in said
    assert cli_json("runs") == []


def test_a_scripted_run_has_an_empty_environment_its_own_home_and_only_loopback(
    tmp_path, monkeypatch
):
    need_namespace()
    monkeypatch.setenv("MY_API_KEY", "private")
    Path("client").write_text(f"#!{sys.executable}{CLIENT}")
    Path("client").chmod(0o700)
    Path("mine.toml").write_text(
        f'command = ["./client"]\nready = "ready"\n'
        f'[scripted.environment]\nURL = "${{url}}"\nREPORT = "{tmp_path}/seen.json"\n'
    )
    audit = lab(
        "--scripted", "--no-window", "--provider", "mine.toml", "--scenario", scenario("settled")
    )
    assert (audit["provider"], audit["provider_version"]) == ("mine", "4.5.6")
    assert audit["counts"][-1]["distinct"] == 50
    seen = json.loads(Path("seen.json").read_text())
    assert "MY_API_KEY" not in seen["env"]
    assert not Path(seen["env"]["HOME"]).exists()
    assert {name for _, name in seen["net"]} <= {"lo", "tunl0", "sit0", "ip6tnl0"}
    assert not is_running(seen["stray"])
    (request,) = cli_json("events", "last", "--kind", "model-request")
    assert '"/chat/completions"' in json.dumps(request)
    assert "Print 50 lines" not in json.dumps(request)


def test_where_no_sandbox_can_be_made_it_stops_and_names_the_flag(store, monkeypatch):
    monkeypatch.setattr(lab_api, "why_no_isolation", lambda: "Operation not permitted")
    conditions = Conditions(load_scenario("default", {}), store, scripted=True)
    with pytest.raises(PtyscopeError, match=r"not permitted.*--allow-network"):
        next(lab_api.run_lab(lab_api.Choice(), conditions, Configuration(), print))


def test_a_missing_cli_names_install(tmp_path):
    elsewhere = {**os.environ, "PTYSCOPE_CACHE": str(tmp_path / "empty")}
    done = cli(
        "lab", "--scripted", "--allow-network", "--provider", "claude", status=2, env=elsewhere
    )
    assert "--install" in done.stderr


@pytest.mark.parametrize(
    ("setting", "model"), [(None, "opencode/deepseek-v4-flash-free"), ("a/b", "a/b")]
)
def test_with_the_users_account_opencode_gets_a_named_model(setting, model):
    (provider,) = choose("opencode:inline", None, load_profiles())
    launch = Launch(provider, Program(None, "1"), None, setting, isolated=True)
    assert launch.prepare()[0] == ["opencode", "--mini", "--model", model]
    launch.close()


@pytest.mark.slow
def test_any_command_runs_and_is_paused_by_signal():
    need("bash")
    typed = ["--input", "seq 60; sleep 1; echo THE-END", "--marker", "THE-END"]
    steps = scenario("settled narrow paused resumed")
    audit = lab("--no-window", "--scenario", steps, *typed, "--", "bash", "--norc")
    assert outcomes(audit, "history-resumed")["resumed"] == "pass"
    assert "\n60\nTHE-END\n" in cli("show", "last", "--at", "settled").stdout
    assert len(cli_json("events", "last", "--kind", "process-started,reset")) == 1


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        (["> end with DONE-1 please"], 0),
        (["│ > end with DO │", "│ NE-1 please │"], 0),
        (["> end with DONE-1"], 0),
        (["> end with DONE-1 please", "DONE-1"], 1),
    ],
)
def test_the_echo_of_the_prompt_is_no_response(lines, count):
    assert count_responses(lines, "DONE-1", "end with DONE-1 please") == count


@pytest.mark.slow
def test_a_provider_that_dies_or_hangs_ends_its_run_and_the_others_go_on():
    for name, script in (("dies", "echo last words; exit 9"), ("hangs", "echo stuck; sleep 99")):
        Path(f"{name}.toml").write_text(f'account = false\ncommand = ["sh", "-c", "{script}"]')
    options = ["--no-window", "--quiet-ms", "100", "--response-timeout", "5"]
    providers = ["--provider", "dies.toml,hangs.toml,sample", "--scenario", scenario("settled")]
    done = cli("lab", *options, *providers, "--json", status=1)
    assert [run["passed"] for run in json.loads(done.stdout)["runs"]] == [False, False, True]
    assert "last words" in done.stderr
    dies, hangs, _ = (run["end_reason"] for run in cli_json("runs"))
    assert "exited with 9" in dies
    assert 'at settled: the response marker "SCROLL-050" did not appear' in hangs


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_real_codex_and_claude_go_through_every_state_in_a_real_window():
    need_window()
    need_namespace()
    runs = cli_json("lab", "--scripted", "--install", status=None, timeout=800)["runs"]
    assert [(run["provider"], run["provider_version"]) for run in runs] == [
        ("codex", "0.177.3"),
        ("claude", "2.1.358"),
    ]
    for run in runs:
        assert "host" not in [finding["party"] for finding in run["findings"]]
        assert list(outcomes(run, "artifacts-valid")) == [*STATES, *MORE_STATES, "end"]
        for rule in ("artifacts-valid", "renderer-matches", "history-resumed", "rows-duplicated"):
            assert "fail" not in outcomes(run, rule).values(), rule
            assert "pass" in outcomes(run, rule).values(), rule


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_real_claudes_doubled_history_is_found_in_inline_mode():
    need_namespace()
    options = [
        "--scripted",
        "--install",
        "--no-window",
        "--scenario",
        "resize",
        "--quiet-ms",
        "750",
    ]
    audit = lab(*options, "--provider", "claude:inline", status=1, timeout=800)
    assert outcomes(audit, "rows-duplicated")["narrow"] == "fail"


def test_a_profile_is_found_whatever_the_case_of_its_suffix():
    Path("own").mkdir()
    Path("own/X.TOML").write_text('command = ["cat"]')
    assert choose("own/X.TOML", None, {})[0].profile.name == "X"
    assert "X" in load_profiles([Path("own")])


@pytest.mark.slow
def test_input_that_is_never_echoed_fails_its_step():
    Path("mute.toml").write_text("""
        command = ["sh", "-c", "stty -echo; echo ready; sleep 99"]
        ready = "ready"
        account = false
    """)
    flags = ["--no-window", "--scenario", scenario("settled"), "--response-timeout", "0.3"]
    audit = lab("--provider", "mute.toml", *flags, status=1)
    assert any("never showed on screen" in check["reason"] for check in audit["checks"])


VERSIONED = """
command = ["tool"]
ready = "new"
scripted.environment = { KEPT = "1", CHANGED = "new" }
moves = { transcript = { keys = ["t"] }, approve = { keys = ["y"] } }

[[versions]]
since = "1.2"
before = "1.10.0"
ready = "old"
scripted.environment = { CHANGED = "old" }
without = ["moves.transcript"]
"""


@pytest.mark.parametrize(
    ("version", "is_old"),
    [("1.1.9", False), ("1.2.0", True), ("1.9.3", True), ("1.10.0-rc.1", True), ("1.10", False)],
)
def test_a_part_of_a_profile_holds_for_a_range_of_versions(version, is_old):
    Path("tool.toml").write_text(VERSIONED)
    profile = choose("tool.toml", None, {})[0].profile.at(version)
    word = "old" if is_old else "new"
    assert (profile.ready, profile.scripted.environment) == (word, {"KEPT": "1", "CHANGED": word})
    assert set(profile.moves) == ({"approve"} if is_old else {"approve", "transcript"})


@pytest.mark.parametrize(
    ("part", "cause"),
    [('before = "2"\nredy = "x"', 'did you mean "ready"'), ('ready = "x"', '"since" or "before"')],
)
def test_a_wrong_part_is_refused_whatever_the_version(part, cause):
    Path("tool.toml").write_text(f'command = ["tool"]\n[[versions]]\n{part}')
    with pytest.raises(PtyscopeError, match=cause):
        choose("tool.toml", None, {})


def test_values_are_filled_inside_lists_and_tables():
    arguments = {"commands": ["${command}", {"in": "${cwd}"}], "wait": 3}
    assert fill_within(arguments, {"command": "ls", "cwd": "/app"}) == {
        "commands": ["ls", {"in": "/app"}],
        "wait": 3,
    }
