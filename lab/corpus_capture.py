"""Runs real CLIs through the corpus scenario, and files what they showed."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..audit.configuration import Configuration
from ..audit.run import Run
from ..base.errors import RefusedError
from ..base.progress import Progress
from ..corpus.detect.activity import ACTIVITIES, Activity, Reason
from ..corpus.detect.timeline import Period
from ..corpus.fixtures.additions import DuplicateFixtureError, FixtureLabel
from ..corpus.fixtures.captures import capture_of
from ..corpus.fixtures.layout import activity
from ..corpus.tools import CorpusTools
from ..index.stores import Store
from ..projection.states import State
from .experiment import Conditions
from .hosts.table import NO_WINDOW
from .providers.profiles import choose, load_profiles
from .runner import Choice, run_lab
from .scenario import Scenario, load_scenario

SIZES = {"wide": "110x36", "narrow": "38x32"}


class Labelled(NamedTuple):
    """A state of the corpus scenario that is named ACTIVITY:SCENARIO."""

    name: str
    expected: Activity
    reason: Reason | None
    state: State | None  # None if the run never got there
    doubt: str | None  # why it cannot be taken for what its name says


class Captured(NamedTuple):
    """What became of a state: a fixture, or a problem."""

    name: str | None  # None if it concerns the whole run
    path: Path | None = None
    problem: str | None = None  # of a fixture, how the detector misreads it


def capture_corpus(
    corpus: Path,
    specs: Sequence[str],
    store: Path,
    tools: CorpusTools,
    configuration: Configuration,
    issue: str | None,
    say: Callable[[str], None],
    progress: Progress,
) -> Iterator[Captured]:
    profiles = load_profiles(configuration.providers)
    providers = [(spec, choose(spec, "both", profiles)) for spec in specs]
    for _, (provider, *_) in providers:
        tools.book.require(provider.profile.name)
    for spec, in_each_mode in providers:
        profile, usual = in_each_mode[0].profile, choose(spec, None, profiles)[0].mode
        other = next((each.mode for each in in_each_mode if each.mode != usual), usual)
        for (width, size), mode in zip(SIZES.items(), (usual, other), strict=True):
            scenario = load_scenario("corpus", {"size": size})
            conditions = Conditions(scenario, store, scripted=True, host=NO_WINDOW)
            choice = Choice([spec], mode=mode, name=f"corpus-{profile.name}-{width}", install=True)
            for outcome, audit in run_lab(choice, conditions, configuration, say, progress):
                if outcome.failure:
                    yield Captured(None, problem=f"{audit.name} ended early, {outcome.failure}")
                with Store(store) as opened:
                    run = opened.run(outcome.run_id)
                    yield from file_states(corpus, run, scenario, width, tools, issue, say)


def file_states(
    corpus: Path,
    run: Run,
    scenario: Scenario,
    width: str,
    tools: CorpusTools,
    issue: str | None,
    say: Callable[[str], None],
) -> Iterator[Captured]:
    """Each state becomes a fixture, or is named with the reason why not."""
    agent, labelled = run.recording.started.provider or "", labelled_states(run, scenario, tools)
    for name, expected, reason, state, doubt in labelled:
        if state is None:
            continue
        try:
            if doubt:
                raise RefusedError(doubt)
            capture = capture_of(run, state.seq)
            redacted = tools.make(capture, agent, (), False, corpus)
            buffer = "alt" if state.view.buffer == "alternate" else "inline"
            label = FixtureLabel(
                agent,
                expected,
                f"{name.partition(':')[2]}-{buffer}-{width}",
                issue=issue,
                may_be_right=True,
                states_a_reason=bool(reason) or expected != "blocked",
                reason=reason,
            )
            yield Captured(name, *tools.add(corpus, capture, redacted, label))
        except DuplicateFixtureError as error:
            say(f"{run.name} at {name} is left out: {error}")
        except RefusedError as error:
            yield Captured(name, problem=f"{run.name} at {name} is not filed: {error}")
    if unreached := [each.name for each in labelled if each.state is None]:
        yield Captured(None, problem=f"{run.name} never reached {', '.join(unreached)}")


def labelled_states(run: Run, scenario: Scenario, tools: CorpusTools) -> list[Labelled]:
    started = run.recording.started
    states = {state.name: state for state in run.states()}
    reasons: dict[str, Reason | None] = {step.state: step.reason for step in scenario.steps}
    periods = tools.timeline(started.provider or "", run)
    names = started.lab.states if started.lab else ()
    found: list[Labelled] = []
    for name, following in zip(names, [*names[1:], ""], strict=False):
        word, _, rest = name.partition(":")
        if word in ACTIVITIES and rest:
            state, expected, reason = states.get(name), activity(word), reasons.get(name)
            doubt = _doubt(state, expected, periods) if state else "it was never reached"
            if reason == "retrying" and (following not in states or states[following].step_error):
                doubt = doubt or "not confirmed: it did not go on to the answer"
            found.append(Labelled(name, expected, reason, state, doubt))
    return found


def _doubt(state: State, expected: Activity, periods: list[Period]) -> str | None:
    """The lab's own, or else the program's. No program reports on its pickers and viewers."""
    if state.step_error or not state.running:
        return state.step_error or "the program had ended"
    if state.name.endswith("background-shell"):  # some count that as work, and we do not
        return None
    now = next((period for period in reversed(periods) if period.seq <= state.seq), None)
    if now and expected in ("idle", "working") and now.reported not in (None, expected):
        return f"not confirmed: the program's {now.reported_by} says {now.reported}"
    return None
