"""Turns a step's reply into the scripted model's, and follows how far that has got."""

import re
from collections.abc import Iterator, Sequence

from ..base.errors import PtyscopeError
from ..projection.conversation import count_responses
from ..projection.identity import letters
from ..store.events import DocumentSent
from .model.failures import Failure
from .model.protocols.protocol import Call, Thought
from .model.scripted import HOLD, Part, ScriptedModel
from .providers.launch import Launch, fill, fill_within
from .scenario import ReplyPart

_WORDS = "the quick brown fox jumps over the lazy dog and keeps running until it reaches the bank"
_WAITING_SCRIPT = "touch .running; while [ -e .running ]; do sleep 0.1; done\n"


class Replies:
    def __init__(self, model: ScriptedModel, launch: Launch) -> None:
        self._model, self._launch = model, launch
        self._running = launch.cwd / ".running"
        self.last_words = ""  # the letters that end the reply

    def expect(self, prompt: str, parts: Sequence[ReplyPart], prefix: str) -> None:
        pieces = [piece for part in parts for piece in self._pieces(part, prefix)]
        self._model.expect(prompt, pieces)
        said = [piece for piece in pieces if isinstance(piece, str)]
        self.last_words = (
            letters(re.sub(r"[\s`]+$", "", said[-1]).split("\n")[-1])[-12:] if said else ""
        )

    def expect_numbered_lines(self, prompt: str, prefix: str, marker: str | None) -> None:
        lines = [f"{prefix}-{number:03} {_WORDS}" for number in range(1, 51)]
        if marker and not count_responses(lines, marker, None):
            lines.append(marker)
        self.expect(prompt, [ReplyPart(say="\n".join(lines))], prefix)

    def forget(self) -> None:
        """The program starts afresh."""
        self.release()
        self.last_words, self._model.sent = "", []

    def interrupt(self) -> None:
        self._model.interrupt()

    def document(self) -> DocumentSent:
        return DocumentSent(tuple(self._model.sent), may_be_covered=self._model.phase == "asked")

    @property
    def is_under_way(self) -> bool:
        """The CLI then shows a spinner or a dialog, or may count down to a retry."""
        return self._model.phase in ("held", "asked", "failed") or self._running.exists()

    def release(self) -> None:
        self._running.unlink(missing_ok=True)
        self._model.release()

    def has_reached(self, phase: str) -> bool:
        if phase == "failed":  # a retry may follow at once
            return self._model.has_failed
        return self._running.exists() if phase == "running" else self._model.phase == phase

    @property
    def keeps_the_program_waiting(self) -> bool:
        return self._model.is_holding or self._running.exists()

    @property
    def has_just_failed(self) -> bool:
        """Only a later request proves that the program is waiting to retry."""
        return self._model.phase == "failed"

    def _pieces(self, part: ReplyPart, prefix: str) -> Iterator[Part]:
        if part.think:
            yield Thought(part.think)
        if part.say:
            yield fill(part.say, {"prefix": prefix})
        if part.hold:
            yield HOLD
        if part.fail:
            yield Failure(part.fail, part.retry_after, part.times)
        command = part.run
        if part.hold_tool:
            (self._launch.cwd / "probe.sh").write_text(_WAITING_SCRIPT)
            command = "sh probe.sh"
        if command or part.tool:
            profile, name = self._launch.profile, part.tool or "shell"
            if name not in profile.tools:
                raise PtyscopeError(f"{profile.name} has no [tools.{name}]")
            if part.prompt:
                self._model.expect_aside(part.prompt, [HOLD, "Thought it over."])
            values = self._launch.values() | {"command": command or "", "prompt": part.prompt or ""}
            yield Call(profile.tools[name].name, fill_within(profile.tools[name].arguments, values))
