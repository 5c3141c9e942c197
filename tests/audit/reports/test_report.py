import os
from pathlib import Path
from xml.etree import ElementTree

from support import FAULTS, cli, write_cast


def test_open_hands_the_file_to_the_users_browser():
    Path("browser").write_text('#!/bin/sh\necho "$1" > opened\n')
    Path("browser").chmod(0o755)
    environment = os.environ | {"BROWSER": str(Path("browser").absolute())}
    cli("report", FAULTS / "region-scroll-up.cast", "--open", env=environment)
    assert Path("opened").read_text().strip() == Path("report.html").absolute().as_uri()


def test_show_svg_draws_one_screen():
    write_cast("a.cast", [1, "o", "\x1b[31;44m<b>&\x1b[0m 東"])
    texts = ElementTree.fromstring(cli("show", "a.cast", "--svg").stdout).findall("{*}text")
    assert [(text.text, text.get("fill")) for text in texts] == [
        ("<b>&", "#cc0000"),
        ("東", "#ffffff"),
    ]
