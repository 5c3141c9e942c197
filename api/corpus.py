"""Detection, fixtures and corpora."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..corpus.detect.activity import ACTIVITIES, Detection, Detector
from ..corpus.detect.detector import RuleDetector
from ..corpus.detect.own_detector import load_detector
from ..corpus.detect.rules import RuleBook
from ..corpus.detect.timeline import Period, Timeline
from ..corpus.fixtures import adding, checking
from ..corpus.fixtures.adding import Claim, DuplicateFixtureError
from ..corpus.fixtures.checking import CorpusCheck
from ..corpus.fixtures.layout import activity
from ..corpus.fixtures.making import Capture, Made, make_fixture
from ..corpus.redact.identity import local_identity
from ..corpus.redact.masking import Replacement
from ..projection.replay import Replay
from ..store.base.errors import RefusedError
from ._backend.captures import capture_of
from .runs import Run

PathLike = str | os.PathLike[str]


class Kit:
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
    ) -> Made:
        replacements = [
            Replacement.parse(number, text) for number, text in enumerate(redact, start=1)
        ]
        identity = local_identity([Path.cwd(), *filter(None, [corpus])])
        return make_fixture(capture, agent, self.book, replacements, keep_money, identity)

    def add(self, corpus: Path, capture: Capture, made: Made, claim: Claim) -> Path:
        identity = local_identity([Path.cwd(), corpus])
        return adding.add_fixture(corpus, capture, made, claim, self.book, self.detector, identity)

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
                made = self.make(capture, agent, (), False, corpus)
                misread = self.detector(agent, made.text).state != expected
                claim = Claim(
                    agent,
                    activity(expected),
                    f"{scenario}-{suffix}",
                    issue=issue if misread else None,
                )
                with suppress(DuplicateFixtureError):
                    yield self.add(corpus, capture, made, claim)
            except RefusedError as error:
                yield RefusedError(f"{run.name} at {state.name}: {error}")

    def promote(self, path: Path) -> Path:
        return adding.promote(path, self.book, self.detector)

    def check(self, corpus: Path, detect: bool = True) -> CorpusCheck:
        return checking.check_corpus(corpus, self.book, self.detector if detect else None)


def detect(screen_text: str, agent: str, rules: Sequence[PathLike] = ()) -> Detection:
    """An agent's activity, with the rule and the rows that decided it."""
    return Kit(rules).detect(agent, screen_text)


def check_corpus(
    corpus: PathLike,
    detector: str | None = None,
    rules: Sequence[PathLike] = (),
    detect: bool = True,
) -> CorpusCheck:
    """Every fixture with its problems. `detector` is `module:function` or a command."""
    return Kit(rules, detector).check(Path(corpus), detect)


def each_fixture(
    corpus: PathLike,
    detector: str | None = None,
    rules: Sequence[PathLike] = (),
    detect: bool = True,
) -> Any:
    """A pytest decorator: the test runs once for each checked fixture, given as `fixture`."""
    import pytest

    fixtures = check_corpus(corpus, detector, rules, detect).fixtures
    return pytest.mark.parametrize("fixture", fixtures, ids=[fixture.path for fixture in fixtures])
