"""The scripted model's HTTP."""

import json
import socket
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any

from ...base.validation import is_list, is_object
from ...store.events import ModelRequest
from .protocols.protocol import Answer, Json, Protocol
from .protocols.table import FIXED_ANSWERS, PROTOCOLS, STREAMS


class Listener:
    def __init__(
        self,
        answer: Callable[[Protocol, Json], tuple[Answer, str]],
        log: Callable[[ModelRequest], None],
    ) -> None:
        self.answer, self.log = answer, log
        self._servers: list[socket.socket] = []

    def serve(self, server: socket.socket) -> None:
        def accept() -> None:
            with suppress(OSError):
                while True:  # a thread each, since a side request overlaps the main turn
                    threading.Thread(target=self._handle, args=server.accept(), daemon=True).start()

        self._servers.append(server)
        threading.Thread(target=accept, daemon=True).start()

    def close(self) -> None:
        for server in self._servers:
            with suppress(OSError):
                server.shutdown(socket.SHUT_RDWR)
            server.close()

    def _handle(self, connection: socket.socket, address: Any) -> None:
        server: Any = self
        with suppress(OSError), connection:
            _Handler(connection, address, server)


class _Handler(BaseHTTPRequestHandler):
    @property
    def _listener(self) -> Listener:
        listener: Any = self.server
        return listener

    def do_POST(self) -> None:
        path, _, query = self.path.partition("?")
        try:
            request = json.loads(self._read_the_body())
        except ValueError:
            request = None
        protocol = next((PROTOCOLS[end] for end in PROTOCOLS if path.endswith(end)), None)
        fixed = next((FIXED_ANSWERS[end] for end in FIXED_ANSWERS if path.endswith(end)), None)
        if fixed:
            self._listener.log(ModelRequest("POST", path, "side"))
            self._send_json(200, fixed)
        elif protocol is None:
            self._refuse(404, "the scripted model has no such request")
        elif not is_object(request) or not _is_a_history(request.get(protocol.history_key)):
            self._refuse(400, f'the body is not a JSON object with "{protocol.history_key}"')
        else:
            self._converse(protocol, request, path, query)

    def do_GET(self) -> None:
        self._refuse(404, "the scripted model has no such request")

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing goes to the user's terminal."""

    def _converse(self, protocol: Protocol, request: Json, path: str, query: str) -> None:
        streams = path.endswith(STREAMS) or request.get("stream") is True
        answer, taken_for = self._listener.answer(protocol, request)
        shape = ModelRequest(
            "POST",
            path,
            taken_for,
            protocol=protocol.name,
            stream=streams,
            messages=len(protocol.history(request)),
            tools=tuple(_names_of(request.get("tools"))),
            keys=tuple(sorted(request)),
        )
        self._listener.log(shape)
        if not streams:
            self._send_json(200, protocol.whole(answer))
        elif path.endswith(STREAMS) and "alt=sse" not in query:
            self._send_json(200, list(protocol.stream(answer)))
        else:
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in protocol.stream(answer):
                self.wfile.write(protocol.encode(event))

    def _read_the_body(self) -> bytes:
        if self.headers.get("transfer-encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("content-length") or 0))
        body = b""
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def _refuse(self, status: int, why: str) -> None:
        self._listener.log(ModelRequest(self.command, self.path.partition("?")[0], "refused"))
        error = {"type": "invalid_request_error", "code": status, "message": why}
        self._send_json(status, {"type": "error", "error": error})

    def _send_json(self, status: int, value: object) -> None:
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _is_a_history(value: object) -> bool:
    return isinstance(value, str | list | dict)


def _names_of(tools: object) -> Iterable[str]:
    """Each protocol nests a tool's name in its own way."""
    if is_object(tools):
        if "name" in tools:
            yield str(tools["name"])
        else:
            yield from _names_of(tools.get("function") or tools.get("functionDeclarations"))
    elif is_list(tools):
        for tool in tools:
            yield from _names_of(tool)
