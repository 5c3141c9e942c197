"""Makes a failing scenario plainer: fewer steps, a shorter text, and a usual size. It runs nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

from ...audit.verdict import Finding
from ...store.events import parse_size
from ..model.scripted import USUAL_PACE
from ..scenario import ReplyPart, Scenario, Step
from .edges import Size
from .variations import as_text

# Given some scenarios, returns the first that still has the fault, with its finding there.
FirstFailing = Callable[[Iterable[Scenario]], tuple[Scenario, Finding] | None]
_USUAL: Size = (80, 24)
_FEW_LINES, _SHORT_WINDOW = 10, 12


def shrink(scenario: Scenario, found: Finding, first_failing: FirstFailing) -> list[Scenario]:
    """Each scenario on the way, the plainest last."""
    way = [scenario]

    def take(proposals: Iterable[Scenario]) -> bool:
        nonlocal found
        failing = first_failing(each for each in proposals if each != way[-1] and _can_run(each))
        if failing:
            way.append(failing[0])
            found = failing[1]
        return bool(failing)

    def shorten_the_text() -> None:
        take(_only_around_the_fault(way[-1], found))
        length = len(_lines(way[-1])) // 2
        while length:
            if not take(_without_lines(way[-1], length)):
                length //= 2
            length = min(length, len(_lines(way[-1])) // 2)

    take(_up_to_the_fault(way[-1], found))
    take(_only_around_the_fault(way[-1], found))
    while take(_with_fewer_steps(way[-1])):
        pass
    shorten_the_text()
    if len(_lines(way[-1])) > _FEW_LINES and take(_in_a_short_window(way[-1])):
        shorten_the_text()
    while take(_with_fewer_steps(way[-1])):
        pass
    while take(_with_plainer_settings(way[-1])):
        pass
    return way


def _can_run(scenario: Scenario) -> bool:
    """No step may wait for a reply that is not there, or speak while one is held."""
    is_held = False
    for step in scenario.steps:
        if (step.action == "release" or step.move == "interrupt") and not is_held:
            return False
        if step.reply and is_held:
            return False
        holds = any(part.hold or part.hold_tool for part in step.reply or ())
        is_held = holds or (is_held and step.action != "release")
    return scenario.has_replies or "document" not in scenario.references


def _up_to_the_fault(scenario: Scenario, found: Finding) -> Iterator[Scenario]:
    states = [step.state for step in scenario.steps]
    state = found.state if found.state in states else found.state.removesuffix("-dialog")
    for end in range(states.index(state) + 1, len(states)) if state in states else ():
        yield scenario.with_steps(scenario.steps[:end])


def _with_fewer_steps(scenario: Scenario) -> Iterator[Scenario]:
    steps = scenario.steps
    for index, step in enumerate(steps):
        before, after = steps[:index], steps[index + 1 :]
        if step.reply and (step.until == "held" or step.approve or _is_retried(step)):
            yield scenario.with_steps([*before, _said_at_once(step), *_without_a_release(after)])
        if step.reply:
            yield scenario.with_steps([*before, *_without_a_release(after, step.until == "held")])
        if step.action == "resize" and step.size and step.size[0].isdigit():
            yield scenario.with_steps([*before, *after]).with_settings(size=step.size)
        if step.action == "wait" and before and not before[-1].settle and not before[-1].until:
            waits = step.model_dump(include={"state", "until", "wait_for", "wait_ms", "settle"})
            yield scenario.with_steps([*before[:-1], before[-1].model_copy(update=waits), *after])
    for index in reversed(range(1, len(steps))):
        if not steps[index].reply:
            yield scenario.with_steps([*steps[:index], *steps[index + 1 :]])


def _is_retried(step: Step) -> bool:
    return any(part.times for part in step.reply or ())


def _said_at_once(step: Step) -> Step:
    between = "" if step.until == "held" else "\n\n"
    reply = (ReplyPart(say=between.join(part.say or "" for part in step.reply or ())),)
    return step.model_copy(update={"reply": reply, "until": "finished", "approve": False})


def _without_a_release(steps: Sequence[Step], was_held: bool = True) -> list[Step]:
    first = next((step for step in steps if step.action == "release" and was_held), None)
    return [step for step in steps if step is not first]


def _lines(scenario: Scenario) -> list[str]:
    parts = (part for step in scenario.steps for part in step.reply or ())
    return [line for part in parts for line in (part.say or "").splitlines(keepends=True)]


def _keeping(scenario: Scenario, kept: Callable[[int], bool]) -> Scenario:
    """With only some lines of its text, by their place among all."""
    numbers = iter(range(len(_lines(scenario))))

    def shortened(part: ReplyPart) -> ReplyPart:
        lines = [line for line in (part.say or "").splitlines(keepends=True) if kept(next(numbers))]
        return part.model_copy(update={"say": "".join(lines) or None})

    def without_empty_parts(step: Step) -> Step:
        parts = tuple(map(shortened, step.reply or ()))
        reply = tuple(part for part in parts if part != ReplyPart()) or parts[:1]
        return step.model_copy(update={"reply": reply or None})

    return scenario.with_steps(map(without_empty_parts, scenario.steps))


def _only_around_the_fault(scenario: Scenario, found: Finding) -> Iterator[Scenario]:
    """The first block that has a line at fault, alone and then with its neighbours."""
    lines = _lines(scenario)
    blocks = list(accumulate(int(not line.strip()) for line in ["", *lines]))
    wanted = {word for line in found.lines for word in line.split() if len(word) > 4}
    hit = next((blocks[n] for n, line in enumerate(lines) if wanted & set(line.split())), None)
    for reach in (0, 1) if hit is not None else ():
        near = range((hit or 0) - reach, (hit or 0) + reach + 1)
        yield _keeping(scenario, lambda n, near=near: blocks[n] in near)


def _without_lines(scenario: Scenario, length: int) -> Iterator[Scenario]:
    for start in range(0, len(_lines(scenario)), length):
        gone = range(start, start + length)
        yield _keeping(scenario, lambda n, gone=gone: n not in gone)


def _in_a_short_window(scenario: Scenario) -> Iterator[Scenario]:
    """What has to outgrow the screen then takes fewer lines."""
    yield _with_sizes(scenario, lambda columns, rows: (columns, min(rows, _SHORT_WINDOW)))


def _with_plainer_settings(scenario: Scenario) -> Iterator[Scenario]:
    yield _with_sizes(scenario, lambda columns, rows: (columns, _USUAL[1]))
    yield _with_sizes(scenario, lambda columns, rows: (_USUAL[0], rows))
    yield scenario.with_settings(pace=USUAL_PACE)
    yield _with_sizes(scenario, lambda columns, rows: (max(round(columns, -1), 20), rows))


def _with_sizes(scenario: Scenario, change: Callable[[int, int], Size]) -> Scenario:
    def changed(size: str) -> str:
        return as_text(change(*parse_size(getattr(scenario.settings, size, size))))

    steps = (
        step.model_copy(update={"size": step.size and changed(step.size)})
        for step in scenario.steps
    )
    return scenario.with_steps(steps).with_settings(size=changed("size"))
