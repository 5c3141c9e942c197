"""The hunt: it tries scenarios quickly, and believes only what a patient run shows again.

A quick trial waits for a few hundredths of a second of quiet, so it may look too early. Whatever it
finds is run again with the scenario's own settings, as `lab --scenario` would. If that shows nothing,
later trials wait longer.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count, islice
from random import Random

from ...audit.exact.references import family_of
from ...audit.exact.twin import are_at_rest
from ...audit.models.faults import DUPLICATED, LOST
from ...audit.run import Run
from ...audit.verdict import REFERENCES, Finding
from ...base.progress import Progress
from ..hosts.table import APP, NO_WINDOW
from ..references import Twin
from ..scenario import Reference, Scenario, Step
from .conversations import Conversation
from .edges import edges_of
from .shrinker import shrink
from .trial import Kind, Result, Subject, kind_of
from .variations import vary
from .workers import Workers

_QUIET_MS = {"program": 50, "agent": 200, "page": 300}
_MOST_QUIET_MS = 400
_PROGRAM_TIMEOUT = 30  # seconds for a wait in the first trial, unless the scenario says otherwise
_ENDS_WITHIN = 10  # seconds; a program that runs on is taken for one that never ends
_ALL_DISCARDED = 20  # trials, after which there is no hope
_SHRINKING_RUNS, _SHRINKING_SECONDS = 40, (30, 150)  # for each fault
_CHANCES = 3  # reruns for a fault of the first trial, since it may depend on timing
_RERUNS = {"program": 2, "agent": 4, "page": 2}  # that a shrunk scenario must all fail


@dataclass(frozen=True, slots=True)
class Budget:
    seed: int
    trials: int | None
    seconds: float | None
    jobs: int


@dataclass(slots=True, eq=False)
class Fault:
    finding: Finding
    result: Result  # of the patient run that showed it
    trial: int  # the number of the first that had it
    is_shrunk: bool = False


@dataclass(slots=True)
class Findings:
    """So far. They stay whole if the hunt is interrupted."""

    trials: int = 0
    discarded: int = 0
    why_discarded: str | None = None  # the first
    seconds: float = 0  # of the search
    faults: list[Fault] = field(default_factory=list[Fault])


class Hunt:
    def __init__(
        self,
        subject: Subject,
        is_given: bool,
        budget: Budget,
        say: Callable[[str], None],
        progress: Progress,
    ) -> None:
        """`is_given`: the steps of the subject's scenario are the user's."""
        self._subject, self._budget, self._say, self._progress = subject, budget, say, progress
        profile, conditions = subject.provider.profile, subject.conditions
        self._is_an_agent = bool(profile.account or profile.scripted)
        self._converses, self._is_given = self._is_an_agent and not is_given, is_given
        self._sort = (
            "page" if conditions.host != NO_WINDOW else "agent" if profile.account else "program"
        )
        self._base = conditions.scenario
        self._quiet_ms, self._usual_seconds = _QUIET_MS[self._sort], 0.0
        self._twins: list[Twin] = []
        self._confirming: dict[Future[Result], tuple[Finding, int, int]] = {}
        self._known: set[Kind] = set()
        self.findings = Findings()

    def run(self) -> None:
        with closing(Workers(self._budget.jobs)) as self._workers:
            self._search()
            for fault in self.findings.faults[:]:
                if fault in self.findings.faults and not fault.finding.accepted:
                    self._shrink(fault)
                    self._drop_what_is_the_same_as(fault)

    def _search(self) -> None:
        budget, began = self._budget, time.monotonic()
        deadline = began + (budget.seconds or math.inf)
        by_time = budget.trials is None
        total = math.ceil(budget.seconds or 0) if by_time else budget.trials or 0

        def ticks() -> Iterator[None]:
            shown = 0
            for _ in self._trials(deadline):
                self.findings.seconds = time.monotonic() - began
                done = min(int(self.findings.seconds) if by_time else self.findings.trials, total)
                yield from [None] * (done - shown)
                shown = done

        for _ in self._progress(ticks(), total, "hunting"):
            pass

    def _trials(self, deadline: float) -> Iterator[None]:
        """Yields whenever something may have happened."""
        scenarios = self._scenarios(self._first_trial())
        running: dict[Future[Result], int] = {}
        numbers = count(2)

        def may_go_on() -> bool:
            found, most = self.findings, self._budget.trials or math.inf
            is_hopeless = found.discarded == found.trials >= _ALL_DISCARDED
            return (
                time.monotonic() < deadline
                and found.trials + len(running) < most
                and not is_hopeless
            )

        while may_go_on() or running or self._confirming:
            while may_go_on() and len(running) + len(self._confirming) < self._workers.count:
                quick = self._quickly(next(scenarios))
                running[self._workers.submit(self._subject.try_with, quick, self._twins)] = next(
                    numbers
                )
            for done in wait([*running, *self._confirming], 0.5, FIRST_COMPLETED).done:
                if done in running:
                    self._take(done.result(), running.pop(done))
                else:
                    self._take_a_rerun(done.result(), *self._confirming.pop(done))
            yield
        yield

    def _first_trial(self) -> Result:
        subject, base = self._subject, self._base
        if not self._is_an_agent and "response_timeout" not in base.settings.changed:
            base = base.with_settings(response_timeout=_PROGRAM_TIMEOUT)
        if not (self._is_given or self._is_an_agent):
            base = self._for_a_bare_command(base)
        self._base = base = base.model_copy(update={"references": self._references_for(base)})
        if "twin" in base.references:
            twins = [self._workers.submit(subject.twin, base, lingers) for lingers in (False, True)]
            self._twins = [twin.result() for twin in twins]
        first = self._workers.submit(subject.try_with, base, self._twins).result()
        self._usual_seconds = first.seconds
        self._take(first, 1)
        return first

    def _for_a_bare_command(self, base: Scenario) -> Scenario:
        """Whether it ends by itself shows only by trying."""
        stays, ends = (base.with_steps([Step(action="start", until=u)]) for u in (None, "exited"))
        probe = self._workers.submit(self._subject.try_with, stays, ()).result()
        if next(probe.recording.of_kind("process-ended", "mark")).payload.kind != "mark":
            return ends
        if Run(probe.recording).screen("step-1").buffer == "alternate":
            return stays
        briefly = ends.with_settings(response_timeout=_ENDS_WITHIN)
        probe = self._workers.submit(self._subject.try_with, briefly, ()).result()
        return stays if probe.discarded else ends

    def _references_for(self, base: Scenario) -> tuple[Reference, ...]:
        if base.references and self._is_given:
            return base.references
        if self._is_an_agent:
            return ("document", "redraw") if base.has_replies else ("redraw",)
        hides = any(step.action == "submit-hidden" for step in base.steps)
        return ("redraw",) if hides else ("redraw", "twin")

    def _scenarios(self, first: Result) -> Iterator[Scenario]:
        edges, in_an_app = edges_of(first.recording), self._subject.conditions.host == APP
        for number in count():
            random = Random(f"{self._budget.seed}:{number}")
            if self._converses:
                yield Conversation(self._subject.provider, random, in_an_app).scenario(self._base)
            else:
                yield vary(self._base, edges, number, random, in_an_app)

    def _quickly(self, scenario: Scenario) -> Scenario:
        own, quiet_ms = scenario.settings, min(self._quiet_ms, scenario.settings.quiet_ms)
        timeout = (
            1 + 2 * self._usual_seconds if self._sort == "program" else 15 + self._usual_seconds
        )
        return scenario.with_settings(
            quiet_ms=quiet_ms,
            resize_lag_ms=own.resize_lag_ms
            if self._sort == "page"
            else min(own.resize_lag_ms, 2 * quiet_ms),
            settle_timeout=min(own.settle_timeout, 1 + quiet_ms / 100),
            response_timeout=min(own.response_timeout, timeout),
            ready_timeout=min(own.ready_timeout, 2 * timeout),
        )

    def _patiently(self, scenario: Scenario, found: Finding) -> Scenario:
        """With the settings that the user gave, and only the reference that this fault needs."""
        given = self._subject.conditions.scenario.settings
        varied = scenario.settings.model_dump(include={"size", "pace"})
        references = tuple(each for each in scenario.references if each == found.proof)
        patient = scenario.model_copy(update={"settings": given, "references": references})
        return patient.with_settings(**varied)

    def _bounded(self, scenario: Scenario) -> Scenario:
        """A rerun that cannot meet a wait must not take minutes to say so."""
        timeout = min(scenario.settings.response_timeout, 10 + 3 * self._usual_seconds)
        return scenario.with_settings(response_timeout=timeout)

    def _take(self, result: Result, number: int) -> None:
        findings = self.findings
        findings.trials += 1
        if result.discarded:
            findings.discarded += 1
            findings.why_discarded = findings.why_discarded or result.discarded
        for found in result.faults:
            waiting = {kind_of(each) for each, _, _ in self._confirming.values()}
            if kind_of(found) not in self._known | waiting and not self._doubts(found, number):
                again = self._bounded(self._patiently(result.scenario, found))
                self._rerun(again, found, number, _CHANCES if number == 1 else 1)

    def _doubts(self, found: Finding, number: int) -> bool:
        """The first trial has what is wrong at any size. What another size adds, the twin must show."""
        last = self._base.steps[-1].state
        twin_has_judged = are_at_rest([twin[last] for twin in self._twins if last in twin])
        is_inferred = found.proof not in REFERENCES and family_of(found.rule) in (DUPLICATED, LOST)
        return number > 1 and twin_has_judged and is_inferred

    def _rerun(self, scenario: Scenario, found: Finding, number: int, chances: int) -> None:
        rerun = self._workers.submit(self._subject.try_as_the_lab_would, scenario)
        self._confirming[rerun] = found, number, chances

    def _take_a_rerun(self, result: Result, first: Finding, number: int, chances: int) -> None:
        found = None if result.discarded else result.fault_like(first)
        if found is None:
            if chances > 1:
                self._rerun(result.scenario, first, number, chances - 1)
            else:
                self._quiet_ms = min(self._quiet_ms * 3 // 2, _MOST_QUIET_MS)
            return
        if kind_of(found) not in self._known:
            self._say(f"trial {number} has a fault: {found.rule}, proved by the {found.proof}")
            patient = result._replace(scenario=self._patiently(result.scenario, found))
            self.findings.faults.append(Fault(found, patient, number))
        self._known |= {kind_of(first), kind_of(found)}

    def _shrink(self, fault: Fault) -> None:
        least, most = _SHRINKING_SECONDS
        seconds = min(
            max(_SHRINKING_RUNS * fault.result.seconds / self._workers.count, least), most
        )
        deadline, tried = time.monotonic() + seconds, set[str]()

        def first_failing(proposals: Iterable[Scenario]) -> tuple[Scenario, Finding] | None:
            untried = (each for each in proposals if repr(each) not in tried)
            while time.monotonic() < deadline and (
                some := list(islice(untried, self._workers.count))
            ):
                job = self._subject.try_with_one_twin
                runs = [self._workers.submit(job, self._quickly(each)) for each in some]
                for scenario, result in zip(some, [run.result() for run in runs], strict=True):
                    tried.add(repr(scenario))
                    if not result.discarded and (found := result.fault_like(fault.finding)):
                        return scenario, found
            return None

        for _ in self._progress([None], 1, f"shrinking {fault.finding.rule}"):
            way = shrink(fault.result.scenario, fault.finding, first_failing)
            # The plainest may fail only by luck. Then one from halfway will do.
            for index in dict.fromkeys((len(way) - 1, len(way) * 2 // 3, len(way) // 3)):
                if index == 0 or self._adopt_if_it_always_fails(fault, way[index]):
                    break
        fault.is_shrunk = True

    def _drop_what_is_the_same_as(self, shrunk: Fault) -> None:
        """Two findings of one trial have one cause if the least that shows one also shows the other."""
        faults = self.findings.faults
        others = [each for each in faults if each is not shrunk]
        if any(
            each.is_shrunk and kind_of(each.finding) == kind_of(shrunk.finding) for each in others
        ):
            faults.remove(shrunk)  # without its resize it is one that is known
        for each in others:
            is_there = each.trial == shrunk.trial and shrunk.result.fault_like(each.finding)
            if is_there and not (each.is_shrunk or each.finding.accepted):
                faults.remove(each)

    def _adopt_if_it_always_fails(self, fault: Fault, scenario: Scenario) -> bool:
        scenario = scenario.renumbered()
        job, bounded = self._subject.try_as_the_lab_would, self._bounded(scenario)
        runs = [self._workers.submit(job, bounded) for _ in range(_RERUNS[self._sort])]
        results = [run.result() for run in runs]
        findings = [None if each.discarded else each.fault_like(fault.finding) for each in results]
        if findings[0] is None or None in findings:
            return False
        fault.finding, fault.result = findings[0], results[0]._replace(scenario=scenario)
        return True
