"""A screenshot of a terminal, read cell by cell."""

import io
from typing import TYPE_CHECKING

from ...store.events import Observation, Rectangle

if TYPE_CHECKING:
    from PIL.Image import Image

Cell = tuple[int, int]  # its row and column
_LARGEST = 80_000_000  # pixels
_FAINTEST_INK = 16  # of 255, between the lightest and the darkest of a cell in any colour
_ANOTHER_GLYPH = 64


class Picture:
    """Of the card. Cells that the page covers or cuts off are left out of `cells`."""

    def __init__(self, image: "Image", observed: Observation) -> None:
        screen, card = observed.screen, observed.card
        assert screen
        assert card
        self._image, self.cells = image, dict[Cell, tuple[int, int, int, int]]()
        ratio = observed.pixel_ratio
        width, height = screen.width / observed.columns, screen.height / observed.rows
        in_view = [room for room in (observed.container, observed.viewport) if room]
        for row in range(observed.rows):
            for column in range(observed.columns):
                cell = Rectangle(width, height, screen.x + column * width, screen.y + row * height)
                # Its middle, since the edges are blurred with its neighbours' colours.
                left = round((cell.x + width * 0.2) * ratio) - round(card.x * ratio)
                top = round((cell.y + height * 0.2) * ratio) - round(card.y * ratio)
                box = (
                    left,
                    top,
                    left + round(width * 0.6 * ratio),
                    top + round(height * 0.6 * ratio),
                )
                is_whole = 0 <= left < box[2] <= image.width and 0 <= top < box[3] <= image.height
                is_covered = any(_overlap(cell, cover) for cover in observed.covers)
                if is_whole and not is_covered and all(_within(cell, room) for room in in_view):
                    self.cells[row, column] = box

    @classmethod
    def of(cls, png: bytes, observed: Observation) -> "Picture | None":
        from PIL import Image as Pillow

        try:
            with Pillow.open(io.BytesIO(png), formats=["PNG"]) as image:
                if image.width * image.height > _LARGEST:
                    return None
                return cls(image.convert("RGB"), observed)
        except Exception:  # a decoder can raise nearly anything
            return None

    def has_ink(self, cell: Cell) -> bool:
        """A selection or a background colours a cell evenly, and a glyph does not."""
        return any(
            high - low >= _FAINTEST_INK for low, high in _extremes(self._image, self.cells[cell])
        )

    def differences_from(self, other: "Picture") -> list[Cell]:
        from PIL import ImageChops

        difference = ImageChops.difference(self._image, other._image)
        if difference.getbbox() is None:
            return []
        return [
            cell
            for cell, box in self.cells.items()
            if any(high >= _ANOTHER_GLYPH for _, high in _extremes(difference, box))
        ]


def _extremes(image: "Image", box: tuple[int, int, int, int]) -> tuple[tuple[int, int], ...]:
    return image.crop(box).getextrema()  # pyright: ignore[reportReturnType]


def _overlap(one: Rectangle, other: Rectangle) -> bool:
    across = one.x < other.x + other.width and other.x < one.x + one.width
    return across and one.y < other.y + other.height and other.y < one.y + one.height


def _within(cell: Rectangle, room: Rectangle) -> bool:
    across = room.x - 1 <= cell.x and cell.x + cell.width <= room.x + room.width + 1
    return across and room.y - 1 <= cell.y and cell.y + cell.height <= room.y + room.height + 1
