"""A change that is harmless to the screen never takes a finding away, however the rules work."""

import pytest

from ptyscope.api import Run, load_run
from ptyscope.store.events import Event, Input, Output, Resize
from ptyscope.store.recording import ListRecording
from support import AGENTS, FAULTS, public_data, recording

FAULTY = {
    "claude": lambda: AGENTS / "claude-2.1.358-inline-resize.cast.gz",
    "codex": lambda: AGENTS / "codex-0.177.3-inline-resize.cast.gz",
    "opencode": lambda: AGENTS / "opencode-1.19.5-inline-states.cast.gz",
    "public codex": lambda: public_data() / "codex-0.125.0.cast",
    "region": lambda: FAULTS / "region-scroll-up.cast",
    "erase": lambda: FAULTS / "erase-display-repaint.cast",
    "repaint": lambda: FAULTS / "resize-full-repaint.cast",
    "reflow": lambda: FAULTS / "shrink-reflow-erase.cast",
    "wipe": lambda: FAULTS / "redraw-wipes-history.cast",
}
SECOND = 1_000_000
PROSE = [
    f"{word} was written in the log"
    for word in ["fog", "rain", "hail", "snow", "wind", "sun", "mist", "dew", "ice", "heat"]
]


def lines(texts):
    return "".join(f"{text}\r\n" for text in texts)


def inserted(events, seq, *payloads):
    """Just before an event. Each original event keeps its seq here, to be told by."""
    micros = events[seq].micros
    return [*events[:seq], *(Event(None, micros, payload) for payload in payloads), *events[seq:]]


def a_key_before(seq):
    return lambda events, _: inserted(events, min(seq, len(events) - 1), Input(b"a"))


def a_key_before_each_fault(events, faults):
    for seq in sorted(faults, reverse=True):
        events = inserted(events, seq, Input(b"a"))
    return events


def a_key_before_every_output(events, _):
    for seq in reversed(range(1, len(events))):
        if isinstance(events[seq].payload, Output):
            events = inserted(events, seq, Input(b"x"))
    return events


def leading(output):
    return lambda events, _: inserted(events, 1, Output(output))


def at_a_pace(factor):
    return lambda events, _: [event._replace(micros=int(event.micros * factor)) for event in events]


def slow_to_answer_a_resize(events, _):
    delayed, delay = [], 0
    for event in events:
        delayed.append(event._replace(micros=event.micros + delay))
        delay += 3_500_000 * isinstance(event.payload, Resize)
    return delayed


def after_a_session(*steps, pause):
    """The earlier program ends with the screen and the modes as they were."""

    def change(events, _):
        size = events[0].payload.columns, events[0].payload.rows
        made = recording(*(step(*size) if callable(step) else step for step in steps), size=size)
        earlier = [event._replace(seq=None) for event in made.events()][1:-1]
        start = earlier[-1].micros + pause
        return [events[0], *earlier, *(e._replace(micros=e.micros + start) for e in events[1:])]

    return change


def a_page(first):
    return lambda _, rows: (
        "\x1b[H\x1b[2J" + lines(f"page line {first + n} of a file" for n in range(rows - 1)) + ":"
    )


CLEARED = [Input(b"\x15clear\r"), "\x1b[H\x1b[2J\x1b[3J"]
EDITOR = [
    "\x1b[?1h\x1b=", a_page(0), Input(b"\x06"), a_page(100), Input(b"j"),
    lambda _, rows: f"\x1b[2;{rows - 1}r\x1b[{rows - 1}H\n\x1b[rone more line",
    Input(b"q"), "\x1b[H\x1b[2J\x1b[?1l\x1b>",
]  # fmt: skip
CHANGES = {
    "a key at the start": a_key_before(1),
    "a key before seq 8": a_key_before(8),
    "a key before each fault": a_key_before_each_fault,
    "typing all along": a_key_before_every_output,
    "application cursor keys": leading(b"\x1b[?1h"),
    "application keypad": leading(b"\x1b="),
    "mouse and paste modes": leading(b"\x1b[?1000h\x1b[?2004h\x1b[?25l"),
    "twice as fast": at_a_pace(0.5),
    "five times as slow": at_a_pace(5),
    "slow to answer a resize": slow_to_answer_a_resize,
    "after a shell": after_a_session("$ ", Input(b"ls\r"), "ls\r\na b\r\n$ ", *CLEARED, pause=2 * SECOND),
    "a minute after an editor": after_a_session(*EDITOR, pause=60 * SECOND),
    "just after an editor": after_a_session(*EDITOR, pause=2 * SECOND),
    "after an editor that sets no mode": after_a_session(*EDITOR[1:], pause=60 * SECOND),
}  # fmt: skip


def errors(events):
    """Each rule's first cause, by its seq in the original, and every line that is named."""
    numbered = [event._replace(seq=seq) for seq, event in enumerate(events)]
    found = [
        f for f in Run(ListRecording(numbered, "changed")).audit().findings if f.severity == "error"
    ]
    firsts = {f.rule: events[f.seq].seq for f in reversed(found)}
    named = {(f.rule, "".join(line.split())[:12]) for f in found for line in f.lines}
    return {*firsts.items(), *named}, [events[f.seq].seq for f in found]


@pytest.mark.parametrize("name", FAULTY)
@pytest.mark.slow
def test_no_harmless_change_takes_an_error_away(name):
    events = list(load_run(FAULTY[name]()).events())
    before, causes = errors(events)
    assert before
    hidden = {}
    for what, change in CHANGES.items():
        if gone := before - errors(change(events, causes))[0]:
            hidden[what] = gone
    assert hidden == {}


def test_what_was_not_judged_is_said_with_the_reason():
    size = (40, 8)
    steps = [step(*size) if callable(step) else step for step in EDITOR]
    audit = Run(recording(*steps, 9.0, lines(PROSE), *CLEARED, "$ ", size=size)).audit()
    (check,) = (check for check in audit.checks if check.rule == "rows-lost")
    assert (audit.findings, check.outcome, bool(check.skipped)) == ([], "pass", True)
    assert "pager" in check.reason
    assert "asked to clear" in check.reason


def test_a_pager_excuses_nothing_on_the_next_program_though_the_mode_stays_on():
    steps = [step(40, 8) if callable(step) else step for step in EDITOR[:-1]]
    run = Run(recording(*steps, "\x1b[H\x1b[2J", 60.0, lines(PROSE[:6]), "\x1b[2S"))
    assert [(f.rule, f.lines) for f in run.audit().findings if f.severity == "error"] == [
        ("rows-lost", PROSE[:2])
    ]
