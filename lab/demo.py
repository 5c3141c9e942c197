"""The lab on the sample agent, without and with a fault, and a hunt for that fault."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ..audit.configuration import Configuration
from ..audit.verdict import Audit
from ..base.progress import Progress
from ..projection.engines.engine import MissingEngineError
from .doctor import window_is_possible
from .experiment import Conditions
from .hosts.devtools import BrowserError
from .hosts.table import NO_WINDOW, WINDOW
from .hunt.search import Budget, Findings, Hunt
from .hunt.subject import subject_of
from .providers.profiles import SAMPLE
from .runner import Choice, run_lab
from .scenario import load_scenario

FAULT = "duplicate-rows"
_QUICKLY = {"quiet_ms": 300}


def run_demo(
    store: Path, window: bool, say: Callable[[str], None], progress: Progress
) -> Iterator[Audit]:
    def run(name: str, conditions: Conditions) -> Audit:
        return next(
            run_lab(Choice([SAMPLE], name=name), conditions, Configuration(), say, progress)
        ).audit

    host = WINDOW if window and window_is_possible() else NO_WINDOW
    clean = Conditions(load_scenario("default", _QUICKLY), store, host=host)
    if host == WINDOW:
        say("in a window: xterm.js in headless Chromium")
    elif window:
        say("without a window, since that needs Chromium and npm (see `ptyscope doctor`)")
    else:
        say("without a window")
    try:
        yield run("demo-clean", clean)
    except (BrowserError, MissingEngineError) as error:
        say(f"without a window after all: {error}")
        clean = replace(clean, host=NO_WINDOW)
        yield run("demo-clean", clean)
    short = load_scenario("resize", _QUICKLY)
    yield run("demo-faulty", replace(clean, scenario=short, faults=[FAULT]))


def demo_hunt(store: Path, say: Callable[[str], None], progress: Progress) -> Findings:
    """With no word of where to look."""
    scenario = load_scenario("document", _QUICKLY)
    conditions = Conditions(scenario, store, host=NO_WINDOW, faults=[FAULT])
    subject = subject_of(Choice([SAMPLE]), conditions, Configuration(), say)
    hunt = Hunt(subject, False, Budget(seed=0, trials=3, seconds=None, jobs=2), say, progress)
    hunt.run()
    return hunt.findings
