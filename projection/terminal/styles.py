"""Colours and attributes, and how SGR changes them.

A pen is interned and stands as one character, so a row's styles are a string beside its cells.
"""

from typing import NamedTuple

from .tokens import Parameters

DEFAULT_COLOR = -1
RGB = 1 << 24  # a colour is DEFAULT_COLOR, a palette index, or RGB | 0xRRGGBB
PLAIN = " "  # the default pen

BOLD, DIM, ITALIC, UNDERLINE, BLINK, INVERSE, INVISIBLE, STRIKETHROUGH, OVERLINE = (
    1 << bit for bit in range(9)
)
PROTECTED = 1 << 9
# The last three fields of a pen count only under this flag. Saving the cursor keeps the flag
# and not those fields, which shows after a restore.
EXTENDED = 1 << 10

_SETS = {1: BOLD, 2: DIM, 3: ITALIC, 5: BLINK, 7: INVERSE, 8: INVISIBLE, 9: STRIKETHROUGH}
_SETS[53] = OVERLINE
_CLEARS = {22: BOLD | DIM, 23: ITALIC, 25: BLINK, 27: INVERSE, 28: INVISIBLE, 29: STRIKETHROUGH}
_CLEARS[55] = OVERLINE
_FOREGROUNDS = {**{30 + n: n for n in range(8)}, **{90 + n: 8 + n for n in range(8)}, 39: -1}
_BACKGROUNDS = {code + 10: color for code, color in _FOREGROUNDS.items()}
_DASHED = 5


class Style(NamedTuple):
    """How a cell looks. A colour is None (the default), a palette index or "#rrggbb"."""

    foreground: int | str | None = None
    background: int | str | None = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: int = 0  # none, single, double, curly, dotted, dashed
    blink: bool = False
    inverse: bool = False
    invisible: bool = False
    strikethrough: bool = False
    overline: bool = False
    underline_color: int | str | None = None


class Pen(NamedTuple):
    foreground: int = DEFAULT_COLOR
    background: int = DEFAULT_COLOR
    flags: int = 0
    underline: int = 0
    underline_color: int = DEFAULT_COLOR
    link: int = 0

    def with_extension(self) -> "Pen":
        extended = EXTENDED if self.underline or self.link else 0
        return self._replace(flags=self.flags & ~EXTENDED | extended)

    def style(self) -> Style:
        flags = self.flags
        shape = (_DASHED if self.link else self.underline) if flags & EXTENDED else 0
        return Style(
            _shown(self.foreground),
            _shown(self.background),
            bool(flags & BOLD),
            bool(flags & DIM),
            bool(flags & ITALIC),
            shape or int(bool(flags & UNDERLINE)),
            bool(flags & BLINK),
            bool(flags & INVERSE),
            bool(flags & INVISIBLE),
            bool(flags & STRIKETHROUGH),
            bool(flags & OVERLINE),
            _shown(self.underline_color) if flags & EXTENDED else None,
        )


class Pens:
    """The pens that one terminal has used."""

    def __init__(self) -> None:
        self.by_key: dict[str, Pen] = {PLAIN: Pen()}
        self.erasers: dict[str, str] = {PLAIN: PLAIN}  # erasing keeps only a pen's background
        self._keys: dict[Pen, str] = {Pen(): PLAIN}

    def key(self, pen: Pen) -> str:
        key = self._keys.get(pen)
        if key is None:
            key = self._keys[pen] = chr(ord(PLAIN) + len(self._keys))
            self.by_key[key] = pen
            colored = pen.background != DEFAULT_COLOR
            self.erasers[key] = self.key(Pen(background=pen.background)) if colored else PLAIN
        return key


def select_graphic_rendition(pen: Pen, parameters: Parameters) -> Pen:
    foreground, background, flags, underline, underline_color, link = pen
    values, subs = parameters
    index = 0
    while index < len(values):
        code = values[index]
        if code in _FOREGROUNDS:
            foreground = _FOREGROUNDS[code]
        elif code in _BACKGROUNDS:
            background = _BACKGROUNDS[code]
        elif code in _SETS:
            flags |= _SETS[code]
        elif code in _CLEARS:
            flags &= ~_CLEARS[code]
        elif code in (38, 48, 58):
            color, index = _read_color(parameters, index)
            if color is not None:
                foreground = color if code == 38 else foreground
                background = color if code == 48 else background
                underline_color = color if code == 58 else underline_color
        elif code in (0, 4, 21, 24, 59):
            if code == 0:
                foreground = background = underline_color = DEFAULT_COLOR
                flags = underline = 0
            elif code == 59:
                underline_color = DEFAULT_COLOR
            else:
                underline = {21: 2, 24: 0}.get(code, subs.get(index, (1,))[0])
                underline = underline if 0 <= underline <= _DASHED else 1
                flags = flags | UNDERLINE if underline else flags & ~UNDERLINE
            flags = flags | EXTENDED if underline or link else flags & ~EXTENDED
        index += 1
    return Pen(foreground, background, flags, underline, underline_color, link)


def _read_color(parameters: Parameters, start: int) -> tuple[int | None, int]:
    """The colour after SGR 38, 48 or 58, and the index of its last parameter.

    Semicolons and colons may be mixed; only the colon form has a colour space before the channels.
    """
    values, subs = parameters
    if not subs and len(values) > start + 4 and values[start + 1] == 2:  # by far the commonest
        red, green, blue = values[start + 2 : start + 5]
        return RGB | (red & 255) << 16 | (green & 255) << 8 | blue & 255, start + 4
    fields: list[int] = []  # code, mode, colour space, then an index or three channels
    index = start
    while index < len(values) and len(fields) < 6:
        fields.append(values[index])
        if index in subs:
            fields += subs[index]
            if fields[1] == 5 and index <= start + 1:
                fields.insert(2, 0)
            break
        if len(fields) == 2 and fields[1]:
            fields.append(0)
        elif len(fields) > 2 and (fields[1], len(fields)) in ((5, 4), (2, 6)):
            break
        index += 1
    _, mode, _, red, green, blue = [max(field, 0) for field in [*fields, 0, 0, 0, 0, 0][:6]]
    if mode == 5:
        return red & 255, index
    if mode == 2:
        return RGB | (red & 255) << 16 | (green & 255) << 8 | blue & 255, index
    return None, index


def _shown(color: int) -> int | str | None:
    if color == DEFAULT_COLOR:
        return None
    return f"#{color ^ RGB:06x}" if color & RGB else color
