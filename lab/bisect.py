"""Finds the first release of a CLI that has a fault, by running the lab on as few as it can."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..audit.configuration import Configuration
from ..audit.rules.table import NAMES
from ..audit.run import Run
from ..base.errors import PtyscopeError, RefusedError
from ..base.progress import Progress
from ..base.validation import suggestion
from ..base.wording import counted
from ..corpus.detect.activity import StateOnly
from ..corpus.tools import CorpusTools
from ..index.stores import Store
from ..store.events import RunEnded
from .corpus_capture import labelled_states
from .experiment import COMPLETE, Conditions
from .providers.installer import locate, published_versions, tagged_version
from .providers.profiles import choose, load_profiles
from .runner import Choice, run_lab
from .scenario import Scenario

Verdict = Literal["good", "bad", "skipped"]
_Judge = Callable[[Run], tuple[Verdict, str]]


@dataclass(frozen=True, slots=True)
class Trial:
    version: str
    verdict: Verdict
    reason: str
    run: str | None = None  # its id; a release that cannot be installed has none
    reused: bool = False


@dataclass(slots=True)
class Bisection:
    """The releases from the good end to the bad one, and what is known of them."""

    versions: list[str]
    trials: dict[str, Trial] = field(default_factory=dict[str, Trial])

    @property
    def first_bad(self) -> Trial:
        return self._with("bad")[0]

    @property
    def last_good(self) -> Trial:
        return self._with("good")[-1]

    @property
    def between(self) -> list[str]:
        """Once the search is over, these are the skipped releases that may be the first bad one."""
        first, last = (self.versions.index(t.version) for t in (self.last_good, self.first_bad))
        return self.versions[first + 1 : last]

    @property
    def untried(self) -> list[str]:
        return [version for version in self.between if version not in self.trials]

    def next_to_try(self) -> str:
        """The middle of the longest untried stretch, since releases that do not start come in rows."""
        stretches: list[list[str]] = [[]]
        for version in self.between:
            if version in self.trials:
                stretches.append([])
            else:
                stretches[-1].append(version)
        longest = max(stretches, key=len)
        return longest[len(longest) // 2]

    def _with(self, verdict: Verdict) -> list[Trial]:
        tried = (self.trials[version] for version in self.versions if version in self.trials)
        return [trial for trial in tried if trial.verdict == verdict]


def by_rule(rule: str) -> _Judge:
    if rule not in NAMES:
        raise PtyscopeError(f'unknown rule "{rule}"{suggestion(rule, NAMES)}')

    def judged(run: Run) -> tuple[Verdict, str]:
        early = _why_it_ended_early(run)
        checks = [check for check in run.judge().checks if check.rule == rule]
        # A run that breaks off fails some rules just by that, at the state where it does.
        unfinished = {state.name for state in run.states() if state.step_error} | {"end"}
        checks = [check for check in checks if not (early and check.state in unfinished)]
        if failed := next((check for check in checks if check.outcome in ("fail", "warn")), None):
            return "bad", f"at {failed.state}: {failed.reason}"
        if early:
            return "skipped", early
        if not any(check.outcome == "pass" for check in checks):
            return "skipped", f"{rule} applied at no state ({checks[-1].reason})"
        return "good", f"{rule} passes"

    return judged


def by_detector(tools: CorpusTools, scenario: Scenario) -> _Judge:
    def judged(run: Run) -> tuple[Verdict, str]:
        agent, labelled = (
            run.recording.started.provider or "",
            labelled_states(run, scenario, tools),
        )
        confirmed = [(each, each.state) for each in labelled if each.state and not each.doubt]
        for each, state in confirmed:
            found = tools.detect(agent, state.view.text)
            if found.state != each.expected:
                return "bad", f"{each.name} reads as {found.state}"
            if each.reason not in (None, found.reason) and not isinstance(found, StateOnly):
                return "bad", f"{each.name} has the reason {found.reason or 'null'}"
        if early := _why_it_ended_early(run):
            return "skipped", early
        if not {"idle", "working"} <= {each.expected for each, _ in confirmed}:
            return "skipped", "no idle and no working screen could be confirmed"
        return "good", f"it reads {len(confirmed)} confirmed screens of {len(labelled)}"

    return judged


class Bisector:
    def __init__(
        self,
        spec: str,
        conditions: Conditions,
        judged: _Judge,
        configuration: Configuration,
        reuse: bool,
        say: Callable[[str], None],
        progress: Progress,
    ) -> None:
        self._provider, *others = choose(spec, None, load_profiles(configuration.providers))
        if others or self._provider.version:
            raise PtyscopeError(
                "--provider is NAME or NAME:MODE here, with one mode and no version"
            )
        self._spec, self._conditions, self._judged = spec, conditions, judged
        self._configuration, self._reuse, self._say, self._progress = (
            configuration,
            reuse,
            say,
            progress,
        )

    def releases(self, good: str, bad: str) -> Bisection:
        """Previews are left out. If `good` is the newer, the search is for the fix."""
        profile = self._provider.profile
        if profile.install is None:
            raise PtyscopeError(
                f"{profile.name} has no [install] recipe, so it has no releases to try"
            )
        published = published_versions(profile.install)
        releases = [version for version in published if "-" not in version] or published
        ends = [
            tagged_version(profile.install, end) or end.removeprefix("v") for end in (good, bad)
        ]
        for end in ends:
            if end not in published:
                known = f"its releases run from {releases[0]} to {releases[-1]}"
                raise PtyscopeError(f"npm has no {profile.install.package}@{end}; {known}")
        if ends[0] == ends[1]:
            raise PtyscopeError("--good and --bad are the same release")
        first, last = (published.index(end) for end in ends)
        span = published[min(first, last) : max(first, last) + 1]
        versions = [version for version in span if version in releases or version in ends]
        return Bisection(versions if first < last else versions[::-1])

    def search(self, bisection: Bisection) -> Iterator[Trial]:
        good, bad = bisection.versions[0], bisection.versions[-1]
        self._say(f"{len(bisection.versions)} releases from {good} to {bad}; first both ends")
        for version, due in ((good, "good"), (bad, "bad")):
            trial = bisection.trials[version] = self._try(version)
            yield trial
            if trial.verdict != due:
                what = "cannot be judged" if trial.verdict == "skipped" else f"is {trial.verdict}"
                raise RefusedError(f"--{due} {version} {what}, so choose another: {trial.reason}")
        while left := len(bisection.untried):
            runs = counted(math.ceil(math.log2(left + 1)), "more run")
            self._say(f"{counted(left, 'release')} left, which takes about {runs}")
            version = bisection.next_to_try()
            bisection.trials[version] = self._try(version)
            yield bisection.trials[version]

    def _try(self, version: str) -> Trial:
        name, store = f"bisect-{self._provider.label}@{version}", self._conditions.store
        run_id = earlier = self._earlier_run(store, name) if self._reuse else None
        if run_id is None:
            try:
                locate(self._provider._replace(version=version), True, True, self._say)
            except PtyscopeError as error:
                return Trial(version, "skipped", str(error))
            choice = Choice([f"{self._spec}@{version}"], name=name)
            (result,) = run_lab(
                choice, self._conditions, self._configuration, self._say, self._progress
            )
            run_id = result.outcome.run_id
        with Store(store) as opened:
            return Trial(version, *self._judged(opened.run(run_id)), run_id, reused=bool(earlier))

    def _earlier_run(self, store: Path, name: str) -> str | None:
        with Store(store) as opened:
            for summary in reversed(opened.runs()):
                is_whole = (
                    summary["status"] == "finished" and "interrupted" not in summary["end_reason"]
                )
                if summary["name"] == name and is_whole:
                    run = opened.run(summary["id"])
                    if _followed(run, self._conditions.scenario, self._conditions.host):
                        return run.id
        return None


def _followed(run: Run, scenario: Scenario, host: str) -> bool:
    plan = run.recording.started.lab
    settings = scenario.settings.model_dump(mode="json")
    return bool(
        plan
        and (plan.scenario, plan.host) == (scenario.name, host)
        and all(plan.settings.get(key) == value for key, value in settings.items())
        and plan.settings.get("steps") == scenario.digest
    )


def _why_it_ended_early(run: Run) -> str | None:
    ended = run.recording.event(run.recording.last_seq).payload
    if isinstance(ended, RunEnded) and ended.reason != COMPLETE:
        return f"it ended early, {ended.reason}"
    return None
