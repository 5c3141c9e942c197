"""Plays a run in the user's terminal.

What is drawn is the projection, never the recorded bytes. So a query or a clipboard write cannot
reach the terminal, and the run looks right whatever that terminal's size or make.
"""

import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator

from ..base.wording import printable
from ..projection import positions
from ..projection.playback import Playback
from ..projection.render.ansi import colored
from ..projection.replay import Replay
from ..projection.terminal import View
from ..store.events import Event, Mark, Output, Reset, Resize
from .pty.console import STDIN, Console

KEYS = "space pause · . step · , back · ] next mark · + - speed · q quit"
_ENTER, _LEAVE = "\x1b[?1049h\x1b[?7l\x1b[2J", "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"
_DRAW_EVERY = 1 / 60

Seek = Callable[[int], tuple[Replay, Iterator[Event]]]


class Player:
    def __init__(
        self, seek: Seek, start: int, speed: float, idle_limit: float, paused: bool
    ) -> None:
        self._seek, self._speed, self._idle_limit = seek, speed, idle_limit
        self._console = Console()
        self._paused = paused and self._console.attributes is not None
        self._go_to(start)
        self._drawn: list[str] = []
        self._drawn_at = 0.0
        self._size = self._console.size()
        self._quit = False

    def play(self) -> Replay:
        """Returns the replay where it stopped."""
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda number, _: sys.exit(128 + number))
        self._console.make_raw()
        try:
            self._console.write(_ENTER.encode())
            due = time.monotonic()
            while not self._quit and (self._next or self._paused):
                if self._paused or self._next is None:
                    self._draw()
                    self._listen(0.25)
                    due = time.monotonic()
                    continue
                gap = min((self._next.micros - self._replay.micros) / 1e6, self._idle_limit)
                wait = due + gap / self._speed - time.monotonic()
                if time.monotonic() + wait - self._drawn_at > _DRAW_EVERY:
                    self._draw()
                if not self._listen(max(wait, 0)):
                    due += gap / self._speed
                    self._advance()
        finally:
            self._console.write(_LEAVE.encode())
            self._console.restore()
        return self._replay

    def _go_to(self, seq: int) -> None:
        self._replay, self._events = self._seek(seq)
        self._next = next(self._events, None)
        self._mark = ""

    def _advance(self, until: tuple[type, ...] = (object,)) -> None:
        while event := self._next:
            self._replay.apply(event)
            self._next = next(self._events, None)
            if isinstance(event.payload, Mark):
                self._mark = printable(event.payload.name)
            if isinstance(event.payload, until):
                return

    def _listen(self, seconds: float) -> bool:
        """Wait for keys, and act on them. Returns whether there were any."""
        if not select.select([STDIN] if self._console.attributes else [], [], [], seconds)[0]:
            return False
        for key in (os.read(STDIN, 64) or b"q").decode(errors="ignore"):
            if key in "q\x03\x04":
                self._quit = True
            elif key in "+=-":
                self._speed = self._speed / 2 if key == "-" else self._speed * 2
            elif key in " .,]":
                self._paused = not self._paused if key == " " else True
                if key == ",":
                    self._go_to(max(self._replay.seq - 1, 0))
                elif key != " ":
                    self._advance((Mark,) if key == "]" else (Output, Resize, Reset))
        return True

    def _draw(self) -> None:
        replay, size = self._replay, self._console.size() or Resize(80, 24)
        if replay.terminal.synchronized and not self._paused:
            return
        view = replay.terminal.view(history=False, styles=True)
        room = max(size.rows - 1, 1)
        first = max(min(view.cursor.y + 4, view.rows) - room, 0)
        rows = [colored(row.spans) for row in view.screen[first : first + room]]
        state = "paused" if self._paused else f"×{self._speed:g}"
        status = (
            f" {state}  seq {replay.seq}  {replay.micros / 1e6:.2f}s  {view.columns}x{view.rows}"
        )
        rows += [""] * (room - len(rows))
        rows.append(f"\x1b[7m{f'{status}  {self._mark}  {KEYS} '[: size.columns]}\x1b[0m")
        old = self._drawn if size == self._size else []
        changes = [
            f"\x1b[{y + 1}H\x1b[2K{row}" for y, row in enumerate(rows) if old[y : y + 1] != [row]
        ]
        if changes:
            cursor = f"\x1b[{min(view.cursor.y - first, room - 1) + 1};{view.cursor.x + 1}H"
            self._console.write(f"\x1b[?2026h{''.join(changes)}{cursor}\x1b[?2026l".encode())
        self._drawn, self._drawn_at, self._size = rows, time.monotonic(), size


def play(run: Playback, start: str, speed: float, idle_limit: float, paused: bool) -> View:
    """Returns the screen where it stopped."""
    player = Player(
        lambda seq: (run.seek(seq), run.recording.events(seq + 1)),
        positions.resolve(run.recording, start),
        speed,
        idle_limit,
        paused,
    )
    return player.play().terminal.view(history=False)
