"""Builds an event's payload from fields that come from outside."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ..base.errors import PtyscopeError
from ..base.validation import explain, suggestion
from .events import PAYLOAD_VERSION, PAYLOADS, Payload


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
