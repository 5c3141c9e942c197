"""Checks what comes from outside against its type, and words what is wrong with it."""

import difflib
import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeGuard, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from ..events import PAYLOAD_VERSION, PAYLOADS, Payload
from .errors import FormatError, PtyscopeError
from .paths import has_suffix

Model = TypeVar("Model", bound=BaseModel)
_LARGEST_TEXT_FILE = 16 << 20


class Strict(BaseModel):
    """The base of every file that people write by hand: a misspelt key is named."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data if is_object(data) else ():
            if key not in known:
                raise ValueError(f'unknown key "{key}"{suggestion(key, known)}')
        return data


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    return pattern


Pattern = Annotated[str, AfterValidator(_compiles)]


def is_object(value: object) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict)


def is_list(value: object) -> TypeGuard[list[Any]]:
    return isinstance(value, list)


def suggestion(word: str, known: list[str]) -> str:
    if close := difflib.get_close_matches(word, known, n=1):
        return f' (did you mean "{close[0]}"?)'
    return f" (expected one of: {', '.join(known)})"


@cache
def payload_adapter(kind: str) -> TypeAdapter[Payload]:
    return TypeAdapter(PAYLOADS[kind])


def build_payload(kind: str, version: object, fields: dict[str, Any]) -> Payload:
    if kind not in PAYLOADS:
        raise PtyscopeError(f'unknown kind of event "{kind}"{suggestion(kind, list(PAYLOADS))}')
    if version != PAYLOAD_VERSION:
        raise PtyscopeError(f"{kind} has payload version {version}; upgrade ptyscope to read it")
    try:
        return payload_adapter(kind).validate_python(fields)
    except ValidationError as error:
        raise PtyscopeError(f"{kind}: {explain(error)}") from None


def explain(error: ValidationError) -> str:
    """Each problem with its key. Values are left out, since they may be private."""
    problems: list[str] = []
    for problem in error.errors()[:5]:
        place = ".".join(map(str, problem["loc"]))
        cause = problem["msg"].removeprefix("Value error, ")
        cause = "is missing" if problem["type"] == "missing" else cause[0].lower() + cause[1:]
        problems.append(f"{place}: {cause}" if place else cause)
    return "; ".join(problems)


def validate(model: type[Model], data: object, name: str) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise FormatError(name, None, explain(error)) from None


def decode_text(data: bytes, name: str) -> str:
    """Text as editors save it: with any byte order mark, and any kind of line end."""
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FormatError(name, line, "is not UTF-8 text; save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_TEXT_FILE + 1)
    except OSError as error:
        raise FormatError(str(path), None, error.strerror or "cannot be read") from None
    if len(data) > _LARGEST_TEXT_FILE:
        raise FormatError(str(path), None, "is over the size limit of 16 MiB for a text file")
    return decode_text(data, str(path))


def toml_files(places: Iterable[Path]) -> Iterator[Path]:
    """Each place that is a file, and the TOML files in each that is a folder."""
    for place in places:
        if place.is_dir():
            yield from sorted(file for file in place.iterdir() if has_suffix(file, ".toml"))
        else:
            yield place


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise FormatError(str(path), None, f"is not TOML: {error}") from None
    except RecursionError:
        raise FormatError(str(path), None, "is past the nesting limit") from None


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))


def parse_json(text: str, name: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(name, error.lineno, f"is not JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise FormatError(name, None, "is past the nesting limit, or has a huge number") from None
