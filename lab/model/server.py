"""The scripted model's HTTP."""

import json
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from ...base.validation import is_list, is_object
from ...store.events import ModelRequest
from .failures import FailedError, Failure
from .protocols.protocol import Answer, Json, Protocol
from .protocols.table import FIXED_ANSWERS, PROTOCOLS, STREAMS


class ModelServer(ThreadingHTTPServer):
    """On a socket that is listening already, perhaps in another network namespace."""

    def __init__(
        self,
        listening: socket.socket,
        answer: Callable[[Protocol, Json], tuple[Answer | Failure, str]],
        log: Callable[[ModelRequest], None],
    ) -> None:
        super().__init__(listening.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.answer, self.log = listening, answer, log
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # a CLI may hang up at any time
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: ModelServer  # pyright: ignore[reportIncompatibleVariableOverride]
    protocol_version = "HTTP/1.1"  # for chunks, by which a client can tell that a stream broke

    def do_POST(self) -> None:
        path, _, query = self.path.partition("?")
        try:
            request = json.loads(self._read_the_body())
        except ValueError:
            request = None
        protocol = next((PROTOCOLS[end] for end in PROTOCOLS if path.endswith(end)), None)
        fixed = next((FIXED_ANSWERS[end] for end in FIXED_ANSWERS if path.endswith(end)), None)
        if fixed:
            self.server.log(ModelRequest("POST", path, "side"))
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
        answer, taken_for = self.server.answer(protocol, request)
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
        self.server.log(shape)
        if isinstance(answer, Failure):
            self._fail(protocol, answer)
        elif streams and ("alt=sse" in query or not path.endswith(STREAMS)):
            self._stream(protocol, answer)
        else:
            try:
                whole = list(protocol.stream(answer)) if streams else protocol.whole(answer)
            except FailedError as error:
                self._fail(protocol, error.failure)
            else:
                self._send_json(200, whole)

    def _stream(self, protocol: Protocol, answer: Answer) -> None:
        self._begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        try:
            for event in protocol.stream(answer):
                self._send_chunk(protocol.encode(event))
        except FailedError as error:
            if error.failure.kind == "broken-stream":
                return
            if last := protocol.refusal(error.failure).event:
                self._send_chunk(protocol.encode(last))
        self._send_chunk(b"")

    def _send_chunk(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _fail(self, protocol: Protocol, failure: Failure) -> None:
        if failure.kind == "broken-stream":
            self.close_connection = True
        else:
            refusal = protocol.refusal(failure)
            self._send_json(refusal.status, refusal.body, refusal.headers)

    def _read_the_body(self) -> bytes:
        if self.headers.get("transfer-encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("content-length") or 0))
        body = b""
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def _refuse(self, status: int, why: str) -> None:
        self.server.log(ModelRequest(self.command, self.path.partition("?")[0], "refused"))
        error = {"type": "invalid_request_error", "code": status, "message": why}
        self._send_json(status, {"type": "error", "error": error})

    def _send_json(self, status: int, value: object, headers: Mapping[str, str] = {}) -> None:
        body = json.dumps(value).encode()
        length = str(len(body))
        self._begin(
            status, {"content-type": "application/json", "content-length": length, **headers}
        )
        self.wfile.write(body)

    def _begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in {**headers, "connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()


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
