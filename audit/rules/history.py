"""history-kept."""

from collections import Counter
from itertools import takewhile

from ...base.wording import counted
from ...projection.effects import apply
from ...projection.replay import Cause, new_terminal
from ...projection.sides.alignment import SLACK
from ...projection.terminal import Terminal, join_wraps
from ...store import events
from ...store.events import Event, Payload
from ..evidence import Evidence
from ..models.delivery import Delivery, printed_lines
from ..models.redrawn import Redrawn
from ..models.renderer_side import RendererSide
from ..rule import Context, Rule
from ..verdict import Judgement
from .delivery import ONE_SIDED
from .renderer import HIDDEN

_NO_WAY = "the lab found no way to scroll in this host"
_HOW = {events.Observation.kind: "the pane was hidden", events.StepStarted.kind: "the move"}


class HistoryKept(Rule):
    """After hiding, showing or re-attaching, the renderer lacks or repeats lines of the PTY's output.

    It is held against a terminal that got all of that output once, and was resized when the renderer
    was. Lines past the scrollback limit, and the host's own messages, do not count.

    A host with an emulator of its own, such as tmux, keeps the history there. The lab then scrolls to the
    top, and each row must come by, up to a thousand of them.
    """

    name = "history-kept"
    party = "host"
    advice = (
        "Reset the terminal before you restore it, restore all of its scrollback at the size it had, "
        "and do that once."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._side = context.shared(RendererSide)
        self._sound: Terminal | None = None  # as a host with no fault would have it
        self._fed = self._got = 0  # of the PTY's output, and of what the renderer was given
        self._disturbance: Event | None = None  # the first since history was last compared
        self._was_full = self._restoring = self._was_hidden = False
        self._redrawn = context.shared(Redrawn)
        self.has_work = context.two_sided and not self._redrawn.keeps
        if self.has_work:
            self._delivery = context.shared(Delivery)
            self._side.on_effect.append(self._follow)
            self._repeats = {f.cause.seq for f in self._delivery.faults if f.kind == "repeated"}

    def after(self, event: Event) -> None:
        if isinstance(seen := event.payload, events.Observation):
            if self._was_hidden and seen.visible:
                self._disturb(event)
            self._was_hidden = not seen.visible
        elif isinstance(seen, events.StepStarted) and seen.action == "move" and seen.settles:
            self._disturb(event)

    def judge(self, seen: Evidence) -> Judgement:
        if self._redrawn.keeps:
            return self._judge_what_scrolling_showed(seen)
        if self._sound is None:
            return ONE_SIDED
        if self._was_hidden:
            return HIDDEN
        event, self._disturbance = self._disturbance, None
        if event is None:
            return Judgement.not_applicable("nothing was hidden or restored since the state before")
        if self._side.attached:
            self._catch_up(seen.state.seq, seen.state.micros)
            self._feed_up_to(self._delivery.sent.length_by(seen.state.micros - SLACK))
        lacking, repeated, total = self._compare(self._sound, self._side.terminal)
        if not (lacking or repeated):
            return Judgement.passed(f"the renderer holds each of {counted(total, 'line')} once")
        parts = (("lacks", lacking), ("repeats", repeated))
        what = " and ".join(f"{verb} {len(lines):,}" for verb, lines in parts if lines)
        reason = f"the renderer {what} of {counted(total, 'line')}"
        if self.findings and set(self.findings[-1].lines).issuperset([*lacking, *repeated]):
            return Judgement.failed(reason)
        how = _HOW.get(event.payload.kind, "the pane was restored")
        cause = Cause(event.seq, 0, "", event.micros)
        kind = "repeated" if len(repeated) > len(lacking) else "lacking"
        text = f"After {how}, {reason}."
        self.report(kind, cause, text, [*lacking, *repeated], shown_seq=seen.state.seq)
        return Judgement.failed(reason)

    def _judge_what_scrolling_showed(self, seen: Evidence) -> Judgement:
        step, observed = seen.state.step, seen.state.observation
        if observed and not observed.visible:
            return HIDDEN
        if not (step and step.action == "scroll-top" and seen.terminal.history_rows):
            if seen.last and "scroll" not in (seen.plan.abilities or ()):
                return Judgement.not_applicable(_NO_WAY)._replace(
                    skipped=(f"history, since {_NO_WAY}",)
                )
            return Judgement.not_applicable("the host's own history shows only by scrolling")
        lacking, total = self._redrawn.lacking_in_history(seen)
        if lacking:
            reason = f"scrolling back in the host never shows {len(lacking):,} of {counted(total, 'row')}"
            return self.blame_the_host(seen, reason, lacking)
        return Judgement.passed(f"scrolling back shows {counted(total, 'row')}")

    def _disturb(self, event: Event) -> None:
        self._disturbance = self._disturbance or event

    def _follow(self, event: Event, effect: Payload) -> None:
        if self._sound is None:
            assert isinstance(effect, events.RendererAttached)
            self._sound = new_terminal(effect.columns, effect.rows, effect.options)
            self._sound.feed(self._delivery.greeting.encode())
        elif isinstance(effect, events.Output):
            self._got = self._delivery.got.length_through(event.seq)
            self._follow_a_write(event)
        elif isinstance(effect, events.Reset | events.RendererAttached):
            self._catch_up(event.seq, event.micros)
            by_a_user = getattr(effect, "keeps_cursor_row", False) and not self.context.plan
            if by_a_user:
                self._sound.clear()
            self._restoring = isinstance(effect, events.RendererAttached)
            self._disturb(event)
        elif isinstance(effect, events.OptionsChanged) or not self._restoring:
            self._catch_up(event.seq, event.micros)
            apply(self._sound, effect)

    def _follow_a_write(self, event: Event) -> None:
        if event.seq in self._repeats or event.seq in self._delivery.restoring_writes:
            self._disturb(event)
        self._catch_up(event.seq, event.micros)

    def _catch_up(self, seq: int, micros: int) -> None:
        self._feed_up_to(self._delivery.reach(self._got, seq, micros))

    def _feed_up_to(self, reach: int) -> None:
        assert self._sound
        self._sound.feed(self._delivery.sent.text[self._fed : reach].encode())
        self._fed = max(self._fed, reach)
        self._was_full |= self._sound.history_is_full

    def _compare(self, sound: Terminal, real: Terminal) -> tuple[list[str], list[str], int]:
        if self._restoring:  # a new terminal passes through sizes that the old one never had
            sound.resize(real.columns, real.rows)
            self._restoring = False
        wanted, held = _lines_of(sound), _lines_of(real)
        own = {_squeezed(line) for line in printed_lines(self._delivery.greeting)}
        whole = "".join(key for key, _ in held)
        counts, held_counts = (Counter(key for key, _ in lines) for lines in (wanted, held))

        def is_lacking(key: str) -> bool:
            """A restore may break a line where it had wrapped."""
            return held_counts[key] < counts[key] > whole.count(key) and key not in own

        if self._was_full:  # the two need not have dropped their oldest rows at just the same line
            past = list(takewhile(lambda line: is_lacking(line[0]), wanted[: sound.rows]))
            counts.subtract(key for key, _ in past)
            wanted = wanted[len(past) :]
        texts = dict(wanted)
        lacking = [text for key, text in texts.items() if is_lacking(key)]
        sound_whole = "".join(key for key, _ in wanted)
        repeated = [
            text
            for key, text in texts.items()
            if held_counts[key] > max(counts[key], 1) and held_counts[key] > sound_whole.count(key)
        ]
        return lacking, repeated, len(wanted)


def _lines_of(terminal: Terminal) -> list[tuple[str, str]]:
    """Those with a letter or a digit, each by its text without spaces."""
    lines = join_wraps(terminal.last_rows(terminal.history_rows))
    return [(_squeezed(line), line) for line in lines if any(map(str.isalnum, line))]


def _squeezed(line: str) -> str:
    """Unlike `without_layout` it keeps borders, which a restore must not lose."""
    return "".join(line.split())
