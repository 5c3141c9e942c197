"""Runs real CLIs through the corpus scenario, and files what they showed."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ...recorder.lab.providers.profiles import choose, load_profiles
from ...recorder.lab.scenario import load_scenario
from ...store.base.errors import RefusedError
from ..stores import Store
from .configuration import Configuration
from .corpus import CorpusTools
from .lab import NO_WINDOW, Choice, Conditions, run_lab
from .progress import Progress

_SIZES = {"wide": "110x36", "narrow": "38x32"}


def capture_corpus(
    corpus: Path,
    specs: Sequence[str],
    store: Path,
    tools: CorpusTools,
    configuration: Configuration,
    issue: str | None,
    say: Callable[[str], None],
    progress: Progress,
) -> Iterator[Path | RefusedError]:
    profiles = load_profiles(configuration.providers)
    providers = [(spec, choose(spec, None, profiles)[0].profile) for spec in specs]
    for _, profile in providers:
        tools.book.require(profile.name)
    for spec, profile in providers:
        other = next((mode for mode in profile.modes if mode != profile.default_mode), None)
        for (width, size), mode in zip(_SIZES.items(), (profile.default_mode, other), strict=True):
            scenario = load_scenario("corpus", {"size": size})
            conditions = Conditions(scenario, store, scripted=True, host=NO_WINDOW)
            choice = Choice([spec], mode=mode, name=f"corpus-{profile.name}-{width}", install=True)
            for outcome, audit in run_lab(choice, conditions, configuration, say, progress):
                with Store(store) as opened:
                    suffix = "-".join(filter(None, (audit.mode, width)))
                    yield from tools.add_marks(corpus, opened.run(outcome.run_id), suffix, issue)
                if outcome.failure:
                    yield RefusedError(f"{audit.name} ended early, {outcome.failure}")
