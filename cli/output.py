"""Printing. Data goes to stdout and talk to stderr, and recorded text never acts on a terminal."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from ..base.wording import UNSAFE, printable
from .progress_bar import out_of_the_way

_COLORS = {"red": 31, "green": 32, "yellow": 33, "cyan": 36, "bold": 1, "dim": 2}


def uses_color(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def paint(text: str, color: str | None, stream: TextIO | None = None) -> str:
    if color and text and uses_color(stream or sys.stdout):
        return f"\x1b[{_COLORS[color]}m{text}\x1b[0m"
    return text


def folded(sentences: str, indent: str) -> str:
    """A terminal gets them broken between words. A pipe gets one line, which is easier to search."""
    columns = os.get_terminal_size(sys.stdout.fileno()).columns if sys.stdout.isatty() else 0
    if columns <= 2 * len(indent):
        return indent + sentences
    import textwrap

    wrapper = textwrap.TextWrapper(columns, indent, indent, break_on_hyphens=False)
    return wrapper.fill(sentences)


def talk(message: str, label: str = "", color: str | None = None) -> None:
    text = paint(label, color, sys.stderr) + "\n".join(map(printable, message.split("\n")))
    # If the terminal has gone, the work must still be finished.
    with suppress(OSError), out_of_the_way():
        print(text, file=sys.stderr, flush=True)


def warn(message: str) -> None:
    talk(message, "warning: ", "yellow")


def complain(message: str) -> None:
    talk(message, "error: ", "red")


def to_json(value: object, indent: int | None = None) -> str:
    import json

    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return UNSAFE.sub(
        lambda match: match[0] if match[0] == "\n" else f"\\u{ord(match[0]):04x}", text
    )


def print_json(value: object) -> None:
    print(to_json(value, indent=2))


def print_json_list(values: Iterable[object]) -> None:
    """One item a line, without holding them all."""
    separator = "["
    for value in values:
        print(separator, to_json(value), sep="\n  ", end="")
        separator = ","
    print("[]" if separator == "[" else "\n]")


def print_table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    colors: dict[str, str] | None = None,
    ends_in_prose: bool = False,
) -> None:
    """Columns aligned by cell width. Nothing is cut, and a pipe gets one line for each row."""
    from rich.cells import cell_len

    table = [[printable("" if cell is None else cell) for cell in row] for row in [header, *rows]]
    widths = [min(max(map(cell_len, column)), 60) for column in zip(*table, strict=True)]
    under_the_last = " " * sum(width + 2 for width in widths[:-1])
    for number, row in enumerate(table):
        if ends_in_prose:
            row[-1] = folded(row[-1], under_the_last).lstrip(" ")
        cells = [
            paint(cell, (colors or {}).get(cell) if number else "bold")
            + " " * (width - cell_len(cell))
            for cell, width in zip(row, widths, strict=True)
        ]
        print("  ".join(cells).rstrip(" "))


def write_bytes(chunks: Iterable[bytes], path: Path | None) -> None:
    """To stdout, or to a private file that appears only once it is whole."""
    from ..base.file_names import packed_as_named
    from ..base.files import write_private

    if path is None or str(path) == "-":
        sys.stdout.buffer.writelines(chunks)
    else:
        write_private(path, packed_as_named(path, chunks))
