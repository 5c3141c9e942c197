"""The faults: which rules are right for each, where it applies, and how it is brought about."""

from collections.abc import Callable
from typing import NamedTuple

from .painters import PAINTERS
from .program import FEWEST_COLUMNS, WIPE
from .tape import FAULT_MARK
from .text import WIDE_WORDS, sentence, width

LOST = frozenset({"rows-lost"})
GARBLED = frozenset({"rows-garbled"})
LEFT = frozenset({"rows-left-behind", "rows-duplicated", "rows-garbled"})

ALL = tuple(PAINTERS)
ERASING = ("erase-and-reprint",)
DIFFING = ("line-diff", "cell-diff")
PINNING = ("scroll-region",)


class Fault(NamedTuple):
    rules: frozenset
    painters: tuple
    inject: Callable | None  # None for the fault that is made at exit
    trace: str | None  # lines are "missing" or "surplus" in the end; None if the text is intact
    policy: str | None = None  # the way of handling resizes that it needs
    needs_history: bool = False


def in_next_paint(program, name):
    program.painter.fault = name
    program.random.choice([program.tick, program.print_paragraphs])()


def in_short_lines(program, name):
    """Print short lines until the painter has had its chance."""
    program.painter.fault = name
    for _ in range(6):
        if program.painter.fault:
            program.wait()
            program.paint([sentence(program.random, 2, 3) for _ in range(3)])


def narrow(program, name):
    program.live.input_style = program.random.choice(["box", "rules"])
    program.tick()
    program.painter.fault = name
    columns = max(FEWEST_COLUMNS, program.tape.columns - program.random.randint(2, 20))
    program.resize(columns, program.tape.rows)


def widen(program, name):
    """The live region holds a line that the terminal wrapped, and that fits afterwards."""
    text = "Next:"
    while width(text) <= program.tape.columns:
        text += " " + sentence(program.random, 2, 3)
    program.live.preview = [text]
    program.tick()
    program.tick()
    program.painter.fault = name
    program.resize(width(text) + program.random.randint(1, 10), program.tape.rows)
    program.live.preview = []
    program.tick()


def outgrow_screen(program, name):
    program.painter.fault = name
    lines = [sentence(program.random, 2, 4) for _ in range(program.tape.rows + 3)]
    for count in range(len(lines) - 9, len(lines) + 1, 3):
        program.live.preview = lines[:count]
        program.tick()
    program.live.preview = []
    program.wait()
    program.paint(lines)


def resize_once(program, name):
    program.painter.fault = name
    columns = program.tape.columns + program.random.choice([-9, -4, 5, 12])
    program.resize(max(FEWEST_COLUMNS - 1, columns), program.tape.rows)


def paste_wide_text(program, name):
    """The input box is padded by characters, not cells, so its row overflows."""
    live = program.live
    live.input_style, live.parks_cursor = "box", False
    program.tick()
    pasted = program.random.choice(WIDE_WORDS)
    program.tape.press(pasted)
    live.typed, live.measure = live.typed + pasted, len
    for _ in range(3):
        program.painter.fault = name
        program.tick()
    program.tape.press("\x15")
    live.typed, live.measure = "", width
    program.paint()


def let_time_pass(program):
    """So that what follows cannot be taken for the answer to a key or a resize."""
    for _ in range(3):
        program.tape.wait(1, 1.2)
        program.tick()
    program.wait()


def clear_screen(program, name):
    let_time_pass(program)
    program.painter.screen_cleared()
    program.paint(before=f"\x1b[2J{FAULT_MARK}\x1b[H")


def wipe_history(program, name):
    let_time_pass(program)
    program.paint(before=f"\x1b[3J{FAULT_MARK}")


def reprint(program, name):
    let_time_pass(program)
    program.reprint(WIPE.replace("\x1b[3J", f"\x1b[3J{FAULT_MARK}"))


TABLE = {
    "erase-too-long": Fault(LOST, ERASING + PINNING, in_next_paint, "missing"),
    "erase-too-short": Fault(LEFT, ERASING, in_next_paint, "surplus"),
    "paint-one-row-high": Fault(LOST | GARBLED, DIFFING, in_next_paint, "missing"),
    "paint-one-row-low": Fault(LEFT, DIFFING, in_next_paint, "surplus"),
    "narrowing-not-counted": Fault(LEFT, ERASING + DIFFING, narrow, "surplus", "count"),
    "widening-not-counted": Fault(LOST, ERASING, widen, "missing", "count"),
    "live-taller-than-screen": Fault(LEFT - GARBLED, ERASING, outgrow_screen, "surplus"),
    "reprint-without-wipe": Fault(
        frozenset({"rows-duplicated"}), ALL, resize_once, "surplus", "reprint", needs_history=True
    ),
    "screen-cleared": Fault(LOST, ALL, clear_screen, "missing"),
    "history-cleared": Fault(
        frozenset({"history-wiped"}), ALL, wipe_history, "missing", needs_history=True
    ),
    "scroll-up-for-line-feed": Fault(LOST, PINNING, in_short_lines, "missing", needs_history=True),
    "tail-not-erased": Fault(GARBLED, DIFFING, in_short_lines, "surplus"),
    "wide-counted-as-one": Fault(LEFT, ERASING, paste_wide_text, "surplus", "count"),
    "bare-line-feeds": Fault(GARBLED, ERASING + PINNING, in_short_lines, "surplus"),
    "mode-left-on": Fault(frozenset({"modes-left-on"}), ALL, None, None),
    "reprint-without-resize": Fault(
        frozenset({"scroll-jump"}), ALL, reprint, None, "reprint", needs_history=True
    ),
}
FAULTS = {name: fault.rules for name, fault in TABLE.items()}
