"""An app's TOML file: how to start it, where its page is, and how to make its moves."""

from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from ...base.text_files import read_toml
from ...base.validation import Strict, validate
from .page_keys import read_chord


def _is_an_address(text: str) -> str:
    try:
        parts = urlsplit(text.replace("${port}", "1"))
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
    press: Annotated[str, AfterValidator(_is_a_chord)] | None = None  # such as "Control+Shift+T"
    evaluate: str | None = None
    reload: Literal[True] | None = None
    wait_for: str | None = None  # a selector

    @model_validator(mode="after")
    def _is_one(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 1:
            raise ValueError("an action is one of click, press, evaluate, reload and wait_for")
        return self


Move = tuple[Action, ...]


class Moves(Strict):
    open: Move = ()
    hide: Move = ()
    show: Move = ()
    reattach: Move = ()
    maximize_card: Move = Field(default=(), alias="maximize-card")
    restore_card: Move = Field(default=(), alias="restore-card")

    @model_validator(mode="after")
    def _can_be_undone(self) -> Self:
        if bool(self.hide) != bool(self.show):
            raise ValueError("hide and show go together")
        if bool(self.maximize_card) != bool(self.restore_card):
            raise ValueError("maximize-card and restore-card go together")
        return self


class AppProfile(Strict):
    command: tuple[str, ...] = ()
    url: Address | None = None
    attach: Address | None = None
    environment: dict[str, str] = Field(default_factory=dict[str, str])
    terminal: str | None = None  # a selector
    folder: Path = Path()  # where the command runs
    timeout: float = Field(default=30, gt=0, le=86_400)  # for each thing that the app has to do
    moves: Moves = Field(default_factory=Moves)

    @model_validator(mode="after")
    def _has_a_page(self) -> Self:
        if not (self.url or self.attach):
            raise ValueError('an app needs a "url" or an "attach"')
        if self.attach and not self.attach.startswith("http://"):
            raise ValueError(
                '"attach" is the address of a DevTools port, such as http://127.0.0.1:9222'
            )
        if not self.command and "${port}" in f"{self.url}{self.attach}":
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
