"""A long run is replayed once. What is then answered from the derived tables is what a replay says."""

import json
import random
import re
import runpy
from pathlib import Path

import pytest

from ptyscope.api import PtyscopeError, Run, load_run, open_store
from ptyscope.audit.explain.blame import Life
from ptyscope.audit.explain.shrink.search import shrink
from ptyscope.audit.options import DEFAULTS
from ptyscope.index import blame
from ptyscope.projection import checkpoints
from ptyscope.projection.sequences import plain_text
from ptyscope.store.events import Mark, Reset
from ptyscope.store.formats.reader import read_recording
from ptyscope.store.recording import StreamedRecording
from support import AGENTS, FAULTS, PROGRAMS, PTYSCOPE, ROOT, cli, cli_json, recording, write_cast
from support.tmux import Tmux

working_day = runpy.run_path(ROOT / "benchmarks/working_day.py")["main"]
CLAUDE = AGENTS / "claude-2.1.358-inline-resize.cast.gz"


@pytest.fixture
def opened():
    with open_store() as opened:
        yield opened


def test_a_finished_run_is_audited_once_and_keeps_all_of_its_verdict(opened, monkeypatch):
    replayed = load_run(CLAUDE).audit()
    run = opened.import_file(CLAUDE)
    assert run.audit(r"END-\d+").marker == r"END-\d+"
    monkeypatch.setattr("ptyscope.audit.auditor.audit", None)
    kept = run.audit(strict=True)
    assert kept.strict
    assert (kept.findings, kept.checks, kept.counts) == (
        replayed.findings,
        replayed.checks,
        replayed.counts,
    )
    assert (
        kept.findings[0].occurrences[0].lines[0].text
        == replayed.findings[0].occurrences[0].lines[0].text
    )


def filler(count, word="filler"):
    return [f"{word} {n} of the long run\r\n" for n in range(count)]


LINE = "the needle stands in this line\r\n"
LIVES = {
    "printed once": [*filler(40), LINE, *filler(200)],
    "again much later": [LINE, *filler(200), LINE, *filler(99)],
    "rewrapped in history": [LINE, *filler(99), (20, 8), *filler(99), (40, 8), *filler(99)],
    "too short to rewrap": [LINE, *filler(99), (36, 8), *filler(99)],
    "pulled back": [LINE, *filler(30), (40, 60), *filler(200)],
    "wiped": [LINE, *filler(150), "\x1b[3J", *filler(150)],
    "reset": [LINE, *filler(150), Reset(), *filler(150), LINE],
    "past the limit": [LINE, *filler(600)],
    "under a full-screen program": [LINE, *filler(20), "\x1b[?1049h", *filler(99), LINE, *filler(99), "\x1b[?1049l", *filler(50)],
    "wrapped by the program, backwards": [*filler(99), "\n│ stands │\r\x1b[A│ the needle │\r\n\n", *filler(99)],
    "cell by cell, twice": [*filler(50), *["the neeXle stands\x1b[8Gd\r\n", *filler(99)] * 2],
    "within one frame": [*filler(99), "the needle stands\r\x1b[K", *filler(99)],
    "cut sequences": [LINE, *[p for line in filler(150) for p in (f"{line}\x1b[3", "1m")], LINE],
}  # fmt: skip


@pytest.mark.parametrize("name", LIVES)
@pytest.mark.slow
def test_blame_from_the_index_tells_what_a_whole_replay_tells(opened, monkeypatch, name):
    monkeypatch.setattr(checkpoints, "SPACING", 1500)
    whole = recording(*LIVES[name], scrollback=400)
    expected = blame.blame(Run(whole), "the needle stands")
    followed, follow = set(), Life.follow

    def counting(life, events):
        follow(life, (followed.add(event.seq) or event for event in events))

    monkeypatch.setattr(Life, "follow", counting)
    assert blame.blame(opened.add(whole)[0], "the needle stands") == expected != []
    if name not in ("under a full-screen program", "cut sequences"):
        assert len(followed) < whole.last_seq / 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "path",
    [*sorted(AGENTS.glob("[cop]*resize*")), *sorted(PROGRAMS.glob("[fi]*.cast"))],
    ids=lambda p: p.stem,
)
def test_the_same_for_lines_of_real_recordings(opened, monkeypatch, path):
    whole = load_run(path)
    monkeypatch.setattr(checkpoints, "SPACING", max(whole.recording.output_size() // 30, 100))
    run = opened.add(whole.recording)[0]
    lines = [
        row["text"]
        for row in opened.sql("SELECT text FROM lines")
        if re.search(r"\w{3}", row["text"])
    ]
    for text in random.Random(1).sample(lines, min(len(lines), 2)):
        assert blame.blame(run, text) == blame.blame(whole, text), text


def test_states_that_are_sought_are_those_of_a_replay(opened, monkeypatch):
    monkeypatch.setattr(checkpoints, "SPACING", 500)
    whole = recording(*filler(99), Mark("a"), (30, 6), *filler(99), Mark("b"), "end")
    assert opened.add(whole)[0].states(with_end=True) == Run(whole).states(with_end=True)


def lines_of(opened, *steps, **options):
    opened.add(recording(*steps, **options))
    return [row["text"] for row in opened.sql("SELECT text FROM lines ORDER BY seq")]


@pytest.mark.parametrize("words", [30, 300, 3000])
def test_a_line_that_grows_word_by_word_is_kept_once(opened, words):
    text = [f"word{n} " for n in range(words)]
    kept = lines_of(opened, *text, "\r\n" * 9)
    assert sum(map(len, kept)) < 1.05 * len("".join(text))
    assert all(opened.search("".join(text[n : n + 9]).strip()) for n in range(0, words, 25))


def test_of_a_draft_in_a_box_only_what_was_finished_or_erased_is_kept(opened):
    drafts = ["he", "hello", "hello wrld", "hello w", "hello world"]
    kept = lines_of(opened, *(f"\r│ > {draft + '█':14}│" for draft in drafts))
    assert [re.sub("[│>█]", "", line).strip() for line in kept] == ["hello wrld", "hello world"]


def test_the_erased_end_of_a_very_long_line_is_found(opened):
    lines_of(opened, "x" * 4000, "the end", "\b" * 7 + "\x1b[K")
    assert opened.search("the end")


def test_a_status_line_keeps_its_first_forms_and_its_last(opened):
    kept = lines_of(opened, *(f"\rDownloading part {n} of many" for n in range(1000)), "\r\x1b[K")
    assert kept[:200] == [f"Downloading part {n} of many" for n in range(200)]
    assert (kept[-1], len(kept) < 400) == ("Downloading part 999 of many", True)


COSTLY = {
    "huge-screen": ((4096, 4096), [0, "o", "x\x1b[2000000000b"]),
    "then-narrow": ((1000, 24), [0, "o", "x\x1b[100000000b\r\n"], [0.1, "r", "2x24"]),
    "within-the-limit-then-narrow": (
        (1000, 24),
        [0, "o", "x\x1b[30000000b\r\n"],
        [0.1, "r", "2x24"],
    ),
    "coloured-rows": ((4096, 24), [0, "o", "\x1b[41m" + "\n" * 9000]),
}


@pytest.mark.parametrize("name", COSTLY)
def test_what_would_take_gigabytes_is_refused_with_the_limit(name):
    size, *events = COSTLY[name]
    with pytest.raises(PtyscopeError, match=r"limit of [\d,]+ (cells|rows).*--scrollback"):
        load_run(write_cast("a.cast", *events, size=size)).screen()


@pytest.mark.slow
def test_one_bad_run_stops_no_question_about_the_others():
    size, *events = COSTLY["huge-screen"]
    cli(
        "import",
        write_cast("huge.cast", *events, size=size),
        write_cast("fine.cast", [0, "o", "needle"]),
    )
    for question in (["search", "needle"], ["sql", "SELECT text FROM lines, checks LIMIT 1"]):
        done = cli(*question)
        assert "needle" in done.stdout
        assert "huge is left out" in done.stderr
    cli("store", "rebuild")
    cli("store", "check")
    both = cli("audit", "huge", "fine", status=2)
    assert ("PASS fine" in both.stdout, "huge: the terminal" in both.stderr) == (True, True)


@pytest.mark.parametrize("format", ["events", "cast", "cast3"])
def test_what_is_nested_as_deeply_as_may_be_goes_out_and_comes_in_again(format):
    deep = json.loads("[" * 63 + "]" * 63)
    header = {"version": 2, "width": 9, "height": 9, "x": deep, "theme": deep}
    Path("a.cast").write_text(f'{json.dumps(header)}\n[1, "z", {json.dumps(deep)}]\n')
    cli("export", "a.cast", "--format", format, "-o", "again")
    assert list(load_run("./again").events()) == list(load_run("a.cast").events())


def test_a_version_3_cast_names_its_terminal_type():
    Path("a.cast").write_text('{"version": 2, "width": 9, "height": 9, "env": {"TERM": "xterm"}}\n')
    assert (
        json.loads(cli("export", "a.cast", "--format", "cast3").stdout)["term"]["type"] == "xterm"
    )


def test_a_file_too_large_to_hold_is_read_once_for_any_number_of_questions():
    whole, passes = read_recording(str(CLAUDE), print), []
    streamed = StreamedRecording(lambda: passes.append(1) or whole.events(), "a", None)
    assert streamed.last_seq == whole.last_seq
    assert list(streamed.events()) == list(whole.events())
    assert list(streamed.events(40, 45)) == list(whole.events(40, 45))
    assert list(streamed.of_kind("mark", "resize")) == list(whole.of_kind("mark", "resize"))
    assert len(passes) == 1


@pytest.mark.slow
def test_shrink_stops_looking_at_the_fault_and_cuts_all_around_it():
    working_day("day.cast", "41")
    with Path("day.cast").open("a") as cast:  # a replay that got here would be refused
        cast.write(
            '[9000, "r", "4096x4096"]\n[9000, "o", ""]\n' * 1500
            + '[9000, "o", "x\\u001b[2000000000b"]\n'
        )
    cli("shrink", "day.cast", "-o", "small.cast", "--budget", "150")
    assert Path("small.cast").stat().st_size < 4000
    assert (
        cli_json("audit", "small.cast", status=1)["runs"][0]["findings"][0]["rule"]
        == "rows-duplicated"
    )


@pytest.mark.slow
def test_a_shrink_that_cut_nothing_says_so_and_fails():
    said = cli("shrink", FAULTS / "stale-width.cast", "--budget", "0", "-o", "a.cast", status=1)
    assert ("nothing was cut" in said.stderr, Path("a.cast").exists()) == (True, False)
    cli("shrink", FAULTS / "stale-width.cast", "-o", "a.cast")
    assert "nothing was cut" in cli("shrink", "a.cast", status=1).stderr


def test_out_of_time_shrink_gives_the_best_so_far(monkeypatch):
    clock = iter(range(10**9))
    monkeypatch.setattr("time.monotonic", lambda: next(clock))
    shrunk = shrink(load_run(CLAUDE), None, None, DEFAULTS, budget=600)
    monkeypatch.undo()
    assert (shrunk.is_minimal, shrunk.has_cut) == (False, True)
    assert shrunk.run.audit().findings[0].rule == "rows-duplicated"


@pytest.mark.slow
def test_long_commands_show_progress_and_leave_no_trace_of_it(store):
    working_day("day.cast", "12")
    at_once = "import ptyscope.cli.progress_bar as b; b._APPEARS_AFTER = 0; from ptyscope.cli.main import main; main()"
    for command, label in (
        ("import day.cast", "reading day.cast"),
        ("export last -o a.cast", "exporting day"),
        ("audit day.cast", "auditing day"),
        ("store check", "verifying day"),
        (f"store merge {store} --store other.db", "adding day"),
    ):
        with Tmux([PTYSCOPE[0], "-c", at_once, *command.split()], (70, 20)) as tmux:
            tmux.wait()
            assert re.search(rf"{label} +[━╸╺ ]+\d+% 0:", plain_text(tmux.received)), command
            assert "%" not in tmux.screen()
