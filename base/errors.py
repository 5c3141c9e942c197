"""Errors that a user can cause. Each names the place, the cause and the way out."""


class PtyscopeError(Exception):
    """Wrong usage or unreadable input. The command line prints it and exits with 2."""


class RefusedError(PtyscopeError):
    """The input was understood and the answer is no. The command line exits with 1."""


class StoreError(PtyscopeError):
    """The store cannot be opened, read or written."""


class StoreLockedError(StoreError):
    """Another program kept the store's write lock for too long."""


class DiskFullError(StoreError):
    """The disk did not take a write."""


class StoreDamagedError(StoreError):
    """SQLite found a page that it cannot read."""


class FormatError(PtyscopeError):
    """A file is not what it should be."""

    def __init__(self, name: str, line: int | None, cause: str) -> None:
        super().__init__(name, line, cause)
        self.cause = cause

    def __str__(self) -> str:
        name, line, cause = self.args
        return f"{name}, line {line}: {cause}" if line else f"{name}: {cause}"


class ReplayError(PtyscopeError):
    """A run is past a limit of the terminal."""


def is_the_users_error(failure: object) -> bool:
    """For a module's `__tracebackhide__`, which pytest calls with a test's failure.

    Our source says nothing about a wait that timed out, or a misspelt key. A crash still shows it.
    """
    return isinstance(getattr(failure, "value", None), PtyscopeError)
