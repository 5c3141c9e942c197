"""The `events` format: one JSON object for each event, of every kind, with nothing lost."""

import base64
import binascii
import json
from collections.abc import Iterator
from typing import Any

from ...base.errors import PtyscopeError
from ...base.validation import is_object
from ..events import (
    LATEST_MICROS,
    PAYLOAD_VERSION,
    PAYLOADS,
    Event,
    Payload,
    RunEnded,
    RunStarted,
    Screenshot,
    split_payload,
)
from ..payloads import build_payload, payload_adapter
from ..recording import Recording
from .file_format import FileFormat, Identity, InputFile, Warn
from .json_header import header_of, required_header_of
from .source import LARGEST_EVENT, LONGEST_LINE, check_nesting
from .timed_events import TextToBytes

_LONGEST_LINE = LONGEST_LINE * 3 // 2  # the largest event of another format, in base64


def to_object(event: Event) -> dict[str, Any]:
    fields, data = split_payload(event.payload)
    if data is not None:
        try:
            if isinstance(event.payload, Screenshot) or len(data) > LARGEST_EVENT:
                raise UnicodeError
            fields["text"] = data.decode()
        except UnicodeError:
            fields["base64"] = base64.b64encode(data).decode()
    head = {"seq": event.seq, "micros": event.micros, "kind": event.payload.kind}
    return head | {"version": PAYLOAD_VERSION} | fields


def write(recording: Recording, warn: Warn) -> Iterator[bytes]:
    for event in recording.events():
        line = to_object(event)
        if event.seq == 0:
            line |= {"run_id": recording.id, "run_name": recording.name}
        yield json.dumps(line, separators=(",", ":")).encode() + b"\n"


def recognises(file: InputFile) -> bool:
    found = header_of(file)
    return found is not None and "kind" in found[1]


def identify(file: InputFile, name: str | None) -> Identity:
    _, header = required_header_of(file)
    unnamed = header.get("run_name") == header.get("source") == "probe" and not header.get("run_id")
    if "run_name" in header and not unnamed:  # older probes gave all their logs that one name
        name = str(header["run_name"] or "") or None
    return Identity(str(header.get("run_id") or "") or None, name)


def read(file: InputFile) -> Iterator[Event]:
    source = file.source
    micros, ended = 0, False
    reader = PayloadReader()
    for seq, (number, line) in enumerate(source.json_lines(_LONGEST_LINE)):
        try:
            if not is_object(line) or not isinstance(line.get("kind"), str):
                raise PtyscopeError('is not an event (expected an object with a "kind")')
            kind = line["kind"]
            if line.get("seq") not in (None, seq):
                found = json.dumps(line["seq"])
                raise PtyscopeError(f"seq is {found} where {seq} is next; is a line missing?")
            if (kind == RunStarted.kind) != (seq == 0) or ended:
                raise PtyscopeError("a file holds one run: run-started first, and run-ended last")
            micros = max(micros, _micros(line))
            payload = check_nesting(reader.read(line))
        except PtyscopeError as error:
            raise source.error(number, str(error)) from None
        ended = isinstance(payload, RunEnded)
        yield Event(seq, micros, payload)


class PayloadReader:
    """Reads the lines of one run in order, since a character may be cut between two."""

    def __init__(self) -> None:
        self._to_bytes = {kind: TextToBytes() for kind in PAYLOADS}

    def read(self, line: dict[str, Any]) -> Payload:
        kind = line["kind"]
        fields = line | _data(line, self._to_bytes.get(kind, TextToBytes()))
        fields = {key: value for key, value in fields.items() if value is not None}
        return build_payload(kind, fields.get("version", PAYLOAD_VERSION), fields)


def json_schema() -> dict[str, Any]:
    """The schema of one line."""
    definitions: dict[str, Any] = {}
    for kind in PAYLOADS:
        schema = payload_adapter(kind).json_schema()
        definitions |= schema.pop("$defs", {})
        properties: dict[str, Any] = schema["properties"]
        required = [name for name in schema.get("required", []) if name != "data"]
        if properties.pop("data", None):
            properties["text"] = {"type": "string", "description": "The bytes, if they are UTF-8."}
            properties["base64"] = {"type": "string", "contentEncoding": "base64"}
            if "data" in schema.get("required", []):
                schema["oneOf"] = [{"required": ["text"]}, {"required": ["base64"]}]
        if kind == RunStarted.kind:
            properties["run_id"] = {"type": ["string", "null"], "pattern": "^[0-9a-f]{32}$"}
            properties["run_name"] = {"type": ["string", "null"]}
        schema["properties"] = {"kind": {"const": kind}} | properties
        definitions[kind] = schema | {"required": required}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "One line of ptyscope's events format",
        "type": "object",
        "properties": {
            "seq": {"type": "integer", "minimum": 0, "description": "0, 1, 2… if given."},
            "micros": {"type": "integer", "minimum": 0, "description": "Since the run began."},
            "version": {"const": PAYLOAD_VERSION},
        },
        "required": ["kind", "micros"],
        "oneOf": [{"$ref": f"#/$defs/{kind}"} for kind in PAYLOADS],
        "$defs": definitions,
    }


def _micros(line: dict[str, Any]) -> int:
    micros = line.get("micros", "missing")
    if micros is None:
        return 0
    if not isinstance(micros, int | float) or not abs(micros) <= LATEST_MICROS:
        raise PtyscopeError('"micros" must be the microseconds since the run began')
    return round(micros)


def _data(line: dict[str, Any], to_bytes: TextToBytes) -> dict[str, bytes]:
    if isinstance(line.get("base64"), str):
        try:
            return {"data": base64.b64decode(line["base64"], validate=True)}
        except (binascii.Error, ValueError):
            raise PtyscopeError('"base64" is not base64') from None
    if isinstance(line.get("text"), str):
        return {"data": to_bytes(line["text"])}
    if line["kind"] == "output" and line.get("text", "") is None and line.get("base64") is None:
        return {"data": b""}
    if line["kind"] in ("output", "renderer-output", "screenshot") or "data" in line:
        raise PtyscopeError(f'{line["kind"]} needs its bytes as "text" or "base64"')
    return {}


FORMAT = FileFormat(
    "events",
    "JSON Lines, with everything",
    recognises,
    read,
    write,
    identify,
    (".jsonl", ".ndjson"),
)
