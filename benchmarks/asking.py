"""What an audit and a search cost."""

import subprocess
from functools import partial
from pathlib import Path

import working_day
from emulator import in_reads, on_engine
from measuring import PTYSCOPE, agent_runs, best, plain_text, quietly

from ptyscope.api import Run, open_store
from ptyscope.lab.hosts.browser import Browser
from ptyscope.store.events import Event, Mark, RunEnded
from ptyscope.store.recording import ListRecording
from support import FAULTS, recording, wait_until


def repeated(run: Run, times: int) -> Run:
    first, *rest = (e for e in run.events() if not isinstance(e.payload, RunEnded | Mark))
    timed = [
        (n * (rest[-1].micros + 10**6) + e.micros, e.payload) for n in range(times) for e in rest
    ]
    return Run(ListRecording([first, *(Event(seq, *pair) for seq, pair in enumerate(timed, 1))]))


def audit(_: Path) -> None:
    def audit_all(runs: list[Run]) -> None:
        for run in runs:
            run.audit()

    for label, runs in (
        ("agent recordings", agent_runs()),
        ("plain text", [in_reads(plain_text(4 << 20))]),
    ):
        ratio = best(partial(audit_all, runs), 5) / best(partial(on_engine, "builtin", runs), 5)
        short, long = (
            best(partial(audit_all, [repeated(run, n) for run in runs]), 2) for n in (1, 10)
        )
        print(
            f"{label:17} {ratio:.1f} x a bare replay; 10 times the input, {long / short:.1f} times as long"
        )


def long_audit(_: Path) -> None:
    def marked(turns: int) -> Run:
        steps: list[object] = []
        for turn in range(turns):
            lines = "".join(f"ROW-{turn * 10 + n:06} of the answer\r\n" for n in range(10))
            steps += [f"\r\x1b[K{lines}> ", Mark(f"turn-{turn}")]
        return Run(recording(*steps, size=(120, 40)))

    for marker in (None, r"ROW-\d+"):
        short, long = (best(partial(marked(turns).audit, marker)) for turns in (500, 2000))
        kind = "given" if marker else "guessed"
        print(f"4 times the marks and {kind} markers: {long / short:.1f} times as long")


def search(scratch: Path) -> None:
    lines = plain_text(3_000_000).decode().splitlines(keepends=True)
    times: dict[int, list[float]] = {}
    for count in (10, 1000):
        with open_store(scratch / f"{count}.db") as store:
            texts = (
                "".join(lines[n * 40 : n * 40 + 40]) + ("a needle 東京" if n == 3 else "")
                for n in range(count)
            )
            store.add(*(recording(text, size=(120, 40)) for text in texts))
            times[count] = [
                best(partial(store.search, text), 9) for text in ("needle", "東京", "ea")
            ]
    for text, few, many in zip(
        ("a rare word", "two CJK characters", "two common letters"), *times.values(), strict=True
    ):
        print(f"{text:19} {few * 1000:.1f} ms over 10 runs, {many * 1000:.1f} ms over 1,000")


def report(scratch: Path) -> None:
    working_day.main(scratch / "day.cast")
    pages = {"a working day": scratch / "day.cast", "one small fault": FAULTS / "stale-width.cast"}
    browser = Browser(False, print)
    try:
        for label, cast in pages.items():
            page = scratch / f"{cast.stem}.html"
            quietly([PTYSCOPE, "report", cast, "-o", page], stderr=subprocess.DEVNULL)
            times = [best(partial(_open, browser, page, view)) for view in ("findings", "replay")]
            size = page.stat().st_size / 1e6
            print(
                f"{label}: {size:.1f} MB; findings in {times[0]:.2f} s, replay in {times[1]:.2f} s"
            )
    finally:
        browser.close()


def _open(browser: Browser, page: Path, view: str) -> None:
    browser.call("Page.navigate", url="about:blank")
    browser.call("Page.navigate", url=f"{page.as_uri()}#{view}")
    wait_until(lambda: browser.evaluate("document.querySelectorAll('.cells span').length > 0"))
    browser.evaluate("new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))")
