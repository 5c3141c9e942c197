"""pixels-match."""

from collections import Counter

from ...base.wording import counted
from ...projection.terminal import RowView
from ...store import events
from ...store.events import Event, Observation
from ..evidence import Evidence
from ..models.pictures import Cell, Picture
from ..models.renderer_side import RendererSide
from ..rule import Context, Rule
from ..tolerances import TOLERANCES
from ..verdict import Judgement
from .renderer import HIDDEN, without_an_observation


class PixelsMatch(Rule):
    """The picture is not that of the rows: text has no ink, ink has no text, or glyphs change on a redraw.

    It is judged from the stored screenshots, cell by cell, and never by the shape of a glyph, so any
    font will do. The cursor, concealed text and what the page lays over a part of the terminal are
    left out. A canvas is photographed again after a forced redraw, which shows glyphs from a stale atlas.
    """

    name = "pixels-match"
    party = "host"
    advice = (
        "Dispose of the WebGL add-on when its context is lost. Terminals with the same font share a "
        "texture atlas, so if you clear it for one, clear it for all."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._side = context.shared(RendererSide)
        self._observed: dict[int, Observation] = {}  # since the state before, by their seq
        self.has_work = context.has_a_renderer
        self._photographed: int | None = None

    def after(self, event: Event) -> None:
        payload = event.payload
        if isinstance(payload, Observation):
            self._observed[event.seq] = payload
        elif isinstance(payload, events.Screenshot):
            self._photographed = payload.observed_seq or max(self._observed, default=None)

    def judge(self, seen: Evidence) -> Judgement:
        since = [each for seq, each in self._observed.items() if seq >= (self._photographed or 0)]
        observed, self._observed = since[0] if since else None, {}
        shots = {image.target: image.png for image in seen.state.screenshots}
        if not seen.agreement.observations:
            return without_an_observation(seen)
        if observed and not observed.visible:
            return HIDDEN
        if not (observed and observed.screen and observed.card and "card" in shots):
            return Judgement.not_applicable("there is no screenshot of the terminal")
        if any(_looks_of(each) != _looks_of(observed) for each in since):
            return Judgement.not_applicable("the rows changed while they were photographed")
        picture = Picture.of(shots["card"], observed)
        if picture is None or not picture.cells:
            return Judgement.not_applicable("the screenshot shows no cell that can be read")
        for cell in _near_the_cursor(observed):
            picture.cells.pop(cell, None)
        hidden = {each.row for each in observed.hidden_rows or ()}
        picture.cells = {cell: box for cell, box in picture.cells.items() if cell[0] not in hidden}
        letters, blanks = self._cells_of(observed, picture)
        if not (letters or blanks):
            return Judgement.not_applicable("no cell is in plain view")
        redrawn = Picture.of(shots["redrawn"], observed) if "redrawn" in shots else None
        problem = redrawn and _other_glyphs(picture, redrawn)
        problem = problem or _no_ink(picture, letters) or _stray_ink(picture, blanks)
        if problem:
            return self.blame_the_host(seen, problem)
        return Judgement.passed(
            f"{counted(len(letters), 'letter')} have ink, and {len(blanks):,} blank cells none"
            + (", and a redraw changes nothing" if redrawn else "")
        )

    def _cells_of(self, observed: Observation, picture: Picture) -> tuple[list[Cell], list[Cell]]:
        """Those that must have ink, and those that must not. Other scripts may lack a font."""
        terminal = self._side.terminal
        styled = terminal.last_rows(observed.scrolled_back, styles=True)
        letters, used = list[Cell](), set[Cell]()
        for y, text in enumerate(observed.parser_rows):
            row = styled[y] if y < len(styled) and styled[y].text == text else None
            unseen, decorated = _by_their_styles(row)
            used.update((y, x) for x in decorated)
            if not text.isascii() and (self._side.unmodelled or row is None):
                used.update((y, x) for x in range(observed.columns))  # its widths are not known
                continue
            x = 0
            for character in text:
                width = terminal.text_width(character)
                if character.isascii() and character.isalnum() and x not in unseen:
                    letters.append((y, x))
                if character != " ":  # a glyph may reach into the cells around it
                    used.update(
                        (y + dy, x + dx) for dy in (-1, 0, 1) for dx in range(-1, width + 1)
                    )
                x += width
        if self._side.info.options.get("allowTransparency"):  # a picture may show through
            used.update(picture.cells)
        last = observed.columns - 2  # a scrollbar may lie over the last columns
        blanks = [cell for cell in picture.cells if cell not in used and cell[1] < last]
        return [cell for cell in letters if cell in picture.cells], blanks


def _looks_of(observed: Observation) -> object:
    return observed.parsed_seq, observed.scrolled_back, observed.screen, observed.covers


def _near_the_cursor(observed: Observation) -> list[Cell]:
    row = observed.cursor_y + observed.scrolled_back
    return [(row, observed.cursor_x + offset) for offset in (-1, 0, 1)]


def _by_their_styles(row: RowView | None) -> tuple[set[int], set[int]]:
    """The columns whose text need not show, and those that have a line through them even if blank."""
    unseen, decorated, x = set[int](), set[int](), 0
    for _, cells, style in row.spans if row else ():
        on_its_own_colour = style.foreground is not None and style.foreground == style.background
        may_be_the_background = style.foreground in (0, 15) and style.background is None
        if style.invisible or style.blink or on_its_own_colour or may_be_the_background:
            unseen.update(range(x, x + cells))
        if style.underline or style.strikethrough or style.overline:
            decorated.update(range(x, x + cells))
        x += cells
    return unseen, decorated


def _other_glyphs(picture: Picture, redrawn: Picture) -> str | None:
    changed = picture.differences_from(redrawn)
    if len(changed) < TOLERANCES.a_series:
        return None
    return f"{len(changed):,} cells changed on a forced redraw, from row {changed[0][0]} on"


def _no_ink(picture: Picture, letters: list[Cell]) -> str | None:
    in_all = Counter(row for row, _ in letters)
    bare = Counter(cell[0] for cell in letters if not picture.has_ink(cell))
    rows = [
        row
        for row, count in bare.items()
        if count >= TOLERANCES.a_series and 2 * count > in_all[row]
    ]
    if not rows:
        return None
    return f"there is no ink in {len(rows)} of {counted(len(in_all), 'row')} with text, from row {rows[0]} on"


def _stray_ink(picture: Picture, blanks: list[Cell]) -> str | None:
    inked = Counter(cell[0] for cell in blanks if picture.has_ink(cell))
    rows = [row for row, count in inked.items() if count > TOLERANCES.a_series]
    if not rows:
        return None
    cells = counted(sum(inked[row] for row in rows), "cell")
    return f"{cells} with no text have ink, from row {rows[0]} on"
