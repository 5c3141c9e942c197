"""A screen as a picture."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from ptyscope.projection.render.shapes import shape_of
from support import cli, need, write_cast

OUTPUT = "┌──┐\r\n│東│ \x1b[41;97m<a&b>\x1b[m\r\n└──┘\x1b[?25l"


@pytest.fixture
def cast():
    return write_cast("a.cast", [0.1, "o", OUTPUT], size=(12, 3))


def test_a_png_has_colours_and_a_box_with_no_gap(cast):
    need("fc-match")
    cli("show", cast, "-o", "a.png")
    with Image.open("a.png") as image:
        left, top, right, bottom = (2 * (8 + n) for n in (4, 8, 3 * 9 + 4, 2 * 18 + 8))
        edges = [(x, y) for x in range(left, right) for y in (top, bottom)]
        edges += [(x, y) for y in range(top, bottom) for x in (left, right)]
        assert {image.getpixel(point) for point in edges} == {(255, 255, 255)}
        assert image.getpixel((2 * (8 + 5 * 9), 2 * (8 + 18))) == (0xCC, 0, 0)
        assert image.crop((2 * (8 + 9), 2 * (8 + 18), 2 * (8 + 27), 2 * (8 + 36))).getbbox()


def test_an_svg_keeps_text_as_text_each_in_its_cells(cast):
    cli("show", cast, "-o", "a.SVG")
    texts = ElementTree.parse("a.SVG").iterfind("{*}text")
    assert [(each.text, each.get("x")) for each in texts] == [("東", "26"), ("<a&b>", "53")]
    assert cli("show", cast, "--svg").stdout == Path("a.SVG").read_text()


def test_another_kind_of_file_is_refused(cast):
    assert re.search(r"\.png or \.svg", cli("show", cast, "-o", "a.jpg", status=2).stderr)


def test_every_line_and_block_has_a_shape_but_dashes_and_diagonals():
    without = "".join(each for each in map(chr, range(0x2500, 0x25A0)) if not shape_of(each))
    assert without == "┄┅┆┇┈┉┊┋╌╍╎╏╱╲╳"
