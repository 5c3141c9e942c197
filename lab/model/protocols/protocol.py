"""What the scripted model needs to know of a protocol."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ....base.validation import is_object
from ..failures import Failure

Json = dict[str, Any]
INPUT_TOKENS = OUTPUT_TOKENS = 10
CREATED = 1_767_225_600  # any time will do, and a fixed one keeps runs alike


class Call(NamedTuple):
    name: str
    arguments: Json


class Thought(NamedTuple):
    """A piece of reasoning."""

    text: str


Piece = str | Thought | Call


class Answer(NamedTuple):
    pieces: Iterable[Piece]  # thoughts, text, then at most one call. The next may be long in coming
    id: str
    model: str

    def whole(self) -> tuple[str, Call | None]:
        """Without its thoughts."""
        pieces = list(self.pieces)
        text = "".join(piece for piece in pieces if isinstance(piece, str))
        return text, next((piece for piece in pieces if isinstance(piece, Call)), None)


class Refusal(NamedTuple):
    status: int
    body: Json
    event: Json | None  # which ends a stream that has begun, unless the stream has its own
    headers: dict[str, str]


class Protocol(NamedTuple):
    name: str
    history_key: str
    tool_result: str  # stands in the JSON of a message that holds one
    schema: Callable[[Json], Json | None]  # of the JSON that a request asks for, if it does
    stream: Callable[[Answer], Iterator[Json | str]]
    whole: Callable[[Answer], Json]
    refusal: Callable[[Failure], Refusal]
    names_events: bool

    def history(self, request: Json) -> list[Json]:
        """A lone message or a plain string is a history of one, and a role is the user's by default."""
        given: Any = request.get(self.history_key) or []
        messages: list[Any] = [given] if isinstance(given, str | dict) else list(given)
        objects = (m if is_object(m) else {"content": m} for m in messages)
        return [m if "type" in m else {"role": "user"} | m for m in objects]

    def encode(self, event: Json | str) -> bytes:
        if isinstance(event, str):
            return f"data: {event}\n\n".encode()
        name = f"event: {event['type']}\n" if self.names_events else ""
        return f"{name}data: {json.dumps(event)}\n\n".encode()


def within(value: object, *keys: str) -> Any:
    """A value in nested objects, or None."""
    for key in keys:
        value = value.get(key) if is_object(value) else None
    return value


def schema_of(format: object) -> Json | None:
    """A format that asks for JSON and gives no schema allows any object."""
    if within(format, "type") not in ("json_schema", "json_object"):
        return None
    return within(format, "schema") or within(format, "json_schema", "schema") or {}
