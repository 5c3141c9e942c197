"""OpenAI Responses."""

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
    schema_of,
    within,
)

_USAGE = {
    "input_tokens": INPUT_TOKENS,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": OUTPUT_TOKENS,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}
_BEGUN = {"status": "in_progress"}


def _response(answer: Answer, output: list[Json]) -> Json:
    return {
        "id": f"resp_{answer.id}",
        "object": "response",
        "created_at": CREATED,
        "model": answer.model,
        "status": "completed",
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": _USAGE,
    }


def _part(text: str) -> Json:
    return {"type": "output_text", "text": text, "annotations": []}


def _message(answer: Answer, parts: list[Json]) -> Json:
    identity = {"type": "message", "id": f"msg_{answer.id}", "role": "assistant"}
    return identity | {"status": "completed", "content": parts}


def _function_call(answer: Answer, call: Call) -> Json:
    return {
        "type": "function_call",
        "id": f"fc_{answer.id}",
        "call_id": f"call_{answer.id}",
        "name": call.name,
        "arguments": json.dumps(call.arguments),
        "status": "completed",
    }


def _whole(answer: Answer) -> Json:
    text, call = answer.whole()
    output = [_message(answer, [_part(text)])] if text else []
    if call:
        output.append(_function_call(answer, call))
    return _response(answer, output)


def _stream(answer: Answer) -> Iterator[Json]:
    for number, (kind, fields) in enumerate(_events(answer)):
        yield {"type": f"response.{kind}", "sequence_number": number, **fields}


def _events(answer: Answer) -> Iterator[tuple[str, Json]]:
    begun: Json = {"response": _response(answer, []) | _BEGUN | {"usage": None}}
    yield "created", begun
    yield "in_progress", begun
    output: list[Json] = []
    text, call = "", None
    in_text: Json = {"item_id": f"msg_{answer.id}", "output_index": 0, "content_index": 0}
    for piece in answer.pieces:
        if isinstance(piece, Call):
            call = piece
            continue
        if not text:
            yield "output_item.added", {"output_index": 0, "item": _message(answer, []) | _BEGUN}
            yield "content_part.added", in_text | {"part": _part("")}
        text += piece
        yield "output_text.delta", in_text | {"delta": piece, "logprobs": []}
    if text:
        output.append(_message(answer, [_part(text)]))
        yield "output_text.done", in_text | {"text": text, "logprobs": []}
        yield "content_part.done", in_text | {"part": _part(text)}
        yield "output_item.done", {"output_index": 0, "item": output[0]}
    if call:
        item, place = _function_call(answer, call), {"output_index": len(output)}
        in_call, arguments = place | {"item_id": item["id"]}, item["arguments"]
        output.append(item)
        yield "output_item.added", place | {"item": item | _BEGUN | {"arguments": ""}}
        yield "function_call_arguments.delta", in_call | {"delta": arguments}
        yield "function_call_arguments.done", in_call | {"arguments": arguments, "name": call.name}
        yield "output_item.done", place | {"item": item}
    yield "completed", {"response": _response(answer, output)}


def _schema(request: Json) -> Json | None:
    return schema_of(within(request, "text", "format"))


RESPONSES = Protocol(
    "responses", "input", '"type": "function_call_output"', _schema, _stream, _whole, True
)
