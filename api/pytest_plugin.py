"""The `ptyscope` fixtures. pytest loads this for every suite, so it imports nothing until used."""

import os
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from .pexpect_session import PexpectSession
    from .sessions import Session

KEPT_IN = Path(".ptyscope/failures.db")


class Spawner:
    def __init__(self, store: Path, name: str, fixture: str = "ptyscope") -> None:
        self._store, self._name, self.fixture = store, name, fixture
        self._sessions: list[Session | PexpectSession] = []
        self.closed = False

    def spawn(self, command: Sequence[str | os.PathLike[str]], **options: Any) -> "Session":
        """Start a program. The options are those of `Session`; it ends with the fixture."""
        from .sessions import Session

        options = {"store": self._store, "name": self._name, **options}
        session = Session(command, **options)
        self._sessions.append(session)
        return session

    def pexpect(self, *arguments: Any, **options: Any) -> "PexpectSession":
        """In place of `pexpect.spawn`."""
        from .pexpect_session import PexpectSession

        options = {"store": self._store, "name": self._name, **options}
        child = PexpectSession(*arguments, **options)
        self._sessions.append(child)
        return child

    def close(self) -> None:
        self.closed = True
        for session in self._sessions:
            session.close()

    def keep(self, path: Path, already_said: str) -> Iterator[str]:
        """Copy the recordings to a store that outlives the test. Yields how to look at them."""
        from ..base.errors import PtyscopeError
        from .failed_tests import keep

        for session in self._sessions:
            try:
                yield from keep(session.run(), path, already_said)
            except (PtyscopeError, OSError) as error:  # it must not hide the test's own failure
                yield f"could not keep all of it: {error}"


_SPAWNERS = pytest.StashKey[list[Spawner]]()


def _spawner(request: pytest.FixtureRequest, folders: pytest.TempPathFactory) -> Generator[Spawner]:
    node: Any = request.node  # pyright: ignore[reportUnknownMemberType]
    store = folders.mktemp("ptyscope") / "store.db"
    spawner = Spawner(store, node.name or "session", request.fixturename or "")
    request.config.stash.setdefault(_SPAWNERS, []).append(spawner)
    yield spawner
    spawner.close()


@pytest.fixture
def ptyscope(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Generator[Spawner]:
    """Runs programs in a PTY. If the test fails, their recordings are kept."""
    yield from _spawner(request, tmp_path_factory)


@pytest.fixture(scope="module")
def ptyscope_module(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Generator[Spawner]:
    """The same, for programs that the tests of one module share."""
    yield from _spawner(request, tmp_path_factory)


@pytest.fixture(scope="session")
def ptyscope_session(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Generator[Spawner]:
    """The same, for programs that all tests share."""
    yield from _spawner(request, tmp_path_factory)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    spawners = item.config.stash.get(_SPAWNERS, list[Spawner]())
    if report.failed:
        used = {"ptyscope", *getattr(item, "fixturenames", ())}
        # One that has just been closed may belong to a fixture whose tear-down is what failed.
        concerned = [spawner for spawner in spawners if spawner.fixture in used or spawner.closed]
        path, said = item.config.rootpath / KEPT_IN, report.longreprtext
        if lines := [line for spawner in concerned for line in spawner.keep(path, said)]:
            report.sections.append(("ptyscope: the recording is kept", "\n".join(lines)))
    spawners[:] = [spawner for spawner in spawners if not spawner.closed]
    return report
