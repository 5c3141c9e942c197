import json
import random
from pathlib import Path

import jsonschema
import pytest

from ptyscope.api import PtyscopeError, load_run, open_store
from ptyscope.store import events
from ptyscope.store.events import Input, Mark, Output, ProcessEnded, Resize, RunEnded, Unknown
from ptyscope.store.formats import event_lines
from support import ROOT, cli, cli_json, public_data, recording, write_cast

V2 = '{"version": 2, "width": 40, "height": 8}\n'


def read(text):
    Path("a.cast").write_text(text)
    return [(e.seq, e.micros, e.payload) for e in load_run("a.cast").events()][1:]


def test_asciicast_v1_has_delays():
    document = {"version": 1, "width": 9, "height": 3, "stdout": [[1.5, "ż"], [0.25, "b"]]}
    expected = [(1, 1_500_000, Output("ż".encode())), (2, 1_750_000, Output(b"b"))]
    assert read(json.dumps(document, indent=2))[:-1] == expected
    assert read(json.dumps(document))[:-1] == expected


def test_asciicast_v2_keeps_its_events_one_for_one():
    lines = '[1, "o", "a"]\n[2, "i", "\\u001b[3;1R"]\n[2, "i", "q"]\n[3, "r", "50x9"]\n'
    assert read(V2 + lines + '[4, "m", "here"]\n[5, "z", {"a": 1}]\n') == [
        (1, 1_000_000, Output(b"a")),
        (2, 2_000_000, Input(b"\x1b[3;1R", "terminal")),
        (3, 2_000_000, Input(b"q", "user")),
        (4, 3_000_000, Resize(50, 9)),
        (5, 4_000_000, Mark("here")),
        (6, 5_000_000, Unknown("z", {"a": 1})),
        (7, 5_000_000, RunEnded("imported")),
    ]


def test_asciicast_v3_has_intervals_comments_and_an_exit_status():
    text = (
        '{"version": 3, "term": {"cols": 9, "rows": 3}}\n# note\n[1, "o", "a"]\n[0.5, "x", "7"]\n'
    )
    assert read(text)[:-1] == [(1, 1_000_000, Output(b"a")), (2, 1_500_000, ProcessEnded(7))]


def test_a_surrogate_pair_cut_between_events_is_joined():
    read(V2 + '[1, "o", "a\\ud83d"]\n[2, "o", "\\ude00b\\udd00"]\n')
    assert load_run("a.cast").screen().screen[0].text == "a😀b\ufffd"


def test_asciinemas_own_files_are_read():
    sizes = {path.name: load_run(path).screen() for path in (public_data() / "asciicast").iterdir()}
    assert len(sizes) == 10
    assert {sizes[f"full-v{n}"].screen[0].text for n in ("1.json", "2.cast", "3.cast")} == {"żółć"}
    assert (sizes["full-v3.cast"].columns, sizes["full-v3.cast"].seconds) == (80, 13.400002)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (V2 + '[1, "o", "a"]\n[2, "r", "80"]\n', 'line 3: resize "80" has no row count'),
        (V2 + '[1, "o", "a\n[2, "o", "b"]\n', "line 2: is not JSON"),
        (V2 + '["soon", "o", "a"]\n', "line 2: the time 'soon' is not a number"),
        (V2 + '[1, "o", 5]\n', "line 2: the event's data is not a string"),
        (V2 + '{"a": 1}\n', "line 2: is not an event"),
        ('{"version": 2, "width": 40}\n', "line 1: the header has no terminal size"),
        ('{"version": 9, "width": 40, "height": 8}\n', "line 1: asciicast version 9 is unknown"),
        ('[1, "o", "a"]\n', "line 1: an asciicast needs the header"),
        (
            '{"kind": "run-started", "micros": 0, "columns": 5}\n',
            "line 1: run-started: rows: is mis",
        ),
        ('{"kind": "mark", "micros": 0, "name": "a"}\n', "line 1: a file holds one run"),
        ("just some words\n", "give its size"),
        ("", "is empty"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(text, message):
    with pytest.raises(PtyscopeError, match=r"a\.cast") as raised:
        read(text)
    assert message in str(raised.value)


def test_one_bad_file_stores_none():
    write_cast("good.cast", [1, "o", "a"])
    write_cast("bad.cast", [1, "r", "wide"])
    assert "bad.cast, line 2" in cli("import", "good.cast", "bad.cast", status=2).stderr
    assert cli_json("runs") == []


@pytest.mark.slow
def test_twenty_megabytes_of_random_bytes_come_back_identical():
    data = random.Random(1).randbytes(20_000_000)
    Path("noise").write_bytes(data)
    cli("import", "noise", "--size", "80x24")
    assert cli("export", "last", "--format", "raw", text=False).stdout == data


EVERY_KIND = [
    events.ProcessStarted(("sh", "-c", "true"), 7),
    events.FirstLoad(80, 24, 80, 24),
    events.InputGiven(b"\r", "key", "enter"),
    events.Expected(texts=("café",)),
    Output(b"\xff\x00caf\xc3"),
    Output("\u2028é\r\n".encode()),
    Input(b"", withheld=True),
    Input(b"\x1b[0n", "terminal"),
    Resize(50, 9, 500, 180),
    events.Reset(keeps_cursor_row=True, overtakes=1),
    events.Foreground(8, is_a_job=True),
    events.LineDiscipline(echo=False),
    events.OptionsChanged(scrollback=5, unicode="11"),
    events.RendererAttached(50, 9),
    events.RendererInfo("6.0.0", "webgl", {"fontSize": 13}),
    events.RendererOutput(b"\xff\x00caf"),
    events.RendererResize(40, 9, overtakes=1),
    events.RendererReset(),
    events.RendererDetached(),
    events.Window(1, 2, 800, 600, "minimized"),
    events.Screenshot(b"\x89PNG", "narrow", "card"),
    events.Observation(3, 50, 9, ("a",), ("a",), cell=events.Rectangle(8.5, 17)),
    events.StepStarted("narrow", "resize", True, True, True, True, "hi", "END"),
    events.StepEnded("narrow"),
    events.ModelRequest(
        "POST", "/v1/messages", "turn", "anthropic", True, 2, ("Bash",), ("model",)
    ),
    events.DocumentSent((events.Message("zabogulq", "streaming"),), may_be_covered=True),
    events.TwinShown(("a",), ("b",)),
    events.Redraw(done=True),
    Mark("narrow"),
    Unknown("z", [1, {"a": None}]),
    ProcessEnded(None, 9),
]


@pytest.mark.slow
def test_the_events_format_loses_nothing_and_fits_the_published_schema():
    original = recording(*EVERY_KIND, unicode="6")
    assert {event.payload.kind for event in original.events()} == set(events.PAYLOADS)
    with open_store() as opened:
        (run,) = opened.add(original)
    exported = cli("export", "last", "--format", "events").stdout
    cli("import", "-", "--store", "other.db", stdin=exported.encode())
    again = load_run("last", "other.db")
    assert (again.id, again.name, list(again.events())) == (run.id, "made", list(original.events()))
    published = json.loads((ROOT / "docs/events.schema.json").read_text())
    assert published == event_lines.json_schema()
    for line in exported.splitlines():
        jsonschema.validate(json.loads(line), published)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"kind": "resize", "micros": 0, "columns": 5}, published)


@pytest.mark.parametrize("format", ["cast", "cast3"])
def test_an_exported_cast_shows_the_same_and_keeps_a_split_character(format):
    with open_store() as opened:
        opened.add(recording(b"a\xe2\x94", b"\x80b", (30, 5), Mark("m"), "c", scrollback=7))
    assert cli("export", "last", "--format", format, "-o", "out").stderr == ""
    again = load_run("./out")
    assert (again.screen().screen[0].text, again.screen().columns) == ("a─bc", 30)
    assert (again.marks(), again.screen().seconds, again.options.scrollback) == ([("m", 4)], 1, 7)


def test_a_cast_cannot_hold_invalid_bytes_and_says_so():
    with open_store() as opened:
        opened.add(recording(b"\xff"))
    assert "U+FFFD" in cli("export", "last").stderr


@pytest.mark.parametrize("format", ["cast", "cast3"])
def test_a_cast_carries_what_the_host_and_the_lab_did_with_the_standard_codes_alone(format):
    steps = [
        *(events.ProcessStarted(), "a", events.Reset(), "\x1bc", events.Reset(True), 0.0, ""),
        *(events.OptionsChanged(scrollback=5), events.StepStarted("narrow", "resize"), (30, 5)),
        *(events.StepEnded("narrow", "no"), events.Foreground(7, True), Input(withheld=True)),
        *(Input(b"", "terminal", True), events.ProcessEnded(3), events.ProcessEnded(signal=9)),
    ]
    made = recording(*steps)
    with open_store() as opened:
        opened.add(made)
    assert cli("export", "--format", format, "-o", "a.cast").stderr == ""
    assert list(load_run("a.cast").events())[1:-1] == list(made.events())[1:-1]
    header, *lines = Path("a.cast").read_text().splitlines(keepends=True)
    assert {json.loads(line)[1] for line in lines} <= set("oirmx")

    Path("cut.cast").write_text(header + "".join(lines[:4]))
    assert "was cut or edited after it was exported" in cli("show", "cut.cast").stderr


@pytest.mark.slow
def test_an_export_never_overwrites_a_store(store):
    cli("import", write_cast("a.cast", [1, "o", "a"]))
    cli("store", "backup", "other")
    for target in (store, "other"):
        assert "would be lost" in cli("export", "last", "-o", target, status=2).stderr
    assert len(cli_json("runs")) == 1
