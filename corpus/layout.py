"""Where a fixture lives in a corpus, and the metadata beside it."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePath
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StrictInt

from ..store.errors import FormatError, PtyscopeError
from ..store.events import LARGEST_SIDE
from ..store.validation import Strict, read_json, validate
from .activity import ACTIVITIES, Activity

QUARANTINE = "known-misdetection"
METADATA = ".metadata.json"
_PART = re.compile(r"[A-Za-z0-9][\w.+-]*", re.ASCII)
_SHAPES = (
    "<agent>/<version>/<state>/<scenario>.txt or "
    f"<agent>/<version>/{QUARANTINE}/<expected>/<current>/<issue>-<scenario>.txt"
)


def _is_a_time(text: str) -> str:
    try:
        if datetime.fromisoformat(text).tzinfo:
            return text
    except ValueError:
        pass
    raise ValueError("is not a time with its zone, such as 2026-08-06T12:34:56Z")


Words = Annotated[str, Field(pattern=r"\S")]


class Size(Strict):
    columns: StrictInt = Field(gt=0, le=LARGEST_SIDE)
    rows: StrictInt = Field(gt=0, le=LARGEST_SIDE)


class Metadata(Strict):
    schema_version: Literal[1]
    captured_at: Annotated[str, AfterValidator(_is_a_time)]
    cli_version: str
    capture_source: Literal["ptyscope-projection", "prowl-read-detection"]
    terminal: Size
    redactions: tuple[Words, ...] = Field(min_length=1)
    issue: Words | StrictInt | None = None

    def encode(self) -> bytes:
        return (
            json.dumps(self.model_dump(mode="json"), indent=2, ensure_ascii=False).encode() + b"\n"
        )


@dataclass(frozen=True, slots=True)
class Address:
    agent: str
    version: str
    expected: Activity
    scenario: str
    current: Activity | None = None  # what the detector says instead, in quarantine
    issue: str | None = None

    def __post_init__(self) -> None:
        for label, part in (
            ("version", self.version),
            ("scenario", self.scenario),
            ("issue", self.issue),
        ):
            if part is not None and not (_PART.fullmatch(part) and len(part) < 150):
                raise PtyscopeError(
                    f"the {label} must be letters, digits, '.', '+', '_' and '-' only"
                )

    @property
    def path(self) -> Path:
        folder = Path(self.agent, self.version)
        if self.current is None:
            return folder / self.expected / f"{self.scenario}.txt"
        return (
            folder / QUARANTINE / self.expected / self.current / f"{self.issue}-{self.scenario}.txt"
        )

    @classmethod
    def of(cls, relative: PurePath, issue: str | None = None) -> "Address":
        """`issue` is the metadata's, which tells where an id such as ABC-12 ends in the name."""
        match relative.with_suffix("").parts:
            case (agent, version, state, scenario) if state != QUARANTINE:
                return cls(agent, version, activity(state), scenario)
            case (agent, version, "known-misdetection", expected, current, name):
                if issue is None or not name.startswith(f"{issue}-"):
                    issue = name.partition("-")[0]
                if not (scenario := name[len(issue) + 1 :]):
                    raise PtyscopeError(
                        "a quarantined fixture's name must be <issue>-<scenario>.txt"
                    )
                if expected == current:
                    raise PtyscopeError(
                        "in quarantine the expected and the current state must differ"
                    )
                return cls(agent, version, activity(expected), scenario, activity(current), issue)
            case _:
                raise PtyscopeError(f"the path is not {_SHAPES}")


def activity(word: str) -> Activity:
    for known in ACTIVITIES:
        if word == known:
            return known
    hint = "; done is only how idle is displayed until it is seen" * (word == "done")
    raise PtyscopeError(f'"{word}" is not a state ({", ".join(ACTIVITIES)}){hint}')


def issue_id(issue: str | int | None) -> str | None:
    """What stands for an issue in a file's name: the end of its address, or its number."""
    return (
        None
        if issue is None
        else re.split(r"[/#]", re.sub(r"#issuecomment.*", "", str(issue)).rstrip("/"))[-1]
    )


def metadata_path(text_path: Path) -> Path:
    return text_path.with_name(text_path.stem + METADATA)


def read_metadata(text_path: Path) -> Metadata:
    path = metadata_path(text_path)
    if not path.is_file():
        raise FormatError(str(path), None, "the metadata is missing")
    return validate(Metadata, read_json(path), str(path))
