"""Anthropic Messages."""

import json
from collections.abc import Iterator

from .protocol import INPUT_TOKENS, OUTPUT_TOKENS, Answer, Call, Json, Protocol, schema_of, within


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


def _stream(answer: Answer) -> Iterator[Json]:
    yield {"type": "message_start", "message": _message(answer, [], None)}
    index, reason = -1, "end_turn"
    for piece in answer.pieces:
        if isinstance(piece, Call):
            if index >= 0:
                yield {"type": "content_block_stop", "index": index}
            index, reason = index + 1, "tool_use"
            block = _tool_use(answer, piece.name, {})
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
        "delta": {"stop_reason": reason, "stop_sequence": None},
        "usage": {"output_tokens": OUTPUT_TOKENS},
    }
    yield {"type": "message_stop"}


def _schema(request: Json) -> Json | None:
    return schema_of(within(request, "output_config", "format") or request.get("output_format"))


MESSAGES = Protocol("messages", "messages", '"type": "tool_result"', _schema, _stream, _whole, True)
