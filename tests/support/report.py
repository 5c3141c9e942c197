"""A report's data, and a report in a browser that is used with real keys and clicks."""

import json
import re
from itertools import count
from pathlib import Path

from ptyscope.api import Run, load_run
from ptyscope.audit.configuration import Configuration
from ptyscope.audit.reports import html
from ptyscope.projection.sides.join import join
from support import AGENTS, HOSTS, wait_until

CLAUDE = AGENTS / "claude-2.1.358-inline-resize.cast.gz"
_KEY_CODES = {
    "Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "End": 35, "Home": 36,
    "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40,
}  # fmt: skip
_numbers = count()


def report_on(run, scrubbed=False, **configuration):
    run = run if isinstance(run, Run) else load_run(run) if isinstance(run, Path) else Run(run)
    return html.report(run, Configuration(**configuration), scrubbed=scrubbed)


def data_of(html):
    return json.loads(re.search(rb'application/json">(.*?)</script>', html)[1])


def both_sides(name):
    sides = (load_run(HOSTS / f"{name}.{side}.jsonl.gz").recording for side in ("pty", "probe"))
    return Run(join(*sides))


def rows_with(role, panel):
    """The text of the rows that a panel shows with a role."""
    return [item["row"][0].strip() for item in panel["rows"] if item.get("role") == role]


class Page:
    def __init__(self, browser, html, address="", width=1280):
        self.browser, self.value = browser, browser.evaluate
        path = Path(f"report-{next(_numbers)}.html").absolute()
        path.write_bytes(html)
        self.url = path.as_uri()
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        browser.call("Emulation.setDeviceMetricsOverride", **metrics)
        browser.call("Page.navigate", url=f"{self.url}#{address}")
        self.wait_for(
            f"location.href.startsWith('{self.url}') && document.readyState === 'complete'"
        )

    def wait_for(self, expression):
        return wait_until(lambda: self.value(expression))

    def texts(self, selector):
        """Of the elements that can be seen."""
        return self.value(
            f"{_all(selector)}.filter((e) => e.checkVisibility()).map((e) => e.textContent)"
        )

    def text(self, selector):
        return wait_until(lambda: self.texts(selector))[0]

    def wait_for_text(self, selector, part):
        wait_until(lambda: any(part in text for text in self.texts(selector)))

    def boxes(self, selector):
        return self.value(f"{_all(selector)}.map((e) => e.getBoundingClientRect().toJSON())")

    def go_to(self, address):
        self.value(f"""new Promise((done) => {{
            if (location.hash === {json.dumps("#" + address)}) done();
            addEventListener('hashchange', () => done(), {{once: true}});
            location.hash = {json.dumps(address)};
        }})""")

    def reload(self):
        self.value("window.isOld = true")
        self.browser.call("Page.reload")
        self.wait_for("!window.isOld && document.readyState === 'complete'")

    def click(self, selector, text="", across=0.5):
        wanted = f"{_all(selector)}.find((e) => e.checkVisibility() && e.textContent.includes({json.dumps(text)}))"
        self.wait_for(f"Boolean({wanted})")
        self.value(f"{wanted}.scrollIntoView({{block: 'nearest'}})")
        box = self.value(f"{wanted}.getClientRects()[0].toJSON()")
        place = {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.browser.call(
                "Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place
            )

    def press(self, *keys):
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            named = {"key": key, "windowsVirtualKeyCode": _KEY_CODES.get(key, 0)}
            self.browser.call("Input.dispatchKeyEvent", type="keyDown", text=text, **named)
            self.browser.call("Input.dispatchKeyEvent", type="keyUp", **named)

    def tab_to(self, selector, text=""):
        there = f"document.activeElement.matches({json.dumps(selector)}) && document.activeElement.textContent.includes({json.dumps(text)})"
        for _ in range(200):
            self.press("Tab")
            if self.value(there):
                return
        raise AssertionError(f"Tab never reaches {selector}")


def _all(selector):
    return f"[...document.querySelectorAll({json.dumps(selector)})]"
