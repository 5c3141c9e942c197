"""Lets a recorded program be suspended, as it can be under a shell.

The kernel drops SIGTSTP for an orphaned process group, and the group of a session's leader is one.
So a small *monitor* leads the session, as a shell would, and runs the program as its foreground job.
It tells the recorder when that stops, and ends as that does.
"""

import os
import resource
import signal
from contextlib import suppress
from typing import NoReturn

_PID_BYTES = 4


class Monitor:
    """The recorder's end of the monitor's pipe: the program's pid, and then a byte for each stop."""

    def __init__(self) -> None:
        self.descriptor, self.writing_end = os.pipe()

    def fork_the_program(self) -> None:
        """In the session's leader, with all signals blocked. It returns only in the program."""
        if program := os.fork():
            _watch(program, self.writing_end)
        os.setpgid(0, 0)
        os.tcsetpgrp(0, os.getpid())
        os.write(self.writing_end, os.getpid().to_bytes(_PID_BYTES))

    def program_pid(self) -> int:
        """Once the program has started."""
        return int.from_bytes(os.read(self.descriptor, _PID_BYTES))

    def take_the_stops(self) -> None:
        """When the pipe is readable, the program has stopped."""
        os.read(self.descriptor, 512)

    def close(self) -> None:
        os.close(self.descriptor)
        os.close(self.writing_end)


def suspend_our_job() -> None:
    """Stop as Ctrl-Z would have stopped us. With no shell to take over, this returns at once."""
    handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    os.killpg(0, signal.SIGTSTP)
    signal.signal(signal.SIGTSTP, handler)


def _watch(program: int, pipe: int) -> NoReturn:
    def hang_up(*_: object) -> None:
        """A terminal that closes tells only the session's leader."""
        os.killpg(program, signal.SIGHUP)
        os.killpg(program, signal.SIGCONT)

    try:
        os.closerange(0, pipe)
        os.closerange(pipe + 1, min(resource.getrlimit(resource.RLIMIT_NOFILE)[0], 1 << 20))
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGHUP, hang_up)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])
        while os.WIFSTOPPED(status := os.waitpid(program, os.WUNTRACED)[1]):
            with suppress(OSError):
                os.write(pipe, b"!")
        if os.WIFSIGNALED(status):
            _die_of(os.WTERMSIG(status))
        os._exit(os.WEXITSTATUS(status))
    finally:
        os._exit(1)  # this is a copy of the recorder, and must never go on as one


def _die_of(number: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if number != signal.SIGKILL:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    os.kill(os.getpid(), number)
