"""Each part is tried, and a failure names its cause and what mends it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ptyscope.api import PtyscopeError
from ptyscope.lab import user_namespaces
from ptyscope.lab.providers.installer import locate
from ptyscope.lab.providers.profiles import Install, Profile, Provider
from support import cli, cli_json, need
from support.lab import need_namespace, need_window

PLATFORM_PACKAGES = [f"agent-{sys.platform}-{machine}" for machine in ("x64", "arm64")]


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch):
    monkeypatch.setenv("PTYSCOPE_CACHE", str(Path("cache").absolute()))


def program(path, script):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o700)
    return str(path)


def installed(name, version, package, optional=()):
    modules = Path(f"cache/providers/{name}-{version}/node_modules")
    (modules / package).mkdir(parents=True)
    manifest = {"optionalDependencies": dict.fromkeys(optional, version)}
    (modules / package / "package.json").write_text(json.dumps(manifest))
    return modules


@pytest.mark.slow
def test_what_is_there_and_does_not_start_is_not_ok(monkeypatch):
    need_namespace()
    need("node")
    cause = "error while loading shared libraries: libnss3.so"
    browser = program("chromium", f"echo 'chromium: {cause}' >&2; seq 200 >&2; exit 127")
    monkeypatch.setenv("PTYSCOPE_CHROMIUM", browser)
    names = [part["name"] for part in cli_json("doctor")]
    (codex,) = (name for name in names if name.startswith("codex "))
    modules = installed(*codex.split(), "@openai/codex")
    program(modules / ".bin/codex", "echo '  throw it'; echo 'Error: no binary' >&2; exit 1")
    parts = {part["name"]: part for part in cli_json("doctor")}
    assert [parts[name]["status"] for name in ("PTY", "resizing a PTY")] == ["ok", "ok"]
    assert (parts["Chromium"]["status"], parts[codex]["status"]) == ("failed", "failed")
    assert cause in parts["Chromium"]["remedy"]
    assert "status 1: Error: no binary. Delete" in parts[codex]["remedy"]


@pytest.mark.slow
def test_without_user_namespaces_no_sandbox_is_dropped(monkeypatch):
    need_namespace()
    need("unshare", "chromium")
    monkeypatch.delenv("PTYSCOPE_CACHE")
    need_window()
    script = """
        echo 1 >/proc/sys/user/max_user_namespaces
        exec unshare --map-user=1000 --map-group=1000 "$@"
    """
    as_a_user = ["unshare", "--map-root-user", "sh", "-c", script, "sh", "ptyscope"]
    for words, cause in (
        ("lab --scripted --no-window --provider codex", "no network namespace could be made"),
        ("lab --provider sample", "its sandbox could not start"),
    ):
        done = subprocess.run([*as_a_user, *words.split()], capture_output=True, text=True)
        assert done.returncode == 2, done.stderr
        assert cause in done.stderr
        assert "sysctl -w" in done.stderr
        assert "--no-sandbox" not in done.stderr
    assert "Chromium" not in cli("runs").stdout


def test_on_a_hosted_runner_apparmor_is_named(monkeypatch):
    Path("kernel").mkdir()
    Path("kernel/apparmor_restrict_unprivileged_userns").write_text("1\n")
    monkeypatch.setattr(user_namespaces, "_SETTINGS", Path())
    assert "apparmor_restrict_unprivileged_userns=0" in user_namespaces.how_to_allow_them()


def test_an_install_without_its_platform_package_is_not_kept_and_is_fetched_again(monkeypatch):
    recipe = Install(package="agent", version="1.0.0", executable="agent/package.json")
    provider = Provider(Profile(name="agent", command=("agent",), ready="x", install=recipe))
    broken = installed("agent", "1.0.0", "agent", PLATFORM_PACKAGES)
    with pytest.raises(PtyscopeError, match=r"left out agent-.*--install --provider agent@1.0.0"):
        locate(provider, True, False, print)

    served = Path("served").absolute()
    broken.parent.rename(served)
    broken.parent.mkdir()
    program("bin/npm", f'case "$*" in *--include=optional*) cp -r {served}/node_modules .;; esac')
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}:{os.environ['PATH']}")
    with pytest.raises(PtyscopeError, match="left out agent-"):
        locate(provider, True, True, print)
    assert not list(Path("cache/providers").iterdir())

    for name in PLATFORM_PACKAGES:
        (served / "node_modules" / name).mkdir()
    assert Path(locate(provider, True, True, print).executable).exists()
