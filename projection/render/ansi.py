"""Rows as coloured text."""

from collections.abc import Iterable

from ..terminal import Span, Style

_ATTRIBUTES = {
    "bold": 1, "dim": 2, "italic": 3, "blink": 5, "inverse": 7, "invisible": 8,
    "strikethrough": 9, "overline": 53,
}  # fmt: skip


def colored(spans: Iterable[Span]) -> str:
    """A row with SGR sequences of our own making, and no others."""
    return "".join(
        f"\x1b[{codes}m{span.text}\x1b[0m" if (codes := sgr_codes(span.style)) else span.text
        for span in spans
    )


def sgr_codes(style: Style) -> str:
    codes = [str(code) for name, code in _ATTRIBUTES.items() if getattr(style, name)]
    if style.underline:
        codes.append("4" if style.underline == 1 else f"4:{style.underline}")
    for base, color in (
        (30, style.foreground),
        (40, style.background),
        (50, style.underline_color),
    ):
        if isinstance(color, str):
            codes.append(";".join(map(str, (base + 8, 2, *bytes.fromhex(color[1:])))))
        elif color is not None and color < 16 and base < 50:
            codes.append(str(base + color if color < 8 else base + 52 + color))
        elif color is not None:
            codes.append(f"{base + 8};5;{color}")
    return ";".join(codes)
