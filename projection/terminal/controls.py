"""The table of control functions: each sequence's mnemonic and its handler."""

from collections.abc import Callable
from functools import partial

from . import editing, modes, motion, printing, queries
from .charsets import CHARSETS
from .machine import Handler, Machine
from .tokens import NO_PARAMETERS, Sequence

CONTROLS: dict[str, tuple[str, Handler]] = {
    "\b": ("BS", motion.backspace),
    "\t": ("HT", motion.tab_forward),
    "\n": ("LF", motion.line_feed),
    "\v": ("VT", motion.line_feed),
    "\f": ("FF", motion.line_feed),
    "\r": ("CR", motion.carriage_return),
    "\r\n": ("CR LF", motion.new_line),
    "\r\r\n": ("CR CR LF", motion.new_line),
    "\x0e": ("SO", partial(modes.invoke_charset, level=1)),
    "\x0f": ("SI", partial(modes.invoke_charset, level=0)),
    "\x84": ("IND", motion.index),
    "\x85": ("NEL", motion.next_line),
    "\x88": ("HTS", motion.set_tab),
}

ESC: dict[str, tuple[str, Handler]] = {
    "7": ("save cursor", motion.save_cursor),
    "8": ("restore cursor", motion.restore_cursor),
    "D": ("index", motion.index),
    "E": ("next line", motion.next_line),
    "H": ("set tab stop", motion.set_tab),
    "M": ("reverse index", motion.reverse_index),
    "=": ("application keypad", partial(modes.set_keypad, on=True)),
    ">": ("numeric keypad", partial(modes.set_keypad, on=False)),
    "c": ("full reset", modes.full_reset),
    "#8": ("alignment pattern", editing.alignment_pattern),
    "%@": ("default character set", modes.default_charset),
    "%G": ("default character set", modes.default_charset),
    **{
        final: ("invoke character set", partial(modes.invoke_charset, level=level))
        for final, level in {"n": 2, "o": 3, "|": 3, "}": 2, "~": 1}.items()
    },
    **{
        slot + (name or "B"): (
            "designate character set",
            partial(modes.designate_charset, level=level, name=name),
        )
        for slot, level in {"(": 0, ")": 1, "*": 2, "+": 3, "-": 1, ".": 2}.items()
        for name in [*CHARSETS, None]
    },
}

CSI: dict[str, tuple[str, Handler]] = {
    "A": ("cursor up", motion.up),
    "B": ("cursor down", motion.down),
    "C": ("cursor forward", motion.forward),
    "D": ("cursor back", motion.backward),
    "E": ("cursor to next line", motion.down_to_start),
    "F": ("cursor to previous line", motion.up_to_start),
    "G": ("cursor to column", motion.to_column),
    "H": ("cursor to position", motion.to_position),
    "I": ("tab forward", motion.tab_forward),
    "Z": ("tab back", motion.tab_backward),
    "`": ("cursor to column", motion.to_column),
    "a": ("cursor forward", motion.forward),
    "d": ("cursor to row", motion.to_row),
    "e": ("cursor down", motion.down_past_margin),
    "f": ("cursor to position", motion.to_position),
    "g": ("clear tab stops", motion.clear_tabs),
    "r": ("set scroll region", motion.set_region),
    "s": ("save cursor", motion.save_cursor),
    "u": ("restore cursor", motion.restore_cursor),
    "J": ("erase in display", editing.erase_in_display),
    "?J": ("selective erase in display", partial(editing.erase_in_display, selective=True)),
    "K": ("erase in line", editing.erase_in_line),
    "?K": ("selective erase in line", partial(editing.erase_in_line, selective=True)),
    "X": ("erase characters", editing.erase_characters),
    "@": ("insert characters", partial(editing.move_characters, opening=True)),
    "P": ("delete characters", partial(editing.move_characters, opening=False)),
    "L": ("insert lines", editing.insert_lines),
    "M": ("delete lines", editing.delete_lines),
    "S": ("scroll up", editing.scroll_up),
    "T": ("scroll down", editing.scroll_down),
    "^": ("scroll down", editing.scroll_down_since_6_1),
    " @": ("scroll left", partial(editing.move_columns, opening=False, at_cursor=False)),
    " A": ("scroll right", partial(editing.move_columns, opening=True, at_cursor=False)),
    "'}": ("insert columns", partial(editing.move_columns, opening=True, at_cursor=True)),
    "'~": ("delete columns", partial(editing.move_columns, opening=False, at_cursor=True)),
    "b": ("repeat character", printing.repeat),
    "m": ("set style", modes.set_style),
    '"q': ("protect characters", modes.set_protection),
    "h": ("set mode", partial(modes.set_ansi, on=True)),
    "l": ("reset mode", partial(modes.set_ansi, on=False)),
    "?h": ("set private mode", partial(modes.set_private, on=True)),
    "?l": ("reset private mode", partial(modes.set_private, on=False)),
    ">u": ("push keyboard flags", modes.push_keyboard_flags),
    "<u": ("pop keyboard flags", modes.pop_keyboard_flags),
    "=u": ("set keyboard flags", modes.set_keyboard_flags),
    "!p": ("soft reset", modes.soft_reset),
    "c": ("ask for device attributes", partial(queries.identify, reply="\x1b[?1;2c")),
    ">c": ("ask for device version", partial(queries.identify, reply="\x1b[>0;276;0c")),
    "n": ("ask for status or position", partial(queries.report_status, prefix="")),
    "?n": ("ask for status or position", partial(queries.report_status, prefix="?")),
    "?u": ("ask for keyboard flags", queries.report_keyboard_flags),
    ">q": ("ask for the terminal's name", queries.report_name),
    "t": ("window operation", queries.report_size),
    "$p": ("ask for a mode", queries.report_ansi_mode),
    "?$p": ("ask for a private mode", queries.report_private_mode),
}

StringHandler = Callable[[Machine, str], None]
OSC: dict[str, tuple[str, StringHandler]] = {
    "0": ("set title", modes.set_title),
    "2": ("set title", modes.set_title),
    "8": ("hyperlink", modes.set_link),
    "10": ("foreground colour", partial(queries.report_colors, first=10)),
    "11": ("background colour", partial(queries.report_colors, first=11)),
    "12": ("cursor colour", partial(queries.report_colors, first=12)),
    "7501": ("program status", queries.report_status_support),
}
DCS: dict[str, tuple[str, StringHandler]] = {"$q": ("ask for a setting", queries.report_setting)}

HANDLERS = {"control": CONTROLS, "ESC": ESC, "CSI": CSI}
STRING_HANDLERS = {"OSC": OSC, "DCS": DCS}


def execute_controls(machine: Machine, controls: str) -> None:
    for control in controls:
        if control in CONTROLS:
            CONTROLS[control][1](machine, NO_PARAMETERS)
        machine.last_width = 0


def execute(machine: Machine, sequence: Sequence) -> None:
    execute_controls(machine, sequence.controls)
    if sequence.name is None:
        return
    if entry := HANDLERS.get(sequence.kind, {}).get(sequence.name):
        entry[1](machine, sequence.parameters)
    elif string_entry := STRING_HANDLERS.get(sequence.kind, {}).get(sequence.name):
        string_entry[1](machine, sequence.payload)
    machine.last_width = 0
