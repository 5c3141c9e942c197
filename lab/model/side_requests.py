"""What the scripted model says to a request that is no turn of the conversation."""

import json
from typing import Any

from ...base.validation import is_object
from .protocols.protocol import Json

TITLE = "Scripted probe"
_DEEPEST = 8


def side_answer(schema: Json | None) -> str:
    """Most of them ask for a title."""
    if schema is None:
        return TITLE
    return json.dumps(_example(schema, _DEEPEST) if schema else {"title": TITLE})


def _example(schema: object, depth: int) -> object:
    """The least that fits a JSON schema."""
    if not is_object(schema) or not depth:
        return None
    choices: Any = schema.get("enum") or schema.get("anyOf") or schema.get("oneOf")
    if choices:
        return choices[0] if "enum" in schema else _example(choices[0], depth - 1)
    kind: Any = schema.get("type", "object")
    match str(kind if isinstance(kind, str) else kind[0]).lower():
        case "object":
            properties: Json = schema.get("properties") or {}
            return {name: _example(value, depth - 1) for name, value in properties.items()}
        case "array":
            return [_example(schema.get("items"), depth - 1)] * int(schema.get("minItems", 0))
        case "string":
            return TITLE
        case "integer" | "number":
            return schema.get("minimum", 0)
        case "boolean":
            return False
        case _:
            return None
