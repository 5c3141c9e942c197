"""The `ptyscope` fixture. pytest loads this for every suite, so it imports nothing until used."""

import shlex
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from .sessions import Session

KEPT_IN = Path(".ptyscope/failures.db")


class Spawner:
    def __init__(self, store: Path, name: str) -> None:
        self._store, self._name = store, name
        self._sessions: list[Session] = []

    def spawn(self, command: Sequence[str], **options: Any) -> "Session":
        """Start a program. The options are those of `Session`; it ends with the test."""
        from .sessions import Session

        options = {"store": self._store, "name": self._name, **options}
        self._sessions.append(Session(command, **options))
        return self._sessions[-1]

    def close(self) -> None:
        for session in self._sessions:
            session.close()

    def keep(self, path: Path) -> str:
        """Copy the recordings to a store that outlives the test. Returns how to look at them."""
        from .stores import Store

        self.close()
        with Store(path) as store:
            runs = store.add(*(session.run().recording for session in self._sessions))
        where = shlex.quote(str(path))
        verbs = ("show", "audit", "replay")
        return "\n".join(
            f"ptyscope {verb} {(run.id or '')[:12]} --store {where}"
            for run in runs
            for verb in verbs
        )


_SPAWNER = pytest.StashKey[Spawner]()


@pytest.fixture
def ptyscope(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Generator[Spawner]:
    """Runs programs in a PTY. If the test fails, their recordings are kept."""
    item: Any = request.node  # pyright: ignore[reportUnknownMemberType]
    spawner = item.stash[_SPAWNER] = Spawner(
        tmp_path_factory.mktemp("ptyscope") / "store.db", item.name
    )
    yield spawner
    spawner.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    spawner = item.stash.get(_SPAWNER, None) if report.failed and report.when == "call" else None
    if spawner and (commands := spawner.keep(item.config.rootpath / KEPT_IN)):
        report.sections.append(("ptyscope: the recording is kept", commands))
    return report
