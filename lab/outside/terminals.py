"""Replays a run's bytes and resizes in a real tmux or xterm, and reads what that shows.

Each runs on a server of its own. Only text and sequences that draw are passed on: no query, no
window operation, no OSC or DCS string.
"""

import io
import os
import re
import select
import shlex
import shutil
import subprocess
import tempfile
import time
import tty
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from ...base.errors import PtyscopeError
from ...base.terminal_queries import QUERY
from ...projection.effects import apply
from ...projection.sequences import SequenceReader, take_apart
from ...recorder.pty.processes import kill_session
from ...store import events
from ...store.events import Event, Observation, Payload

Value = TypeVar("Value")
_PATIENCE = 30
# Besides the queries that we know: all that may make a terminal answer, print or move its window.
_NOT_DRAWING = re.compile(r".*[cntixwy|]|.*\$[puv]|>q|\?u|\?[mS]|'[z{]")
_ENVIRONMENT = {"LANG": "C.UTF-8", "TERM": "xterm-256color", "SHELL": "/bin/sh"}


class OutsideTerminal:
    """A terminal that runs nothing. We write to its PTY, and ask for its status to know it is done."""

    name = ""

    def __init__(self, stack: ExitStack) -> None:
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="outside-")))
        self.environment = {
            **_ENVIRONMENT,
            "PATH": os.environ.get("PATH", ""),
            "HOME": str(self.folder),
        }
        self.idle = f"tty > {shlex.quote(str(self.folder / 'tty'))}; exec sleep 86400"
        self._stack, self._tty = stack, -1
        self._reader = SequenceReader()

    def feed(self, data: bytes) -> None:
        pieces = self._reader.read(data)
        self.write("".join(p.text for p in pieces if not p.is_token or _draws(p.text)).encode())

    def reset(self) -> None:
        self.write(b"\x1b[?1049l\x1bc\x1b[3J")

    def resize(self, columns: int, rows: int) -> None:
        self.catch_up()
        self.ask_for_size(columns, rows)
        self.await_size(columns, rows)

    def size(self) -> tuple[int, int]:
        columns, rows = os.get_terminal_size(self._tty)
        return columns, rows

    def ask_for_size(self, columns: int, rows: int) -> None:
        raise NotImplementedError

    def rows(self) -> tuple[list[str], int | None]:
        """The screen, and how many rows history holds if that is known."""
        raise NotImplementedError

    def screenshot(self) -> bytes | None:
        return None

    def spawn(self, *command: str) -> "subprocess.Popen[bytes]":
        if not shutil.which(command[0]):
            raise PtyscopeError(f"outside --terminal {self.name} needs {command[0]}; install it")
        process = subprocess.Popen(
            command,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._stack.callback(_stop, process)
        return process

    def connect(self) -> None:
        named = self.folder / "tty"
        device = self.wait(lambda: named.exists() and named.read_text().strip(), "start")
        self._tty = os.open(str(device), os.O_RDWR | os.O_NOCTTY)
        self._stack.callback(os.close, self._tty)
        tty.setraw(self._tty)

    def write(self, data: bytes) -> None:
        while data:
            data = data[os.write(self._tty, data) :]

    def catch_up(self) -> None:
        self.write(b"\x1b[5n")
        heard = b""
        while b"\x1b[0n" not in heard:
            if not select.select([self._tty], [], [], _PATIENCE)[0] or not (
                more := os.read(self._tty, 999)
            ):
                raise PtyscopeError(f"{self.name} has stopped answering")
            heard += more

    def await_size(self, columns: int, rows: int) -> None:
        self.wait(
            lambda: os.get_terminal_size(self._tty) == (columns, rows),
            f"take the size {columns}x{rows}",
        )

    def wait(self, condition: Callable[[], Value], what: str) -> Value:
        deadline = time.monotonic() + _PATIENCE
        while not (result := condition()):
            if time.monotonic() > deadline:
                raise PtyscopeError(f"{self.name} did not {what}")
            time.sleep(0.01)
        return result


class Tmux(OutsideTerminal):
    name = "tmux"

    def __init__(self, stack: ExitStack, columns: int, rows: int, scrollback: int) -> None:
        super().__init__(stack)
        (self.folder / "conf").write_text(f"set -g status off\nset -g history-limit {scrollback}\n")
        self._command = [
            "tmux",
            "-u",
            "-S",
            str(self.folder / "socket"),
            "-f",
            str(self.folder / "conf"),
        ]
        self.spawn(*self._command, "-D")
        self.wait((self.folder / "socket").exists, "start")
        self._ask("new-session", "-d", "-x", str(columns), "-y", str(rows), self.idle)
        self.connect()

    def ask_for_size(self, columns: int, rows: int) -> None:
        self._ask("resize-window", "-x", str(columns), "-y", str(rows))

    def rows(self) -> tuple[list[str], int | None]:
        alternate, history = self._ask("display", "-p", "#{alternate_on} #{history_size}").split()
        screen = self._ask("capture-pane", "-p").split("\n")[:-1]
        return screen, 0 if int(alternate) else int(history)

    def _ask(self, *words: str) -> str:
        done = subprocess.run(
            [*self._command, "-N", *words], env=self.environment, capture_output=True
        )
        if done.returncode:
            raise PtyscopeError(f"tmux {words[0]} failed: {done.stderr.decode(errors='replace')}")
        return done.stdout.decode(errors="replace")


class Xterm(OutsideTerminal):
    name = "xterm"

    def __init__(self, stack: ExitStack, columns: int, rows: int, scrollback: int) -> None:
        super().__init__(stack)
        server = self.spawn(
            "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "3000x2000x24"
        )
        assert server.stdout
        self._display = self.environment["DISPLAY"] = (
            ":" + server.stdout.readline().decode().strip()
        )
        draft, self._printed = shlex.quote(str(self.folder / "draft")), self.folder / "printed"
        resources = {
            "allowWindowOps": "true",  # for our own resizes
            "printerCommand": f"cat > {draft} && mv {draft} {shlex.quote(str(self._printed))}",
            "printerAutoClose": "true",
            "printAttributes": "0",
            "printerExtent": "true",
        }
        self.spawn(
            *(
                "xterm",
                "-u8",
                "-geometry",
                f"{columns}x{rows}+0+0",
                "-sl",
                str(min(scrollback, 10_000)),
            ),
            *("-fa", "DejaVu Sans Mono", "-fs", "10", "-bg", "#101010", "-fg", "white"),
            *(
                word
                for key, value in resources.items()
                for word in ("-xrm", f"XTerm*{key}: {value}")
            ),
            *("-e", "/bin/sh", "-c", self.idle),
        )
        self.connect()

    def ask_for_size(self, columns: int, rows: int) -> None:
        self.write(f"\x1b[8;{rows};{columns}t".encode())

    def rows(self) -> tuple[list[str], int | None]:
        self._printed.unlink(missing_ok=True)
        self.write(b"\x1b[?19h\x1b[0i")  # print the whole screen
        self.wait(self._printed.exists, "print its screen")
        text = self._printed.read_bytes().decode(errors="replace").replace("\uffff", "")
        return text.replace("\r", "").split("\n")[:-1], None

    def screenshot(self) -> bytes:
        from PIL import ImageGrab

        screen, png = ImageGrab.grab(xdisplay=self._display), io.BytesIO()
        screen.crop(screen.getbbox()).save(png, "png")
        return png.getvalue()


TERMINALS = {terminal.name: terminal for terminal in (Tmux, Xterm)}


def replay_outside(
    name: str, started: events.RunStarted, run: Iterable[Event]
) -> Iterator[tuple[int, Payload]]:
    """The bytes, resizes and marks with their times, and before each mark what the terminal showed."""
    size = max(started.columns, 2), max(started.rows, 1)
    with ExitStack() as stack:
        terminal = TERMINALS[name](stack, *size, started.options.scrollback)
        count = 0
        for _, micros, payload in run:
            added: list[Payload] = []
            if isinstance(payload, events.Output) and started.options.convert_eol:
                terminal.feed(payload.data.replace(b"\n", b"\r\n"))
            elif isinstance(payload, events.Output | events.Resize | events.Reset):
                apply(terminal, payload)
            elif isinstance(payload, events.Mark):
                terminal.catch_up()
                rows, history = terminal.rows()
                shown = tuple(row.rstrip(" ") for row in rows)
                added = [Observation(count, *terminal.size(), shown, history_rows=history)]
                if png := terminal.screenshot():
                    added.append(events.Screenshot(png, payload.name))
            else:
                continue
            for logged in (*added, payload):
                count += 1
                yield micros, logged


def _draws(token: str) -> bool:
    if QUERY.fullmatch(token.encode()):
        return False
    kind, name, *_ = take_apart(token)
    if kind == "CSI":
        return name is not None and not _NOT_DRAWING.fullmatch(name)
    return kind in ("control", "ESC") and name not in (None, "\x05", "\x07", "\x9a", "Z")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()  # lets it remove its sockets and hang up on its child
    with suppress(subprocess.TimeoutExpired):
        process.wait(3)
    if process.returncode is None:
        kill_session(process.pid)
    process.communicate()
