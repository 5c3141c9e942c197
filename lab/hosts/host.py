"""What the lab's driver acts on: a terminal, with a program in it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from ...base.errors import PtyscopeError
from ...recorder.input.keyboard import pasted
from ...recorder.live_run import LiveRun, Renderer
from ...recorder.rest import let_it_rest
from ...recorder.session import PtySession
from ...store.events import Reset, RunStarted, TerminalOptions
from ..settings import Settings
from .app_profile import AppProfile

Size = tuple[int, int]
WindowState = Literal["normal", "minimized", "maximized"]
Scroll = Literal["top", "mid", "bottom"]
# Up to "reattach" they are moves: a step that needs one that its host lacks is skipped.
# The rest is evidence: a rule fails a state that lacks it only if the host promised it.
Ability = Literal[
    "resize",
    "card",
    "window-state",
    "scroll",
    "hide",
    "reattach",
    "observations",
    "screenshots",
    "window-bounds",
]


@dataclass(frozen=True, slots=True)
class HostSetup:
    name: str  # of the run
    store: Path
    settings: Settings
    options: TerminalOptions
    headed: bool = False
    xterm: Path | None = None
    faults: Sequence[str] = ()
    renderer: str = "dom"
    app: AppProfile | None = None
    say: Callable[[str], None] = print


class HostError(PtyscopeError):
    """A host could not be brought to where a program can start in it."""

    def __init__(self, reason: str, screenshot: bytes | None) -> None:
        super().__init__(reason)
        self.screenshot = screenshot


@dataclass(frozen=True, slots=True)
class Command:
    words: Sequence[str]
    environment: Mapping[str, str]
    cwd: Path


class Host(ABC):
    """The driver reads the screen and waits through `run`. It does all else through the host."""

    abilities: tuple[Ability, ...] = ()
    faults: ClassVar[Mapping[str, str]] = {}  # that `--fault` can switch on, with what each does
    moves: Collection[str] = ()  # that a step can name
    keeps: Size | None = None  # as `LabPlan.host_keeps`
    run: LiveRun

    def __init__(self, setup: HostSetup) -> None:
        self.setup = setup

    @abstractmethod
    def start(self, command: Command, started: RunStarted) -> None:
        """Begin `run`, with the program in it."""

    @abstractmethod
    def restart(self, command: Command) -> None:
        """Clear the terminal, and start another program in place of the one that has ended."""

    @abstractmethod
    def send(self, keys: str) -> None: ...

    @abstractmethod
    def signal(self, number: int) -> None: ...

    @abstractmethod
    def kill(self) -> None: ...

    def press(self, key: str) -> None:
        self.send(self.run.bytes_of(key))

    def paste(self, text: str) -> None:
        self.send(pasted(text, self.run.private_modes))

    def make(self, move: str) -> None:
        raise PtyscopeError(f'this host has no move "{move}"')

    def resize(self, size: Size) -> None:
        raise PtyscopeError("this host cannot be resized")

    def maximize_card(self, on: bool) -> None:
        raise PtyscopeError("this host has no card")

    def set_window(self, state: WindowState) -> None:
        raise PtyscopeError("this host has no window")

    def hide(self, hidden: bool) -> None:
        raise PtyscopeError("this host cannot hide its terminal")

    def reattach(self) -> None:
        raise PtyscopeError("this host cannot attach its terminal again")

    def send_and_meanwhile(self, keys: str, move: Callable[[], None]) -> None:
        """Press keys, which the program gets only once a move has been made."""
        move()
        self.send(keys)

    def scroll(self, where: Scroll) -> None:  # noqa: B027
        """Move the viewport, if there is one."""

    def settle(self, quiet: float, timeout: float) -> None:
        """Return once the rows have stayed the same for `quiet` seconds, or at the timeout."""
        let_it_rest(self.run, quiet, timeout)

    def check(self) -> None:  # noqa: B027
        """Raise an error if the run cannot go on, as when the window has gone."""

    def capture(self, state: str) -> None:  # noqa: B027
        """Log all the evidence that the host promises."""

    def close(self) -> None:  # noqa: B027
        """End all that the host started. The run has been closed already."""


class PtyHost(Host):
    """A host whose program runs in a PTY of our own."""

    faults: ClassVar[Mapping[str, str]] = {
        "collapse": "makes the terminal 2x1 before each resize, as when a hidden pane is fitted"
    }
    session: PtySession
    renderer: Renderer | None = None  # what answers queries in place of the projection

    def start(self, command: Command, started: RunStarted) -> None:
        self.run = self.session = PtySession(
            command.words,
            store=self.setup.store,
            name=self.setup.name,
            size=(started.columns, started.rows),
            env=command.environment,
            cwd=command.cwd,
            started=started,
            renderer=self.renderer,
        )

    def restart(self, command: Command) -> None:
        self.session.append(Reset())
        self.session.start(command.words, command.environment)

    def resize_the_pty(self, size: Size, pixels: Size = (0, 0)) -> None:
        if "collapse" in self.setup.faults:
            self.session.resize(2, 1)
        self.session.resize(*size, pixels)

    def send(self, keys: str) -> None:
        self.session.send(keys)

    def signal(self, number: int) -> None:
        self.session.signal(number)

    def kill(self) -> None:
        self.session.kill()
