"""OpenAI Chat Completions."""

import json
from collections.abc import Iterator

from .protocol import (
    CREATED,
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Answer,
    Call,
    Json,
    Protocol,
    Thought,
    schema_of,
)
from .refusals import of_chat

_USAGE = {
    "prompt_tokens": INPUT_TOKENS,
    "completion_tokens": OUTPUT_TOKENS,
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}


def _envelope(answer: Answer, kind: str, choice: Json) -> Json:
    identity = {"id": f"chatcmpl-{answer.id}", "object": kind, "created": CREATED}
    return identity | {"model": answer.model, "choices": [{"index": 0} | choice]}


def _tool_call(answer: Answer, call: Call) -> Json:
    function = {"name": call.name, "arguments": json.dumps(call.arguments)}
    return {"id": f"call_{answer.id}", "type": "function", "function": function}


def _whole(answer: Answer) -> Json:
    text, call = answer.whole()
    message: Json = {"role": "assistant", "content": text or None}
    if call:
        message["tool_calls"] = [_tool_call(answer, call)]
    choice = {"message": message, "finish_reason": "tool_calls" if call else "stop"}
    return _envelope(answer, "chat.completion", choice) | {"usage": _USAGE}


def _stream(answer: Answer) -> Iterator[Json | str]:
    def chunk(delta: Json, reason: str | None = None) -> Json:
        return _envelope(answer, "chat.completion.chunk", {"delta": delta, "finish_reason": reason})

    yield chunk({"role": "assistant", "content": ""})
    reason = "stop"
    for piece in answer.pieces:
        if isinstance(piece, Call):
            reason = "tool_calls"
            yield chunk({"tool_calls": [{"index": 0} | _tool_call(answer, piece)]})
        elif isinstance(piece, Thought):
            yield chunk({"reasoning_content": piece.text})
        else:
            yield chunk({"content": piece})
    yield chunk({}, reason) | {"usage": _USAGE}
    yield "[DONE]"


def _schema(request: Json) -> Json | None:
    return schema_of(request.get("response_format"))


CHAT = Protocol("chat", "messages", '"role": "tool"', _schema, _stream, _whole, of_chat, False)
