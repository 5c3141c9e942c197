import importlib.util
import shutil
import sys
from pathlib import Path

import platformdirs.macos
import pytest

from ptyscope.api import PtyscopeError, Run
from ptyscope.projection.engines.npm import cache_folder, xterm_modules
from support import FAULTS, cli, cli_json, lacking, recording, write_cast
from support.xterm import start_xterm


@pytest.fixture(params=["builtin", "xterm", "pyte", "ghostty"])
def engine(request):
    if request.param == "xterm":
        start_xterm()
    if request.param == "ghostty" and not importlib.util.find_spec("pyghostty"):
        lacking("the ghostty extra")
    return request.param


def test_every_engine_shows_history_screen_and_cursor(engine):
    run = Run(recording("one\r\n東京\r\n", b"thr\xc3", b"\xa9e", (12, 2), size=(10, 2)))
    screen = run.screen(engine=engine)
    assert [row.text for row in [*screen.history, *screen.screen]] == ["one", "東京", "thrée"]
    assert (screen.columns, screen.cursor, screen.history_rows) == (12, (5, 1), 1)


def test_pyte_does_not_raise_and_is_otherwise_as_it_is():
    run = Run(recording("\x1b[?4m\x1b[?6n\x1b[3K\x1b[1;2;3H\r東\rx\r\n\x1b[<u\x1b[2S"))
    assert [row.text for row in run.screen(engine="pyte").screen[:2]] == ["x", "u"]


def test_a_missing_engine_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(sys.modules, "pyghostty.core", None)
    for engine, advice in (("xterm", "nodejs.org"), ("ghostty", "--extra ghostty")):
        with pytest.raises(PtyscopeError, match=advice):
            Run(recording("x")).screen(engine=engine)


@pytest.mark.slow
@pytest.mark.parametrize("package", ["headless", "xterm"])
def test_an_apps_own_xterm_js_is_the_one_that_runs(package):
    start_xterm()
    own = Path(
        shutil.copytree(xterm_modules() / "@xterm" / package, f"app/node_modules/@xterm/{package}")
    )
    for script in own.glob("lib*/*.js"):  # tell it from ours by its tab stops
        script.write_text(script.read_text().replace("tabStopWidth:8", "tabStopWidth:3"))
    write_cast("a.cast", [1, "o", "a\tb✅c"])
    assert cli("show", "a.cast", "--xterm", "app").stdout.split("\n")[0] == "a  b✅c"
    (comparison,) = cli_json("compare-engines", "a.cast", "--xterm", "app", status=1)["comparisons"]
    assert comparison["disagreement"]["cursor_parted"] is None
    assert "npm install" in cli("show", "a.cast", "--xterm", "/", status=2).stderr


def test_compare_engines_names_the_event_the_sequence_and_the_rows():
    write_cast("a.cast", [1, "o", "a\r\nb"], [2, "o", "x" + "\x1b[mx\b" * 900 + "\x1b[Sy\x1b[m"])
    result = cli_json("compare-engines", "a.cast", "--engine", "builtin,pyte", status=1)
    assert result["comparisons"][0]["disagreement"] == {
        "place": {"seq": 2, "offset": 4501, "sequence": "CSI S"},
        "rows": [
            {"row": 0, "first": "bxx", "second": "a"},
            {"row": 1, "first": "  y", "second": "bxy"},
        ],
        "cursor_parted": None,
    }


@pytest.mark.slow
def test_compare_engines_shows_what_another_unicode_version_does():
    shown = cli("compare-engines", FAULTS / "emoji-width.cast", status=1).stdout
    for expected in ("builtin --unicode 6, from seq 2", "count=25", "count=125", "parted at seq 1"):
        assert expected in shown
    assert cli_json("compare-engines", FAULTS / "empty-theme-header.cast")["agree"]


def test_the_cache_is_in_the_systems_place_unless_there_is_one_already(tmp_path, monkeypatch):
    for name in ("PTYSCOPE_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(platformdirs, "PlatformDirs", platformdirs.macos.MacOS)
    assert cache_folder() == tmp_path / "Library/Caches/ptyscope"
    (tmp_path / ".cache/ptyscope").mkdir(parents=True)
    assert cache_folder() == tmp_path / ".cache/ptyscope"
