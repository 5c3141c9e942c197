"""Resizes a buffer: height first, then the cursor is clamped, then lines are wrapped anew.

The line that holds the cursor is skipped unless `reflow_cursor_line` is set. The cursor keeps its
row on screen rather than its place in the text, which is why programs that count rows to erase
their last paint leave copies behind.
"""

from dataclasses import dataclass

from .buffer import Buffer
from .cells import Glyphs
from .machine import Options
from .row import Row
from .wrapping import Rewrap


@dataclass(slots=True)
class _Page:
    """Near history and the screen as one list, while they are rearranged."""

    buffer: Buffer
    rows: list[Row]
    base: int  # the index of the screen's first row
    above: int  # the rows of history that are too far up to be part of it
    rewrap: Rewrap
    skip_cursor_line: bool

    def holds_cursor(self, first: int, end: int) -> bool:
        return self.skip_cursor_line and first <= self.base + self.buffer.y < end


def resize(buffer: Buffer, columns: int, rows: int, glyphs: Glyphs, options: Options) -> None:
    reflows, cursor_line = buffer.reflows and options.reflow, options.reflow_cursor_line
    old_columns, old_rows = buffer.columns, buffer.rows
    buffer.columns, buffer.rows, buffer.bottom = columns, rows, rows - 1
    if rows + buffer.scrollback > buffer.capacity:
        buffer.capacity, buffer.origin = rows + buffer.scrollback, 0
    history, rewrap = buffer.history, Rewrap(old_columns, columns, glyphs)
    if reflows:
        # So many lines stay out of view, whatever is pulled down or joined.
        history.set_aside(rewrap, near=rows + old_rows + 2, screen=old_rows, room=buffer.scrollback)
    else:
        history.gather()
    near = list(history.near)
    page = _Page(buffer, near + buffer.screen, len(near), history.far_rows, rewrap, not cursor_line)
    gained_above = history.resize_the_far_lines(rewrap)
    # An unused alternate buffer keeps its capacity, so after shrinking it has room for history.
    if page.rows:
        if not reflows:
            _hide_or_show_cells(page)
        _change_height(page, old_rows, pulls_history=not options.windows_pty)
        if reflows and columns > old_columns:
            _widen(page, -gained_above)
        elif reflows and columns < old_columns:
            _narrow(page)
            if history.has_far_lines_that_wrap:
                lowest = history.far_rows + page.base + rows - 1
                buffer.saved_y = min(buffer.saved_y + gained_above, lowest)
        if not buffer.reflows:  # its ring of rows may have overflowed, and then the screen wraps
            turn = page.base % rows
            page.rows = page.rows[turn:] + page.rows[:turn]
        base = max(min(page.base, len(page.rows) - rows), 0)
        buffer.screen = page.rows[base : base + rows]
        buffer.screen += [Row() for _ in range(rows - len(buffer.screen))]
        del page.rows[base:]
    buffer.replace_near_history(page.rows)
    buffer.extend_tabs()


def _change_height(page: _Page, old_rows: int, pulls_history: bool) -> None:
    buffer, rows = page.buffer, page.rows
    change = buffer.rows - old_rows
    below_cursor = old_rows - 1 - buffer.y
    pulled = 0
    if change > 0:
        pulled = min(change, page.base) if pulls_history and not below_cursor else 0
        rows += [Row() for _ in range(change - pulled)]
        page.base -= pulled
        del rows[: max(len(rows) - buffer.capacity, 0)]
    elif change < 0:
        destroyed = min(-change, below_cursor)  # even if they hold text
        del rows[len(rows) - destroyed :]
        page.base += -change - destroyed
    capacity = buffer.rows + buffer.scrollback
    if capacity < buffer.capacity:
        buffer.capacity, buffer.origin = capacity, 0
        if (excess := len(rows) - capacity) > 0:
            del rows[:excess]
            page.base = max(page.base - excess, 0)
            buffer.saved_y = max(buffer.saved_y - excess, 0)
    buffer.x = min(buffer.x, buffer.columns - 1)
    buffer.y = min(buffer.y, buffer.rows - 1) + pulled
    buffer.saved_x = min(buffer.saved_x, buffer.columns - 1)
    buffer.top = 0


def _hide_or_show_cells(page: _Page) -> None:
    columns = page.buffer.columns
    for row in page.rows:
        if columns > page.rewrap.old_columns:
            row.cut(columns)
        elif columns < page.rewrap.old_columns:
            row.pad(page.rewrap.old_columns)


def _widen(page: _Page, removed_above: int) -> None:
    buffer, rows = page.buffer, page.rows
    kept: list[Row] = []
    done = end = 0
    for index in [index for index, row in enumerate(rows) if row.wrapped and index]:
        if index < end:
            continue
        first, end = index - 1, index + 1
        while end < len(rows) and rows[end].wrapped:
            end += 1
        if page.holds_cursor(first, end):
            continue
        kept += rows[done:first]
        kept += page.rewrap.widened(rows[first:end])
        done = end
    kept += rows[done:]
    removed = len(rows) - len(kept)
    from_history = min(removed, page.base)
    page.base -= from_history
    buffer.y = max(buffer.y - (removed - from_history), 0)
    buffer.saved_y = max(buffer.saved_y - removed - removed_above, 0)
    page.rows = kept + [Row() for _ in range(buffer.rows - len(kept))]


def _narrow(page: _Page) -> None:
    buffer, rows, columns = page.buffer, page.rows, page.buffer.columns
    length = len(rows)  # falls as rows are pushed off the bottom
    inserts: list[tuple[int, list[Row]]] = []  # from the bottom up
    inserted = 0
    first = len(rows)
    suspects = [i for i, row in enumerate(rows) if row.wrapped or len(row.cells) >= columns]
    for last in reversed(suspects):
        if last >= first:
            continue
        if page.rewrap.fits(rows[last]):
            continue
        first = last
        while first and rows[first].wrapped:
            first -= 1
        if page.holds_cursor(first, last + 1):  # the cursor may have moved down already
            continue
        line = rows[first : last + 1]
        wrapped = page.rewrap.narrowed(line)
        added = len(wrapped) - len(line)
        if added > 0:
            inserts.append((last + 1, wrapped[len(line) :]))
            inserted += added
        length = _make_room(page, added, length, inserted)
    for index in suspects:
        rows[index].cut(columns)
    if inserts:
        page.rows = _overflow(buffer, _merge(rows[:length], inserts), inserts)


def _make_room(page: _Page, added: int, length: int, inserted: int) -> int:
    """Move the cursor or the screen for rows that a line gained. Returns the new length."""
    buffer = page.buffer
    used = buffer.y if page.base == 0 and buffer.y != length - 1 else length
    for _ in range(added - max(used + added - buffer.capacity, 0)):
        if page.base == 0 and buffer.y < buffer.rows - 1:
            buffer.y += 1
            length -= 1  # the bottom row is destroyed, text or not
        elif page.base == 0 or page.base < min(buffer.capacity, length + inserted) - buffer.rows:
            page.base += 1
    buffer.saved_y = min(buffer.saved_y + added, page.above + page.base + buffer.rows - 1)
    return length


def _merge(rows: list[Row], inserts: list[tuple[int, list[Row]]]) -> list[Row]:
    merged: list[Row] = []
    done = 0
    for at, new in reversed(inserts):
        merged += rows[done:at]
        merged += new
        done = at
    return merged + rows[done:]


def _overflow(buffer: Buffer, rows: list[Row], inserts: list[tuple[int, list[Row]]]) -> list[Row]:
    """Drop the oldest rows of an overfull buffer.

    xterm.js keeps its rows in a ring. When the cut falls among the rows that one line gained, it
    writes those before the cut too, and they land on the bottom of the screen.
    """
    excess = len(rows) - buffer.capacity
    if excess <= 0:
        return rows
    kept = rows[excess:]
    for _, new in inserts:
        if kept[0] in new:
            spilled = new[: new.index(kept[0])]
            for back, row in enumerate(reversed(spilled[-len(kept) :]), start=1):
                if back <= buffer.origin:
                    kept[-back] = row
            break
    return kept
