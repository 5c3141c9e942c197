"""Detection, fixtures and corpora."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..base.text_files import toml_files
from ..corpus.detect.activity import Detection
from ..corpus.fixtures.check import CorpusCheck
from ..corpus.tools import CorpusTools

PathLike = str | os.PathLike[str]


def detect(
    screen_text: str, agent: str, rules: Sequence[PathLike] = (), title: str | None = None
) -> Detection:
    """An agent's activity, with the rule and the rows that decided it. `title` is the window's."""
    files = tuple(_stamp(path) for path in toml_files(map(Path, rules)))
    return _tools(files).detect(agent, screen_text, title)


@lru_cache(maxsize=16)
def _tools(files: tuple[tuple[Path, object], ...]) -> CorpusTools:
    return CorpusTools([path for path, _ in files])


def _stamp(path: Path) -> tuple[Path, object]:
    """A file of rules is read again once it has changed."""
    try:
        status = path.stat()
    except OSError:
        return path, None  # reading it will say what is wrong
    return path, (status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size)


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
