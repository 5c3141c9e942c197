"""What a report shows, gathered in one replay: frames, states, and each finding before and after."""

import base64
import io
from bisect import bisect_left
from collections import defaultdict
from typing import Any

from ...projection.identity import key_of
from ...projection.render.palette import BACKGROUND, FOREGROUND, colors, font_css
from ...projection.replay import Follower, Replay
from ...projection.sequences import SequenceReader, meaning, prints_text, spell
from ...projection.states import State, StateCollector
from ...projection.terminal import RowView, Style
from ...store.events import Event, LabPlan, Output, Resize
from ...store.recording import Recording
from ..verdict import Audit, Finding

_MOST_FRAMES, _MOST_STATES, _MOST_FINDINGS = 600, 100, 40
_HISTORY_SEARCHED, _MOST_ROWS_SHOWN = 2000, 70
_PIECES_AROUND = 8


class Gatherer(Follower):
    """Rows and styles are listed once and named by number, and a long run's frames are sampled."""

    def __init__(self, replay: Replay, recording: Recording, audit: Audit) -> None:
        self._replay, self._recording, self._audit = replay, recording, audit
        self._stride = recording.last_seq // _MOST_FRAMES
        self._styles: dict[Style, int] = {}
        self._rows: dict[tuple[tuple[str, int, int], ...], int] = {}
        self._frames: list[dict[str, Any]] = []
        self._states: list[dict[str, Any]] = []
        self._resizes: list[dict[str, Any]] = []
        self._findings = [found.model_dump() | {"place": found.place} for found in audit.findings]
        self._wanted: dict[int, list[tuple[int, str]]] = defaultdict(list)
        for index, found in enumerate(audit.findings[:_MOST_FINDINGS]):
            self._wanted[found.seq - 1].append((index, "before"))
            self._wanted[found.shown_seq].append((index, "after"))
        replay.follow(self, StateCollector(replay, recording.started.lab, self._state))

    def after(self, event: Event) -> None:
        payload = event.payload
        if isinstance(payload, Resize):
            size = f"{payload.columns}x{payload.rows}"
            self._resizes.append(
                {"seq": event.seq, "seconds": event.seconds, "size": size, "lag": None}
            )
        elif isinstance(payload, Output) and payload.data:
            last = self._resizes[-1] if self._resizes else None
            if last and last["lag"] is None and prints_text(payload.data):
                last["lag"] = round((event.seconds - last["seconds"]) * 1000, 1)
            if self._frames and event.seq - self._frames[-1]["seq"] > 2 * self._stride + 20:
                self._keep_frame()  # a flood leaves no gap for a frame to end in
        for index, side in self._wanted.pop(event.seq, ()):
            self._findings[index][side] = self._panel(self._audit.findings[index])
            self._keep_frame(even_if_unchanged=True)

    def frame(self) -> None:
        if not self._frames or self._replay.drawn_seq - self._frames[-1]["seq"] > self._stride:
            self._keep_frame()

    def data(self) -> dict[str, Any]:
        self._keep_frame()
        for found, listed in zip(self._audit.findings, self._findings, strict=True):
            listed["lines"], listed["line_count"] = found.lines[:200], len(found.lines)
            listed["seconds"] = (
                self._recording.event(found.seq).seconds if "before" in listed else None
            )
            listed["bytes"] = self._decoded(found) if "before" in listed else []
        started = self._recording.started
        return {
            **self._audit.model_dump(exclude={"findings", "counts"}),
            "command": started.command,
            "started_at": started.started_at,
            "seconds": self._replay.micros / 1e6,
            "lag_limit": (started.lab or LabPlan()).resize_lag_ms,
            "styles": [_css(style) for style in self._styles],
            "rows": list(self._rows),
            "frames": self._frames,
            "states": self._states,
            "resizes": self._resizes,
            "findings": self._findings,
        }

    def _keep_frame(self, even_if_unchanged: bool = False) -> None:
        replay = self._replay
        terminal = replay.terminal
        frame = {
            "seq": replay.drawn_seq,
            "seconds": replay.drawn_micros / 1e6,
            "columns": terminal.columns,
            "rows": [self._number(row) for row in terminal.last_rows(0, styles=True)],
        }
        if self._frames and self._frames[-1]["seq"] == frame["seq"]:
            self._frames[-1] = frame
        elif even_if_unchanged or not self._frames or self._frames[-1]["rows"] != frame["rows"]:
            self._frames.append(frame)

    def _state(self, state: State) -> None:
        listed: dict[str, Any] = {
            "name": state.name,
            "seq": state.seq,
            "seconds": state.micros / 1e6,
        }
        if len(self._states) < _MOST_STATES:
            self._keep_frame()
            terminal = self._replay.terminal
            back = state.observation.scrolled_back if state.observation else 0
            rows = terminal.last_rows(back, styles=True)[: terminal.rows]
            images = [image.png for image in state.screenshots if image.target == "window"]
            listed |= {"columns": terminal.columns, "rows": [self._number(row) for row in rows]}
            listed["image"] = _embedded(images[0]) if images else None
        self._states.append(listed)

    def _panel(self, found: Finding) -> dict[str, Any]:
        """The screen, and the rows of history that hold the finding's lines. None is a gap."""
        terminal = self._replay.terminal
        rows = terminal.last_rows(_HISTORY_SEARCHED, styles=True)
        top = len(rows) - terminal.rows
        keys = [key_of(line) for line in found.lines[:500]]
        whole, joined = set(keys), "\n".join(keys)
        hits: dict[int, int] = {}  # 1 for one of the lines, and 2 from where a copy of them starts
        seen: set[str] = set()
        again = False
        for y, row in enumerate(rows):
            key = key_of(row.text)
            if key and (key in whole or (len(key) > 7 and key in joined)):
                again = again or (key in seen and keys[0].startswith(key))
                hits[y] = 2 if again else 1
                seen.add(key)
        near = sorted({y + step for y in hits for step in (-1, 0, 1) if 0 <= y + step < top})
        seam = bisect_left(near, next((y for y, hit in hits.items() if hit == 2), 0))
        start = max(seam - _MOST_ROWS_SHOWN // 2, 0)
        shown = [*near[start : start + _MOST_ROWS_SHOWN], *range(top, len(rows))]
        listed: list[tuple[int, int, bool] | None] = []
        for previous, y in zip([-1, *shown], shown, strict=False):
            if y > previous + 1:
                listed.append(None)
            listed.append((self._number(rows[y]), hits.get(y, 0), y < top))
        return {"seq": self._replay.seq, "columns": terminal.columns, "rows": listed}

    def _decoded(self, found: Finding) -> list[dict[str, Any]]:
        payload = self._recording.event(found.seq).payload
        pieces = list(SequenceReader().read(payload.data)) if isinstance(payload, Output) else []
        at = max(
            (index for index, piece in enumerate(pieces) if piece.offset <= found.offset), default=0
        )
        return [
            {
                "offset": p.offset,
                "sequence": spell(p.text),
                "meaning": meaning(p.text),
                "guilty": p is pieces[at],
            }
            for p in pieces[max(at - _PIECES_AROUND // 2, 0) : at + _PIECES_AROUND]
        ]

    def _number(self, row: RowView) -> int:
        listed = tuple(
            (span.text, span.cells, self._styles.setdefault(span.style, len(self._styles)))
            for span in row.spans
        )
        return self._rows.setdefault(listed, len(self._rows))


def _css(style: Style) -> str:
    front, back = colors(style)
    rules: list[str] = []
    if front != FOREGROUND:
        rules.append(f"color:{front}")
    if back != BACKGROUND:
        rules.append(f"background:{back}")
    return ";".join(filter(None, [*rules, font_css(style)]))


def _embedded(png: bytes) -> str | None:
    """Drawn anew and smaller, so that the file stays light and holds nothing but pixels."""
    from PIL import Image

    small = io.BytesIO()
    try:
        with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
            image.thumbnail((1100, 1100))
            image.convert("RGB").save(small, "webp", quality=70, method=1)
    except Exception:  # the audit has said so already
        return None
    return "data:image/webp;base64," + base64.b64encode(small.getvalue()).decode()
