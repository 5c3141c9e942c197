"""Saves a replay now and then, so that a later one can start from there.

A checkpoint is compressed JSON. History is cut into blocks that are named by their content, so
checkpoints share it, and all of them together grow no faster than the run.
"""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice, repeat
from typing import NamedTuple

from ..store.events import Event, Output, Resize
from .replay import Replay
from .terminal import Row, snapshot

FORMAT = 3
SPACING = 1 << 19  # the work between two checkpoints, in bytes of output
_EVENT_COST = 64
_ROWS_REWRITTEN = 5000  # for each spacing; after a resize all of history is stored again
_BLOCK_ROWS = 2000
_REPLAY = ("seq", "micros", "drawn_seq", "drawn_micros", "mid_frame")


class Checkpoint(NamedTuple):
    seq: int
    state: bytes
    blocks: dict[str, bytes]  # those that no earlier checkpoint of the same pass has stored


class Checkpointer:
    def __init__(self, replay: Replay, keep: Callable[[Checkpoint], None]) -> None:
        self._replay, self._keep = replay, keep
        self._work_so_far, self._was_resized = self._work, False  # at the last checkpoint
        self._digests: dict[tuple[int, int], str] = {}  # of whole blocks, by epoch and number

    def along(self, events: Iterable[Event]) -> Iterator[Event]:
        """Pass events on to the replay. Where checkpoints fall depends on the events alone."""
        for event in events:
            if isinstance(event.payload, Output) and event.payload.data:
                if self._is_due():
                    self._keep(self.save())
                    self._work_so_far, self._was_resized = self._work, False
            elif isinstance(event.payload, Resize):
                self._was_resized = True
            yield event

    @property
    def _work(self) -> int:
        return self._replay.terminal.stream.fed + self._replay.seq * _EVENT_COST

    def _is_due(self) -> bool:
        """Never within a series, so that a pass that starts here skims as the whole one does."""
        replay, work = self._replay, self._work - self._work_so_far
        if work < SPACING or replay.in_a_series:
            return False
        rewritten = len(replay.terminal.machine.normal.history) if self._was_resized else 0
        return work >= SPACING * rewritten // _ROWS_REWRITTEN

    def save(self) -> Checkpoint:
        replay = self._replay
        buffer = replay.terminal.machine.normal
        rows = list(buffer.history)
        oldest = buffer.scrolled - len(rows)
        digests: dict[tuple[int, int], str] = {}
        names: list[str] = []
        new: dict[str, bytes] = {}
        skipped = 0
        for start in range(oldest - oldest % _BLOCK_ROWS, buffer.scrolled, _BLOCK_ROWS):
            digest = self._digests.get((buffer.epoch, start))
            whole = digest is not None or oldest <= start <= buffer.scrolled - _BLOCK_ROWS
            if digest is None:
                block = rows[max(start - oldest, 0) : start - oldest + _BLOCK_ROWS]
                packed = snapshot.pack_rows(block).encode(errors="surrogatepass")
                digest = hashlib.sha256(packed).hexdigest()[:32]
                new[digest] = zlib.compress(packed, 1)
            elif start < oldest:
                skipped = oldest - start
            if whole:
                digests[buffer.epoch, start] = digest
            names.append(digest)
        self._digests = digests
        state = {
            "format": FORMAT,
            "replay": {name: getattr(replay, name) for name in _REPLAY},
            "terminal": snapshot.save(replay.terminal),
            "blocks": names,
            "skipped": skipped,
            "history_rows": len(rows),
        }
        # Pens may be numbered as surrogates, which JSON's escapes would join in pairs.
        text = json.dumps(state, ensure_ascii=False).encode(errors="surrogatepass")
        return Checkpoint(replay.seq, zlib.compress(text, 1), new)


def resume(
    saved: bytes, blocks: Callable[[list[str]], Mapping[str, bytes]] | None
) -> Replay | None:
    """The replay that a checkpoint holds, or None if it is damaged or of another format.

    Without `blocks`, history has its length but no content. That loads at once, and the screen
    stays right up to the next resize.
    """
    try:
        state = json.loads(_unpack(saved))
        if state["format"] != FORMAT:
            return None
        history: Iterable[Row] = repeat(Row(), state["history_rows"])
        if blocks:
            found = blocks(state["blocks"])
            unpacked = (snapshot.unpack_rows(_unpack(found[name])) for name in state["blocks"])
            history = islice(chain.from_iterable(unpacked), state["skipped"], None)
        replay = Replay(snapshot.restore(state["terminal"], history))
        for name in _REPLAY:
            setattr(replay, name, state["replay"][name])
    except (zlib.error, ValueError, LookupError, TypeError):
        return None
    return replay


def _unpack(data: bytes) -> str:
    return zlib.decompress(data).decode(errors="surrogatepass")
