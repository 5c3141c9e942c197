"""Detects, makes fixtures and files them, with one set of rules and one detector."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ...corpus.detect.activity import ACTIVITIES, Detection, Detector
from ...corpus.detect.detector import RuleDetector
from ...corpus.detect.own_detector import load_detector
from ...corpus.detect.rules import RuleBook
from ...corpus.detect.timeline import Period, Timeline
from ...corpus.fixtures import adding, checking
from ...corpus.fixtures.adding import DuplicateFixtureError, FixtureLabel, admit
from ...corpus.fixtures.checking import CorpusCheck
from ...corpus.fixtures.layout import activity
from ...corpus.fixtures.making import Capture, RedactedScreen, make_fixture
from ...corpus.redact.identity import local_identity
from ...corpus.redact.masking import Replacement
from ...projection.replay import Replay
from ...store.base.errors import RefusedError
from ..runs import Run
from .captures import capture_of

__all__ = ["CorpusTools", "FixtureLabel", "activity", "admit"]

PathLike = str | os.PathLike[str]


class CorpusTools:
    """The rules, and the detector that is under test."""

    def __init__(self, rules: Sequence[PathLike] = (), detector: str | None = None) -> None:
        self.book = RuleBook(map(Path, rules))
        self.detector: Detector = load_detector(detector) if detector else RuleDetector(self.book)

    def detect(self, agent: str, screen_text: str) -> Detection:
        return self.detector(agent, self.book.reduce(agent, screen_text))

    def timeline(self, agent: str, run: Run) -> list[Period]:
        replay = Replay.of(run.recording, run.options)
        timeline = Timeline(replay, self.book[agent], lambda text: self.detect(agent, text + "\n"))
        replay.follow(timeline)
        replay.play(run.tracked(run.events(), "reading"))
        replay.finish()
        return timeline.periods

    def make(
        self,
        capture: Capture,
        agent: str,
        redact: Sequence[str],
        keep_money: bool,
        corpus: Path | None = None,
    ) -> RedactedScreen:
        replacements = [
            Replacement.parse(number, text) for number, text in enumerate(redact, start=1)
        ]
        identity = local_identity([Path.cwd(), *filter(None, [corpus])])
        return make_fixture(capture, agent, self.book, replacements, keep_money, identity)

    def add(
        self, corpus: Path, capture: Capture, redacted: RedactedScreen, label: FixtureLabel
    ) -> Path:
        identity = local_identity([Path.cwd(), corpus])
        return adding.add_fixture(
            corpus, capture, redacted, label, self.book, self.detector, identity
        )

    def add_marks(
        self, corpus: Path, run: Run, suffix: str, issue: str | None
    ) -> Iterator[Path | RefusedError]:
        """A fixture for each mark named ACTIVITY:SCENARIO, unless the corpus has that screen."""
        agent = run.recording.started.provider or ""
        for state in run.states():
            expected, _, scenario = state.name.partition(":")
            if expected not in ACTIVITIES or not scenario or state.step_error:
                continue
            capture = capture_of(run, state.seq)
            try:
                redacted = self.make(capture, agent, (), False, corpus)
                misread = self.detector(agent, redacted.text).state != expected
                label = FixtureLabel(
                    agent,
                    activity(expected),
                    f"{scenario}-{suffix}",
                    issue=issue if misread else None,
                )
                with suppress(DuplicateFixtureError):
                    yield self.add(corpus, capture, redacted, label)
            except RefusedError as error:
                yield RefusedError(f"{run.name} at {state.name}: {error}")

    def promote(self, path: Path) -> Path:
        return adding.promote(path, self.book, self.detector)

    def check(self, corpus: Path, detect: bool = True) -> CorpusCheck:
        return checking.check_corpus(corpus, self.book, self.detector if detect else None)
