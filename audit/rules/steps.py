"""The rules that judge what a step of the lab led to."""

import re
from collections import Counter

from ...base.wording import quoted
from ...projection.conversation import count_responses, shows_input
from ...projection.identity import CLOCKS_AND_SPINNERS, alike, key_of
from ...projection.terminal import join_wraps
from ..evidence import Evidence
from ..rule import Rule
from ..verdict import Judgement
from .renderer import UNOBSERVED

NO_STEP = Judgement.not_applicable("no step of the lab led here")
_CLOCKS = re.compile("|".join(CLOCKS_AND_SPINNERS))
_DEAD = Judgement.not_applicable("the process has ended")


class RowsStable(Rule):
    """The rows were still changing at the settle timeout.

    A step of the lab waits until the rows have stayed the same for the quiet time. A program that
    never comes to rest keeps its host busy, and cannot be told from one that is working.
    """

    name = "rows-stable"
    advice = "Stop timers and animations while the program is idle."

    def judge(self, seen: Evidence) -> Judgement:
        state, plan = seen.state, seen.plan
        if state.step is None or state.timings is None:
            return NO_STEP
        if not state.step.settles or state.step_error:
            return Judgement.not_applicable("this step does not wait for the rows to rest")
        if not state.running and state.step.action != "pause":
            return _DEAD
        if seen.was_promised("observations") and not seen.agreement.observations:
            return UNOBSERVED
        stable = state.timings.stable_ms
        if stable is None or stable > plan.settle_timeout_ms:
            return Judgement.failed(
                f"the rows were still changing after {plan.settle_timeout_ms} ms"
            )
        return Judgement.passed(f"stable after {stable:.0f} ms")


class MarkerVisible(Rule):
    """The end of the answer is not on screen after a resize.

    The response marker is the text that ends the answer. If it is only in history, that is a warning.
    """

    name = "marker-visible"
    advice = "After a resize, keep the end of the transcript on screen."

    def judge(self, seen: Evidence) -> Judgement:
        step = seen.state.step
        if step is None:
            return NO_STEP
        if not step.resizes or step.marker is None:
            return Judgement.not_applicable("this is no resize after a response")
        if not seen.state.running:
            return _DEAD
        if count_responses(join_wraps(seen.state.view.screen), step.marker, step.input):
            return Judgement.passed(f"{quoted(step.marker)} is on screen")
        if count_responses(seen.lines(), step.marker, step.input):
            return Judgement.warned(f"{quoted(step.marker)} is only in history")
        return Judgement.failed(f"{quoted(step.marker)} is neither on screen nor in history")


class HistoryResumed(Rule):
    """A resumed program does not show the conversation again.

    The terminal is cleared before the program is started again, so the submitted input must have been
    printed anew. Where it may be out of view, on the alternate screen or past the history limit, the
    response marker must.
    """

    name = "history-resumed"
    advice = "Print the conversation again when it is resumed."

    def judge(self, seen: Evidence) -> Judgement:
        step = seen.state.step
        if step is None:
            return NO_STEP
        if step.action != "resume" or step.input is None:
            return Judgement.not_applicable("no conversation is resumed here")
        shown = shows_input(seen.lines(), step.input)
        past_the_limit = seen.terminal.history_is_full and not shown
        if past_the_limit and not step.marker:
            return Judgement.not_applicable("the input may have fallen past the history limit")
        if (seen.state.view.buffer == "alternate" or past_the_limit) and step.marker:
            what, back = (
                f"{quoted(step.marker)}",
                count_responses(seen.lines(), step.marker, step.input),
            )
        else:
            what, back = "the submitted input", shown
        return (
            Judgement.passed(f"{what} is back") if back else Judgement.failed(f"{what} is not back")
        )


class ColumnsChanged(Rule):
    """A step that should change the width left the columns as they were.

    The window or its card changed, and the host did not fit the terminal to it. A container that has
    kept its width, such as a panel that is maximized upwards, asks for no other columns.
    """

    name = "columns-changed"
    advice = "Fit the terminal whenever its container changes size."
    _width: float | None = None  # of the container, at the state before

    def judge(self, seen: Evidence) -> Judgement:
        state, observed, old_width = seen.state, seen.state.observation, self._width
        room, cell = (observed.container, observed.cell) if observed else (None, None)
        self._width = room.width if room else None
        if state.step is None or state.before is None:
            return NO_STEP
        if not state.step.expects_new_width:
            return Judgement.not_applicable("this step keeps the width")
        before, after = state.before.columns, state.view.columns
        if (
            before == after
            and room
            and cell
            and old_width
            and abs(room.width - old_width) < cell.width
        ):
            return Judgement.not_applicable("the terminal's container kept its width")
        if before == after:
            return self.blame_the_host(seen, f"still {after} columns after {state.step.action}")
        return Judgement.passed(f"{before} -> {after} columns")


class PausePreserves(Rule):
    """The terminal lost its rows when the program was paused.

    The rows must still hold what they held before. A clock among them may have moved on.
    """

    name = "pause-preserves"
    advice = "Leave the terminal as it is when its process ends."

    def judge(self, seen: Evidence) -> Judgement:
        state = seen.state
        if state.step is None:
            return NO_STEP
        if state.step.action != "pause":
            return Judgement.not_applicable("nothing is paused here")
        if seen.was_promised("observations") and not seen.agreement.observations:
            return UNOBSERVED
        rows = (
            state.observation.parser_rows
            if state.observation
            else [r.text for r in state.view.screen]
        )
        held = [text for text in seen.rows_before if key_of(text)]
        if not held:
            return Judgement.not_applicable("the screen was empty before")
        gone = _rows_gone(held, list(rows))
        if gone:
            reason = f"{len(gone)} of {len(held)} rows are gone, such as {quoted(gone[0][:80])}"
            two_sided = self.context.two_sided
            return self.blame_the_host(seen, reason) if two_sided else Judgement.failed(reason)
        return Judgement.passed(f"all {len(held)} rows are still there")


def _rows_gone(held: list[str], now: list[str]) -> list[str]:
    """Each row that stands now accounts for one. An edit counts only among rows that mostly stayed."""
    unused = Counter(key for text in now if (key := _timeless_key(text)))
    changed: list[str] = []
    for text in held:
        key = _timeless_key(text)
        if key and not unused[key]:
            changed.append(text)
        unused -= Counter([key])
    if 2 * len(changed) >= len(held):
        return changed
    gone: list[str] = []
    for text in changed:
        if edited := next((key for key in unused if alike(_timeless_key(text), key)), None):
            unused -= Counter([edited])
        else:
            gone.append(text)
    return gone


def _timeless_key(text: str) -> str:
    return key_of(_CLOCKS.sub("clock", text))


class ResizeLag(Rule):
    """The first text after a resize came later than the limit (a warning).

    Until then the user sees rows that were drawn for the old size. `--resize-lag-ms` sets the limit.
    """

    name = "resize-lag"
    advice = "Repaint on SIGWINCH, and do not wait for the next tick."

    def judge(self, seen: Evidence) -> Judgement:
        state, limit = seen.state, seen.plan.resize_lag_ms
        if state.timings is None:
            return NO_STEP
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
