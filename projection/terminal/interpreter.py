"""Runs a list of tokens against the machine.

This is the hot loop. It keeps the cursor and the pen in local variables and does the dozen
commonest things in line, which is about three times as fast as a call for each. Every one of them
has a general handler in `controls`, and the tests hold the two ways equal.
"""

from collections.abc import Iterator
from operator import length_hint
from typing import Any

from . import controls, tokens
from .machine import CURSOR_VISIBLE, ORIGIN, SYNCHRONIZED, Machine
from .printing import print_text
from .row import Row
from .styles import PLAIN, select_graphic_rendition

_MOST_PLANS = 20_000
_LONGEST_PLANNED = 100

# What the loop does for a token, with up to two arguments worked out once.
Plan = tuple[int, Any, Any]
_STYLE, _POSITION, _COLUMN, _NEW_LINE, _ERASE_LINE, _UP = range(6)
_RETURN, _FORWARD, _DOWN, _NOTHING, _SWITCH, _GENERAL, _WHOLE, _BACK = range(6, 14)
_MOVES = {"A": _UP, "B": _DOWN, "C": _FORWARD, "D": _BACK}


class Interpreter:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.plans: dict[str, Plan] = {}
        self._pieces: list[str] = []
        self._unread: Iterator[str] = iter(())
        self._in_text = False
        self.met_a_rare_token = False  # one that the loop does not do in line

    def index(self) -> int:
        """Which piece is being run. It is read off the iterator, so the loop need not count."""
        return len(self._pieces) - length_hint(self._unread) - (2 if self._in_text else 1)

    def run(self, pieces: list[str]) -> None:
        """Run text, token, text, token and so on. The last token may be empty."""
        machine, plans = self.machine, self.plans
        irregular, watcher = machine.glyphs.irregular, machine.watcher
        self._pieces = pieces
        self._unread = unread = iter(pieces)
        pairs = zip(unread, unread, strict=True)
        while True:
            buffer = machine.buffer
            screen, columns, last_row = buffer.screen, buffer.columns, buffer.rows - 1
            x: int = buffer.x
            y: int = buffer.y
            top, bottom = buffer.top, buffer.bottom
            pen, erasers = machine.pen, machine.pens.erasers
            modes = machine.modes
            simple = not (machine.charset or machine.insert_mode)
            absolute = ORIGIN not in modes
            width, mid_text = machine.last_width, machine.mid_text
            announced: Row | None = None
            row: Row = screen[y]
            for text, token in pairs:
                if text:
                    end = x + len(text)
                    if (
                        end <= columns
                        and simple
                        and not row.wide
                        and (text.isascii() or not irregular(text))
                    ):
                        cells = row.cells
                        gap = x - len(cells)
                        if not gap:
                            row.cells = cells + text
                            row.styles += pen * (end - x)
                        elif gap > 0:
                            row.cells = cells + "\0" * gap + text
                            row.styles += PLAIN * gap + pen * (end - x)
                        else:
                            if watcher is not None and row is not announced:
                                buffer.x, buffer.y, announced, self._in_text = x, y, row, True
                                watcher.changing("overwrite", y, y + 1)
                                self._in_text = False
                            row.cells = f"{cells[:x]}{text}{cells[end:]}"
                            styles = row.styles
                            row.styles = f"{styles[:x]}{pen * (end - x)}{styles[end:]}"
                        x, width = end, 1
                    else:
                        buffer.x, buffer.y, machine.pen, machine.last_width = x, y, pen, width
                        machine.mid_text, self._in_text = mid_text, True
                        print_text(machine, text)
                        self._in_text = False
                        x, y, width = buffer.x, buffer.y, machine.last_width
                        row = screen[y]
                try:
                    kind, first, second = plans[token]
                except KeyError:
                    if not token:
                        mid_text = mid_text or bool(text)
                        continue
                    kind, first, second = self._plan(token)
                if kind == _STYLE:
                    try:
                        pen = first[pen]
                    except KeyError:
                        restyled = select_graphic_rendition(machine.pens.by_key[pen], second)
                        pen = first.setdefault(pen, machine.pens.key(restyled))
                elif kind == _POSITION and absolute:
                    x = first if first < columns else columns - 1
                    y = second if second < last_row else last_row
                    row = screen[y]
                elif kind == _COLUMN and absolute:
                    x = first if first < columns else columns - 1
                elif kind == _NEW_LINE and y != bottom:
                    x = 0
                    if y < last_row:
                        y += 1
                        row = screen[y]
                        row.wrapped = False
                elif kind == _NEW_LINE and not top and erasers[pen] == PLAIN:
                    x, row = 0, Row()
                    buffer.scroll(row)
                elif (
                    kind == _ERASE_LINE
                    and absolute
                    and x <= columns
                    and erasers[pen] == PLAIN
                    and len(row.cells) <= columns
                    and not row.wide
                ):
                    keep = x if first else 0
                    if keep < len(row.cells):
                        if watcher is not None:
                            buffer.x, buffer.y = x, y
                            watcher.changing("erase", y, y + 1)
                        row.cells, row.styles = row.cells[:keep], row.styles[:keep]
                    if not keep:
                        row.wrapped = False
                elif kind == _RETURN:
                    x = 0
                elif kind == _UP and absolute and y - first >= top:
                    x = x if x < columns else columns - 1
                    y -= first
                    row = screen[y]
                    if watcher is not None:
                        watcher.climbed(y, 0)
                elif kind == _FORWARD and absolute:
                    x = x + first if x + first < columns else columns - 1
                elif kind == _DOWN and absolute and y + first <= bottom:
                    x = x if x < columns else columns - 1
                    y += first
                    row = screen[y]
                elif kind == _BACK and absolute:
                    x = max((x if x < columns else columns - 1) - first, 0)
                elif kind == _SWITCH and (watcher is None or second == CURSOR_VISIBLE):
                    first(modes, second)
                elif kind == _NOTHING:
                    self.met_a_rare_token = True
                else:
                    self.met_a_rare_token = True
                    buffer.x, buffer.y, machine.pen, machine.last_width = x, y, pen, width
                    if kind == _GENERAL:
                        first(machine, second)
                        machine.last_width = 0
                    else:  # or one of the common ones, in a state that its short cut does not cover
                        controls.execute(machine, first if kind == _WHOLE else tokens.parse(token))
                    machine.mid_text = token == "\ufeff" and (mid_text or bool(text))
                    break  # anything may have changed: load the local variables again
                width = mid_text = False
            else:
                buffer.x, buffer.y, machine.pen = x, y, pen
                machine.last_width, machine.mid_text = int(width), mid_text
                return

    def _plan(self, token: str) -> Plan:
        plan = _plan(token)
        if len(token) <= _LONGEST_PLANNED:
            if len(self.plans) >= _MOST_PLANS:
                self.plans.clear()
            self.plans[token] = plan
        return plan


def _plan(token: str) -> Plan:
    if simple := tokens.simple_csi(token):
        kind, name, parameters = "CSI", simple[2], tokens.read_parameters(simple[1])
    else:
        kind, name, parameters, _, inner_controls, _ = sequence = tokens.parse(token)
        if inner_controls or name is None or kind not in controls.HANDLERS:
            return _WHOLE, sequence, None
    values = parameters.values
    if kind == "CSI":
        if name == "m":
            return _STYLE, {}, parameters
        if name == "H":
            return _POSITION, (values[1] or 1) - 1 if values[1:] else 0, (values[0] or 1) - 1
        if name == "G":
            return _COLUMN, (values[0] or 1) - 1, None
        if name in _MOVES:
            return _MOVES[name], values[0] or 1, None
        if name == "K" and values[0] in (0, 2):
            return _ERASE_LINE, values[0] == 0, None
        if name in ("?h", "?l") and values in ((CURSOR_VISIBLE,), (SYNCHRONIZED,)):
            return _SWITCH, set[int].add if name == "?h" else set[int].discard, values[0]
    elif kind == "control" and name[0] == "\r":
        return _RETURN if name == "\r" else _NEW_LINE, None, None
    entry = controls.HANDLERS[kind].get(name)
    return (_GENERAL, entry[1], parameters) if entry else (_NOTHING, None, None)
