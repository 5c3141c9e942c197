"""Holds one driven session, and answers requests until it is stopped or forgotten."""

import json
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base.errors import PtyscopeError
from ...base.processes import ENDING_SIGNALS
from ...base.wording import counted
from ...store.events import TerminalOptions
from ...store.sqlite.database import live_folder
from ..live_run import WaitError
from ..rest import await_in_its_time, await_output, let_it_rest
from ..user import UserSession
from .client import Message, socket_name

if sys.platform == "win32":
    from .pipes import Server
else:
    from .sockets import Server

# Times in which the program sleeps. While it works, they do not run.
_ANSWERS_A_KEY, _ANSWERS_ESCAPE, _ANSWERS_A_RESIZE, _STARTS = 0.15, 0.7, 1.0, 2.0
_AT_REST, _AT_REST_AFTER_A_RESIZE = 0.06, 0.25
_LONGEST_UNREST = 2.0
_BETWEEN_LOOKS = 0.2


class Driven:
    def __init__(self, spec: Message) -> None:
        (columns, rows), options = spec["size"], TerminalOptions(**spec["options"])
        self.session = UserSession(
            spec["command"],
            store=spec["store"],
            name=spec["name"],
            size=(columns, rows),
            options=options,
        )
        self.name, self.is_stopped = spec["name"], False
        self.used_at, self.requests = time.monotonic(), set[int]()  # that are under way
        self._closing = threading.Lock()

    def answer(self, request: Message) -> Message:
        verb, failure = request.pop("verb"), None
        self.requests.add(threading.get_ident())
        try:
            getattr(self, f"_{verb}")(**request)
        except WaitError as error:
            failure = error.what
        except UnicodeEncodeError:
            return {"error": "the text is not UTF-8"}
        except PtyscopeError as error:
            return {"error": str(error)}
        finally:
            self.used_at = time.monotonic()
            self.requests.discard(threading.get_ident())
        session = self.session
        if session.exit_status is not None:
            self.close()
        with suppress(PtyscopeError):  # so that the next command finds all of it in the store
            session.flush()
        screen = session.screen(history=False).to_json()
        about = {"run": session.run_id, "name": self.name, "exit_status": session.exit_status}
        return about | {"failure": failure} | screen

    def close(self, reason: str | None = None) -> None:
        with self._closing:
            self.session.close(reason)

    def _start(self) -> None:
        session = self.session
        await_in_its_time(
            session, lambda: session.exit_status is not None or any(session.fingerprint()), _STARTS
        )
        self._rest(_AT_REST_AFTER_A_RESIZE)

    def _look(self) -> None:
        pass

    def _type(self, text: str, delay: float) -> None:
        self._act(lambda: self.session.type(text, delay))

    def _press(self, keys: list[str], delay: float) -> None:
        is_escape = self.session.bytes_of(keys[-1]) == "\x1b"
        self._act(
            lambda: self.session.press(*keys, delay=delay),
            _ANSWERS_ESCAPE if is_escape else _ANSWERS_A_KEY,
        )

    def _paste(self, text: str) -> None:
        self._act(lambda: self.session.paste(text))

    def _click(self, target: Any, button: str, timeout: float) -> None:
        self._act(lambda: self.session.click(target, button, timeout))

    def _scroll(self, direction: str, notches: int, at: str | None) -> None:
        self._act(lambda: self.session.scroll(direction, notches, at))

    def _resize(self, size: list[int]) -> None:
        self._act(
            lambda: self.session.resize(size[0], size[1]),
            _ANSWERS_A_RESIZE,
            _AT_REST_AFTER_A_RESIZE,
        )

    def _wait(
        self, text: str, regex: bool, gone: bool, new: bool, history: bool, timeout: float
    ) -> None:
        try:
            wanted = re.compile(text, re.MULTILINE) if regex else text
        except (re.error, OverflowError, RecursionError) as error:
            raise PtyscopeError(f"{text!r} is not a regular expression: {error}") from None
        if gone:
            self.session.wait_until_gone(wanted, timeout)
        else:
            self.session.wait_for(wanted, timeout, history, new=new)
        self._rest(_AT_REST)

    def _settle(self, timeout: float) -> None:
        self.session.wait_until_settled(timeout=timeout)

    def _exit(self, timeout: float) -> None:
        self.session.wait_for_exit(timeout)

    def _stop(self) -> None:
        self.close(None if self.session.exit_status is not None else "stopped")
        self.is_stopped = True

    def _act(
        self,
        act: Callable[[], None],
        answers_within: float = _ANSWERS_A_KEY,
        quiet: float = _AT_REST,
    ) -> None:
        began = time.monotonic()
        act()
        await_output(self.session, began, answers_within)
        self._rest(quiet)

    def _rest(self, quiet: float) -> None:
        let_it_rest(self.session, quiet, _LONGEST_UNREST, only_words=True)


def _serve(driven: Driven, path: Path, idle: float, announce: Callable[[], None]) -> None:
    """A run whose program has ended is closed at once. Its last screen can still be asked for."""

    def answer(request: bytes) -> bytes:
        answered = driven.answer(json.loads(request))
        if driven.is_stopped:
            path.unlink(missing_ok=True)
        return json.dumps(answered).encode() + b"\n"

    server = Server(path, answer)
    server.timeout, reason = _BETWEEN_LOOKS, "ended by a signal"
    try:
        announce()
        while not driven.is_stopped:
            server.handle_request()
            if driven.session.exit_status is not None:
                driven.close()
            if not path.exists() and not driven.is_stopped:
                reason = "its store was deleted"
                break
            if not driven.requests and time.monotonic() - driven.used_at > idle:
                reason = f"no command came for {counted(round(idle), 'second')}"
                break
    finally:
        path.unlink(missing_ok=True)
        driven.close(reason)
        server.server_close()


def main() -> None:
    def say(answer: Message) -> None:
        print(json.dumps(answer), flush=True)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    spec = json.loads(sys.stdin.readline())
    try:
        driven = Driven(spec)
    except PtyscopeError as error:
        say({"error": str(error)})
        return
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    path = live_folder(Path(spec["store"])) / socket_name(driven.session.run_id, driven.name)
    with driven.session:
        _serve(driven, path, spec["idle"], lambda: say(driven.answer({"verb": "start"})))


if __name__ == "__main__":
    main()
