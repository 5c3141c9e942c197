"""An app's TOML file: how to start it, where its page is, and how to make its moves."""

import difflib
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from ...base.text_files import read_toml
from ...base.validation import Strict, validate
from .page_keys import read_chord

_A_PORT = re.compile(r"\$\{(?:other_)?port\}")
_THE_LABS_MOVES = ("open", "hide", "show", "reattach", "maximize-card", "restore-card")
_NEARLY_THE_SAME = 0.85


def _is_an_address(text: str) -> str:
    try:
        parts = urlsplit(_A_PORT.sub("1", text))
        has_a_host = parts.hostname or parts.scheme not in ("http", "https")
        if "://" in text and has_a_host and parts.port != 0:
            return text
    except ValueError:
        pass
    raise ValueError(f'"{text}" is not an address such as http://127.0.0.1:3000/')


def _is_a_chord(text: str) -> str:
    read_chord(text)
    return text


Address = Annotated[str, AfterValidator(_is_an_address)]


class Action(Strict):
    click: str | None = None  # a selector
    drag: str | None = None  # a selector
    by: tuple[float, float] | None = None  # how far that is dragged, right and down, in pixels
    press: Annotated[str, AfterValidator(_is_a_chord)] | None = None  # such as "Control+Shift+T"
    evaluate: str | None = None
    reload: Literal[True] | None = None
    wait_for: str | None = None  # a selector

    @model_validator(mode="after")
    def _is_one(self) -> Self:
        if len(self.model_dump(exclude_none=True, exclude={"by"})) != 1:
            raise ValueError(
                "an action is one of click, drag, press, evaluate, reload and wait_for"
            )
        if bool(self.drag) != bool(self.by):
            raise ValueError(
                '"drag" and "by" go together, as in { drag = ".sash", by = [0, -100] }'
            )
        return self


Move = tuple[Action, ...]


def _are_whole(moves: dict[str, Move]) -> dict[str, Move]:
    """Any other name is a move of the team's own, unless it looks like a slip of the pen."""
    for name in moves.keys() - _THE_LABS_MOVES:
        for meant in difflib.get_close_matches(name, _THE_LABS_MOVES, 1, _NEARLY_THE_SAME):
            if meant not in moves:
                raise ValueError(f'unknown key "{name}" (did you mean "{meant}"?)')
    for one, other in (("hide", "show"), ("maximize-card", "restore-card")):
        if bool(moves.get(one)) != bool(moves.get(other)):
            raise ValueError(f"{one} and {other} go together")
    return moves


class AppProfile(Strict):
    command: tuple[str, ...] = ()
    url: Address | None = None
    attach: Address | None = None
    webdriver: Address | None = None
    capabilities: dict[str, Any] = Field(default_factory=dict[str, Any])
    environment: dict[str, str] = Field(default_factory=dict[str, str])
    terminal: str | None = None  # a selector
    folder: Path = Path()  # where the command runs
    timeout: float = Field(default=30, gt=0, le=86_400)  # for each thing that the app has to do
    moves: Annotated[dict[str, Move], AfterValidator(_are_whole)] = Field(
        default_factory=dict[str, Move]
    )

    @property
    def uses_our_browser(self) -> bool:
        return not (self.attach or self.webdriver)

    @model_validator(mode="after")
    def _has_a_page(self) -> Self:
        if not (self.url or self.attach or self.webdriver):
            raise ValueError('an app needs a "url", an "attach" or a "webdriver"')
        if self.attach and self.webdriver:
            raise ValueError('give "attach" or "webdriver", not both')
        if self.capabilities and not self.webdriver:
            raise ValueError('"capabilities" needs a "webdriver"')
        if self.attach and not self.attach.startswith("http://"):
            raise ValueError(
                '"attach" is the address of a DevTools port, such as http://127.0.0.1:9222'
            )
        if not self.command and _A_PORT.search(f"{self.url}{self.attach}{self.webdriver}"):
            raise ValueError('${port} needs a "command" that listens there')
        if self.environment and not self.command:
            raise ValueError('"environment" needs a "command"')
        return self


def load_app(path: Path | None, url: str | None, attach: str | None) -> AppProfile:
    """A flag beats the file."""
    flags = {name: value for name, value in (("url", url), ("attach", attach)) if value}
    if path is None:
        return validate(AppProfile, flags, "--url or --attach")
    profile = validate(AppProfile, read_toml(path) | flags, str(path))
    return profile.model_copy(update={"folder": path.absolute().parent / profile.folder})
