import base64
import io
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from ptyscope.api import Run
from ptyscope.api._backend import causes
from ptyscope.api._backend.configuration import Configuration
from ptyscope.recorder.lab.hosts.browser import Browser
from ptyscope.store.events import Mark, Screenshot
from support import FAULTS, cli, recording, wait_until, write_cast
from support.lab import need_window

HOSTILE = "</script><img src=x onerror=alert(1)><!-- @DATA@"


@pytest.fixture(scope="module")
def browser():
    need_window()
    browser = Browser(False, print)
    yield browser
    browser.close()


def show(browser, html):
    Path("report.html").write_bytes(html)
    address = Path("report.html").absolute().as_uri()
    browser.call("Page.navigate", url=address)
    wait_until(
        lambda: browser.evaluate(
            f"location.href === '{address}' && document.readyState === 'complete'"
        )
    )
    return lambda selector: browser.evaluate(
        f"[...document.querySelectorAll('{selector}')].map((e) => e.textContent)"
    )


@pytest.mark.slow
def test_a_report_has_the_verdict_the_finding_and_a_scrubber_that_takes_keys(browser):
    html = cli("report", FAULTS / "resize-full-repaint.cast", "-o", "-", text=False).stdout
    texts = show(browser, html)
    assert texts("#verdict") == ["FAIL"]
    assert "holds the session's text" in texts("#notice")[0]
    assert texts("#matrix td.fail") == ["✗"]
    assert [text.strip() for text in texts("article .pair > div:last-child .hit")] == [
        f"ROW-00{n}" for n in range(1, 6)
    ] * 2
    assert "CSI J" in texts(".guilty")[0]
    assert "200 ms" in texts(".bar")[0]
    for key, position in (("Home", "frame 1 of"), ("ArrowRight", "frame 2 of"), ("End", "seq 3")):
        browser.call("Input.dispatchKeyEvent", type="keyDown", key=key)
        assert position in texts("#position")[0]
    assert browser.evaluate("performance.getEntriesByType('resource').length") == 0

    brightness = []
    for scheme in ("light", "dark"):
        browser.call(
            "Emulation.setEmulatedMedia",
            features=[{"name": "prefers-color-scheme", "value": scheme}],
        )
        png = base64.b64decode(browser.call("Page.captureScreenshot")["data"])
        brightness.append(Image.open(io.BytesIO(png)).convert("L").getpixel((2, 2)))
    assert brightness[0] > 200 > 50 > brightness[1]


def test_recorded_text_stays_text_in_its_true_colours_beside_its_screenshot(browser):
    png = io.BytesIO()
    Image.linear_gradient("L").save(png, "png")
    steps = [
        f"{HOSTILE}\r\n\x1b[38;2;1;2;3m{HOSTILE}x",
        "\x1b[S",
        Screenshot(png.getvalue(), HOSTILE),
        Mark(HOSTILE),
    ]
    texts = show(
        browser, causes.report(Run(recording(*steps, size=(60, 4), name=HOSTILE)), Configuration())
    )
    assert texts("#name") == texts("article pre") == [HOSTILE]
    wait_until(
        lambda: browser.evaluate("[...document.images].map((image) => image.naturalWidth)") == [256]
    )
    assert (
        browser.evaluate("getComputedStyle(document.querySelector('#frame span')).color")
        == "rgb(1, 2, 3)"
    )


@pytest.mark.slow
def test_a_long_run_is_sampled():
    html = causes.report(Run(recording(*(f"line {n}\r\n" for n in range(20_000)))), Configuration())
    assert len(html) < 600_000
    assert re.search(rb"line 19999", html)


def test_show_svg_draws_one_screen():
    write_cast("a.cast", [1, "o", "\x1b[31;44m<b>&\x1b[0m 東"])
    texts = ElementTree.fromstring(cli("show", "a.cast", "--svg").stdout).findall("{*}text")
    assert [(text.text, text.get("fill")) for text in texts] == [
        ("<b>&", "#cc0000"),
        (" 東", "#ffffff"),
    ]
