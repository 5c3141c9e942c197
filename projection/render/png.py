"""One screen as a PNG picture, in the fonts of this machine."""

import io
import shutil
import subprocess
from contextlib import suppress
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from ...base.errors import PtyscopeError
from ..screen import Screen
from .layout import BASELINE, FONT_SIZE, Letters, lay_out
from .palette import BACKGROUND
from .shapes import CELL_HEIGHT, CELL_WIDTH

Font = ImageFont.FreeTypeFont
_SCALE = 2
_MOST_PIXELS = 80_000_000
# Where there is no fontconfig to ask, as on macOS and Windows. Pillow looks for these by name.
_USUAL_FONTS = ("DejaVuSansMono.ttf", "Menlo.ttc", "consola.ttf")
_WIDE_FONTS = ("Hiragino Sans GB.ttc", "Apple Color Emoji.ttc", "msyh.ttc", "seguiemj.ttf")
_SIZES = (FONT_SIZE * _SCALE, 109, 160)  # a font of coloured pictures comes in fixed ones only
_FIRST_CJK, _EMOJI = "\u2e80", ("\U0001f000", "\U0001faff")
_NO_CHARACTER = "\U0010ffff"


def to_png(screen: Screen) -> bytes:
    rows = len(screen.history) + len(screen.screen)
    if screen.columns * rows * CELL_WIDTH * CELL_HEIGHT * _SCALE**2 > _MOST_PIXELS:
        raise PtyscopeError(
            f"{rows:,} rows of {screen.columns} are over a PNG's limit of 80 megapixels; write .svg"
        )
    layout = lay_out(screen)
    image = Image.new("RGB", (layout.width * _SCALE, layout.height * _SCALE), BACKGROUND)
    for x, y, width, height, color in layout.fills:
        left, top, right, bottom = (round(edge * _SCALE) for edge in (x, y, x + width, y + height))
        image.paste(color, (left, top, right, bottom))
    for letters in layout.letters:
        if letters.text.isascii():
            for offset, character in enumerate(letters.text):
                _draw(
                    image,
                    letters._replace(x=letters.x + offset * CELL_WIDTH, cells=1, text=character),
                )
        else:
            _draw(image, letters)
    png = io.BytesIO()
    image.save(png, "png")
    return png.getvalue()


def _draw(image: Image.Image, letters: Letters) -> None:
    x, y, cells, text, color, style = letters
    glyph = _glyph(text, max(cells, 1), color, style.bold, style.italic)
    image.paste(glyph, (x * _SCALE, y * _SCALE), glyph)


@cache
def _glyph(text: str, cells: int, color: str, bold: bool, italic: bool) -> Image.Image:
    """It is drawn at its font's size, and made to fit its cells."""
    font = _font_for("a" if text.isascii() else text[0], cells > 1, bold, italic)
    room = cells * CELL_WIDTH * _SCALE, CELL_HEIGHT * _SCALE
    zoom = font.size / _SIZES[0]
    size = round(max(room[0] * zoom, font.getlength(text))), round(room[1] * zoom)
    glyph = Image.new("RGBA", size, f"{color}00")
    place = size[0] / 2, BASELINE * _SCALE * zoom
    ImageDraw.Draw(glyph).text(place, text, color, font, "ms", embedded_color=True)
    return glyph.resize(room, Image.Resampling.LANCZOS)  # pyright: ignore[reportUnknownMemberType]


@cache
def _font_for(character: str, is_wide: bool, bold: bool, italic: bool) -> Font:
    """The first that has the character, or else one that shows a box for it."""
    files = [*_USUAL_FONTS, *_WIDE_FONTS]
    if shutil.which("fc-match"):
        is_an_emoji = (is_wide and character < _FIRST_CJK) or _EMOJI[0] <= character <= _EMOJI[1]
        family = "emoji" if is_an_emoji else "DejaVu Sans Mono,monospace"
        pattern = f"{family}:charset={ord(character):x}" + ":bold" * bold + ":oblique" * italic
        asked = subprocess.run(
            ["fc-match", "-f", "%{file}", pattern], capture_output=True, text=True
        )
        files.insert(0, asked.stdout)
    fonts = list(filter(None, map(_opened, files)))
    if not fonts:
        raise PtyscopeError(
            "a PNG needs a font such as DejaVu Sans Mono; install one, or write .svg"
        )
    return next((font for font in fonts if _has(font, character)), fonts[0])


@cache
def _opened(file: str) -> Font | None:
    for size in _SIZES:
        with suppress(OSError):
            return ImageFont.truetype(file, size)
    return None


def _has(font: Font, character: str) -> bool:
    def looks(text: str) -> bytes:
        image = Image.new("RGBA", [round(2 * font.size)] * 2)
        ImageDraw.Draw(image).text((0, 0), text, font=font, embedded_color=True)
        return image.tobytes()

    return looks(character) != looks(_NO_CHARACTER)
