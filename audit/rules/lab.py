"""The rules that judge one state by what the lab or a renderer logged there."""

import io
import json
from collections.abc import Callable

from ...projection.conversation import count_responses, shows_input
from ...projection.states import Image
from ...projection.terminal import join_wraps
from ...store.base.wording import counted
from ...store.events import LabPlan
from ..evidence import Evidence
from ..rows.lines import alike, key_of
from ..verdict import Judgement

_NO_STEP = Judgement.not_applicable("no step of the lab led here")
_NO_WINDOW = Judgement.not_applicable("there is no window")
_DEAD = Judgement.not_applicable("the process has ended")
_UNOBSERVED = Judgement.failed("the window reported nothing for this state")


def artifacts_valid(seen: Evidence) -> Judgement:
    """All that the run should have logged is there, and can be read."""
    state, step = seen.state, seen.state.step
    if seen.missing_states:
        why = seen.end_reason or "the run was interrupted"
        return Judgement.failed(f"never reached {', '.join(seen.missing_states)} ({why})")
    if state.step_error:
        return Judgement.failed(f"the step failed: {state.step_error}")
    if step is None and not state.screenshots:
        if seen.plan and seen.last:
            return Judgement.passed(f"all {len(seen.plan.states)} planned states are there")
        return _NO_STEP
    problems = [problem for image in state.screenshots if (problem := _image_problem(image))]
    if _has_window(seen):
        taken = {image.target for image in state.screenshots}
        problems += [
            f"there is no {part} screenshot" for part in ("window", "card") if part not in taken
        ]
        problems += ["the window's bounds are missing"] * (state.window is None)
        problems += ["there is no observation"] * (not seen.agreement.observations)
    try:
        json.dumps(state.details(), allow_nan=False)
    except ValueError:
        problems.append("its JSON would hold a number that JSON cannot")
    if problems:
        return Judgement.failed("; ".join(problems))
    return Judgement.passed(
        f"the state is whole, with {counted(len(state.screenshots), 'screenshot')}"
    )


def rows_stable(seen: Evidence) -> Judgement:
    """The rows come to rest before the settle timeout."""
    state, plan = seen.state, seen.plan or LabPlan()
    if state.step is None or state.timings is None:
        return _NO_STEP
    if not state.step.settles or state.step_error:
        return Judgement.not_applicable("this step does not wait for the rows to rest")
    if not state.running and state.step.action != "pause":
        return _DEAD
    if _has_window(seen) and not seen.agreement.observations:
        return _UNOBSERVED
    stable = state.timings.stable_ms
    if stable is None or stable > plan.settle_timeout_ms:
        return Judgement.failed(f"the rows were still changing after {plan.settle_timeout_ms} ms")
    return Judgement.passed(f"stable after {stable:.0f} ms")


def grid_matches_cells(seen: Evidence) -> Judgement:
    """The screen's rectangle is columns by rows of the renderer's own cells."""
    observed = seen.state.observation
    if observed is None or not seen.agreement.observations:
        return _without_an_observation(seen)
    screen, cell = observed.screen, observed.cell
    if screen is None or cell is None or not (observed.visible or screen.width):
        return (
            _UNOBSERVED if _has_window(seen) else Judgement.not_applicable("nothing was measured")
        )
    width, height = observed.columns * cell.width, observed.rows * cell.height
    sizes = f"the screen is {screen.width:g}x{screen.height:g} px and its cells make {width:g}x{height:g}"
    off = max(abs(screen.width - width), abs(screen.height - height))
    fits = off <= (seen.plan or LabPlan()).grid_tolerance_px
    return Judgement.passed(sizes) if fits else Judgement.failed(sizes)


def marker_visible(seen: Evidence) -> Judgement:
    """The end of the answer is still on screen after a resize."""
    step = seen.state.step
    if step is None:
        return _NO_STEP
    if not step.resizes or step.marker is None:
        return Judgement.not_applicable("this is no resize after a response")
    if not seen.state.running:
        return _DEAD
    if count_responses(join_wraps(seen.state.view.screen), step.marker, step.input):
        return Judgement.passed(f'"{step.marker}" is on screen')
    if count_responses(seen.lines, step.marker, step.input):
        return Judgement.warned(f'"{step.marker}" is only in history')
    return Judgement.failed(f'"{step.marker}" is neither on screen nor in history')


def history_resumed(seen: Evidence) -> Judgement:
    """A resumed program shows the conversation again. A reset has dropped all older rows."""
    step = seen.state.step
    if step is None:
        return _NO_STEP
    if step.action != "resume" or step.input is None:
        return Judgement.not_applicable("no conversation is resumed here")
    if seen.state.view.buffer == "alternate" and step.marker:
        what, back = f'"{step.marker}"', count_responses(seen.lines, step.marker, step.input)
    else:
        what, back = "the submitted input", shows_input(seen.lines, step.input)
    return Judgement.passed(f"{what} is back") if back else Judgement.failed(f"{what} is not back")


def columns_changed(seen: Evidence) -> Judgement:
    """A step that changes the terminal's width must change its columns."""
    state = seen.state
    if state.step is None or state.before is None:
        return _NO_STEP
    if not state.step.expects_new_width:
        return Judgement.not_applicable("this step keeps the width")
    before, after = state.before.columns, state.view.columns
    if before == after:
        return Judgement.failed(f"still {after} columns after {state.step.action}")
    return Judgement.passed(f"{before} -> {after} columns")


def pause_preserves(seen: Evidence) -> Judgement:
    """The terminal keeps its rows when the process goes. A clock may have moved on."""
    state = seen.state
    if state.step is None:
        return _NO_STEP
    if state.step.action != "pause":
        return Judgement.not_applicable("nothing is paused here")
    if _has_window(seen) and not seen.agreement.observations:
        return _UNOBSERVED
    rows = (
        state.observation.parser_rows if state.observation else [r.text for r in state.view.screen]
    )
    kept = [key for text in rows if (key := key_of(text))]
    held = [text for text in seen.rows_before if key_of(text)]
    if not held:
        return Judgement.not_applicable("the screen was empty before")
    gone = [text for text in held if key_of(text) not in kept]
    new = set(kept) - set(map(key_of, held))
    gone = [text for text in gone if not any(alike(key_of(text), key) for key in new)]
    if gone:
        return Judgement.failed(
            f'{len(gone)} of {len(held)} rows are gone, such as "{gone[0][:80]}"'
        )
    return Judgement.passed(f"all {len(held)} rows are still there")


def renderer_matches(seen: Evidence) -> Judgement:
    """The DOM, the renderer's buffer and the projection show the same rows."""
    agreement, observed = seen.agreement, seen.state.observation
    if observed is None or not agreement.observations:
        return _without_an_observation(seen)
    if problem := agreement.problem or agreement.dom_problem:
        return Judgement.failed(problem)
    drawn = observed.visible and observed.dom_rows is not None
    parts = "DOM, buffer and projection" if drawn else "buffer and projection (no DOM is drawn)"
    return Judgement.passed(f"{parts} agree in {counted(agreement.observations, 'observation')}")


def sizes_match(seen: Evidence) -> Judgement:
    """The host's half of stale-geometry: the PTY has the renderer's size."""
    observed, view = seen.state.observation, seen.state.view
    if observed is None or not seen.agreement.observations:
        return _without_an_observation(seen)
    if not seen.saw_the_pty:
        return Judgement.not_applicable("this log has only the renderer's size, not the PTY's")
    pty, renderer = f"{view.columns}x{view.rows}", f"{observed.columns}x{observed.rows}"
    if pty != renderer:
        return Judgement.failed(f"the PTY is {pty} and the renderer {renderer}")
    return Judgement.passed(f"the PTY and the renderer are both {pty}")


def resize_lag(seen: Evidence) -> Judgement:
    """The program repaints soon after a resize."""
    state, limit = seen.state, (seen.plan or LabPlan()).resize_lag_ms
    if state.timings is None:
        return _NO_STEP
    if state.resize_seq is None:
        return Judgement.not_applicable("this step did not resize the PTY")
    lag = state.timings.repaint_ms
    if lag is None:
        return (
            Judgement.not_applicable("nothing was printed after the resize")
            if state.running
            else _DEAD
        )
    if lag > limit:
        return Judgement.warned(
            f"the repaint came {lag:.0f} ms after the resize; the limit is {limit}"
        )
    return Judgement.passed(f"repainted after {lag:.0f} ms")


LAB_RULES: dict[str, Callable[[Evidence], Judgement]] = {
    "artifacts-valid": artifacts_valid,
    "rows-stable": rows_stable,
    "grid-matches-cells": grid_matches_cells,
    "marker-visible": marker_visible,
    "history-resumed": history_resumed,
    "columns-changed": columns_changed,
    "pause-preserves": pause_preserves,
    "renderer-matches": renderer_matches,
    "stale-geometry": sizes_match,
    "resize-lag": resize_lag,
}


def _has_window(seen: Evidence) -> bool:
    return seen.plan is not None and seen.plan.window and seen.state.step is not None


def _without_an_observation(seen: Evidence) -> Judgement:
    if _has_window(seen):
        return _UNOBSERVED
    if seen.state.observation:
        return Judgement.not_applicable("nothing was observed since the state before")
    return _NO_WINDOW


def _image_problem(image: Image) -> str | None:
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
    return f"the {image.target} screenshot is blank" if blank else None
