"""Checks what comes from outside against its type, and words what is wrong with it."""

import difflib
import re
from typing import Annotated, Any, TypeGuard, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationError,
    model_validator,
)

from .errors import FormatError

Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    """The base of every file that people write by hand: a misspelt key is named."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, protected_namespaces=()
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        if is_object(data):
            for key in data:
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
