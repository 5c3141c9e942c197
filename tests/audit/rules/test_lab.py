"""Evidence that is damaged or missing, which no fault of a program can produce."""

import io

import pytest
from PIL import Image

from ptyscope.api import PtyscopeError, Run
from ptyscope.store.events import (
    LabPlan,
    Mark,
    Observation,
    ProcessEnded,
    RunStarted,
    Screenshot,
    StepEnded,
    StepStarted,
    Window,
)
from ptyscope.store.recording import ListRecording
from support import recording


def picture():
    png = io.BytesIO()
    Image.linear_gradient("L").save(png, "png")
    return png.getvalue()


def checks(*steps, step=StepStarted("a", "wait"), window=True):  # noqa: B008
    first, *rest = recording("hi", step, StepEnded("a"), *steps, 1.0, Mark("a")).events()
    started = RunStarted(40, 8, lab=LabPlan(window=window, states=("a",)))
    audit = Run(ListRecording([first._replace(payload=started), *rest])).audit()
    return {check.rule: check for check in audit.checks if check.state == "a"}


@pytest.mark.parametrize(
    ("card", "problem"),
    [
        (picture(), None),
        (b"", "is empty"),
        (picture()[:90], "cannot be decoded"),
        (None, "no card"),
    ],
    ids=["whole", "empty", "cut", "missing"],
)
def test_a_screenshot_must_be_there_and_readable(card, problem):
    shots = [Screenshot(picture(), "a"), *[Screenshot(card, "a", "card")] * (card is not None)]
    check = checks(Window(0, 0, 9, 9), Observation(1, 40, 8, ("hi",)), *shots)["artifacts-valid"]
    assert check.outcome == ("fail" if problem else "pass")
    assert (problem or "whole") in check.reason


def test_evidence_that_a_window_should_have_given_is_a_failure():
    judged = checks()
    for rule in ("artifacts-valid", "rows-stable", "grid-matches-cells", "renderer-matches"):
        assert judged[rule].outcome == "fail", rule


def test_a_dead_process_passes_nothing():
    step = StepStarted("a", "resize", resizes=True, marker="hi")
    judged = checks(ProcessEnded(0), (30, 8), step=step, window=False)
    for rule in ("rows-stable", "marker-visible", "resize-lag"):
        assert judged[rule].outcome == "not-applicable", rule


def test_a_marker_that_is_only_in_history_is_a_warning():
    step = StepStarted("a", "resize", resizes=True, marker="hi")
    assert checks("\n" * 9, step=step, window=False)["marker-visible"].outcome == "warn"


HELD = ["Line 1 of the answer", "Line 2 of the answer", "Line 3 of the answer", "Working (12s)"]


@pytest.mark.parametrize(
    ("rows", "outcome"),
    [
        ([*HELD[:3], "Working (13s)"], "pass"),
        ([*HELD[:3], "Working on (13s)"], "pass"),
        (["Line 1 of the answer?"], "fail"),
        ([HELD[0], HELD[1], HELD[3]], "fail"),
        ([text.replace("Line ", "Line 1") for text in HELD], "fail"),
    ],
    ids=["a clock", "an edit", "one alike is left", "one is gone", "all are others"],
)
def test_a_pause_must_keep_each_row(rows, outcome):
    steps = [StepStarted("a", "pause"), "\x1b[H\x1b[2J" + "\r\n".join(rows), StepEnded("a")]
    audit = Run(recording("\r\n".join(HELD), *steps, Mark("a"))).audit()
    assert next(c.outcome for c in audit.checks if c.rule == "pause-preserves") == outcome


@pytest.mark.parametrize(("last", "outcome"), [("END", "pass"), ("else", "fail")])
def test_past_the_history_limit_a_resume_is_judged_by_the_end_of_the_answer(last, outcome):
    step = StepStarted("a", "resume", input="count to 20", marker="END")
    output = "count to 20\r\n" + "more\r\n" * 20 + last
    audit = Run(recording(step, output, StepEnded("a"), Mark("a"), scrollback=3)).audit()
    assert next(c.outcome for c in audit.checks if c.rule == "history-resumed") == outcome


def test_a_planned_state_that_was_never_reached_is_no_position():
    made = recording("hi", Mark("first"))
    run = Run(made.with_start(RunStarted(40, 8, lab=LabPlan(states=("first", "end")))))
    with pytest.raises(
        PtyscopeError, match='never reached its state "end"; its last state is "first"'
    ):
        run.screen("end")
    assert run.screen().seq == Run(made).screen("end").seq == 3
