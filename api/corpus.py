"""Detection, fixtures and corpora."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..corpus.detect.activity import Detection
from ..corpus.fixtures.checking import CorpusCheck
from ._backend.corpus import CorpusTools

PathLike = str | os.PathLike[str]


def detect(screen_text: str, agent: str, rules: Sequence[PathLike] = ()) -> Detection:
    """An agent's activity, with the rule and the rows that decided it."""
    return CorpusTools(rules).detect(agent, screen_text)


def check_corpus(
    corpus: PathLike,
    detector: str | None = None,
    rules: Sequence[PathLike] = (),
    detect: bool = True,
) -> CorpusCheck:
    """Every fixture with its problems. `detector` is `module:function` or a command."""
    return CorpusTools(rules, detector).check(Path(corpus), detect)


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
