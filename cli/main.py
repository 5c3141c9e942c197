"""The entry point: the list of commands, and what an error looks like.

A command's file imports what it calls inside its function, so that start-up pays only for what is used.
"""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ..base.errors import PtyscopeError, RefusedError
from . import options, progress_bar
from .output import complain

# The commands by job, as the help lists them.
GROUPS = {
    "Start": ("demo", "doctor", "skill"),
    "Record": ("record", "drive", "mark", "import", "export"),
    "Look at a run": ("runs", "show", "events", "replay", "search", "sql"),
    "Find a fault and its cause": ("audit", "blame", "shrink", "report", "diff", "compare-engines"),
    "Put a program or an app to the test": ("hunt", "lab", "bisect", "outside", "probe", "join"),
    "Read an agent's state": ("detect", "watch", "fixture", "corpus", "canary"),
    "Look after a store": ("store",),
}
# The file of each command.
COMMANDS = {name: name.replace("-", "_") for names in GROUPS.values() for name in names}
COMMANDS["import"] = "import_"
_HELP = """Record terminal programs, replay them offline, and find the byte that broke the screen.

RUN is a run's id, its name, "last", or the path of a recording. POS is a mark's name, a seq, a
time such as 12.5s, or "end". The exit status is 0 if all is well, 1 if the answer is no, and 2 for
wrong usage or unreadable input. Start with: ptyscope demo
"""


class _ByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        longest = max(map(len, COMMANDS))
        for job, names in GROUPS.items():
            with formatter.section(job):
                formatter.write_dl(
                    [
                        (name.ljust(longest), self.commands[name].get_short_help_str(200))
                        for name in names
                    ]
                )


def build(names: list[str]) -> typer.Typer:
    app = options.new_app(_HELP, completion=True)
    app.callback(cls=_ByJob)(_before_any_command)
    for name in names:
        module = import_module(f".commands.{COMMANDS[name]}", __package__)
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            options.add_command(
                app, name, module.command, getattr(module, "TAKES_A_COMMAND", False)
            )
    return app


def main() -> None:
    gc.set_threshold(100_000, 20, 100)  # rows are many and hold no cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    wanted = [word for word in sys.argv[1:2] if word in COMMANDS]
    try:
        try:
            # On Windows, Click would expand the % and * of an SQL query or a pattern.
            build(wanted or list(COMMANDS))(prog_name="ptyscope", windows_expand_args=False)
        finally:
            gc.freeze()  # or Python would spend a fifth of a second on collecting before it exits
            progress_bar.hide()
            sys.stdout.flush()
    except PtyscopeError as error:
        complain(str(error))
        sys.exit(1 if isinstance(error, RefusedError) else 2)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or exiting would try to flush again
        if isinstance(error, BrokenPipeError):
            sys.exit(options.CLOSED_PIPE)
        complain(f"{error.filename or 'writing the output'}: {error.strerror or error}")
        sys.exit(2)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"ptyscope {version('ptyscope')}")
        raise typer.Exit


def _before_any_command(
    store: options.StorePath = None,
    _: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    options.StoreOptions.before_the_command = store
