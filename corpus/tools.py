"""Detects, makes fixtures and files them, with one set of rules and one detector."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..projection.playback import Playback
from ..projection.replay import Replay
from ..projection.skimming import skim
from .detect.activity import Detection, Detector
from .detect.detector import RuleDetector, plain_text, with_the_title
from .detect.own_detector import load_detector
from .detect.rules import RuleBook
from .detect.timeline import Period, Timeline
from .fixtures import additions, check
from .fixtures.additions import Filed, FixtureLabel
from .fixtures.check import CorpusCheck
from .fixtures.fixture_text import Capture, RedactedScreen, make_fixture
from .redact.identity import local_identity
from .redact.replacements import Replacement

PathLike = str | os.PathLike[str]


class CorpusTools:
    """The rules, and the detector that is under test."""

    def __init__(self, rules: Sequence[PathLike] = (), detector: str | None = None) -> None:
        self.book = RuleBook(map(Path, rules))
        self.detector: Detector = load_detector(detector) if detector else RuleDetector(self.book)

    def detect(self, agent: str, screen_text: str, title: str | None = None) -> Detection:
        found = self.detector(agent, self.book.reduce(agent, plain_text(screen_text)))
        if title and isinstance(self.detector, RuleDetector):
            return with_the_title(found, self.book[agent], title)
        return found

    def timeline(self, agent: str, run: Playback) -> list[Period]:
        replay = Replay.of(run.recording, run.options)
        timeline = Timeline(replay, self.book[agent], lambda text: self.detect(agent, text + "\n"))
        replay.follow(timeline)
        replay.play(skim(replay, run.tracked(run.events(), "reading")))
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
    ) -> Filed:
        identity = local_identity([Path.cwd(), corpus])
        return additions.add_fixture(
            corpus, capture, redacted, label, self.book, self.detector, identity
        )

    def promote(self, path: Path) -> Path:
        return additions.promote(path, self.book, self.detector)

    def quarantine(self, path: Path, issue: str) -> Path:
        return additions.quarantine(path, issue, self.book, self.detector)

    def check(self, corpus: Path, detect: bool = True) -> CorpusCheck:
        return check.check_corpus(corpus, self.book, self.detector if detect else None)
