"""Sends one request to a driven run. It imports little, since every command pays for that.

A request and its answer are one line of JSON each. Only `drive start` makes a line to send them on.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base.errors import PtyscopeError
from ...store.sqlite.database import live_folder

if sys.platform == "win32":
    from .pipes import exchange
else:
    from .sockets import exchange

SUFFIX = ".drive"
LONGEST_NAME = 32  # bytes; a socket's whole path may have about a hundred
_SHORT_ID = 8
_WITH_A_HIDDEN_CONSOLE_OF_ITS_OWN = 0x0800_0000
Message = dict[str, Any]


def socket_name(run_id: str, name: str) -> str:
    return f"{run_id[:_SHORT_ID]}.{name.encode().hex()}{SUFFIX}"


def start(store: Path, name: str, spec: Message) -> Message:
    import subprocess

    if not 0 < len(name.encode(errors="replace")) <= LONGEST_NAME or not name.isprintable():
        raise PtyscopeError(f"a driven run needs a name of at most {LONGEST_NAME} bytes")
    if name in (each for _, each in _driven(store).values()):
        with suppress(_NoAnswerError):
            if ask(store, name, {"verb": "look"})["exit_status"] is None:
                raise PtyscopeError(
                    f'"{name}" is running; end it first with: ptyscope drive stop {name}'
                )
            ask(store, name, {"verb": "stop"})
    server = subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_WITH_A_HIDDEN_CONSOLE_OF_ITS_OWN if sys.platform == "win32" else 0,
    )
    assert server.stdin
    assert server.stdout
    with server.stdin as request, server.stdout as answer:
        request.write(_line(spec | {"store": str(store.absolute()), "name": name}))
        request.flush()
        server.returncode = 0  # it outlives this process, which so need not wait for it
        return _read(answer.readline(), name)


def ask(store: Path, run: str, request: Message) -> Message:
    """`run` is a name, the start of an id, or "last"."""
    driven = _driven(store)
    named = [path for path, (_, name) in driven.items() if name == run]
    by_id = [
        path for path, (short, _) in driven.items() if run[3:] and short.startswith(run[:_SHORT_ID])
    ]
    paths = named or by_id or (list(driven) if run == "last" else [])
    if not paths:
        others = ", ".join(name for _, name in driven.values())
        hint = (
            f"these are: {others}" if others else "start one with: ptyscope drive start NAME -- CMD"
        )
        raise PtyscopeError(f'no run "{run}" is being driven in {store}; {hint}')
    try:
        return _read(exchange(paths[-1], _line(request)), run)
    except (ConnectionRefusedError, FileNotFoundError):
        paths[-1].unlink(missing_ok=True)
        raise _NoAnswerError(run) from None


class _NoAnswerError(PtyscopeError):
    def __init__(self, run: str) -> None:
        super().__init__(
            f'the process that drove "{run}" has gone; what it recorded is in the store'
        )


def _driven(store: Path) -> dict[Path, tuple[str, str]]:
    """Each socket with its run's short id and name, the oldest first."""
    found: list[tuple[float, Path, tuple[str, str]]] = []
    for path in live_folder(store).glob(f"*{SUFFIX}"):
        with suppress(OSError, ValueError):
            (short, name), status = path.stem.split("."), path.stat()
            if sys.platform == "win32" or status.st_uid == os.getuid():
                found.append((status.st_mtime, path, (short, bytes.fromhex(name).decode())))
    return {path: run for _, path, run in sorted(found)}


def _line(message: Message) -> bytes:
    return json.dumps(message).encode() + b"\n"


def _read(line: bytes, run: str) -> Message:
    if not line:
        raise _NoAnswerError(run)
    answer = json.loads(line)
    if "error" in answer:
        raise PtyscopeError(answer["error"])
    return answer
