"""Finds a program, and says how it ended. This is the same on every system."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...base.errors import PtyscopeError
from ...store.events import ProcessEnded

_ALLOWED_ENVIRONMENT = (
    *("TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "NO_COLOR", "FORCE_COLOR"),
    *("LANG", "LC_ALL", "LC_CTYPE", "SHELL", "CI"),
)


def allowed(environment: Mapping[str, str]) -> dict[str, str]:
    """The part of an environment that may be stored."""
    return {name: environment[name] for name in _ALLOWED_ENVIRONMENT if name in environment}


def find_program(command: Sequence[str], environment: Mapping[str, str], cwd: Path | None) -> str:
    if not command or not command[0]:
        raise PtyscopeError("there is no command to run; put it after --")
    if cwd and not cwd.is_dir():
        raise PtyscopeError(f"{cwd} is not a folder")
    is_a_path = "/" in command[0] or os.sep in command[0]
    name = str((cwd or Path()).absolute() / command[0]) if is_a_path else command[0]
    found = shutil.which(name, path=environment.get("PATH", os.defpath))
    if found is None:
        problem = "is not executable" if Path(name).is_file() else "command not found"
        raise PtyscopeError(f"{command[0]}: {problem}")
    return found


def exit_status(ended: ProcessEnded) -> int:
    return 128 + ended.signal if ended.signal else ended.exit_code or 0


def describe_end(ended: ProcessEnded) -> str:
    if ended.signal:
        return f"the program was killed by signal {ended.signal}"
    return f"the program exited with {ended.exit_code}"
