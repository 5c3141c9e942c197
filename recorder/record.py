"""Records a program used by hand, and drops marks into a recording from outside.

Nothing heavy is imported before the child has started.
"""

import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..base.errors import PtyscopeError, StoreError
from ..store.events import Mark, TerminalOptions
from ..store.sqlite.mailbox import send_mark
from ..store.sqlite.writer import UnsavedEventsError, Writer
from .pty.keys import Chord, KeysKept
from .pty.programs import exit_status, find_program

if sys.platform == "win32":
    from .interactive_on_windows import InteractiveRecorder
else:
    from .interactive import InteractiveRecorder


class Recorded(NamedTuple):
    run_id: str
    exit_status: int
    failure: str | None  # why the recording is incomplete


def record(
    command: Sequence[str],
    store: Path,
    name: str | None,
    size: tuple[int, int] | None,
    options: TerminalOptions,
    kept: KeysKept,
    mark_key: str | None,
    warn: Callable[[str], None],
) -> Recorded:
    find_program(command, os.environ, None)
    chord = Chord(mark_key) if mark_key else None
    writer = Writer(store, name, warn)
    failure = None
    # Once the program has ended, Ctrl-C must cost neither its exit status nor its last events.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda number, frame: writer.hurry())
    try:
        ended = InteractiveRecorder(command, writer, size, options, kept, chord).run()
    finally:
        try:
            writer.close()
        except UnsavedEventsError as error:
            failure = f"{error}{_rescue(writer, error)}"
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Python drops a handler while it exits
    return Recorded(writer.run_id, exit_status(ended), failure)


def drop_mark(store: Path, name: str, reference: str | None) -> tuple[str, int]:
    """Returns the run's id and the mark's seq, once the mark is in the store."""
    from ..store.sqlite.store_file import StoreFile, no_such_run

    with closing(StoreFile(store)) as opened:
        live = [run["id"] for run in opened.summaries() if run["status"] == "recording"]
        if reference is None and len(live) != 1:
            raise PtyscopeError(
                f"{len(live)} runs are being recorded in {store}"
                + ("; choose one with --run" if live else "")
            )
        recording = opened.find(reference or live[0])
        if recording is None:
            raise no_such_run(store, reference or "")
        run_id, before = recording.id, recording.last_seq
        send_mark(store, run_id, name)
        deadline = time.monotonic() + 10
        while time.monotonic() < deadline:
            for seq, _, mark in recording.as_it_is_now().of_kind(Mark.kind):
                if seq > before and (not name or mark == Mark(name)):
                    return run_id, seq
            time.sleep(0.02)
    raise PtyscopeError(f"the recorder of {run_id[:8]} has not stored the mark; is it stopped?")


def _rescue(writer: Writer, error: UnsavedEventsError) -> str:
    """Write the whole run to a file, beside the store or else in the temporary folder."""
    import tempfile

    from ..store.formats import event_lines
    from ..store.recording import StreamedRecording
    from ..store.sqlite.store_file import StoreFile

    if not error.events:
        return ""
    try:
        stored = StoreFile(writer.path).find(writer.run_id) if error.events[0].seq else None
    except StoreError:
        return ""
    last = error.events[0].seq - 1
    whole = StreamedRecording(
        lambda: chain(stored.events(last=last) if stored else (), error.events), writer.name, None
    )
    for folder in (writer.path.parent, None):
        path = None
        try:
            descriptor, path = tempfile.mkstemp(".jsonl", "ptyscope-unsaved-", folder)
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(event_lines.write(whole, warnings.warn))
            return f". All that was recorded is in {path}; `ptyscope import` reads it"
        except (OSError, StoreError):
            if path:
                Path(path).unlink()
    return ""
