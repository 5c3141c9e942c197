"""The generated sessions are what they claim to be, judged by replay alone."""

import pytest

from ptyscope.api import Run
from support.sessions import FAULTS, PAINTERS, generate

HARMLESS_TO_TEXT = {"mode-left-on", "reprint-without-resize"}


def final_text(case):
    return "\n".join(Run(case.recording).screen().lines).rstrip("\n")


def first_case(fault):
    cases = (generate(seed, painter, fault) for seed in range(6) for painter in PAINTERS)
    return next(filter(None, cases))


@pytest.mark.parametrize("painter", PAINTERS)
def test_a_healthy_session_ends_with_the_shells_lines_and_the_document(painter):
    for seed in range(4):
        case = generate(seed, painter)
        assert final_text(case) == "\n".join(case.lines)
        assert (case.rules, case.seq) == (set(), None)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_names_its_rules_and_its_event_and_a_row_fault_changes_the_text(fault):
    case = first_case(fault)
    assert case.rules == FAULTS[fault]
    assert case.seq in case.paint
    text_is_intact = final_text(case) == "\n".join(case.lines)
    assert text_is_intact == (fault in HARMLESS_TO_TEXT)


def test_the_seq_is_that_of_the_event_with_the_faulty_bytes():
    case = first_case("history-cleared")
    events = range(case.paint.start, case.seq + 1)
    pieces = [case.recording.event(seq).payload.data for seq in events]
    assert b"\x1b[3J" in b"".join(pieces)
    assert b"\x1b[3J" not in b"".join(pieces[:-1])


def test_a_seed_always_gives_the_same_events():
    first, second = generate(7, "cell-diff"), generate(7, "cell-diff")
    assert list(first.recording.events()) == list(second.recording.events())


def test_a_fault_that_a_painter_cannot_make_gives_no_case():
    assert generate(0, "line-diff", "scroll-up-for-line-feed") is None
