"""A model that says what the scenario scripts.

A CLI also asks for titles, summaries and suggestions, often with the user's prompt in the request.
Such a side request gets a short answer at once, and neither waits nor moves the script on.
"""

import json
import re
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random
from typing import Literal, NamedTuple

from ...store.events import Message, ModelRequest
from .failures import FailedError, Failure
from .protocols.protocol import Answer, Call, Json, Piece, Protocol, Thought
from .server import ModelServer
from .side_requests import side_answer

HOLD = None
Part = Piece | Failure | None  # text or a thought to stream, a tool to ask for, an error, or HOLD
Reply = Sequence[Part]
Phase = Literal["waiting", "streaming", "asked", "held", "failed", "finished"]
USUAL_PACE = 6000  # characters a second
_LONGEST_CHUNK = 40
_UNSCRIPTED = "Done."
_ASKS_ABOUT_THE_CONVERSATION = re.compile(r"(?i)\b(title|summari[sz]e)\b")


@dataclass(slots=True)
class _Script:
    """The reply to one prompt. Each tool call ends a leg of it."""

    reply: Reply
    asked_with_tools: bool = False
    legs_given: set[int] = field(default_factory=set[int])
    failures: Counter[int] = field(default_factory=Counter[int])  # so far, by the leg

    def leg(self, number: int) -> Reply:
        starts = [0, *(n + 1 for n, part in enumerate(self.reply) if isinstance(part, Call))]
        parts = self.reply[starts[number] :] if number < len(starts) else ()
        length = next((n + 1 for n, part in enumerate(parts) if isinstance(part, Call)), None)
        return _attempt(parts[:length], self.failures[number]) or [_UNSCRIPTED]


def _attempt(leg: Reply, failed: int) -> Reply:
    """A failure ends an attempt, and a retry goes on from there. So no word is sent twice."""
    for place, part in enumerate(leg):
        if isinstance(part, Failure):
            if part.times is not None and failed >= part.times:
                return _attempt(leg[place + 1 :], failed - part.times)
            return [part] if failed else leg[: place + 1]
    return leg


class _Place(NamedTuple):
    """Where a conversation stands."""

    prompt: str  # the last that the script knows
    results: int  # of tools, since then
    answered: bool  # the model has had the last word on it


class ScriptedModel:
    def __init__(self, turns_have_tools: bool = False, pace: float = USUAL_PACE) -> None:
        """`turns_have_tools`: this CLI is known to offer its tools with each turn."""
        self.phase: Phase = "waiting"  # of the reply that was scripted last
        self.is_holding = False  # any reply
        self.sent: list[Message] = []  # of the conversation, and not of a sub-agent
        self._turns_have_tools, self._pace = turns_have_tools, pace
        self._asides: set[str] = set()
        self._scripts: dict[str, _Script] = {}
        self._latest = ""
        self._released = threading.Event()
        self._ids = count(1)
        self._servers: list[ModelServer] = []
        self._unlogged: list[ModelRequest] = []
        self._write: Callable[[ModelRequest], object] = self._unlogged.append
        self._logging = threading.Lock()

    def expect(self, prompt: str, reply: Reply) -> None:
        """Give this reply to a conversation in which `prompt` is the last that is known."""
        self._scripts[prompt], self._latest, self.phase = _Script(reply), prompt, "waiting"

    def expect_aside(self, prompt: str, reply: Reply) -> None:
        """The same for a sub-agent, whose turn does not count as the conversation's."""
        self._scripts[prompt] = _Script(reply)
        self._asides.add(prompt)

    @property
    def has_failed(self) -> bool:
        """On the way through the reply that was scripted last."""
        return self._latest in self._scripts and bool(self._scripts[self._latest].failures)

    def interrupt(self) -> None:
        """The user has told the CLI to stop. What is being sent ends where it is."""
        if self.sent and self.sent[-1].status == "streaming":
            self.sent[-1] = Message(self.sent[-1].text, "interrupted")
            self.release()
            self.phase = "finished"

    def release(self) -> None:
        held, self._released = self._released, threading.Event()
        self.phase = "streaming" if self.phase == "held" else self.phase
        self.is_holding = False
        held.set()

    def log_to(self, write: Callable[[ModelRequest], object]) -> None:
        """Hand over each request's shape, beginning with those that have come already."""
        with self._logging:
            for request in self._unlogged:
                write(request)
            self._write = write

    def serve(self, server: socket.socket) -> None:
        self._servers.append(ModelServer(server, self.answer, self._log))

    def close(self) -> None:
        self._released.set()
        while self._servers:
            self._servers.pop().close()

    def answer(self, protocol: Protocol, request: Json) -> tuple[Answer | Failure, str]:
        """The answer, and what the request was taken for."""
        place = self._place(protocol, protocol.history(request))
        pieces: Iterable[Piece]
        if self._is_a_side_request(protocol, request, place):
            pieces, taken_for = [side_answer(protocol.schema(request))], "side"
        elif place is None or (place.answered and not self._is_a_retry(place)):
            pieces, taken_for = [_UNSCRIPTED], "unscripted"
        else:
            script = self._scripts[place.prompt]
            script.asked_with_tools |= bool(request.get("tools"))
            leg = script.leg(place.results)
            if place.results in script.legs_given:
                pieces, taken_for = (p for p in leg if isinstance(p, Piece)), "repeat"
            elif isinstance(leg[0], Failure) and leg[0].kind != "broken-stream":
                self._note_a_failure(place)
                return leg[0], "turn"
            else:
                pieces, taken_for = self._perform(script, place), "turn"
        return Answer(pieces, str(next(self._ids)), str(request.get("model", ""))), taken_for

    def _is_a_retry(self, place: _Place) -> bool:
        """It may hold the part of the answer that came before the failure."""
        script = self._scripts[place.prompt]
        return place.results in script.failures and place.results not in script.legs_given

    def _note_a_failure(self, place: _Place) -> None:
        self._scripts[place.prompt].failures[place.results] += 1
        self._enter(place.prompt, "failed")

    def _is_a_side_request(self, protocol: Protocol, request: Json, place: _Place | None) -> bool:
        if protocol.schema(request) is not None:
            return True
        if request.get("tools"):
            return False
        if place is None or self._turns_have_tools or self._scripts[place.prompt].asked_with_tools:
            return True
        # Some CLIs never send tools. What they said before the prompt may be any conversation.
        said = [message for message in protocol.history(request) if not _is_the_models(message)]
        others = {key: value for key, value in request.items() if key != protocol.history_key}
        instructions = json.dumps([others, said])
        for prompt in list(self._scripts):
            instructions = instructions.replace(_as_in_json(prompt), "")
        return bool(_ASKS_ABOUT_THE_CONVERSATION.search(instructions))

    def _place(self, protocol: Protocol, history: list[Json]) -> _Place | None:
        """CLIs add messages of their own, before the prompt and after it."""
        results, answered = 0, False
        for message in reversed(history):
            text = json.dumps(message)
            places = {prompt: text.rfind(_as_in_json(prompt)) for prompt in list(self._scripts)}
            prompt = max(places, key=lambda known: (places[known], len(known)), default="")
            if places.get(prompt, -1) >= 0 and message.get("role") == "user":
                results += text.count(protocol.tool_result, places[prompt])
                return _Place(prompt, results, answered)
            answered = answered or (_is_the_models(message) and not results)
            results += text.count(protocol.tool_result)
        return None

    def _perform(self, script: _Script, place: _Place) -> Iterator[Piece]:
        self._enter(place.prompt, "streaming")
        sent = [] if place.prompt in self._asides else self.sent
        sent.append(Message("", "streaming"))
        own, call = len(sent) - 1, None
        for piece in _in_chunks(script.leg(place.results)):
            if piece is HOLD:
                released = self._released
                self.phase, self.is_holding = "held", True  # even a sub-agent's
                released.wait()
            if sent[own].status == "interrupted":
                return
            if isinstance(piece, Failure):
                sent[own] = replace(sent[own], status="interrupted")
                self._note_a_failure(place)
                raise FailedError(piece)
            if isinstance(piece, Call):
                call = piece
            elif piece:
                if isinstance(piece, str):
                    sent[own] = replace(sent[own], text=sent[own].text + piece)
                yield piece
                time.sleep(len(piece if isinstance(piece, str) else piece.text) / self._pace)
        script.legs_given.add(place.results)
        sent[own] = replace(sent[own], status="finished")
        self._enter(place.prompt, "asked" if call else "finished")
        if call:
            yield call

    def _enter(self, prompt: str, phase: Phase) -> None:
        if prompt == self._latest and self.phase != "held":
            self.phase = phase

    def _log(self, request: ModelRequest) -> None:
        with self._logging:
            self._write(request)


def _in_chunks(reply: Reply) -> Iterator[Part]:
    """A chunk ends anywhere, as a real model's does, and at the same places in each run."""
    for part in reply:
        if part is None or isinstance(part, Call | Failure):
            yield part
            continue
        text = part if isinstance(part, str) else part.text
        random, start = Random(len(text)), 0
        while start < len(text):
            chunk = text[start : (start := start + random.randint(1, _LONGEST_CHUNK))]
            yield chunk if isinstance(part, str) else Thought(chunk)


def _as_in_json(text: str) -> str:
    return json.dumps(text)[1:-1]


def _is_the_models(message: Json) -> bool:
    return message.get("role") in ("assistant", "model")
