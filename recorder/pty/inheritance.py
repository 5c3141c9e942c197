"""What a child inherits from us: all that we were started with, and nothing that Python added."""

import os
import signal
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

# Python ignores the first two for itself. `script` gives its child the default for SIGTERM.
_NEVER_IGNORED = {signal.SIGPIPE, signal.SIGXFSZ, signal.SIGTERM}


@dataclass(frozen=True, slots=True)
class SignalState:
    """The signals that are blocked, and those that are ignored."""

    blocked: frozenset[int]
    ignored: frozenset[int]

    @classmethod
    def current(cls) -> "SignalState":
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [])
        ignored = (n for n in signal.valid_signals() if signal.getsignal(n) == signal.SIG_IGN)
        return cls(frozenset(blocked), frozenset(ignored))

    def give_to_this_process(self) -> None:
        """For a forked child. Our handlers would run in it until exec, and write to its PTY."""
        for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
            ignored = number in self.ignored and number not in _NEVER_IGNORED
            signal.signal(number, signal.SIG_IGN)  # drops one that is pending
            if not ignored:
                signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, self.blocked)


@contextmanager
def signals_blocked() -> Generator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def environment() -> dict[str, str]:
    """Ours, without the LC_CTYPE that Python sets for itself in the C locale (PEP 538)."""
    variables = dict(os.environ)
    with suppress(OSError):
        given = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
        variables.pop("LC_CTYPE", None)
        for entry in given:
            name, _, value = entry.partition("=")
            if name == "LC_CTYPE":
                variables[name] = value
    return variables


def descriptors() -> list[int]:
    """Those above stderr that we were handed, such as a shell's `<(...)` or make's job server."""
    handed: list[int] = []
    with suppress(OSError):
        for entry in list(Path("/dev/fd").iterdir()):
            with suppress(OSError):
                if int(entry.name) > 2 and os.get_inheritable(int(entry.name)):
                    handed.append(int(entry.name))
    return handed
