"""A model that says what the scenario scripts, served on loopback."""

import json
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from itertools import count
from typing import Any, Literal

from ....store.base.validation import is_object
from .protocols import PROTOCOLS, Call, Protocol, Turn, encode

HOLD = None
Reply = Sequence[str | Call | None]  # text to stream, a tool to ask for, or HOLD
Phase = Literal["waiting", "streaming", "asked", "held", "finished"]
_BETWEEN_LINES = 0.015
_TITLE = "Scripted probe"


class ScriptedModel:
    def __init__(self) -> None:
        self.phase: Phase = "waiting"  # of the reply that was scripted last
        self._replies: dict[str, Reply] = {}
        self._latest = ""
        self._released = threading.Event()
        self._ids = count(1)
        self._servers: list[socket.socket] = []

    def expect(self, prompt: str, reply: Reply) -> None:
        """Give this reply to a conversation in which `prompt` is the last that is known."""
        self._replies[prompt], self._latest, self.phase = reply, prompt, "waiting"

    def expect_aside(self, prompt: str, reply: Reply) -> None:
        """The same for a sub-agent, whose turn does not count as the conversation's."""
        self._replies[prompt] = reply

    def release(self) -> None:
        held, self._released = self._released, threading.Event()
        self.phase = "streaming" if self.phase == "held" else self.phase
        held.set()

    def serve(self, server: socket.socket) -> None:
        def accept() -> None:
            with suppress(OSError):
                while True:  # a thread each, since a request for a title overlaps the main turn
                    threading.Thread(target=self._answer, args=server.accept(), daemon=True).start()

        self._servers.append(server)
        threading.Thread(target=accept, daemon=True).start()

    def close(self) -> None:
        self._released.set()
        for server in self._servers:
            with suppress(OSError):
                server.shutdown(socket.SHUT_RDWR)
            server.close()

    def events(self, protocol: Protocol, request: dict[str, Any]) -> Iterator[bytes]:
        turn: Turn = ["Done."]
        if not request.get("tools"):  # only the main turn comes with tools
            wants_json = "output_config" in request or "format" in (request.get("text") or {})
            turn = [json.dumps({"title": _TITLE}) if wants_json else _TITLE]
        elif found := self._find(protocol, request.get(protocol.history_key) or []):
            turn = self._perform(*found)
        events = protocol.stream(turn, str(next(self._ids)), str(request.get("model", "")))
        return (encode(protocol, event) for event in events)

    def _find(self, protocol: Protocol, history: list[Any]) -> tuple[str, int] | None:
        """The last known prompt, and how many tool results follow it. CLIs add messages too."""
        results = 0
        for message in reversed(history):
            text = json.dumps(message)
            places = {
                prompt: text.rfind(json.dumps(prompt)[1:-1]) for prompt in list(self._replies)
            }
            prompt = max(places, key=lambda known: (places[known], len(known)), default="")
            if places.get(prompt, -1) >= 0 and message.get("role") == "user":
                return prompt, results + text.count(protocol.tool_result, places[prompt])
            results += text.count(protocol.tool_result)
        return None

    def _perform(self, prompt: str, results: int) -> Iterator[str | Call]:
        reply = self._replies[prompt]
        starts = [0, *(n + 1 for n, part in enumerate(reply) if isinstance(part, Call))]
        self._enter(prompt, "streaming")
        rest = reply[starts[results] :] if results < len(starts) else ()
        for part in rest or ["Done."]:
            if isinstance(part, Call):
                self._enter(prompt, "asked")
                yield part
                return
            if part is HOLD:
                released = self._released
                self.phase = "held"  # even a sub-agent's
                released.wait()
            for line in (part or "").splitlines(keepends=True):
                yield line
                time.sleep(_BETWEEN_LINES)
        self._enter(prompt, "finished")

    def _enter(self, prompt: str, phase: Phase) -> None:
        if prompt == self._latest and self.phase != "held":
            self.phase = phase

    def _answer(self, connection: socket.socket, address: Any) -> None:
        server: Any = self
        with suppress(OSError), connection:
            _Handler(connection, address, server)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length") or 0))
        path = self.path.partition("?")[0]
        protocol = next((PROTOCOLS[end] for end in PROTOCOLS if path.endswith(end)), None)
        try:
            request = json.loads(body)
        except ValueError:
            protocol = request = None
        if protocol is None or not is_object(request):
            self.send_error(404, "the scripted model has no such request")
            return
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        model: Any = self.server
        for event in model.events(protocol, request):
            self.wfile.write(event)

    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing goes to the user's terminal."""
