"""Varies a given scenario: its size, and resizes between and inside its steps. It adds no key."""

from random import Random

from ..scenario import OF_THE_WINDOW, Action, Scenario, Step
from .edges import SMALLEST, Edges, Size

_MOMENTS_MS = (0, 30, 100, 250, 500)  # after a step has begun
_WAITS = ("until", "wait_for", "wait_ms", "confirm")


def vary(base: Scenario, edges: Edges, number: int, random: Random, in_an_app: bool) -> Scenario:
    """The first few only start at an edge. The states of the given steps keep their names."""
    starts = _first_sizes(edges)
    if number < len(starts):
        return base.with_settings(size=as_text(starts[number]))
    size = (
        edges.comfortable if random.random() < 0.4 else _some_size(edges.comfortable, edges, random)
    )
    varied, steps = base.with_settings(size=as_text(size)), list[Step]()
    places = [random.randrange(len(base.steps)) for _ in range(random.choice((0, 1, 1, 1, 2, 3)))]
    for index, step in enumerate(base.steps):
        resizes: list[Step] = []
        for _ in range(places.count(index)):
            size = _some_size(size, edges, random)
            resizes.append(Step(action="resize", size=as_text(size)))
        is_inside = step.until == "exited" or random.random() < 0.25
        if resizes and is_inside and step.action not in OF_THE_WINDOW and not step.approve:
            steps += _with_resizes_inside(step, resizes, random.choice(_MOMENTS_MS))
        else:
            steps += step, *resizes, *(moves_of_an_app(random) if in_an_app else ())
    return varied.with_steps(steps)


def moves_of_an_app(random: Random) -> list[Step]:
    moves: tuple[tuple[Action, ...], ...] = (
        ("hide", "show"),
        ("reattach",),
        ("maximize-card", "restore-card"),
    )
    chosen = random.sample(moves, random.choice((1, 2, 2)))
    return [Step(action=action) for move in chosen for action in move]


def as_text(size: Size) -> str:
    return f"{size[0]}x{size[1]}"


def _first_sizes(edges: Edges) -> list[Size]:
    columns, rows = edges.comfortable
    narrow = [(n, rows) for n in dict.fromkeys([*edges.columns[:3], 40, SMALLEST[0] + 4])]
    short = [(columns, n) for n in dict.fromkeys([*edges.rows[:4], SMALLEST[1]])]
    in_turn = sorted([*enumerate(narrow), *enumerate(short)], key=lambda each: each[0])
    return [size for _, size in in_turn]


def _some_size(size: Size, edges: Edges, random: Random) -> Size:
    """Another one. Often only its width differs, or only its height."""
    while True:
        columns, rows = edges.some_columns(random), edges.some_rows(random)
        other = random.choice(((columns, size[1]), (size[0], rows), (columns, rows)))
        if other != size:
            return other


def _with_resizes_inside(step: Step, resizes: list[Step], after_ms: int) -> list[Step]:
    """The step acts, the resizes come, and only then does it wait."""
    no_waits = dict.fromkeys(_WAITS) | {"state": "", "wait_ms": after_ms, "settle": False}
    waits = {name: getattr(step, name) for name in _WAITS}
    return [
        step.model_copy(update=no_waits),
        *(resize.model_copy(update={"settle": False}) for resize in resizes),
        Step(state=step.state, action="wait", settle=step.settle, **waits),
    ]
