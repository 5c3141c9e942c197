"""A run's events in a temporary file with no name, where any of them can be found at once."""

import pickle
import tempfile
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from ..base.errors import PtyscopeError
from .events import Event, Output

_AT_A_TIME = 256


class Spool:
    def __init__(self, events: Iterable[Event]) -> None:
        self._micros, self._ends = array("q"), array("q", [0])
        self._is_output = bytearray()
        self._seqs: dict[str, list[int]] = defaultdict(list)  # of each kind but output
        try:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            for seq, micros, payload in events:
                if isinstance(payload, Output):
                    data = payload.data
                else:
                    data = pickle.dumps(payload)
                    self._seqs[payload.kind].append(seq)
                self._is_output.append(isinstance(payload, Output))
                self._micros.append(micros)
                self._ends.append(self._ends[-1] + self._file.write(data))
            self._file.flush()
        except OSError as error:
            raise PtyscopeError(
                f"a large recording needs a temporary file, which failed: {error.strerror}; set TMPDIR"
            ) from None

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            with suppress(OSError):
                self._file.close()

    def __len__(self) -> int:
        return len(self._micros)

    def events(self, first: int, last: int | None) -> Iterator[Event]:
        ends, end = self._ends, len(self) if last is None else min(last + 1, len(self))
        for start in range(first, end, _AT_A_TIME):
            stop, offset = min(start + _AT_A_TIME, end), ends[start]
            self._file.seek(offset)
            block = self._file.read(ends[stop] - offset)
            for seq in range(start, stop):
                data = block[ends[seq] - offset : ends[seq + 1] - offset]
                payload = Output(data) if self._is_output[seq] else pickle.loads(data)
                yield Event(seq, self._micros[seq], payload)

    def of_kind(self, kinds: Collection[str]) -> Iterator[Event]:
        for seq in sorted(seq for kind in set(kinds) for seq in self._seqs.get(kind, ())):
            yield from self.events(seq, seq)
