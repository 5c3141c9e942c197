"""Gemini's generateContent."""

from collections.abc import Iterator

from .protocol import INPUT_TOKENS, OUTPUT_TOKENS, Answer, Call, Json, Protocol, Thought, within
from .refusals import of_gemini

_USAGE = {
    "promptTokenCount": INPUT_TOKENS,
    "candidatesTokenCount": OUTPUT_TOKENS,
    "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
}


def _response(answer: Answer, parts: list[Json], is_last: bool) -> Json:
    candidate: Json = {"index": 0, "content": {"role": "model", "parts": parts}}
    response: Json = {"candidates": [candidate], "responseId": answer.id}
    if is_last:
        candidate["finishReason"], response["usageMetadata"] = "STOP", _USAGE
    return response


def _function_call(call: Call) -> Json:
    return {"functionCall": {"name": call.name, "args": call.arguments}}


def _whole(answer: Answer) -> Json:
    text, call = answer.whole()
    parts: list[Json] = [{"text": text}] if text else []
    if call:
        parts.append(_function_call(call))
    return _response(answer, parts, is_last=True)


def _stream(answer: Answer) -> Iterator[Json]:
    last: Json = {"text": ""}
    for piece in answer.pieces:
        if isinstance(piece, Call):
            last = _function_call(piece)
        elif isinstance(piece, Thought):
            yield _response(answer, [{"text": piece.text, "thought": True}], is_last=False)
        else:
            yield _response(answer, [{"text": piece}], is_last=False)
    yield _response(answer, [last], is_last=True)


def _schema(request: Json) -> Json | None:
    config = request.get("generationConfig")
    if within(config, "responseMimeType") != "application/json":
        return None
    return within(config, "responseJsonSchema") or within(config, "responseSchema") or {}


GEMINI = Protocol(
    "gemini", "contents", '"functionResponse"', _schema, _stream, _whole, of_gemini, False
)
