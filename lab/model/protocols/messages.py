"""Anthropic Messages."""

import json
from collections.abc import Iterator
from itertools import groupby

from .protocol import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Answer,
    Call,
    Json,
    Piece,
    Protocol,
    Thought,
    schema_of,
    within,
)
from .refusals import of_messages


def _message(answer: Answer, content: list[Json], stop_reason: str | None) -> Json:
    return {
        "id": f"msg_{answer.id}",
        "type": "message",
        "role": "assistant",
        "model": answer.model,
        "content": content,
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def _tool_use(answer: Answer, name: str, arguments: Json) -> Json:
    return {"type": "tool_use", "id": f"toolu_{answer.id}", "name": name, "input": arguments}


def _whole(answer: Answer) -> Json:
    text, call = answer.whole()
    content: list[Json] = [{"type": "text", "text": text}] if text else []
    if call:
        content.append(_tool_use(answer, *call))
    return _message(answer, content, "tool_use" if call else "end_turn")


def _block_and_delta(answer: Answer, piece: Piece) -> tuple[Json, Json]:
    if isinstance(piece, Call):
        delta = {"type": "input_json_delta", "partial_json": json.dumps(piece.arguments)}
        return _tool_use(answer, piece.name, {}), delta
    if isinstance(piece, Thought):
        block = {"type": "thinking", "thinking": "", "signature": ""}
        return block, {"type": "thinking_delta", "thinking": piece.text}
    return {"type": "text", "text": ""}, {"type": "text_delta", "text": piece}


def _stream(answer: Answer) -> Iterator[Json]:
    yield {"type": "message_start", "message": _message(answer, [], None)}
    reason = "end_turn"
    for index, (kind, pieces) in enumerate(groupby(answer.pieces, type)):
        for number, piece in enumerate(pieces):
            block, delta = _block_and_delta(answer, piece)
            if number == 0:
                yield {"type": "content_block_start", "index": index, "content_block": block}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        if kind is Thought:
            delta = {"type": "signature_delta", "signature": "c2NyaXB0ZWQ="}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        reason = "tool_use" if kind is Call else reason
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": reason, "stop_sequence": None},
        "usage": {"output_tokens": OUTPUT_TOKENS},
    }
    yield {"type": "message_stop"}


def _schema(request: Json) -> Json | None:
    return schema_of(within(request, "output_config", "format") or request.get("output_format"))


MESSAGES = Protocol(
    "messages", "messages", '"type": "tool_result"', _schema, _stream, _whole, of_messages, True
)
