"""The rules, in the order of their checks."""

from collections.abc import Iterable

from ...base.errors import PtyscopeError
from ...base.validation import suggestion
from ..rule import Rule
from . import (
    artifacts,
    broken_text,
    delivery,
    expectations,
    full_repaints,
    geometry,
    history,
    keys,
    modes,
    pixels,
    queries,
    renderer,
    replies,
    rows,
    size,
    steps,
    viewport,
)

RULES: tuple[type[Rule], ...] = (
    artifacts.ArtifactsValid,
    expectations.AsExpected,
    steps.RowsStable,
    renderer.GridMatchesCells,
    steps.MarkerVisible,
    steps.HistoryResumed,
    steps.ColumnsChanged,
    steps.PausePreserves,
    renderer.RendererMatches,
    geometry.StaleGeometry,
    steps.ResizeLag,
    rows.RowsLost,
    rows.RowsDuplicated,
    rows.HistoryWiped,
    rows.RowsOutOfOrder,
    rows.RowsLeftBehind,
    rows.RowsGarbled,
    modes.ModesLeftOn,
    replies.ReplyLeaked,
    size.SizeDegenerate,
    full_repaints.ScrollJump,
    full_repaints.Flicker,
    queries.QueryUnanswered,
    broken_text.BrokenText,
    delivery.BytesDelivered,
    history.HistoryKept,
    viewport.FitsContainer,
    pixels.PixelsMatch,
    viewport.ScrollKept,
    viewport.RowsUncovered,
    keys.InputDelivered,
)
NAMES = [rule.name for rule in RULES]
# What a sound program may be brought to draw by a wrong size.
ABOUT_LAYOUT = {
    *(name for name in NAMES if name.startswith("rows-")),
    *(rows.HistoryWiped.name, geometry.StaleGeometry.name, full_repaints.ScrollJump.name),
}
# What is judged from the bytes themselves, and not from the screen that they draw.
ABOUT_THE_BYTES = (
    modes.ModesLeftOn.name,
    replies.ReplyLeaked.name,
    full_repaints.Flicker.name,
    queries.QueryUnanswered.name,
    broken_text.BrokenText.name,
)
# What no recording of the PTY alone can show.
OF_A_RENDERER = set(NAMES[NAMES.index(delivery.BytesDelivered.name) :])


def check_the_names(names: Iterable[str]) -> None:
    for name in names:
        if name not in NAMES:
            raise PtyscopeError(f'unknown rule "{name}"{suggestion(name, NAMES)}')
