"""A style's true colours, in xterm.js's default theme."""

from ..terminal import Style

FOREGROUND, BACKGROUND = "#ffffff", "#000000"
_SIXTEEN = (
    "#2e3436 #cc0000 #4e9a06 #c4a000 #3465a4 #75507b #06989a #d3d7cf "
    "#555753 #ef2929 #8ae234 #fce94f #729fcf #ad7fa8 #34e2e2 #eeeeec"
)
_LEVELS = (0, 95, 135, 175, 215, 255)
_PALETTE = [
    *_SIXTEEN.split(),
    *(f"#{r:02x}{g:02x}{b:02x}" for r in _LEVELS for g in _LEVELS for b in _LEVELS),
    *("#" + f"{8 + 10 * step:02x}" * 3 for step in range(24)),
]


def colors(style: Style) -> tuple[str, str]:
    """Foreground and background. Bold text takes the bright one of the first eight."""
    ink = style.foreground
    ink = ink + 8 if isinstance(ink, int) and ink < 8 and style.bold else ink
    front, back = _color(ink, FOREGROUND), _color(style.background, BACKGROUND)
    front, back = (back, front) if style.inverse else (front, back)
    if style.invisible:
        return back, back
    return f"{front}99" if style.dim else front, back


def font_css(style: Style) -> str:
    rules: list[str] = []
    if style.bold:
        rules.append("font-weight:bold")
    if style.italic:
        rules.append("font-style:italic")
    lines = {
        "underline": style.underline,
        "line-through": style.strikethrough,
        "overline": style.overline,
    }
    if drawn := [name for name, on in lines.items() if on]:
        rules.append(f"text-decoration:{' '.join(drawn)}")
    return ";".join(rules)


def _color(color: int | str | None, default: str) -> str:
    return _PALETTE[color] if isinstance(color, int) else color or default
