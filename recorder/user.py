"""A session that is used as a person would: with keys and the mouse, and by looking at it."""

import re
import time
from collections.abc import Callable
from contextlib import suppress

from ..base.errors import PtyscopeError, is_the_users_error
from ..projection.matches import TextOrPattern
from ..projection.screen import Screen
from ..projection.terminal import View
from ..store import events
from ..store.events import FRAME_GAP_MICROS, Event, Payload
from .input import keyboard, mouse
from .live_run import WaitError, pattern_of, quoted
from .new_text import NewText
from .session import PtySession

__tracebackhide__ = is_the_users_error

_USUAL_CELL = (9.0, 17.0)  # in pixels, for a PTY that has been given no size in those
_ESCAPE_ALONE = 0.6  # a key that follows Escape sooner may be read as Alt and that key
_MOUSE_TURNED_ON = 1.0  # some programs draw first
_LONGEST_UPDATE = 1.0  # after this, xterm.js draws a synchronized update that has not ended
_REPAINT, _LATE_REPAINT = 1.0, 2.5  # as in the lab
_AT_REST, _AT_REST_AFTER_A_RESIZE = 0.25, 0.75


class UserSession(PtySession):
    _new_text = NewText()
    _last_input_at = _escape_at = 0.0

    def screen(self, history: bool = True, styles: bool = False) -> Screen:
        with self._changed:
            terminal, (seq, micros, _) = self._terminal, self._last
            styled = terminal.view(history=False, styles=True).screen
            view = terminal.view(history, styles)
            return Screen.of(view, seq, micros, styled, self.options.unicode)

    def send(self, keys: str | bytes) -> None:
        """Send bytes as they are. Enter is "\\r"."""
        with self._changed:
            self._begin_an_input()
            super().send(keys)

    def press(self, *keys: str, delay: float = 0) -> None:
        """Press keys by name, such as "ctrl+c", "down" or "shift+tab", `delay` seconds apart."""
        for key in keys:  # none is sent unless all are known
            keyboard.key_bytes(key, ())
        for index, key in enumerate(keys):
            time.sleep(delay if index else 0)
            self._let_an_escape_pass()
            with self._changed:
                if index == 0:
                    self._begin_an_input()
                sent = self.bytes_of(key)
                super().send(sent)
                self._escape_at = time.monotonic() if sent == keyboard.ESC else 0

    def type(self, text: str, delay: float = 0) -> None:
        """Type a text, key by key and `delay` seconds apart. A line break is Enter."""
        self._let_an_escape_pass()
        text.encode()  # none of it is sent unless all of it can be
        with self._changed:
            self._begin_an_input()
            for index, key in enumerate(keyboard.typed(text)):
                if index and delay:
                    self._changed.wait_for(lambda: False, delay)  # which lets output in
                super().send(key)

    def paste(self, text: str) -> None:
        self._let_an_escape_pass()
        self.send(keyboard.pasted(text, self.private_modes))

    def click(
        self, target: TextOrPattern | mouse.Position, button: str = "left", timeout: float = 10
    ) -> None:
        """Click a cell, given as (x, y), or the middle of a text once that is on screen."""
        self._let_an_escape_pass()
        at = self._locate(target, timeout)
        self._await(lambda: mouse.takes_clicks(self.private_modes), _MOUSE_TURNED_ON)
        self.send(mouse.clicked(at, button, self.private_modes, self._cell))

    def scroll(
        self, direction: str, notches: int = 1, at: TextOrPattern | mouse.Position | None = None
    ) -> None:
        """Turn the wheel "up" or "down", by default over the middle of the screen."""
        self._let_an_escape_pass()
        terminal = self._terminal
        place = self._locate(at or (terminal.columns // 2, terminal.rows // 2), 10)
        self._await(lambda: mouse.takes_the_wheel(self.private_modes), _MOUSE_TURNED_ON)
        notch = mouse.scrolled(direction, place, self.private_modes, self._cell, terminal.alternate)
        self.send(notch * notches)

    def wait_for(
        self,
        text: TextOrPattern | Callable[[Screen], object],
        timeout: float = 10,
        history: bool = False,
        *,
        new: bool = False,
    ) -> Screen:
        """Wait for a text or a pattern on screen, or until a function says yes to the screen.

        With `history` it may be there too. With `new` it must have come since the last input.
        """
        if callable(text):
            if new:
                raise PtyscopeError("`new` is for a text or a pattern, not for a function")
            name = getattr(text, "__name__", "<lambda>").replace("<lambda>", "the condition")
            return self._look(
                lambda: text(self.screen()), timeout, f"{name} held", f"{name} did not hold"
            )
        pattern, shown = pattern_of(text), f"a new {quoted(text)}" if new else quoted(text)

        def is_there() -> bool:
            if not pattern.search("\n".join(self._terminal.view(history).lines)):
                return False
            if not new:
                return True
            view = self._terminal.view()
            return self._new_text.is_new(pattern, view) and not self._lacks_its_space(text, view)

        return self._look(is_there, timeout, f"{shown} appeared", f"{shown} did not appear")

    def wait_until_gone(self, text: TextOrPattern, timeout: float = 10) -> Screen:
        """Wait until a text or a pattern is not on screen."""
        pattern, shown = pattern_of(text), quoted(text)

        def is_gone() -> bool:
            return not pattern.search(self._terminal.view(history=False).text)

        return self._look(is_gone, timeout, f"{shown} went", f"{shown} did not go")

    def wait_for_repaint(self, timeout: float = _LATE_REPAINT) -> Screen:
        """Wait for the answer to the last resize or input, and then for the rows to rest.

        A program need not answer, so it is no error if nothing comes.
        """
        self._let_it_repaint(timeout)
        return self.screen()

    def append(self, payload: Payload) -> Event:
        with self._changed:
            if isinstance(payload, events.Output) and self._last_input_at:
                pause = time.monotonic() - self.last_output_at
                has_rested = pause > FRAME_GAP_MICROS / 1e6 and not self._terminal.synchronized
                screen = (lambda: self._terminal.view(history=False).text) if has_rested else None
                self._new_text.note_output(payload.data, screen)
            return super().append(payload)

    def _lacks_its_space(self, text: TextOrPattern, view: View) -> bool:
        """Half of the echo of `echo $HOME` ends like the prompt "$ ", but for the cursor's place."""
        if not (isinstance(text, str) and text.endswith(" ")):
            return False
        row = view.screen[view.cursor.y].text
        return row.endswith(text.rstrip(" ")) and view.cursor.x == self._terminal.text_width(row)

    def _let_it_repaint(self, timeout: float = _LATE_REPAINT) -> None:
        """Wait for the answer to the last resize and the last input, and then for the rows to rest."""
        if self._ended or self._closed:
            return
        resized, sent = self.last_resize_at, self._last_input_at
        self._await(lambda: self.last_output_at > resized, resized + timeout - time.monotonic())
        self._await(lambda: self.last_output_at > sent, sent + _REPAINT - time.monotonic())
        # What came first may have been a spinner's tick, with the true repaint still to come.
        self._await(lambda: False, resized + _REPAINT - time.monotonic())
        is_fresh = time.monotonic() - resized < timeout + _REPAINT
        quiet = _AT_REST_AFTER_A_RESIZE if is_fresh else _AT_REST

        def is_at_rest() -> bool:
            return time.monotonic() - self.rows_since >= quiet

        self._await(is_at_rest, quiet + _REPAINT)  # an animation never rests
        self.append(events.Output(b""))  # so the log shows that nothing more came up to now

    def _look(self, is_met: Callable[[], object], timeout: float, met: str, not_met: str) -> Screen:
        """As on a real terminal, half of a synchronized update is not seen."""

        def is_seen() -> object:
            is_drawing = time.monotonic() - self.last_output_at < min(_LONGEST_UPDATE, timeout / 2)
            return not (self._terminal.synchronized and is_drawing and not self._ended) and is_met()

        return self.wait_until(is_seen, timeout, met, not_met)

    def _await(self, is_met: Callable[[], object], timeout: float) -> None:
        """For what may never come."""
        with suppress(WaitError):
            self.wait_until(is_met, timeout, "", "")

    def _begin_an_input(self) -> None:
        self._new_text = NewText(self._terminal.view(), self.options.scrollback)
        self._last_input_at, self._escape_at = time.monotonic(), 0

    def _let_an_escape_pass(self) -> None:
        if self._escape_at:
            self._await(lambda: False, self._escape_at + _ESCAPE_ALONE - time.monotonic())

    def _locate(self, target: TextOrPattern | mouse.Position, timeout: float) -> mouse.Position:
        if isinstance(target, str | re.Pattern):
            shown = quoted(target)
            screen = self._look(
                lambda: self.screen(history=False).find(target),
                timeout,
                f"{shown} appeared",
                f"{shown} did not appear",
            )
            places = [found.middle for found in screen.find_all(target)]
            if places[1:]:
                listed = ", ".join(map(str, places[:5]))
                raise PtyscopeError(
                    f"{shown} is on screen {len(places)} times; click one of {listed}"
                )
            return places[0]
        columns, rows = self._terminal.columns, self._terminal.rows
        if not (0 <= target[0] < columns and 0 <= target[1] < rows):
            raise PtyscopeError(
                f"{target} is not on a screen of {columns}x{rows}; cells count from 0"
            )
        return target

    @property
    def _cell(self) -> tuple[float, float]:
        size = self._size
        if not (size.pixel_width and size.pixel_height):
            return _USUAL_CELL
        return size.pixel_width / size.columns, size.pixel_height / size.rows
