"""Collects a session's events, and stands in for the terminal where a program asks it something."""

from ptyscope.projection.terminal import Terminal
from ptyscope.store.events import Event, Input, Output, Resize, RunEnded, RunStarted
from ptyscope.store.recording import ListRecording

# A painter puts this right after its faulty bytes. It is never recorded.
FAULT_MARK = "\0"


class Tape:
    def __init__(self, random, columns, rows):
        self.random = random
        self.columns, self.rows = columns, rows
        self.events = [Event(0, 0, RunStarted(columns, rows))]
        self.micros = 0
        self.fault_seq = None
        self.fault_paint = None
        self._terminal = Terminal(columns=columns, rows=rows)
        self._played = 0

    def wait(self, shortest, longest):
        self.micros += round(self.random.uniform(shortest, longest) * 1e6)

    def write(self, text, pieces=1):
        """Record output, cut at arbitrary bytes into events a few milliseconds apart."""
        before_mark, mark, _ = text.partition(FAULT_MARK)
        data = text.replace(FAULT_MARK, "").encode()
        if not data:
            return
        cuts = sorted(self.random.sample(range(1, len(data)), min(pieces, len(data)) - 1))
        first = len(self.events)
        for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True):
            self.wait(0.0005, 0.004)
            self._add(Output(data[start:end]))
        if mark and self.fault_seq is None:
            offset = len(before_mark.encode())
            self.fault_seq = first + sum(cut < offset for cut in cuts)
            self.fault_paint = range(first, len(self.events))

    def press(self, key):
        self.wait(0.06, 0.25)
        self._add(Input(key.encode()))

    def resize(self, columns, rows):
        self.columns, self.rows = columns, rows
        self._add(Resize(columns, rows))

    def ask_cursor_row(self):
        """Record a query for the cursor's position and its answer. The top row is 0."""
        self.write("\x1b[6n")
        for event in self.events[self._played :]:
            if isinstance(event.payload, Output):
                self._terminal.feed(event.payload.data)
            elif isinstance(event.payload, Resize):
                self._terminal.resize(event.payload.columns, event.payload.rows)
        self._played = len(self.events)
        cursor = self._terminal.view(history=False).cursor
        self.wait(0.001, 0.003)
        self._add(Input(f"\x1b[{cursor.y + 1};{cursor.x + 1}R".encode(), source="terminal"))
        return cursor.y

    def finish(self, name):
        self.wait(0.3, 1)
        self._add(RunEnded())
        return ListRecording(self.events, name)

    def _add(self, payload):
        self.events.append(Event(len(self.events), self.micros, payload))
