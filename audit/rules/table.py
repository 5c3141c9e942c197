"""The rules, in the order of their checks."""

from ..rule import Rule
from . import (
    artifacts,
    broken_text,
    full_repaints,
    geometry,
    modes,
    queries,
    renderer,
    replies,
    rows,
    size,
    steps,
)

RULES: tuple[type[Rule], ...] = (
    artifacts.ArtifactsValid,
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
)
NAMES = [rule.name for rule in RULES]
