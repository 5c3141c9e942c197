import gzip
import json
import re
import struct
import subprocess
from pathlib import Path

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ptyscope.api import PtyscopeError, Run, load_run, open_store
from ptyscope.audit.exports import export
from ptyscope.corpus.detect.rules import RuleBook
from ptyscope.lab.providers.profiles import load_profiles
from ptyscope.lab.scenario import load_scenario
from ptyscope.store.events import Input, Mark, ProcessEnded, Resize
from ptyscope.store.formats import source
from ptyscope.store.formats.reader import read_recording
from support import FAULTS, ROOT, cli, cli_json, need, recording

CAST = (FAULTS / "resize-full-repaint.cast").read_bytes()
HEADER, REST = CAST.split(b"\n", 1)
EVENTS = b"".join(export(load_run(FAULTS / "resize-full-repaint.cast"), "events", print))


def read(data, name="some file", **options):
    Path(name).write_bytes(data)
    warnings = []
    return Run(read_recording(name, warnings.append, **options)), warnings


def result(run):
    return run.screen().lines, [(f.rule, f.lines) for f in run.audit().findings]


@pytest.mark.parametrize("original", [CAST, EVENTS], ids=["cast", "events"])
@pytest.mark.parametrize(
    "change",
    {
        "bom": lambda data: b"\xef\xbb\xbf" + data,
        "utf-16": lambda data: data.decode().encode("utf-16"),
        "crlf": lambda data: data.replace(b"\n", b"\r\n"),
        "blank and comment lines": lambda data: (
            b"# mine\n\n" + data.replace(b"\n", b"\n  \n# note\n")
        ),
        "no last newline": bytes.rstrip,
        "unknown key": lambda data: data.replace(b"{", b'{"novel": [1], ', 1),
        "null and empty": lambda data: data.replace(
            b"{", b'{"env": null, "title": "", "timestamp": null, ', 1
        ),
        "gzip": gzip.compress,
        "zstd": zstandard.compress,
    }.items(),
    ids=lambda item: item[0],
)
def test_a_recording_gives_the_same_result_however_it_was_saved(original, change):
    run, warnings = read(change[1](original))
    assert (result(run), warnings) == (result(read(CAST, "plain")[0]), [])


def test_unknown_codes_null_data_and_times_out_of_order_change_nothing():
    odd = HEADER + b'\n[9, "q", 1]\n[null, "o", null]\n[0.1, "m", null]\n' + REST
    assert result(read(odd)[0]) == result(read(CAST, "plain")[0])


def test_stdin_works_packed_too():
    assert not cli_json("audit", "-", stdin=gzip.compress(CAST), status=1)["runs"][0]["passed"]


@pytest.mark.parametrize(
    "data",
    [CAST[:-40], EVENTS[:-150], gzip.compress(CAST, 0)[:-60]],
    ids=["cast", "events", "gzip"],
)
def test_a_last_line_cut_off_by_a_crash_is_read_up_to_there_with_a_warning(data):
    run, warnings = read(data)
    assert "cut off" in warnings[0]
    assert (run.screen().columns, run.screen().lines.count("ROW-001")) == (36, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "logs",
    [
        ["-O", "out", "-T", "timing", "-m", "classic"],
        ["-B", "out", "-T", "timing"],
        ["-O", "out", "-I", "in", "-T", "timing"],
    ],
)
def test_what_the_real_script_writes(logs):
    need("script")
    program = "read word; echo [got] $word; sleep 0.3; echo later; exit 3"
    subprocess.run(["script", "-q", *logs, "-c", program], input=b"hi\n", stdout=subprocess.DEVNULL)
    cli("import", "out", "timing", "--size", "30x5")
    run = load_run("last")
    assert run.screen().text.split() == ["hi", "[got]", "hi", "later"]
    assert run.screen("0.25s").text.count("later") == 0
    payloads = [event.payload for event in run.events()]
    assert (ProcessEnded(3) in payloads, Input(b"hi\n") in payloads) == (
        "classic" not in logs,
        "-B" in logs,
    )
    assert load_run("./out", size=(30, 6)).screen().text.split()[-3:] == ["[got]", "hi", "later"]


def test_scripts_advanced_format_has_the_size_and_resizes():
    Path("timing").write_text(
        "H 0.0 COLUMNS 20\nH 0.0 LINES 4\nO 0.5 2\nS 0.5 SIGWINCH ROWS=3 COLS=9\nO 1.0 99\n"
    )
    run, warnings = read(
        b'Script started on 2026-01-02 03:04:05+01:00 [TERM="xterm"]\nabc', timing="timing"
    )
    started = run.recording.started
    assert (started.columns, started.rows, started.started_at) == (20, 4, "2026-01-02T02:04:05Z")
    assert run.recording.event(2)[1:] == (1_000_000, Resize(9, 3))
    assert "shorter than its timing file" in warnings[0]


def test_what_the_real_ttyrec_writes():
    need("ttyrec", "script")
    record = "ttyrec -e 'echo one; sleep 0.3; echo two; sleep 0.3' out"
    with subprocess.Popen(
        ["script", "-qc", record, "/dev/null"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as script:
        script.wait(60)
    run, warnings = read(Path("out").read_bytes())
    assert (run.screen().text.split(), run.screen("0.2s").text.split()) == (["one", "two"], ["one"])
    assert "--size" in warnings[0]


@pytest.mark.parametrize(
    ("data", "limit"),
    [
        (b'{"version": 2, "width": 100000, "height": 8}\n', "terminal size limit"),
        (HEADER + b'\n[1, "r", "80x99999"]\n', "terminal size limit"),
        (HEADER + b'\n[1, "z", ' + b"[" * 100 + b"]" * 100 + b"]\n", "nesting limit"),
        (HEADER + b"\n" + b"[" * 20_000 + b"\n", "nesting limit"),
        (HEADER + b"\n" + b'[{"a": ' * 50 + b"\n", "nesting limit"),
        (HEADER + b'\n[1, "o", "' + b"[" * 200 + b'" oops\n', "is not JSON"),
        (HEADER + b'\n[1, "o", "' + b"x" * 70_000 + b'"]\n', "line length limit"),
        (gzip.compress(bytes(3_000_000)), "unpacked size limit"),
        (zstandard.compress(bytes(3_000_000)), "unpacked size limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused_by_name(monkeypatch, data, limit):
    monkeypatch.setattr(source, "LONGEST_LINE", 50_000)
    monkeypatch.setattr(source, "LARGEST_UNPACKED", 1_000_000)
    with pytest.raises(PtyscopeError, match=limit):
        read(data)


@pytest.mark.parametrize(
    ("original", "load", "key"),
    [
        (
            "lab/providers/codex.toml",
            lambda path: load_profiles([path])["codex"],
            "resume",
        ),
        ("lab/scenarios/corpus.toml", lambda path: load_scenario(str(path), {}), "action"),
        ("corpus/detect/agents/codex.toml", lambda path: RuleBook([path])["codex"], "priority"),
    ],
)
def test_files_that_people_write_survive_windows_and_a_misspelt_key_is_named(original, load, key):
    text, copy = (ROOT / original).read_text(), Path(Path(original).name)
    copy.write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    assert load(copy) == load(ROOT / original)
    copy.write_text(text.replace(f"\n{key} =", f"\n{key}e =", 1))
    with pytest.raises(PtyscopeError, match=f'unknown key "{key}e" .did you mean "{key}"'):
        load(copy)


def test_a_capture_survives_windows():
    capture = json.dumps({"data": {"source": "detection", "text": "one\r\ntwo"}}, indent=1)
    Path("a").write_bytes(("\ufeff" + capture.replace("\n", "\r\n")).encode())
    assert cli("fixture", "make", "a", "--agent", "pi").stdout == "one\ntwo"


SEEDS = [
    CAST,
    b"".join(
        export(Run(recording("a", Mark("m"), Input(b"k"), (9, 3))), "events", print, keys=True)
    ),
    b'{"version": 3, "term": {"cols": 9, "rows": 3, "theme": {}}, "timestamp": 5, "env": {"A": "b"}}\n[1, "x", "0"]\n',
    b'{"version": 1,\n "width": 9, "height": 3, "title": "t", "stdout": [[1, "a"]]}',
    b'Script started on 2026-01-02 03:04:05+01:00 [COLUMNS="9" LINES="3"]\nabc',
    struct.pack("<III", 5, 5, 1) + b"a",
]
ODD_VALUES = [
    b"null",
    b"true",
    b"-1",
    b"1e999",
    b"9" * 30,
    b'"\\ud800"',
    b"[]",
    b"{}",
    b'""',
    b"NaN",
    b"\xff",
    b"\n",
    b'"\xc2\xb2"',
]


def test_events_with_null_text_are_empty_and_other_slips_are_named():
    started = EVENTS.split(b"\n")[0]
    run, _ = read(started + b'\n{"kind": "output", "micros": 1, "text": null}\n')
    assert [event.payload.data for event in list(run.recording.events())[1:]] == [b""]
    with pytest.raises(PtyscopeError, match='seq is "1" where 1 is next'):
        read(started + b'\n{"seq": "1", "kind": "output", "micros": 1, "text": "a"}\n')
    with pytest.raises(PtyscopeError, match="JSON array of objects; write one on each line"):
        read(b"[" + started + b"]")


@st.composite
def damaged(draw):
    parts = re.split(rb'("[^"]*"|[0-9.]+|null)', draw(st.sampled_from(SEEDS)))
    for _ in range(draw(st.integers(1, 3))):
        parts[draw(st.integers(0, len(parts) - 1))] = draw(
            st.sampled_from(ODD_VALUES) | st.binary(max_size=2)
        )
    return b"".join(parts)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(damaged())
@pytest.mark.slow
def test_a_damaged_file_is_stored_whole_or_refused_with_a_message(data):
    try:
        run, _ = read(data)
        with open_store() as opened:
            (stored,) = opened.add(run.recording)
            exported = [b"".join(export(stored, format, str)) for format in ("cast", "events")]
    except PtyscopeError as error:
        refusal = str(error)
    else:
        refusal = None
        assert read(exported[1], "again")[0].screen().lines == run.screen().lines
    assert refusal is None or "some file" in refusal or "Unicode" in refusal
