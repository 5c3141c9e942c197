"""Tries a CLI's newest release, and tells what is new since the last time."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from ..audit.configuration import Configuration
from ..base.errors import PtyscopeError
from ..base.files import write_private
from ..base.processes import usable_cores
from ..base.progress import Progress
from ..base.text_files import read_json
from ..base.validation import Strict, validate
from ..corpus.tools import CorpusTools
from ..index.stores import Store
from .corpus_capture import capture_corpus
from .experiment import Conditions
from .hosts.table import NO_WINDOW
from .hunt.reports import keep
from .hunt.search import Budget, Hunt
from .hunt.subject import first_scenario, subject_of
from .hunt.trial import kind_of
from .providers.installer import locate
from .providers.profiles import choose, load_profiles
from .runner import Choice

ISSUE = "canary"  # under which a misread screen is in quarantine
MAIN_AGENTS = ("claude", "codex", "gemini", "opencode", "pi")
Kind = Literal["misread", "fault", "unconfirmed"]


@dataclass(slots=True)
class Problem:
    kind: Kind
    subject: str  # a state of the corpus scenario, or a fault's rule
    words: str
    identity: str  # the same for the same problem in another release
    files: list[Path] = field(default_factory=list[Path])  # fixtures, or a scenario and an issue


@dataclass(slots=True)
class Report:
    provider: str  # with its tag
    version: str | None = None
    previous: str | None = None  # the version of the last run
    screens: int = 0
    trials: int = 0
    new: list[Problem] = field(default_factory=list[Problem])
    known: int = 0
    error: str | None = None  # why it could not be tried, or not to the end

    @property
    def fails(self) -> bool:
        """A state that could not be confirmed proves nothing."""
        return any(problem.kind != "unconfirmed" for problem in self.new)


class _Seen(Strict):
    version: str | None = None
    problems: dict[str, str] = {}  # the subject, by the identity


class _Memory(Strict):
    providers: dict[str, _Seen] = {}


class Canary:
    def __init__(
        self,
        folder: Path,
        store: Path,
        tools: CorpusTools,
        configuration: Configuration,
        seconds: float,
        say: Callable[[str], None],
        progress: Progress,
    ) -> None:
        self._store, self._tools, self._configuration = store, tools, configuration
        self._seconds, self._say, self._progress = seconds, say, progress
        self._profiles, self._now = load_profiles(configuration.providers), datetime.now(UTC)
        self._files, self._path = folder / f"{self._now:%Y%m%d-%H%M%S}", folder / "seen.json"
        remembered: object = read_json(self._path) if self._path.exists() else {}
        self._seen = dict(validate(_Memory, remembered, str(self._path)).providers)

    def reports(self, specs: Sequence[str]) -> Iterator[Report]:
        """One that cannot be tried does not keep the others from it."""
        chosen = [choose(spec.strip(), None, self._profiles)[0] for spec in specs]
        for provider in chosen:
            self._tools.book.require(provider.profile.name)
        for provider in chosen:
            name, tag = provider.profile.name, provider.version or "latest"
            remembered_as = name if tag == "latest" or tag[0].isdigit() else f"{name}@{tag}"
            seen = self._seen.get(remembered_as, _Seen())
            report = Report(f"{name}@{tag}", previous=seen.version)
            found, judged = dict[str, Problem](), set[str]()
            try:
                report.version = locate(
                    provider._replace(version=tag), True, True, self._say
                ).version
                spec, mode = provider.file or name, f":{provider.mode}" * bool(provider.mode)
                self._capture(f"{spec}@{report.version}", report, found, judged)
                self._hunt(f"{spec}{mode}@{report.version}", report, found)
            except PtyscopeError as error:
                report.error = str(error)
            report.new = [problem for key, problem in found.items() if key not in seen.problems]
            report.known = len(found) - len(report.new)
            # A hunt need not meet a fault again, so only a screen that was judged counts as mended.
            kept = {key: subject for key, subject in seen.problems.items() if subject not in judged}
            problems = kept | {key: problem.subject for key, problem in found.items()}
            self._seen[remembered_as] = _Seen(
                version=report.version or seen.version, problems=problems
            )
            memory = _Memory(providers=self._seen).model_dump()
            write_private(self._path, [json.dumps(memory, indent=2).encode() + b"\n"])
            yield report

    def _capture(
        self, spec: str, report: Report, found: dict[str, Problem], judged: set[str]
    ) -> None:
        corpus, unconfirmed = self._files / "screens", set[str]()
        for name, path, words in capture_corpus(
            corpus,
            [spec],
            self._store,
            self._tools,
            self._configuration,
            ISSUE,
            self._say,
            self._progress,
        ):
            if name is None:
                report.error = report.error or words
                continue
            (judged if path else unconfirmed).add(name)
            report.screens += bool(path)
            if words and path:
                identity = f"{name} is misread as {path.parent.name}"
                problem = Problem("misread", name, f"the detector {words}", identity)
                found.setdefault(identity, problem).files.append(path)
            elif words:
                identity = f"{name} is not confirmed"
                found.setdefault(identity, Problem("unconfirmed", name, words, identity))
        judged -= unconfirmed
        if not {"idle", "working"} <= {name.partition(":")[0] for name in judged}:
            raise PtyscopeError(report.error or "no idle and no working screen could be confirmed")

    def _hunt(self, spec: str, report: Report, found: dict[str, Problem]) -> None:
        scenario = first_scenario(None, self._configuration.lab, of_an_agent=True)
        conditions = Conditions(scenario, self._store, scripted=True, host=NO_WINDOW)
        subject = subject_of(Choice([spec]), conditions, self._configuration, self._say)
        budget = Budget(self._now.toordinal(), None, self._seconds, usable_cores())
        hunt = Hunt(subject, False, budget, self._say, self._progress)
        hunt.run()
        report.trials = hunt.findings.trials - hunt.findings.discarded
        faults = [fault for fault in hunt.findings.faults if not fault.finding.accepted]
        with Store(self._store) as store:
            for kept in keep(faults, store, self._files / "faults"):
                finding = kept.fault.finding
                identity = " ".join(map(str, (subject.provider.label, *kind_of(finding))))
                files = [kept.scenario, kept.issue.path]
                found[identity] = Problem(
                    "fault", finding.rule, finding.explanation, identity, files
                )
        if not report.trials:
            raise PtyscopeError(
                f"no trial could be taken to its end: {hunt.findings.why_discarded}"
            )
