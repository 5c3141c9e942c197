"""Puts what the probe in a page reports into a run, as the renderer's side."""

import threading
import time
from collections import defaultdict
from dataclasses import replace
from typing import Any

from ...base.errors import PtyscopeError
from ...projection.sides.translation import as_the_renderers
from ...recorder.live_run import LiveRun
from ...store import events
from ...store.events import Observation, Payload
from ...store.formats.event_lines import PayloadReader

_MOST_WAITING = 100_000  # events of a terminal that is not followed


class ProbeLog:
    """A page may have several terminals. The events of each wait until it is followed in a run."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._run: LiveRun | None = None
        self._reader = PayloadReader()
        self._seqs: dict[int, int] = {}  # in the run, by the probe's
        self.terminal = ""
        self.failure: str | None = None
        self.observation: Observation | None = None
        self.observed_seq: int | None = None
        self.renderer: str | None = None
        self.size = (0, 0)
        self.last_bytes = b""  # that the terminal was given
        self.rows_since = 0.0

    def take(self, message: dict[str, Any]) -> None:
        """On the browser's thread, so a failure is kept for the lab's to raise."""
        terminal = message.get("terminal", "")
        with self._lock:
            if self._run and terminal == self.terminal:
                self._log(self._run, message)
            elif len(self._waiting[terminal]) < _MOST_WAITING:
                self._waiting[terminal].append(message)

    def options_of(self, terminal: str) -> events.TerminalOptions:
        """Those that it began with."""
        with self._lock:
            started = PayloadReader().read(self._waiting[terminal][0])
        assert isinstance(started, events.RunStarted)
        return started.options

    def written_to(self, terminal: str) -> bytes:
        """So far, while it is not followed."""
        with self._lock:
            writes = [each for each in self._waiting[terminal] if each["kind"] == "output"]
        return b"".join(getattr(PayloadReader().read(each), "data", b"") for each in writes)

    def follow(self, run: LiveRun, terminal: str) -> None:
        with self._lock:
            self._run, self.terminal = run, terminal
            self.last_bytes, self.observation, self._seqs = b"", None, {}
            for message in self._waiting.pop(terminal, ()):
                self._log(run, message)

    def _log(self, run: LiveRun, message: dict[str, Any]) -> None:
        try:
            payload = as_the_renderers(self._reader.read(message))
            if isinstance(payload, Observation):
                payload = replace(payload, parsed_seq=self._seqs.get(payload.parsed_seq, 0))
            if payload:
                self._seqs[message["seq"]] = seq = run.append(payload).seq
                self._note(payload, seq)
        except PtyscopeError as error:
            if not run.closed:
                self.failure = self.failure or f"the page's {message['kind']} failed: {error}"

    def _note(self, payload: Payload, seq: int) -> None:
        if isinstance(payload, events.RendererOutput):
            self.last_bytes = (self.last_bytes + payload.data)[-100:]
        elif isinstance(payload, events.RendererAttached | events.RendererResize):
            self.size = payload.columns, payload.rows
        elif isinstance(payload, events.RendererInfo):
            self.renderer = payload.renderer
        elif isinstance(payload, Observation):
            last, self.observation, self.observed_seq = self.observation, payload, seq
            if not last or (last.parser_rows, last.dom_rows) != (
                payload.parser_rows,
                payload.dom_rows,
            ):
                self.rows_since = time.monotonic()
