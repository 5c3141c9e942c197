"""Box-drawing and block characters as shapes, so that they join whatever the font.

What each one is made of is read from its name in Unicode.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

CELL_WIDTH, CELL_HEIGHT = 9, 18
_MIDDLE_X, _MIDDLE_Y = 4, 8  # of the pixel through which a light line goes
_ARMS = {
    **{"HORIZONTAL": ("LEFT", "RIGHT"), "VERTICAL": ("UP", "DOWN")},
    **{side: (side,) for side in ("LEFT", "RIGHT", "UP", "DOWN")},
}
_WEIGHTS = ("LIGHT", "SINGLE", "HEAVY", "DOUBLE")
_EIGHTHS = {
    **{"ONE EIGHTH": 1, "ONE QUARTER": 2, "THREE EIGHTHS": 3, "HALF": 4},
    **{"FIVE EIGHTHS": 5, "THREE QUARTERS": 6, "SEVEN EIGHTHS": 7},
}
_SHADES = {"LIGHT SHADE": 0.25, "MEDIUM SHADE": 0.5, "DARK SHADE": 0.75, "FULL BLOCK": 1}


class Box(NamedTuple):
    """In pixels from the cell's top left corner."""

    x: float
    y: float
    width: float
    height: float
    ink: float = 1  # how much of the text's colour it has; the rest is the background's


@cache
def shape_of(character: str) -> tuple[Box, ...]:
    """Nothing for a character that is left to the font."""
    if len(character) != 1 or not "\u2500" <= character <= "\u259f":
        return ()
    name = unicodedata.name(character)
    if name.startswith("BOX DRAWINGS"):
        return () if "DIAGONAL" in name or "DASH" in name else tuple(_lines(name))
    return tuple(_blocks(name))


def _lines(name: str) -> Iterator[Box]:
    weights: dict[str, str] = {}
    weight = "LIGHT"
    for part in (each.split() for each in name.split(" AND ")):
        weight = next((word for word in part if word in _WEIGHTS), weight)
        weights |= {arm: weight for word in part for arm in _ARMS.get(word, ())}
    thickest = 1 if any(each in ("HEAVY", "DOUBLE") for each in weights.values()) else 0
    if "ARC" in name:  # the arms stop short of the corner, and a step joins them
        right, down = "RIGHT" in weights, "DOWN" in weights
        yield from (_arm(arm, 0, -2) for arm in weights)
        yield Box(_MIDDLE_X + (1 if right else -1), _MIDDLE_Y + (1 if down else -1), 1, 1)
        return
    for arm, each in weights.items():
        yield _arm(arm, int(each in ("HEAVY", "DOUBLE")), thickest)
    # A double line is a heavy one with its core taken out.
    yield from (
        _arm(arm, 0, 0)._replace(ink=0) for arm, each in weights.items() if each == "DOUBLE"
    )


def _arm(side: str, beside: int, past: int) -> Box:
    """From an edge to `past` pixels beyond the middle, with so many pixels `beside` its core."""
    x, y, thickness = _MIDDLE_X, _MIDDLE_Y, 1 + 2 * beside
    return {
        "LEFT": Box(0, y - beside, x + 1 + past, thickness),
        "RIGHT": Box(x - past, y - beside, CELL_WIDTH - x + past, thickness),
        "UP": Box(x - beside, 0, thickness, y + 1 + past),
        "DOWN": Box(x - beside, y - past, thickness, CELL_HEIGHT - y + past),
    }[side]


def _blocks(name: str) -> Iterator[Box]:
    width, height = CELL_WIDTH, CELL_HEIGHT
    if name in _SHADES:
        yield Box(0, 0, width, height, _SHADES[name])
    elif name.startswith("QUADRANT"):
        for row, column in re.findall("(UPPER|LOWER) (LEFT|RIGHT)", name):
            yield Box(
                (column == "RIGHT") * width / 2,
                (row == "LOWER") * height / 2,
                width / 2,
                height / 2,
            )
    else:
        side, _, amount = name.removesuffix(" BLOCK").partition(" ")
        part = _EIGHTHS[amount] / 8
        yield {
            "UPPER": Box(0, 0, width, height * part),
            "LOWER": Box(0, height * (1 - part), width, height * part),
            "LEFT": Box(0, 0, width * part, height),
            "RIGHT": Box(width * (1 - part), 0, width * part, height),
        }[side]
