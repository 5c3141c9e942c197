"""Arguments and options that several commands share.

A parameter whose type is an `OptionGroup` stands for all of that group's options.
"""

import inspect
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import typer

from ..base.errors import PtyscopeError
from ..store.events import LONGEST_HISTORY, TERMINALS, TerminalOptions, parse_size
from ..store.sqlite.database import files_of, store_path
from .output import warn
from .progress_bar import progress

if TYPE_CHECKING:
    from ..audit.run import Run
    from ..base.progress import Progress
    from ..index.stores import Store

_OUTPUTS = {"output", "junit"}  # the options that name a file to write
CLOSED_PIPE = 141  # as if SIGPIPE had ended us

RunName = Annotated[
    str, typer.Argument(metavar="RUN", help='An id, a name, "last", or the path of a recording.')
]
At = Annotated[
    str | None,
    typer.Option(
        "--at", metavar="POS", help="A mark, a seq or a time such as 12.5s. [default: the end]"
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Name = Annotated[str | None, typer.Option("--name", metavar="NAME", help="A name for the run.")]
Size = Annotated[str | None, typer.Option("--size", metavar="CxR", help="Such as 120x40.")]
OutputFile = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to stdout.")
]
Scrub = Annotated[
    bool, typer.Option("--scrub", help="Swap all text for neutral text, for a public report.")
]
ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="[default: the nearest ptyscope.toml]"),
]
Ignore = Annotated[
    list[str] | None,
    typer.Option("--ignore", metavar="RULE", help="Do not run this rule. Repeatable."),
]
Strict = Annotated[bool, typer.Option("--strict", help="Let warnings fail too.")]
XtermFolder = Annotated[
    Path | None,
    typer.Option("--xterm", metavar="DIR", help="An app's folder, to use its own xterm.js."),
]
StorePath = Annotated[
    Path | None,
    typer.Option(
        "--store",
        metavar="PATH",
        help="The store. [default: $PTYSCOPE_STORE or the nearest .ptyscope/store.db]",
    ),
]


def one_of(names: Iterable[str], help: str, *flags: str) -> Any:
    """An option whose choices come from one of the library's tables."""
    choices = list(names)

    def check(value: str | None) -> str | None:
        if value is not None and value not in choices:
            raise typer.BadParameter(f"{value!r} is not one of {', '.join(choices)}")
        return value

    def complete(incomplete: str) -> list[str]:
        return [name for name in choices if name.startswith(incomplete)]

    metavar = f"[{'|'.join(choices)}]"
    return typer.Option(*flags, metavar=metavar, help=help, callback=check, autocompletion=complete)


class OptionGroup:
    pass


class StoreOptions(OptionGroup):
    before_the_command: ClassVar[Path | None] = None

    def __init__(self, store: StorePath = None) -> None:
        self.named = store or self.before_the_command
        self.path = store_path(self.named)

    def open(self) -> "Store":
        from ..index.stores import Store

        return Store(self.path, progress, warn)


class TerminalFlags(OptionGroup):
    def __init__(
        self,
        scrollback: Annotated[
            int | None,
            typer.Option(
                min=0, max=LONGEST_HISTORY, metavar="ROWS", help="The rows of history kept."
            ),
        ] = None,
        unicode: Annotated[
            str | None, typer.Option(metavar="VERSION", help="Cell widths: 6, 11 or newest.")
        ] = None,
        reflow_cursor_line: Annotated[
            bool | None, typer.Option(help="Rewrap the cursor's line on a resize too.")
        ] = None,
        scroll_on_erase: Annotated[
            bool | None, typer.Option(help="Save the screen to history when it is erased.")
        ] = None,
    ) -> None:
        given = {
            "scrollback": scrollback,
            "unicode": None if unicode is None else _unicode_version(unicode),
            "reflow_cursor_line": reflow_cursor_line,
            "scroll_on_erase": scroll_on_erase,
        }
        self.changes: dict[str, Any] = {k: v for k, v in given.items() if v is not None}

    def as_flags(self) -> list[str]:
        flags = {name.replace("_", "-"): value for name, value in self.changes.items()}
        switches = {True: "--{}", False: "--no-{}"}
        return [
            switches[value].format(flag) if isinstance(value, bool) else f"--{flag}={value}"
            for flag, value in flags.items()
        ]

    def for_a_new_run(self) -> TerminalOptions:
        return TerminalOptions().changed(**self.changes)


class NewTerminal(OptionGroup):
    """For a program that ptyscope gives a terminal."""

    def __init__(
        self,
        flags: TerminalFlags,
        terminal: Annotated[
            str | None, one_of(TERMINALS, "Whose options and replies. [default: xterm.js]")
        ] = None,
    ) -> None:
        self.is_given = bool(terminal or flags.changes)
        self.options = TerminalOptions().changed(
            **TERMINALS[terminal or "xterm.js"] | flags.changes
        )
        self.as_flags = [f"--terminal={terminal}"] * bool(terminal) + flags.as_flags()


class RunOptions(OptionGroup):
    def __init__(
        self,
        store: StoreOptions,
        size: Annotated[
            str | None,
            typer.Option(metavar="CxR", help="The size, if RUN is a file of raw output."),
        ] = None,
    ) -> None:
        self.store, self.size = store, read_size(size)

    def load(self, reference: str, progress: "Progress" = progress) -> "Run":
        from ..index.stores import load_run

        return load_run(reference, self.store.path, self.size, warn, progress)


class ReplayOptions(OptionGroup):
    def __init__(self, source: RunOptions, terminal: TerminalFlags) -> None:
        self.source, self.changes = source, terminal.changes

    def load(self, reference: str, progress: "Progress" = progress) -> "Run":
        return self.source.load(reference, progress).with_options(**self.changes)


class MarkerOptions(OptionGroup):
    def __init__(
        self,
        marker: Annotated[
            str | None,
            typer.Option(metavar="REGEX", help="Numbered lines that are meant to stand once each."),
        ] = None,
        no_markers: Annotated[
            bool, typer.Option("--no-markers", help="Do not guess which lines are markers.")
        ] = False,
    ) -> None:
        from ..audit.options import AuditOptions

        if marker and no_markers:
            raise PtyscopeError("give --marker or --no-markers, not both")
        self.chosen = AuditOptions(marker, guess_markers=not no_markers)


def read_size(text: str | None) -> tuple[int, int] | None:
    size = None if text is None else parse_size(text)
    if size and 0 in size:
        raise PtyscopeError(f"a terminal of {text} has no cells; give a size such as 80x24")
    return size


def _unicode_version(text: str) -> str:
    from ..projection.terminal import UNICODE_VERSIONS

    version = UNICODE_VERSIONS[-1] if text in ("newest", "latest") else text.partition(".")[0]
    if version not in UNICODE_VERSIONS:
        raise PtyscopeError(f"--unicode takes {', '.join(UNICODE_VERSIONS)} or newest")
    return version


def with_wildcards(names: list[str]) -> list[str]:
    """The shells of Windows leave `*.cast` to the program."""
    if os.name == "posix":
        return names
    from glob import glob

    return [found for name in names for found in sorted(glob(name.replace("[", "[[]"))) or [name]]  # noqa: PTH207


def require_posix(what: str) -> None:
    if os.name != "posix":
        raise PtyscopeError(f"{what} needs Linux or macOS; on Windows, use WSL")


def end_cleanly_on_signals() -> None:
    """Unwind on SIGTERM and SIGHUP as on Ctrl-C, so that what was started is ended."""
    import signal

    from ..base.processes import ENDING_SIGNALS

    def unwind(number: int, _: object) -> None:
        for each in ENDING_SIGNALS:  # a second one would cut the clean-up short
            signal.signal(each, signal.SIG_IGN)
        raise SystemExit(128 + number)

    for number in ENDING_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, unwind)


def new_app(help: str, completion: bool = False) -> typer.Typer:
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        add_completion=completion,
        rich_markup_mode=None,  # importing rich would double the time that --help takes
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def add_command(
    app: typer.Typer, name: str, function: Callable[..., None], takes_a_command: bool = False
) -> None:
    parameters = _flatten(function)

    @wraps(function)
    def run(**values: Any) -> None:
        _refuse_to_replace_an_input(values)
        try:
            _call(function, values)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            raise typer.Exit(CLOSED_PIPE) from None

    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__dict__["__signature__"] = inspect.Signature(parameters)
    app.command(name, context_settings={"allow_interspersed_args": not takes_a_command})(run)


def _refuse_to_replace_an_input(values: dict[str, Any]) -> None:
    """By the files themselves, so that no link or other spelling gets past it."""
    for name in values.keys() & _OUTPUTS:
        written = Path(values[name] or "-")
        if str(written) == "-" or not os.path.isfile(written):  # noqa: PTH113
            continue
        store = store_path(values.get("store") or StoreOptions.before_the_command)
        inputs: list[Any] = list(files_of(store))
        for value in (value for other, value in values.items() if other not in (name, "name")):
            inputs += value if isinstance(value, list | tuple) else [value]
        for each in (each for each in inputs if isinstance(each, str | Path)):
            with suppress(OSError, ValueError):
                status = os.fstat(0) if each == "-" else Path(each).stat()
                if os.path.samestat(status, written.stat()):
                    raise PtyscopeError(
                        f"{written} is read by this command, and would be lost; write to another file"
                    )


def _is_group(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, OptionGroup)


def _flatten(function: Callable[..., object]) -> list[inspect.Parameter]:
    own: list[inspect.Parameter] = []
    shared: list[inspect.Parameter] = []
    for parameter in inspect.signature(function).parameters.values():
        if _is_group(parameter.annotation):
            shared += _flatten(parameter.annotation)
        else:
            own.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))
    return own + shared


def _call(function: Callable[..., object], values: dict[str, Any]) -> object:
    return function(
        **{
            name: _call(p.annotation, values) if _is_group(p.annotation) else values[name]
            for name, p in inspect.signature(function).parameters.items()
        }
    )
