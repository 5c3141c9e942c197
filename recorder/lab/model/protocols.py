"""The four streaming protocols that the scripted model speaks. No I/O: a turn in, events out."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

Message = dict[str, Any]


class Call(NamedTuple):
    name: str
    arguments: dict[str, Any]


Turn = Iterable[str | Call]  # pieces of text, then at most one call


class Protocol(NamedTuple):
    history_key: str
    tool_result: str  # stands in the JSON of a message that holds one
    stream: Callable[[Turn, str, str], Iterator[Message | str]]  # turn, a fresh id, model
    names_events: bool


def _messages(turn: Turn, id: str, model: str) -> Iterator[Message]:
    usage = {"input_tokens": 10, "output_tokens": 1}
    message: Message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    index, reason = -1, "end_turn"
    for piece in turn:
        if isinstance(piece, Call):
            if index >= 0:
                yield {"type": "content_block_stop", "index": index}
            index, reason = index + 1, "tool_use"
            block: Message = {
                "type": "tool_use",
                "id": f"toolu_{id}",
                "name": piece.name,
                "input": {},
            }
            yield {"type": "content_block_start", "index": index, "content_block": block}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(piece.arguments)}
        else:
            if index < 0:
                index, block = 0, {"type": "text", "text": ""}
                yield {"type": "content_block_start", "index": index, "content_block": block}
            delta = {"type": "text_delta", "text": piece}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
    if index >= 0:
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": reason},
        "usage": {"output_tokens": 10},
    }
    yield {"type": "message_stop"}


def _responses(turn: Turn, id: str, model: str) -> Iterator[Message]:
    yield {"type": "response.created", "response": {"id": f"resp_{id}"}}
    item: Message = {"type": "message", "id": f"msg_{id}", "role": "assistant", "content": []}
    text, calls = "", list[Call]()
    for piece in turn:
        if isinstance(piece, Call):
            calls.append(piece)
            continue
        if not text:
            yield {"type": "response.output_item.added", "item": item}
        text += piece
        yield {"type": "response.output_text.delta", "delta": piece}
    items = [item | {"content": [{"type": "output_text", "text": text}]}] if text else []
    for name, arguments in calls:
        call = {"type": "function_call", "call_id": f"call_{id}", "name": name}
        items.append(call | {"arguments": json.dumps(arguments)})
    yield from ({"type": "response.output_item.done", "item": item} for item in items)
    yield {"type": "response.completed", "response": {"id": f"resp_{id}"}}


def _chat(turn: Turn, id: str, model: str) -> Iterator[Message | str]:
    def chunk(delta: Message, reason: str | None = None) -> Message:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return {"id": id, "object": "chat.completion.chunk", "model": model, "choices": [choice]}

    reason = "stop"
    for piece in turn:
        if isinstance(piece, Call):
            reason = "tool_calls"
            function = {"name": piece.name, "arguments": json.dumps(piece.arguments)}
            call = {"index": 0, "id": f"call_{id}", "type": "function", "function": function}
            yield chunk({"role": "assistant", "tool_calls": [call]})
        else:
            yield chunk({"role": "assistant", "content": piece})
    yield chunk({}, reason)
    yield "[DONE]"


def _gemini(turn: Turn, id: str, model: str) -> Iterator[Message]:
    def candidate(part: Message, **more: str) -> Message:
        return {"candidates": [{"content": {"role": "model", "parts": [part]}, **more}]}

    last: Message = {"text": ""}
    for piece in turn:
        if isinstance(piece, Call):
            last = {"functionCall": {"name": piece.name, "args": piece.arguments}}
        else:
            yield candidate({"text": piece})
    yield candidate(last, finishReason="STOP")


# By the end of the request's path.
PROTOCOLS = {
    "/messages": Protocol("messages", '"type": "tool_result"', _messages, True),
    "/responses": Protocol("input", '"type": "function_call_output"', _responses, True),
    "/chat/completions": Protocol("messages", '"role": "tool"', _chat, False),
    ":streamGenerateContent": Protocol("contents", '"functionResponse"', _gemini, False),
}


def encode(protocol: Protocol, event: Message | str) -> bytes:
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if protocol.names_events else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()
