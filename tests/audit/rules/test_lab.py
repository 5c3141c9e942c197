"""Evidence that is damaged or missing, which no fault of a program can produce."""

import io

import pytest
from PIL import Image

from ptyscope.api import Run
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
