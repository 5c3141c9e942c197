"""The real xterm.js, in Node."""

import codecs
import json
import re
import shutil
import subprocess
import weakref
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...base.errors import PtyscopeError
from ...store.events import TerminalOptions
from ..terminal import Cursor, RowView, Span, Style, View, width_runs
from ..terminal.view import trim_spans
from .engine import Engine, EngineSettings, MissingEngineError
from .npm import find_package, version_of, xterm_modules

WIDTHS_SCRIPT = Path(__file__).with_name("widths.js")
_LONGEST_WRITE = 1 << 20
_WINDOW_REPORTS = ("getWinSizePixels", "getCellSizePixels", "getWinSizeChars")
_SINCE = {
    "windowsPty": (5, 2),
    "reflowCursorLine": (6, 0),
    "scrollOnEraseInDisplay": (6, 0),
    "synchronized output": (6, 0),
    "vtExtensions": (6, 1),
}


def xterm_options(options: TerminalOptions) -> dict[str, Any]:
    windows = {"backend": "conpty", "buildNumber": 21376 if options.reflow else 19000}
    return {
        "convertEol": options.convert_eol,
        "windowsPty": windows if options.windows_pty or not options.reflow else {},
        "scrollback": options.scrollback,
        "reflowCursorLine": options.reflow_cursor_line,
        "scrollOnEraseInDisplay": options.scroll_on_erase,
        "vtExtensions": {"kittyKeyboard": True} if options.kitty_keyboard else {},
        "windowOptions": dict.fromkeys(_WINDOW_REPORTS, True) if options.window_reports else {},
    }


def what_it_lacks(version: str, options: TerminalOptions) -> str | None:
    """A sentence on what an older xterm.js cannot do. An option that it would ignore is an error."""
    numbers = tuple(int(number) for number in re.findall(r"\d+", version)[:2])
    lacking = [name for name, since in _SINCE.items() if numbers < since]
    if wanted := [name for name in lacking if xterm_options(options).get(name)]:
        raise PtyscopeError(f"xterm.js {version} lacks the option {' and '.join(wanted)}")
    lacking = [name for name in lacking if _SINCE[name] <= (6, 0)]  # of what our default has
    return f"xterm.js {version} lacks {', '.join(lacking)}" if lacking else None


def start(settings: EngineSettings) -> Engine:
    return Xterm(settings.columns, settings.rows, settings.options, settings.xterm)


class Xterm:
    def __init__(self, columns: int, rows: int, options: TerminalOptions, app: Path | None) -> None:
        node = shutil.which("node")
        if node is None:
            raise MissingEngineError("the xterm engine needs Node.js: https://nodejs.org")
        modules = xterm_modules(app, options.xterm)
        if package := find_package(modules, "headless") or find_package(modules, "xterm"):
            what_it_lacks(version_of(package), options)
        command = [node, str(Path(__file__).with_name("xterm.cjs")), str(modules)]
        self._node = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        weakref.finalize(self, _stop, self._node)
        self.restart(columns, rows, options)

    def restart(self, columns: int, rows: int, options: TerminalOptions) -> None:
        """A new terminal in the same process."""
        # It is given text, since its own decoder drops some characters that are split in two.
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._unwritten: list[str] = []
        self._unwritten_size = 0
        self.replies = ""  # up to the last view
        settings = {"cols": columns, "rows": rows, **xterm_options(options)}
        self._options = options
        self._send("start", settings, options.unicode, width_runs(options.unicode))

    def feed(self, data: bytes) -> None:
        self._unwritten.append(self._decode(data))
        self._unwritten_size += len(data)
        if self._unwritten_size > _LONGEST_WRITE:
            self._write()

    def resize(self, columns: int, rows: int) -> None:
        self._write()
        self._send("resize", columns, rows)

    def reset(self) -> None:
        self._write()
        self._send("reset")

    def clear(self) -> None:
        self._write()
        self._send("clear")

    def change_options(self, changes: dict[str, Any]) -> None:
        self._write()
        old, self._options = xterm_options(self._options), replace(self._options, **changes)
        new = {
            name: value
            for name, value in xterm_options(self._options).items()
            if value != old[name]
        }
        self._send("options", new, self._options.unicode, width_runs(self._options.unicode))

    def view(self, history: bool = True, styles: bool = False) -> View:
        self._write()
        self._send("view", history, styles)
        assert self._node.stdout
        seen = json.loads(self._node.stdout.readline() or '{"error": "Node has exited"}')
        if "error" in seen:
            raise PtyscopeError(f"xterm.js failed on this recording: {seen['error']}")
        self.replies += seen["replies"]
        return View(
            columns=seen["size"][0],
            rows=seen["size"][1],
            buffer=seen["buffer"],
            cursor=Cursor(*seen["cursor"]),
            screen=[_row(*row) for row in seen["screen"]],
            history=[_row(*row) for row in seen["history"]],
            history_rows=seen["history_rows"],
            title=seen["title"],
        )

    def _write(self) -> None:
        if self._unwritten:
            self._send("write", "".join(self._unwritten))
            self._unwritten, self._unwritten_size = [], 0

    def _send(self, *command: object) -> None:
        assert self._node.stdin
        with suppress(BrokenPipeError):  # the next view says why
            self._node.stdin.write(json.dumps(command).encode() + b"\n")
            self._node.stdin.flush()


def _row(text: str, wrapped: bool, gap: int, spans: list[Any]) -> RowView:
    styled = [Span(text, cells, Style(*style)) for text, cells, style in spans]
    return RowView(text, wrapped, gap, trim_spans(styled))


def _stop(node: "subprocess.Popen[bytes]") -> None:
    node.kill()
    with suppress(OSError, ValueError):
        node.communicate()
