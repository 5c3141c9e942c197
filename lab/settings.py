"""The lab's settings. A flag beats ptyscope.toml, which beats the scenario's own."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from ..base.errors import PtyscopeError
from ..base.validation import Strict
from ..recorder.input.keyboard import key_bytes
from ..store.events import parse_size
from .model.scripted import USUAL_PACE


def _is_a_size(text: str) -> str:
    try:
        if min(parse_size(text)) < 2:
            raise ValueError(f"{text} is too small for a terminal")
    except PtyscopeError as error:
        raise ValueError(str(error)) from None
    return text


def _is_a_key(name: str) -> str:
    try:
        key_bytes(name, ())
    except PtyscopeError as error:
        raise ValueError(str(error)) from None
    return name


KeyName = Annotated[str, AfterValidator(_is_a_key)]
SizeText = Annotated[str, AfterValidator(_is_a_size)]
# For `${prefix}`: at first, once the conversation is cleared, and for an answer during each move.
PREFIXES = ("SCROLL", "AGAIN", "STREAM", "BEHIND", "HIDDEN")


class Settings(Strict):
    input: str = (
        "Print 50 lines and nothing else. Start each with ${prefix}-NNN, counting up from 001, "
        "then about fifteen plain words."
    )
    marker: str = Field(default="${prefix}-050", min_length=1)
    submit: str = "\r"
    size: SizeText = "120x40"
    narrow: SizeText = "60x30"
    wide: SizeText = "160x45"
    burst: tuple[SizeText, ...] = Field(default=("70x25", "140x42", "90x28", "80x32"), min_length=1)
    font: str = "'DejaVu Sans Mono', Menlo, monospace"
    font_size: float = Field(default=14, gt=0, le=200)
    quiet_ms: int = Field(default=750, gt=0)
    settle_timeout: float = Field(default=10, gt=0, le=86_400)
    ready_timeout: float = Field(default=90, gt=0, le=86_400)
    response_timeout: float = Field(default=120, gt=0, le=86_400)
    resize_lag_ms: int = Field(default=1000, gt=0)
    pace: float = Field(default=USUAL_PACE, ge=1)
    model: str | None = None

    @property
    def changed(self) -> dict[str, Any]:
        """Those that are not the default."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def cells(self, name: Literal["size", "narrow", "wide"]) -> tuple[int, int]:
        return parse_size(getattr(self, name))
