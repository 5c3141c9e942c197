"""stale-geometry."""

from collections import deque
from dataclasses import dataclass, field
from itertools import takewhile

from ...projection.ledger.records import Copy, Paint
from ...projection.replay import Cause
from ...store.events import Event, FirstLoad, Mark, Reset, Resize
from ..evidence import Evidence
from ..models.excuses import Excuses
from ..models.sizes import Mismatch, Sizes
from ..rule import Context, Rule
from ..tolerances import TOLERANCES
from ..verdict import Finding, Judgement, Severity
from .renderer import without_an_observation

_EDGES = frozenset("|+-=_#*~]") | frozenset(map(chr, range(0x2500, 0x25A0)))


@dataclass(slots=True)
class _Watch:
    """From a resize until the program has drawn for the new width."""

    resize: Event
    widths: set[int]  # of the full-width lines before it
    old_columns: int
    first: Cause | None = None  # the first paint at an old width
    last: Paint | None = None
    lines: list[str] = field(default_factory=list[str])
    reported: bool = False
    was_idle: bool = False


class StaleGeometry(Rule):
    """The program draws for a size that the terminal no longer has.

    A rule, a border or a coloured bar reached from edge to edge before a resize, and the program goes on
    redrawing it at that width. Text of a fixed width that is printed or paged through says nothing.
    Nor does a panel that stays narrower than the window, if the program has shown that it sees resizes.

    Where both are known, the PTY must also have the renderer's size, less what a multiplexer keeps for its
    status line. That is the host's part. A size that does come, but later than the lag limit, is a warning.
    A probe's log alone has no PTY, and is not judged on it.
    """

    name = "stale-geometry"
    advice = (
        "Read the terminal's size again on SIGWINCH. A host must pass each new size on to the PTY."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._excuses = context.shared(Excuses)
        self._watch: _Watch | None = None
        self._redrawn = self._has_followed = False
        # Widths that stood in a wider terminal too, and so fit by chance.
        self._fixed: set[int] = set()
        self._sizes = context.shared(Sizes)
        self._mismatches = deque(self._sizes.mismatches)
        self._mismatch: Mismatch | None = None  # the last that has begun
        self._of_the_host: dict[Severity, Finding] = {}
        self.ledger.on_paint.append(self._note)

    def judge(self, seen: Evidence) -> Judgement:
        sizes, redrawn = self._compare_sizes(seen), self._redrawn
        self._redrawn = False
        if redrawn and sizes.outcome != "fail":
            return Judgement.passed("the program drew for the new width")
        return sizes

    def before(self, event: Event) -> None:
        payload, watch, columns = event.payload, self._watch, self.replay.terminal.columns
        if self._mismatches and self._mismatches[0].start.seq == event.seq:
            self._blame_the_host_for(self._mismatches.popleft())
        if watch and isinstance(payload, Mark | Reset | Resize):
            self._conclude(watch, event.micros)
        if isinstance(payload, FirstLoad):
            self._judge_the_first_load(event, payload)
        elif isinstance(payload, Reset):
            self._watch = None
        elif isinstance(payload, Resize):
            if watch is None:
                top = self.ledger.screen_top
                on_screen = takewhile(lambda copy: copy.row >= top, self.ledger.upwards())
                widths = set(map(self._framed_width, on_screen))
                self._fixed.update(w for w in widths if w < columns - TOLERANCES.margin)
                full = {w for w in widths - self._fixed if _is_full(w, columns)}
                watch = _Watch(event, full, columns)
            was_idle = event.micros - self.replay.drawn_micros >= TOLERANCES.in_passing
            fits = _is_full(max(watch.widths, default=payload.columns), payload.columns)
            self._watch = (
                None
                if fits
                else _Watch(
                    event,
                    watch.widths,
                    watch.old_columns,
                    reported=watch.reported,
                    was_idle=was_idle,
                )
            )

    def finish(self) -> None:
        if self._watch:
            self._conclude(self._watch, self.replay.micros)

    def _blame_the_host_for(self, mismatch: Mismatch) -> None:
        self._mismatch, start = mismatch, mismatch.start
        severity = "warning" if mismatch.is_only_late else "error"
        if severity in self._of_the_host:
            self.repeat(self._of_the_host[severity])
            return
        pty, renderer = ("{}x{}".format(*size) for size in (mismatch.pty, mismatch.renderer))
        how_long = "from then on"
        if mismatch.until is not None:
            how_long = f"for {(mismatch.until - start.micros) / 1e6:.1f} s"
        text = f"The host left the PTY at {pty} while the renderer was {renderer}, {how_long}."
        cause = Cause(start.seq, 0, "", start.micros)
        self._of_the_host[severity] = self.report(
            "pty-size", cause, text, [], severity, party="host"
        )

    def _judge_the_first_load(self, event: Event, load: FirstLoad) -> None:
        room = self._sizes.left_for_the_program(load.columns, load.rows)
        if room != (load.pty_columns, load.pty_rows):
            text = (
                f"When the page had loaded, the host left the PTY at {load.pty_columns}x{load.pty_rows} "
                f"while the renderer was {room[0]}x{room[1]}."
            )
            cause = Cause(event.seq, 0, "", event.micros)
            self._of_the_host["error"] = self.report("pty-size", cause, text, [], party="host")

    def _compare_sizes(self, seen: Evidence) -> Judgement:
        observed, view = seen.state.observation, seen.state.view
        if observed is None or not seen.agreement.observations:
            return without_an_observation(seen)
        if self.context.recording.started.source in ("probe", "outside"):
            return Judgement.not_applicable("this log has only the renderer's size, not the PTY's")
        room = self._sizes.left_for_the_program(observed.columns, observed.rows)
        pty, renderer = f"{view.columns}x{view.rows}", "{}x{}".format(*room)
        until = self._mismatch.until if self._mismatch else 0
        is_wrong = until is None or seen.state.micros < until
        if pty != renderer and self.context.two_sided and not is_wrong:
            return Judgement.not_applicable("a new size was on its way, or the terminal is hidden")
        if pty != renderer:
            say = (
                Judgement.warned
                if self._mismatch and self._mismatch.is_only_late
                else Judgement.failed
            )
            return say(f"the PTY is {pty} and the renderer {renderer}")
        return Judgement.passed(f"the PTY and the renderer are both {pty}")

    def _note(self, paint: Paint) -> None:
        watch, terminal = self._watch, self.replay.terminal
        if watch is None:
            return
        widths = {copy: self._framed_width(copy) for copy in paint.printed[-2 * terminal.rows :]}
        if any(_is_full(width, terminal.columns) for width in widths.values()):
            self._watch, self._redrawn, self._has_followed = None, True, True
            return
        in_a_pager = self._excuses.paging or (paint.alternate and terminal.keypad_is_on)
        stale = [c for c, width in widths.items() if width in watch.widths and c in paint.reprinted]
        if stale and watch.first is None and self._has_a_largest_width(watch, paint):
            self._fixed |= watch.widths
            self._watch = None
        elif stale and paint.cause and not in_a_pager:
            watch.first, watch.last = watch.first or paint.cause, paint
            watch.lines = (
                watch.lines or [copy.text for copy in stale if copy.key] or [stale[0].text]
            )

    def _has_a_largest_width(self, watch: _Watch, paint: Paint) -> bool:
        """The program knows of a wider window if it has followed a resize before, or answers this one."""
        is_an_answer = watch.was_idle and paint.began - watch.resize.micros < TOLERANCES.in_passing
        has_room = self.replay.terminal.columns > max(watch.widths)
        return has_room and (self._has_followed or is_an_answer)

    def _conclude(self, watch: _Watch, now: int) -> None:
        """A stale paint right after a resize may have been under way. Then a true one must follow."""
        if watch.first is None or watch.last is None or watch.reported:
            return
        timeout = TOLERANCES.answer_to_a_resize
        if watch.last.began - watch.resize.micros < timeout and now - watch.last.began < timeout:
            return
        watch.reported = True
        text = (
            f"After the resize from {watch.old_columns} to {self.replay.terminal.columns} columns, "
            f"the program still draws {max(watch.widths)} columns wide."
        )
        details = {"resize_seq": watch.resize.seq}
        self.report(
            "old-width", watch.first, text, watch.lines, "error", watch.last.last_seq, **details
        )

    def _framed_width(self, copy: Copy) -> int:
        """Of a line that ends in an edge, or is a bar in its own colours. For any other it is 0."""
        spans = self.ledger.spans(copy)
        if all(span.style.inverse or span.style.background is not None for span in spans):
            return sum(span.cells for span in spans)
        return self.replay.terminal.text_width(copy.text) if copy.text[-1] in _EDGES else 0


def _is_full(width: int, columns: int) -> bool:
    return columns - TOLERANCES.margin <= width <= columns
