"""OpenAI Responses."""

import json
from collections.abc import Generator, Iterator
from itertools import count, groupby

from ..failures import FailedError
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
    within,
)
from .refusals import of_responses

_USAGE = {
    "input_tokens": INPUT_TOKENS,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": OUTPUT_TOKENS,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}
_BEGUN = {"status": "in_progress"}
_ItemEvents = Generator[tuple[str, Json], None, Json]  # it returns the finished item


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
    numbers = count()
    try:
        for kind, fields in _events(answer):
            yield {"type": f"response.{kind}", "sequence_number": next(numbers), **fields}
    except (
        FailedError
    ) as error:  # a client checks that the response which fails is the one that began
        if error.failure.kind != "broken-stream":
            failed = {"status": "failed", "usage": None} | of_responses(error.failure).body
            response = _response(answer, []) | failed
            yield {
                "type": "response.failed",
                "sequence_number": next(numbers),
                "response": response,
            }
        raise


def _events(answer: Answer) -> Iterator[tuple[str, Json]]:
    begun: Json = {"response": _response(answer, []) | _BEGUN | {"usage": None}}
    yield "created", begun
    yield "in_progress", begun
    output: list[Json] = []
    for kind, pieces in groupby(answer.pieces, type):
        place: Json = {"output_index": len(output)}
        if kind is Call:
            events = _of_a_call(answer, next(p for p in pieces if isinstance(p, Call)), place)
        elif kind is Thought:
            events = _of_thoughts(answer, (p.text for p in pieces if isinstance(p, Thought)), place)
        else:
            events = _of_text(answer, map(str, pieces), place)
        output.append((yield from events))
        yield "output_item.done", place | {"item": output[-1]}
    yield "completed", {"response": _response(answer, output)}


def _of_text(answer: Answer, pieces: Iterator[str], place: Json) -> _ItemEvents:
    text, inside = "", place | {"item_id": f"msg_{answer.id}", "content_index": 0}
    yield "output_item.added", place | {"item": _message(answer, []) | _BEGUN}
    yield "content_part.added", inside | {"part": _part("")}
    for piece in pieces:
        text += piece
        yield "output_text.delta", inside | {"delta": piece, "logprobs": []}
    yield "output_text.done", inside | {"text": text, "logprobs": []}
    yield "content_part.done", inside | {"part": _part(text)}
    return _message(answer, [_part(text)])


def _of_thoughts(answer: Answer, pieces: Iterator[str], place: Json) -> _ItemEvents:
    item: Json = {"type": "reasoning", "id": f"rs_{answer.id}", "summary": []}
    part, inside = (
        {"type": "summary_text", "text": ""},
        place | {"item_id": item["id"], "summary_index": 0},
    )
    yield "output_item.added", place | {"item": item}
    yield "reasoning_summary_part.added", inside | {"part": dict(part)}
    for piece in pieces:
        part["text"] += piece
        yield "reasoning_summary_text.delta", inside | {"delta": piece}
    yield "reasoning_summary_text.done", inside | {"text": part["text"]}
    yield "reasoning_summary_part.done", inside | {"part": part}
    return item | {"summary": [part]}


def _of_a_call(answer: Answer, call: Call, place: Json) -> _ItemEvents:
    item = _function_call(answer, call)
    inside, arguments = place | {"item_id": item["id"]}, item["arguments"]
    yield "output_item.added", place | {"item": item | _BEGUN | {"arguments": ""}}
    yield "function_call_arguments.delta", inside | {"delta": arguments}
    yield "function_call_arguments.done", inside | {"arguments": arguments, "name": call.name}
    return item


def _schema(request: Json) -> Json | None:
    return schema_of(within(request, "text", "format"))


RESPONSES = Protocol(
    "responses",
    "input",
    '"type": "function_call_output"',
    _schema,
    _stream,
    _whole,
    of_responses,
    True,
)
