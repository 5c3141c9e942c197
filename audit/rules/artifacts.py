"""artifacts-valid."""

import io
import json
from collections.abc import Iterator

from ...base.wording import counted, quoted
from ...projection.states import Image
from ...store.events import Event, Expected, RunEnded
from ..evidence import Evidence
from ..rule import Context, Rule
from ..verdict import Judgement
from .steps import NO_STEP

_NOT_IN_RAW_OUTPUT = (
    "resizes, keys, exits and what a host did, since raw output has no record of them"
)


class ArtifactsValid(Rule):
    """Something that the run should have logged is missing, or cannot be read.

    That is a planned state that was never reached, a step that failed, or a screenshot that is
    missing, empty, blank or undecodable. Only evidence that the host promised is asked for.

    An exported, scrubbed or shrunk file fails this rule if its run failed one that it cannot show.
    """

    name = "artifacts-valid"
    advice = "Read the check's reason: it names the step or the picture that failed."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._planned = list(context.plan.states) if context.plan else []
        self._is_raw = context.untimed and context.recording.last_seq > 1
        self._end_reason = "the run was interrupted"
        self._has_missed_a_wait = False

    def before(self, event: Event) -> None:
        if isinstance(event.payload, RunEnded) and event.payload.reason:
            self._end_reason = event.payload.reason
        elif isinstance(event.payload, Expected) and event.payload.missed_wait is not None:
            self._has_missed_a_wait = True

    def judge(self, seen: Evidence) -> Judgement:
        state, step = seen.state, seen.state.step
        if self._has_missed_a_wait and "as-expected" not in self.context.chosen.ignore:
            return Judgement.not_applicable("the run stopped at a wait, which as-expected reports")
        if step and step.looks_back and state.view.history_rows and not state.step_error:
            self._planned += [f"{state.name}-scrollback-{where}" for where in ("top", "mid")]
        if seen.last and self._planned:
            return Judgement.failed(
                f"never reached {', '.join(self._planned)}, and ended with {quoted(self._end_reason)}"
            )
        self._planned = [name for name in self._planned if name != state.name]
        if state.step_error:
            return Judgement.failed(f"the step failed: {quoted(state.step_error)}")
        if step is None and not state.screenshots:
            if self.context.plan and seen.last:
                return Judgement.passed(f"all {len(seen.plan.states)} planned states are there")
            return NO_STEP._replace(skipped=(_NOT_IN_RAW_OUTPUT,) * (seen.last and self._is_raw))
        if problems := list(_problems(seen)):
            return Judgement.failed("; ".join(problems))
        screenshots = counted(len(state.screenshots), "screenshot")
        return Judgement.passed(f"the state is whole, with {screenshots}")


def _problems(seen: Evidence) -> Iterator[str]:
    state = seen.state
    # A hidden pane may have no card, and leave the page empty.
    shows_a_terminal = state.observation is None or state.observation.visible
    for image in state.screenshots:
        if problem := _image_problem(image, may_be_blank=not shows_a_terminal):
            yield problem
    is_minimized = state.window is not None and state.window.state == "minimized"
    if seen.was_promised("screenshots") and not is_minimized:  # of which WebKit makes none
        taken = {image.target for image in state.screenshots}
        wanted = ("window", "card") if shows_a_terminal else ("window",)
        yield from (f"there is no {part} screenshot" for part in wanted if part not in taken)
    if seen.was_promised("window-bounds") and state.window is None:
        yield "the window's bounds are missing"
    if seen.was_promised("observations") and not seen.agreement.observations:
        yield "there is no observation"
    try:
        json.dumps(state.details(), allow_nan=False)
    except ValueError:
        yield "its JSON would hold a number that JSON cannot"


def _image_problem(image: Image, may_be_blank: bool) -> str | None:
    from PIL import Image as Pillow

    if not image.png:
        return f"the {image.target} screenshot is empty"
    try:
        with Pillow.open(io.BytesIO(image.png), formats=["PNG"]) as picture:
            if picture.width * picture.height > 80_000_000:
                return f"the {image.target} screenshot is over the limit of 80 megapixels"
            blank = picture.convert("RGB").getcolors(1) is not None
    except Exception:  # a decoder can raise nearly anything
        return f"the {image.target} screenshot cannot be decoded"
    return f"the {image.target} screenshot is blank" if blank and not may_be_blank else None
