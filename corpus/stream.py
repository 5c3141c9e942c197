"""Answers a stream of screens, one JSON object a line."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ..base.errors import PtyscopeError
from ..base.validation import is_object
from .detect.answers import as_json
from .tools import CorpusTools


def answers(
    lines: Iterable[bytes], tools: CorpusTools, agent: str | None
) -> Iterator[dict[str, Any]]:
    """One for each line that is not blank. `agent` is for the lines that name none."""
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        request: object = None
        try:
            request = _parse(line)
            answer = as_json(tools.detect(*_arguments(request, agent)))
        except PtyscopeError as error:
            answer = {"error": f"line {number}: {error}"}
        yield {"id": request.get("id") if is_object(request) else None} | answer


def _parse(line: bytes) -> object:
    def refuse(word: str) -> None:
        raise ValueError(word)

    try:
        return json.loads(line.decode("utf-8-sig", errors="replace"), parse_constant=refuse)
    except json.JSONDecodeError as error:
        raise PtyscopeError(f"is not JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise PtyscopeError("is nested too deeply, or has a number that JSON lacks") from None


def _arguments(request: object, agent: str | None) -> tuple[str, str, str | None]:
    if not is_object(request):
        raise PtyscopeError('is not an object with "id", "agent" and "text"')
    given: dict[str, Any] = {"agent": agent, "text": None, "title": ""}
    given |= {key: request[key] for key in given if request.get(key) is not None}
    for key, value in given.items():
        if not isinstance(value, str):
            raise PtyscopeError(f'"{key}" is {"missing" if value is None else "not a string"}')
    return given["agent"], given["text"], given["title"]
