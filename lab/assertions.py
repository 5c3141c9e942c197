"""Logs what a step expects, so that the audit can hold its state to that."""

from pathlib import Path

from ..audit.rules.expectations import snapshot_of
from ..base.errors import PtyscopeError
from ..base.files import write_private
from ..base.text_files import read_text
from ..projection.screen import Screen
from ..recorder.live_run import LiveRun
from ..store.events import Expected
from .scenario import Scenario, Step


def require_the_snapshots(scenario: Scenario) -> None:
    for path in (Path(step.snapshot) for step in scenario.steps if step.snapshot):
        if not path.exists():
            raise PtyscopeError(
                f"the snapshot {path} is not there yet; write it with lab --update-snapshots"
            )
        read_text(path)


def log_what_is_expected(step: Step, run: LiveRun, updates: bool) -> None:
    """`updates`: the snapshot is written from the screen first."""
    if step.snapshot and updates:
        screen = Screen.of(
            run.screen(history=False, styles=True), 0, 0, unicode=run.options.unicode
        )
        write_private(Path(step.snapshot), [f"{snapshot_of(screen, step.mask)}\n".encode()])
    if step.expect or step.expect_not or step.snapshot:
        snapshot = read_text(Path(step.snapshot)) if step.snapshot else None
        run.append(Expected(step.expect, step.expect_not, snapshot, step.mask))
