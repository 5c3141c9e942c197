"""flicker: repeated full repaints outside synchronized output."""

from ...projection.replay import Cause
from ...projection.sequences import spell
from ...projection.terminal import Change
from ...store.events import Event, Resize
from ..evidence import Evidence
from ..rule import Context, Rule
from ..verdict import Judgement

_REPAINTS, _WITHIN = 3, 1_000_000
_RESIZE_EXCUSES_FOR = 700_000
_SHARE_OF_THE_SCREEN = 0.75


class Flicker(Rule):
    """The whole screen is erased and painted again three times within a second (a warning).

    Outside synchronized output the terminal may show the empty screen in between.
    """

    name = "flicker"
    ignores = frozenset({"overwrite"})

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._replay = self.replay
        self._recent: list[Cause] = []
        self._excused_until = -1
        self._erasing: Cause | None = None
        self._erased: set[int] = set()

    def judge(self, seen: Evidence) -> Judgement:
        if not seen.has_text:
            return Judgement.not_applicable("the terminal holds no text")
        return Judgement.passed("none since the state before")

    def before(self, event: Event) -> None:
        if isinstance(event.payload, Resize):
            self._excused_until = event.micros + _RESIZE_EXCUSES_FOR

    def changing(self, change: Change, first: int, end: int) -> None:
        replay = self._replay
        terminal = replay.terminal
        if change not in ("erase", "clear", "reset") or terminal.synchronized:
            return
        if self._erasing is None or self._erasing.seq != replay.seq:
            self._erasing, self._erased = replay.cause(), set()
        self._erased.update(range(first, end))
        screen = terminal.fingerprint()
        if change != "erase" or (
            len(self._erased) >= _SHARE_OF_THE_SCREEN * len(screen) > 3
            and sum(bool(row) for row in screen[first:end]) > (end - first) // 2
        ):
            self._note(replay.cause() if change != "erase" else self._erasing)

    def _note(self, cause: Cause) -> None:
        if cause.micros <= self._excused_until or any(
            c.micros == cause.micros for c in self._recent
        ):
            return
        self._recent = [*(c for c in self._recent if cause.micros - c.micros <= _WITHIN), cause]
        if self.findings and len(self._recent) >= _REPAINTS:
            self.findings[0].repeats += 1 if len(self._recent) > _REPAINTS else _REPAINTS
        elif len(self._recent) >= _REPAINTS:
            first = self._recent[0]
            shown = [row.text for row in self._replay.terminal.screen if row.text][:3]
            explanation = (
                f"The whole screen is erased with {spell(first.piece)} and painted again, "
                f"{_REPAINTS} times in {(cause.micros - first.micros) // 1000} ms, "
                "outside synchronized output."
            )
            self.report("full-repaints", first, explanation, shown, "warning")
            self.findings[0].repeats = _REPAINTS
