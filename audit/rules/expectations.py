"""as-expected."""

import difflib
import re

from ...base.errors import PtyscopeError
from ...base.wording import counted, quoted
from ...projection.replay import Cause
from ...projection.screen import Screen
from ...store.events import Event, Expected
from ..evidence import Evidence
from ..rule import Context, Rule
from ..verdict import Judgement

MISSED_WAIT = "missed-wait"


class AsExpected(Rule):
    """A state is not as its step in the scenario says.

    A text of `expect` stands neither on screen nor in history, one of `expect_not` does, the screen
    differs from its `snapshot`, or a `wait_for` never appeared.
    """

    name = "as-expected"
    advice = "If the program is right, change the step. `lab --update-snapshots` writes the snapshots anew."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.has_work = any(context.recording.of_kind(Expected.kind))
        self._due: Expected | None = None

    def after(self, event: Event) -> None:
        if isinstance(event.payload, Expected):
            self._due = event.payload

    def judge(self, seen: Evidence) -> Judgement:
        due, self._due, state = self._due, None, seen.state
        if due is None:
            return Judgement.not_applicable("no step expects anything here")
        rows = "\n".join(row.text for row in state.view.screen).rstrip().split("\n")

        def fail(kind: str, text: str, lines: list[str]) -> None:
            cause = Cause(state.seq, 0, "", state.micros)
            self.report(
                kind, cause, f"At the step {quoted(state.name)}, {text}.", lines, party="unknown"
            )

        if due.missed_wait is not None:
            fail(
                MISSED_WAIT,
                f"the pattern {quoted(due.missed_wait)} never appeared on this screen",
                rows,
            )
        # A program may have broken a text over rows.
        stands = " ".join(" ".join(seen.lines()).split())
        for text in due.texts:
            if " ".join(text.split()) not in stands:
                fail("missing", f"{quoted(text)} is neither in history nor on this screen", rows)
        for text in due.not_texts:
            if " ".join(text.split()) in stands:
                fail(
                    "unwanted",
                    f"{quoted(text)} stands, and must not",
                    [line for line in seen.lines() if text in line],
                )
        if due.snapshot is not None and (changes := self._changes(due, seen)):
            fail("snapshot", "the screen (+) differs from its snapshot (-)", changes)
        count = len(due.texts) + len(due.not_texts) + (due.snapshot is not None)
        return Judgement.passed(f"as the step says, in {counted(count, 'point')}")

    def _changes(self, due: Expected, seen: Evidence) -> list[str]:
        view = seen.terminal.view(history=False, styles=True)
        screen = Screen.of(view, 0, 0, unicode=self.replay.terminal.unicode)
        now = snapshot_of(screen, due.masks).split("\n")
        was = [line.rstrip(" ") for line in (due.snapshot or "").rstrip().split("\n")]
        return [
            line for line in difflib.unified_diff(was, now, n=0, lineterm="") if line[0] != "@"
        ][2:]


def snapshot_of(screen: Screen, masks: tuple[str, ...]) -> str:
    try:
        patterns = [Screen.CLOCKS if mask == "CLOCKS" else re.compile(mask) for mask in masks]
    except (re.error, OverflowError, RecursionError) as error:
        raise PtyscopeError(f"a snapshot's mask is not a regular expression: {error}") from None
    return screen.dump(styles=True, mask=patterns)
