"""Generates what a user and the scripted model do with an agent. Its only keys are the profile's."""

from random import Random
from typing import get_args

from ..model.documents import DocumentWriter
from ..model.failures import FailureKind
from ..providers.profiles import Provider
from ..scenario import ReplyPart, Scenario, Step
from .edges import Size
from .variations import as_text, moves_of_an_app

_COLUMNS, _ROWS = (36, 140), (12, 45)
# Not a context that is too long: a CLI may then replace the conversation with a summary.
_LASTING_FAILURES: tuple[FailureKind, ...] = (
    *("unauthorized", "rate-limit", "overloaded", "usage-limit", "broken-stream"),
)
_PACES = (1500, 6000, 6000, 50_000)  # characters a second
_MOMENTS_MS = (0, 30, 30, 100)
_PROMPTS = ("explain it", "and then", "one thing further")


class Conversation:
    def __init__(self, provider: Provider, random: Random, in_an_app: bool) -> None:
        self._random, self._writer, self._in_an_app = random, DocumentWriter(random), in_an_app
        profile = provider.profile
        self._moves = [name for name, m in profile.moves.items() if m.mode in (None, provider.mode)]
        self._turns = [self._plain, self._resized_midway, self._resized_midway]
        self._turns += [self._with_a_tool] * ("shell" in profile.tools)
        self._turns += [self._typed_into] * profile.echoes_while_working
        self._turns += [self._while_hidden] * (3 * in_an_app)
        self._turns += [self._retried] * bool(self._retried_failures())
        self._size: Size = self._some_size()

    def scenario(self, base: Scenario) -> Scenario:
        random = self._random
        varied = base.with_settings(size=as_text(self._size), pace=random.choice(_PACES))
        steps = [Step(action="start")]
        for prompt in _PROMPTS[: random.choice((1, 1, 1, 2))]:
            steps += random.choice(self._turns)(prompt)
            steps += moves_of_an_app(random) if self._in_an_app else ()
        endings = [list[Step], self._resizes, self._resizes]
        endings += [self._paged_up] * (2 * ("page-up" in self._moves))
        endings += [self._interrupted] * ("interrupt" in self._moves)
        endings += [self._failed]
        return varied.with_steps([*steps, *random.choice(endings)()])

    def _plain(self, prompt: str) -> list[Step]:
        thought = f"Thinking of {self._writer.word()}." if self._random.random() < 0.3 else None
        reply = (ReplyPart(think=thought, say=self._text()),)
        return [Step(action="submit", text=prompt, reply=reply, until="finished")]

    def _resized_midway(self, prompt: str) -> list[Step]:
        held = self._held(prompt)
        if self._random.random() < 0.5:  # while it is still drawing what it has got
            wait_ms = self._random.choice(_MOMENTS_MS)
            held = held.model_copy(update={"settle": False, "wait_ms": wait_ms})
        return [held, *self._resizes(), Step(action="release", until="finished")]

    def _while_hidden(self, prompt: str) -> list[Step]:
        finishes = Step(action="release", until="finished")
        return [self._held(prompt), Step(action="hide"), finishes, Step(action="show")]

    def _typed_into(self, prompt: str) -> list[Step]:
        draft = Step(action="type", text=" ".join(["a draft"] * self._random.randint(1, 20)) + " ")
        return [self._held(prompt), draft, Step(action="release", until="finished")]

    def _with_a_tool(self, prompt: str) -> list[Step]:
        reply = ReplyPart(say=self._text(), run="touch made.txt"), ReplyPart(say=self._text())
        return [Step(action="submit", text=prompt, reply=reply, approve=True)]

    def _retried(self, prompt: str) -> list[Step]:
        kind = self._random.choice(self._retried_failures())
        failure = ReplyPart(fail=kind, times=1, retry_after=self._random.choice((None, 1)))
        begun = [ReplyPart(say=self._text())] * (kind == "broken-stream")
        reply = *begun, failure, ReplyPart(say=self._text())
        return [Step(action="submit", text=prompt, reply=reply, until="finished")]

    def _failed(self) -> list[Step]:
        """The CLI shows an error, or counts down to a retry. What stood before must stay as it is."""
        reply = (ReplyPart(fail=self._random.choice(_LASTING_FAILURES)),)
        failed = Step(action="submit", text=_PROMPTS[-1], reply=reply, until="failed")
        return [failed, *self._random.choice((list[Step], self._resizes))()]

    def _retried_failures(self) -> list[FailureKind]:
        return [kind for kind in get_args(FailureKind) if f"retries-{kind}" in self._moves]

    def _interrupted(self) -> list[Step]:
        return [self._held(_PROMPTS[-1]), Step(action="keys", move="interrupt")]

    def _paged_up(self) -> list[Step]:
        return [Step(action="keys", move="page-up")] * self._random.randint(1, 3)

    def _held(self, prompt: str) -> Step:
        text = self._text()
        cut = self._random.randint(len(text) // 3, len(text) - 1)
        reply = ReplyPart(say=text[:cut], hold=True), ReplyPart(say=text[cut:])
        return Step(action="submit", text=prompt, reply=reply, until="held")

    def _resizes(self) -> list[Step]:
        steps: list[Step] = []
        for _ in range(self._random.choice((1, 1, 2))):
            (columns, rows), (other_columns, other_rows) = self._size, self._some_size()
            narrower = max(columns * 3 // 5, _COLUMNS[0] - 1)
            self._size = self._random.choice(
                ((narrower, rows), (other_columns, rows), (columns, other_rows), self._some_size())
            )
            steps.append(Step(action="resize", size=as_text(self._size)))
        return steps

    def _text(self) -> str:
        return self._writer.of_some_kinds(self._random.randint(2, 7))

    def _some_size(self) -> Size:
        """Small ones are likelier, since an answer then outgrows the screen."""
        columns, rows = (round(self._random.triangular(a, b, a + 8)) for a, b in (_COLUMNS, _ROWS))
        return columns, rows
