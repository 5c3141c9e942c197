"""Hosts that are made up, between real programs' output and a renderer."""

import random
import re
from itertools import pairwise

import pytest

from ptyscope.api import Run, load_run
from ptyscope.store.events import (
    Mark,
    Observation,
    OptionsChanged,
    Output,
    RendererAttached,
    RendererDetached,
    RendererInfo,
    RendererOutput,
    RendererReset,
    RendererResize,
    Reset,
    Resize,
    TerminalOptions,
)
from support import AGENTS, PROGRAMS, recording

LINES = [f"Line {number} of the answer, with a café in it\r\n" for number in range(30)]
SPINNER = [f"\r\x1b[K{sign} Working" for sign in "⠋⠙⠹⠸" * 10]
SOURCES = [*sorted(AGENTS.glob("*inline-states*")), PROGRAMS / "ink-static.cast"]
ONLY_THESE = ("bytes-delivered", "history-kept")


def got(text):
    return RendererOutput(text.encode() if isinstance(text, str) else text)


def passed(*texts):
    return [step for text in texts for step in (text, 0.001, got(text))]


def seen(visible=True):
    return [1.5, Observation(0, 60, 8, (), visible=visible), Mark("m")]


def findings(*steps, size=(60, 8), rules=ONLY_THESE, **options):
    attached = RendererAttached(*size, TerminalOptions(**options))
    run = Run(recording(attached, RendererInfo(), *steps, *seen(), size=size, **options))
    return [found for found in run.audit().findings if found.rule in rules]


def kinds(*steps, **options):
    return [f"{found.rule} {found.kind}" for found in findings(*steps, **options)]


ALL, HEAD, TAIL = "".join(LINES), LINES[:10], LINES[10:]
DROPPED, LACKING = "bytes-delivered dropped", "history-kept lacking"
CASES = {
    "a greeting": ([got("Welcome\r\n"), *passed(*LINES)], []),
    "a message in between": ([*passed(*HEAD), got("[connected again]\r\n"), *passed(*TAIL)], []),
    "a message at the end": ([*passed(*LINES), got("[the process has ended]")], []),
    "output that is on its way at the end": ([*passed(*HEAD), *seen(), 1.0, "late", 0.1, Mark("n"), got("late")], []),
    "a title and a query that the host keeps": ([*passed(*HEAD), "\x1b]0;t\x07\x1b[c\x1b[1mx", got("\x1b[1mx"), *passed(*TAIL)], []),
    "a query at the end of a write": ([*passed(*HEAD), "a\x1b[6n", got("a"), *passed("\x1b[1m", *TAIL)], []),
    "carriage returns that the host adds": (["a\nb\nc\n", got("a\r\nb\r\nc\r\n")], []),
    "bytes that are no text, decoded": ([b"a\xffb", got("a\ufffdb")], []),
    "held while hidden": ([*passed(*HEAD), *seen(False), *TAIL, *seen(False), got("".join(TAIL))], []),
    "still hidden at the end": ([*passed(*HEAD), *seen(False), *TAIL, *seen(False), got("".join(TAIL)), *seen(False)], []),
    "restored after being hidden": ([*passed(*HEAD), *seen(False), *TAIL, *seen(False), RendererReset(), got("\x1b[0m" + ALL)], []),
    "restored with a reset in the stream": ([*passed(*HEAD), *seen(False), *TAIL, *seen(False), got("\x1bc" + ALL)], []),
    "restored in pieces, and then more": ([*passed(*HEAD), RendererReset(), *map(got, HEAD), *passed(*TAIL)], []),
    "restored with its wraps broken": ([*passed("word " * 20 + "\r\n"), RendererReset(), got("word " * 12 + "\r\n" + "word " * 8 + "\r\n")], []),
    "restored in a new terminal": ([*passed(*LINES), RendererAttached(20, 4), RendererResize(60, 8), got(ALL)], []),
    "cleared by the user": ([*passed(*HEAD), RendererReset(keeps_cursor_row=True), *passed(*TAIL)], []),
    "nothing arrives": (LINES, [DROPPED]),
    "the first line is dropped": ([LINES[0], *passed(*LINES[1:])], [DROPPED]),
    "the last line is dropped": ([*passed(*LINES[:-1]), LINES[-1]], [DROPPED]),
    "one frame of many is dropped": ([*passed(*SPINNER[:5]), SPINNER[5], *passed(*SPINNER[6:], *HEAD)], [DROPPED]),
    "dropped, with a notice": ([*passed(*HEAD), *TAIL[:-1], got("[cut]\r\n"), *passed(TAIL[-1])], [DROPPED]),
    "dropped while hidden": ([*passed(*HEAD), *seen(False), *TAIL, *seen(False)], [DROPPED, LACKING]),
    "dropped, and restored only later": ([*passed(*HEAD), *TAIL, *seen(), RendererReset(), got(ALL)], [DROPPED]),
    "held while hidden, and after that too": ([*passed(*HEAD), *seen(False), *TAIL, *seen(False), *seen(), got("".join(TAIL))], [LACKING]),
    "colours are taken out": (["\x1b[31m" + ALL, got(ALL)], [DROPPED]),
    "a word is changed": ([ALL, got(ALL.replace("Line 7", "Item 7"))], ["bytes-delivered changed"]),
    "a chunk comes twice": ([*passed(*HEAD), got(HEAD[-1]), *passed(*TAIL)], ["bytes-delivered repeated", "history-kept repeated"]),
    "a letter comes twice": ([*passed("$ ", "l"), got("l"), *passed("s\r\n", *HEAD)], ["bytes-delivered repeated", LACKING]),
    "two chunks change places": ([*HEAD[:2], got(HEAD[1]), got(HEAD[0]), *passed(*TAIL)], ["bytes-delivered reordered"]),
    "a character is split": ([LINES[0], got(LINES[0].replace("é", "\ufffd\ufffd")), *passed(*TAIL)], ["bytes-delivered broken"]),
    "reset, and not restored": ([*passed(*LINES), RendererReset()], [LACKING]),
    "only the screen is restored": ([*passed(*LINES), RendererReset(), got("".join(LINES[-7:]))], [LACKING]),
    "restored twice": ([*passed(*LINES), RendererReset(), got(ALL), got(ALL)], ["history-kept repeated"]),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_a_case(name):
    steps, expected = CASES[name]
    assert kinds(*steps) == expected


def test_what_is_past_the_scrollback_need_not_be_restored():
    restored = [RendererReset(), got("".join(LINES[-16:]) + "A message\r\n")]
    assert kinds(*passed(*LINES), *restored, scrollback=10) == []
    assert kinds(*passed(*LINES), *restored, scrollback=1000) == [LACKING]


def test_a_drop_is_told_in_bytes_lines_and_from_its_event():
    found = findings(*passed(*HEAD), *seen(False), *TAIL, *seen(False))[0]
    assert found.explanation == "The host dropped 860 bytes while the pane was hidden, from seq 25."
    assert (found.party, found.seq, found.offset) == ("host", 25, 0)
    assert found.lines == [line.strip() for line in TAIL]


def through_a_host(path, seed, spoil=None):
    """A real recording, which a host passes on in chunks of its own, a little late."""
    chance, run = random.Random(seed), load_run(path)
    events = [event for event in run.events() if isinstance(event.payload, Output)][:150]
    spoiled = chance.randrange(10, len(events) - 10)
    steps = [got("Welcome to the host\r\n")]
    for index, (before, event) in enumerate(pairwise([events[0], *events])):
        data = event.payload.data
        steps += [max(event.micros - before.micros, 1) / 1e6, data]
        if spoil == "strip":
            data = re.sub(rb"\x1b\][^\x07\x1b]*(\x07|\x1b\\)|\x1b\[[>]?c|\x1b\[6n", b"", data)
        elif spoil == "restore" and index == spoiled:
            earlier = b"".join(each.payload.data for each in events[:index])
            steps += [0.001, RendererReset(), 0.001, got(earlier)]
        elif spoil == "drop" and index >= spoiled and re.search(rb"[a-z]{4}", data):
            spoil, data, lost = "dropped", b"", len(data)
        cut = chance.randint(0, len(data))
        steps += [step for part in (data[:cut], data[cut:]) if part for step in (0.001, got(part))]
    started = run.recording.started
    found = findings(*steps, size=(started.columns, started.rows))
    return (found, lost) if spoil == "dropped" else found


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
@pytest.mark.parametrize("way", [None, "strip", "restore"])
def test_a_sound_host_is_not_blamed_for_real_output(path, way):
    assert through_a_host(path, 1, way) == []


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
def test_one_dropped_read_of_real_output_is_found_to_the_byte(path):
    (found,), lost = through_a_host(path, 1, "drop")
    assert f"dropped {lost:,} bytes" in found.explanation


def sizes(*steps):
    found = findings(
        *passed("Hello"), *steps, rules=("stale-geometry", "size-degenerate", "rows-lost")
    )
    return [f"{each.rule} {each.party} x{each.repeats}" for each in found]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([RendererResize(50, 8), 0.9, Resize(50, 8)], []),
        ([Resize(50, 8), 0.9, RendererResize(50, 8)], []),
        ([RendererResize(50, 8), 1.1, Resize(50, 8)], ["stale-geometry host x1"]),
        ([RendererResize(50, 8), 0.8, RendererResize(40, 8), 0.8, Resize(40, 8)], []),
        ([RendererResize(50, 8), Mark("m"), 0.1, Resize(50, 8)], []),
        ([RendererResize(50, 8), Mark("m"), 0.5, Resize(50, 8)], ["stale-geometry host x1"]),
        ([*seen(False), RendererResize(50, 8), *seen(False), Resize(50, 8)], []),
        ([RendererAttached(80, 24), RendererResize(50, 8), 2.0, RendererResize(60, 8)], []),
        ([RendererAttached(60, 8), Mark("m"), RendererResize(50, 8), 2.0, Resize(50, 8)], ["stale-geometry host x1"]),
        ([RendererAttached(80, 24), 2.0, RendererResize(60, 8)], []),
        ([RendererResize(2, 1), 0.01, RendererResize(60, 8)], ["size-degenerate host x1"]),
        ([RendererResize(2, 1), Resize(2, 1), RendererResize(60, 8), Resize(60, 8)], ["size-degenerate host x1"]),
        ([*seen(), RendererResize(11, 5), Resize(11, 5), *seen(False), RendererResize(60, 8), Resize(60, 8)], ["size-degenerate host x1"]),
        ([*seen(), *seen(False), RendererResize(11, 5), RendererResize(60, 8)], ["size-degenerate host x1"]),
        ([*seen(), RendererResize(11, 5), Resize(11, 5), *seen(), RendererResize(60, 8), Resize(60, 8)], []),
        ([*passed("\x1b[S")], ["rows-lost program x1"]),
        ([RendererResize(50, 8), *passed("\x1b[S")], ["stale-geometry host x1", "rows-lost host x1"]),
    ],
)  # fmt: skip
def test_a_wrong_size_is_the_hosts_fault_and_so_is_what_follows_from_it(steps, expected):
    assert sizes(*steps) == expected


@pytest.mark.parametrize(("overtakes", "outcome"), [(1, "pass"), (0, "fail")])
def test_a_resize_that_overtook_a_write_is_replayed_ahead_of_it(overtakes, outcome):
    steps = [RendererAttached(20, 2), RendererInfo(), *passed("a line of eighteen")]
    steps += [RendererResize(10, 2, overtakes), Observation(5, 10, 2, ("a line of", "eighteen"))]
    checks = Run(recording(*steps, size=(20, 2))).audit().checks
    assert next(check.outcome for check in checks if check.rule == "renderer-matches") == outcome


def test_no_order_of_events_breaks_the_audit():
    texts = [
        "",
        "é",
        "a\r\n",
        "\x1b]0;t\x07",
        "\x1b]0;",
        "\x1bc",
        "\ufffd",
        "\r",
        "\n",
        *LINES[:3],
        "".join(HEAD),
    ]
    others = [
        RendererReset(),
        RendererReset(True, 2),
        RendererAttached(0, 0),
        RendererAttached(60, 8),
    ]
    others += [
        RendererResize(9, 3, 1),
        Resize(9, 3),
        Reset(),
        RendererDetached(),
        OptionsChanged(scrollback=2),
    ]
    others += [Mark("m"), 2.0, *(Observation(3, 60, 8, (), visible=on) for on in (True, False))]
    for seed in range(150):
        chance = random.Random(seed)
        steps = chance.choices([*texts, *map(got, texts), *others], k=chance.randint(1, 25))
        for found in Run(recording(*steps)).audit().findings:
            assert found.party in ("host", "program") or "RendererAttached" not in str(steps), seed


@pytest.mark.parametrize(("overtakes", "outcome"), [(1, "not-applicable"), (0, "fail")])
def test_a_probes_log_alone_is_not_judged_after_a_resize_overtook_a_write(overtakes, outcome):
    steps = ["a line of eighteen", Resize(10, 2, overtakes=overtakes)]
    steps += [Observation(2, 10, 2, ("a line of", "eighteen"))]
    checks = Run(recording(*steps, size=(20, 2))).audit().checks
    assert next(check.outcome for check in checks if check.rule == "renderer-matches") == outcome
