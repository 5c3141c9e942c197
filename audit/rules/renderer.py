"""The rules that hold a real renderer against the projection."""

from ...base.wording import counted
from ..evidence import Evidence
from ..models.renderer_side import RendererSide
from ..rule import Context, Rule
from ..verdict import Judgement

UNOBSERVED = Judgement.failed("the window reported nothing for this state")
HIDDEN = Judgement.not_applicable("the terminal is hidden")


class GridMatchesCells(Rule):
    """The screen's rectangle is not as large as its cells make it.

    It may be 2 px from columns × cell width, and from rows × cell height. More means that the host
    stretches or cuts the terminal, which blurs text and misplaces clicks.
    """

    name = "grid-matches-cells"
    advice = "Do not scale or stretch the terminal's element. Change its font size, and fit it."

    def judge(self, seen: Evidence) -> Judgement:
        observed = seen.state.observation
        if observed is None or not seen.agreement.observations:
            return without_an_observation(seen)
        screen, cell = observed.screen, observed.cell
        if not (observed.visible or (screen and screen.width)):
            return HIDDEN
        if screen is None or cell is None:
            return (
                UNOBSERVED
                if seen.was_promised("observations")
                else Judgement.not_applicable("nothing was measured")
            )
        width, height = observed.columns * cell.width, observed.rows * cell.height
        measured = f"{screen.width:g}x{screen.height:g}"
        sizes = f"the screen is {measured} px and its cells make {width:g}x{height:g}"
        off = max(abs(screen.width - width), abs(screen.height - height))
        fits = off <= seen.plan.grid_tolerance_px
        return Judgement.passed(sizes) if fits else self.blame_the_host(seen, sizes)


class RendererMatches(Rule):
    """The DOM, the renderer's buffer and the projection do not show the same rows.

    Each observation is compared with the projection at the event that the renderer had parsed. In a
    two-sided run that is the projection of what the renderer got. Where the terminal does what the
    projection cannot model, such as widths by grapheme cluster, a difference is not judged.
    """

    name = "renderer-matches"
    advice = (
        "Change the terminal only through its public methods, and resize it only once the writes before "
        "have been parsed."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._side = context.shared(RendererSide)

    def judge(self, seen: Evidence) -> Judgement:
        agreement, observed = seen.agreement, seen.state.observation
        if observed is None or not agreement.observations:
            return without_an_observation(seen)
        if agreement.problem and self._side.unmodelled:
            return Judgement.not_applicable(self._side.unmodelled)
        if problem := agreement.problem or agreement.dom_problem:
            return (
                self.blame_the_host(seen, problem)
                if self._side.two_sided
                else Judgement.failed(problem)
            )
        drawn = observed.visible and observed.dom_rows is not None
        parts = "DOM, buffer and projection" if drawn else "buffer and projection (no DOM is drawn)"
        return Judgement.passed(
            f"{parts} agree in {counted(agreement.observations, 'observation')}"
        )


def without_an_observation(seen: Evidence) -> Judgement:
    if seen.was_promised("observations"):
        return UNOBSERVED
    if seen.state.observation:
        return Judgement.not_applicable("nothing was observed since the state before")
    return Judgement.not_applicable("there is no window")
