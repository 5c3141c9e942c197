import sys
from dataclasses import asdict
from typing import Annotated, Any

import typer

from ...base.errors import PtyscopeError
from ...base.wording import printable
from ..options import (
    Json,
    NewTerminal,
    OptionGroup,
    Size,
    StoreOptions,
    add_command,
    new_app,
    read_size,
)
from ..output import complain, print_json, talk

_IDLE_SECONDS = 1800
_A_DAY = 86_400

RunName = Annotated[str, typer.Argument(metavar="NAME", help="As it was started.")]
Timeout = Annotated[
    float, typer.Option(min=0, max=_A_DAY, metavar="SECONDS", help="The longest wait.")
]
Delay = Annotated[float, typer.Option(min=0, max=60, metavar="SECONDS", help="Between two keys.")]


class Driver(OptionGroup):
    def __init__(self, store: StoreOptions, json: Json = False) -> None:
        self.store, self._json = store.path, json

    def do(self, name: str, verb: str, **arguments: object) -> None:
        from ...recorder.drive.client import ask

        self.show(ask(self.store, name, {"verb": verb, **arguments}), says_its_end=verb != "stop")

    def show(self, answer: dict[str, Any], says_its_end: bool = True) -> None:
        if self._json:
            print_json(answer)
        else:
            print(
                "\n".join(printable(row["text"]) for row in answer["screen"]).rstrip("\n"),
                flush=True,
            )
        if answer["failure"]:
            complain(answer["failure"])
            raise typer.Exit(1)
        if answer["exit_status"] is not None and says_its_end and not self._json:
            talk(f"the program has ended, with status {answer['exit_status']}")


def start(
    driver: Driver,
    terminal: NewTerminal,
    name: Annotated[str, typer.Argument(metavar="NAME", help="For the run.")],
    program: Annotated[list[str], typer.Argument(metavar="-- CMD...", help="Any program.")],
    size: Size = None,
    idle: Annotated[
        float,
        typer.Option(
            min=1, max=_A_DAY, metavar="SECONDS", help="End it if no command comes for so long."
        ),
    ] = _IDLE_SECONDS,
) -> None:
    """Start a program in the background, by default at 80x24.

    \b
    Example:
      ptyscope drive start app --size 100x30 -- node app.mjs
    """
    from ...recorder.drive import client

    spec = {"command": program, "size": read_size(size) or (80, 24), "idle": idle}
    driver.show(client.start(driver.store, name, spec | {"options": asdict(terminal.options)}))


def type_(driver: Driver, name: RunName, text: str, delay: Delay = 0) -> None:
    """Type a text, key by key. A line break is Enter.

    \b
    Example:
      ptyscope drive type app 'hello'
    """
    driver.do(name, "type", text=text, delay=delay)


def press(driver: Driver, name: RunName, keys: list[str], delay: Delay = 0) -> None:
    """Press keys by name.

    \b
    Example:
      ptyscope drive press app down down enter ctrl+c
    """
    driver.do(name, "press", keys=keys, delay=delay)


def paste(driver: Driver, name: RunName, text: str) -> None:
    """Paste a text in one piece. With - it is read from stdin.

    \b
    Example:
      ptyscope drive paste app - < notes.txt
    """
    from ...base.text_files import decode_text

    pasted = decode_text(sys.stdin.buffer.read(), "stdin") if text == "-" else text
    driver.do(name, "paste", text=pasted)


def click(
    driver: Driver,
    name: RunName,
    target: Annotated[str, typer.Argument(metavar="TEXT|X", help="A text that stands once.")],
    y: Annotated[int | None, typer.Argument(metavar="[Y]", help="A cell, counted from 0.")] = None,
    button: Annotated[str, typer.Option(metavar="left|middle|right", help="Which one.")] = "left",
    timeout: Timeout = 10,
) -> None:
    """Click a text or a cell.

    \b
    Examples:
      ptyscope drive click app 'Save'
      ptyscope drive click app 10 3
    """
    if y is not None and not (target.isdecimal() and len(target) < 10):
        raise PtyscopeError("give one text, in quotes if it has spaces, or a column and a row")
    place = target if y is None else (int(target), y)
    driver.do(name, "click", target=place, button=button, timeout=timeout)


def scroll(
    driver: Driver,
    name: RunName,
    direction: Annotated[str, typer.Argument(metavar="up|down")],
    notches: Annotated[int, typer.Argument(min=1, max=10_000)] = 1,
    at: Annotated[str | None, typer.Option(metavar="TEXT", help="[default: the middle]")] = None,
) -> None:
    """Turn the mouse's wheel.

    \b
    Example:
      ptyscope drive scroll app down 3
    """
    driver.do(name, "scroll", direction=direction, notches=notches, at=at)


def resize(
    driver: Driver, name: RunName, size: Annotated[str, typer.Argument(metavar="CxR")]
) -> None:
    """Resize the terminal.

    \b
    Example:
      ptyscope drive resize app 60x20
    """
    driver.do(name, "resize", size=read_size(size))


def wait(
    driver: Driver,
    name: RunName,
    text: Annotated[
        str | None, typer.Argument(help="With none, until the rows are at rest.")
    ] = None,
    regex: Annotated[bool, typer.Option("--regex", help="TEXT is a pattern.")] = False,
    new: Annotated[
        bool, typer.Option("--new", help="It must have come since the last input.")
    ] = False,
    history: Annotated[bool, typer.Option("--history", help="It may be above the screen.")] = False,
    gone: Annotated[bool, typer.Option("--gone", help="Until it is not on screen.")] = False,
    exit: Annotated[bool, typer.Option("--exit", help="Until the program has ended.")] = False,
    timeout: Timeout = 10,
) -> None:
    """Wait for a text. If it does not come, the exit status is 1.

    \b
    Examples:
      ptyscope drive wait app 'Saved'
      ptyscope drive wait app --exit
    """
    if text is None and (regex or new or history or gone):
        raise PtyscopeError("--regex, --new, --history and --gone are about a text; give one")
    if (exit and text is not None) or (gone and (new or history)):
        raise PtyscopeError("--exit takes no text, and --gone takes neither --new nor --history")
    if text is None:
        driver.do(name, "exit" if exit else "settle", timeout=timeout)
    else:
        driver.do(
            name,
            "wait",
            text=text,
            regex=regex,
            gone=gone,
            new=new,
            history=history,
            timeout=timeout,
        )


def stop(driver: Driver, name: RunName) -> None:
    """End the program, and all that it started. The run stays in the store.

    \b
    Example:
      ptyscope drive stop app
    """
    driver.do(name, "stop")


app = new_app(
    "Start a program in the background, and use it with one command after another.\n\n"
    "Each prints the screen once that is at rest. The run is an ordinary one, so show, audit, mark, "
    "detect and report work while it is live."
)
for each in (start, type_, press, paste, click, scroll, resize, wait, stop):
    add_command(app, each.__name__.rstrip("_"), each)
