"""One fault as an issue in Markdown, with the files that go beside it."""

import gzip
import html
import shlex
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from ...base.credentials import masked_command
from ...base.errors import PtyscopeError, RefusedError
from ...base.wording import counted
from ...projection.render.png import to_png
from ...projection.render.svg import to_svg
from ...projection.sides.translation import sides_of
from ...projection.timeline.encoding import Styles
from ...store.events import RendererInfo, RunStarted, Screenshot
from ..explain.scrub.messages import without_recorded_text
from ..explain.scrub.scrubber import scrub_each_side
from ..options import DEFAULTS, AuditOptions
from ..run import Run
from ..verdict import REFERENCES, Audit, Finding
from .drawing import as_a_screen
from .headlines import HEADLINES
from .markdown import block, code, folded_away, prose
from .pictures import Pictures
from .problems import advice_for, advice_on, decoded, problems_of
from .reproduction import failing_cast, recipe_of
from .stage import Stage
from .states import checks_by_state

_MOST_LINES, _LONGEST_LINE = 20, 200
_LARGEST_INLINE = 20_000  # bytes of a file; GitHub takes 65,536 characters for a whole issue
_PROOFS = {
    "document": "A scripted model sent the text, so it is known what should stand.",
    "redraw": "The program itself draws it otherwise when it is made to draw again.",
    "twin": "The same steps lead to other lines in a terminal that has room for all.",
}


def fault_to_report(audit: Audit, rule: str | None, seq: int | None) -> Finding:
    """The gravest. A failing check that has no finding is made into one."""
    for problem in problems_of(audit, checks_by_state(audit)):
        found, check = problem.finding, problem.check
        if check:
            found = Finding(
                rule=check.rule,
                severity="error" if problem.is_an_error else "warning",
                kind="state",
                lines=[],
                seq=check.seq,
                offset=0,
                sequence="state",
                explanation=f"{check.reason[:1].upper()}{check.reason[1:]}.",
                advice=advice_on(check.rule),
                state=check.state,
                shown_seq=check.seq,
            )
        if found and rule in (None, found.rule) and seq in (None, found.seq):
            return found
    such = "such " if rule or seq is not None else ""
    raise RefusedError(f"the run has no {such}fault to write an issue about; see `ptyscope audit`")


def is_our_own_script(started: RunStarted) -> bool:
    """Whether the lab wrote all of a run's text. In an app, the user's shell has its say too."""
    plan = started.lab
    if plan is None or plan.host == "app" or "--" in plan.arguments:
        return False
    return plan.scripted or started.provider == "sample"


class Issue:
    def __init__(
        self,
        run: Run,
        audit: Audit,
        found: Finding,
        path: Path,
        chosen: AuditOptions = DEFAULTS,
        scrub: bool | None = None,
        budget: float = 30,
    ) -> None:
        """It writes nothing. Unless `scrub` says, it keeps the scenario and scrubs what is not ours."""
        self._run, self._audit, self._found, self._chosen = run, audit, found, chosen
        self._started, self.path = run.recording.started, path
        self.files: dict[Path, bytes] = {}
        self.is_scrubbed = not is_our_own_script(self._started) if scrub is None else scrub
        scenario = self._beside("scenario.toml").name
        self.recipe = None if scrub else recipe_of(run.recording, scenario, self.is_scrubbed)
        explanation, (stands, should_stand) = self._explanation(), self._rows_as_text()
        self.gist = [explanation, *stands, *should_stand]
        title, due = HEADLINES.get(found.rule, (found.rule, "The audit finds no such fault."))
        parts = [
            f"# {self._title(title)}",
            "## What happened",
            explanation,
            f"![The rows at fault]({quote(self._picture().name)})",
            *stands,
            "## What should have happened",
            " ".join(filter(None, (due, _PROOFS.get(found.proof or "")))),
            *should_stand,
            *self._cause(),
            "## How to reproduce it",
            *self._reproduction(budget),
            "## Versions",
            "\n".join(f"- {name}: {value}" for name, value in self._versions()),
            self._footnote(),
        ]
        self.files[path] = ("\n\n".join(parts) + "\n").encode()

    def _title(self, title: str) -> str:
        started, found = self._started, self._found
        if found.resize_seq is not None and "resize" not in title:
            title += " after a resize"
        if started.provider_version and found.party != "host":
            return f"{prose(f'{started.provider} {started.provider_version}')}: {title}"
        return title[0].upper() + title[1:]

    def _explanation(self) -> str:
        found = self._found
        times = f" It happened {counted(found.repeats, 'time')}." * (found.repeats > 1)
        doubt = " This is a warning: it may be meant." * (found.severity == "warning")
        return prose(self._said(found.explanation)) + times + doubt

    def _rows_as_text(self) -> tuple[list[str], list[str]]:
        """What stands, and then what should, each with its caption."""
        found = self._found
        if self.is_scrubbed:
            return [], []
        if found.proof in REFERENCES:
            due = f"{REFERENCES[found.proof]}:"
            return ["What stands:", _listed(found.shown)], [due, _listed(found.expected)]
        return (["The lines concerned:", _listed(found.lines)] if found.lines else []), []

    def _picture(self) -> Path:
        run, found = self._run, self._found
        if found.kind == "state" and not self.is_scrubbed:
            for _, _, shot in run.recording.of_kind(Screenshot.kind):
                if isinstance(shot, Screenshot) and (shot.state, shot.target) == (
                    found.state,
                    "window",
                ):
                    return self._keep("rows.png", shot.data)
        stage, styles = Stage(sides_of(run.recording), run.options), Styles()
        pictures = Pictures(stage, styles)
        states = (check.seq for check in self._audit.checks if check.seq >= found.seq)
        first = found.model_copy(update={"occurrences": found.occurrences[:1]})
        if self.is_scrubbed and found.occurrences:  # a reference would be nothing but x's
            first.expected = []
        planned = pictures.of(first, next(states, found.shown_seq))
        picture = planned[0] if planned else pictures.of_a_screen(found.shown_seq)
        stage.play(run.tracker("drawing"))
        if self.is_scrubbed:
            sides = scrub_each_side(run, self._chosen, self._audit)
            pictures.stage_for_the_scrubbed(sides, run.options).play(run.tracker("drawing"))
        screen = as_a_screen(picture, styles, run.options.unicode)
        try:
            return self._keep("rows.png", to_png(screen))
        except PtyscopeError:  # this machine has no font
            return self._keep("rows.svg", to_svg(screen).encode())

    def _cause(self) -> Iterator[str]:
        found = self._found
        pieces = list(decoded(self._run.recording, found, self.is_scrubbed))
        advice = advice_for(found)
        if pieces or advice:
            yield "## The cause"
        if pieces:
            seconds = self._run.recording.event(found.seq).seconds
            what = "The host's fault begins" if found.proof == "sides" else "It goes wrong"
            yield f"{what} at the arrow, {seconds:.2f} s into the run (its event {found.seq}):"
            width = max(len(piece["sequence"]) for piece in pieces)
            yield block(
                f"{'->' if piece.get('guilty') or piece.get('begins') else '  '} "
                f"{piece['sequence']:{width}}  {piece['meaning']}".rstrip()
                for piece in pieces
            )
        if advice:
            yield f"A likely fix: {prose(advice[0].lower() + advice[1:])}"

    def _reproduction(self, budget: float) -> Iterator[str]:
        found, recipe = self._found, self.recipe
        if recipe:
            file = self._keep("scenario.toml", recipe.scenario.encode())
            yield f"With ptyscope, this runs the program itself, and reports {code(found.rule)}:"
            yield block([recipe.command], "sh")
            yield self._inline(file, "toml")
            if recipe.is_masked:
                yield "Put your own text where `***` stands for a secret."
        cast = failing_cast(self._run, found, self._chosen, self.is_scrubbed, budget)
        if cast is None:
            why = "Scrubbing takes away" if self.is_scrubbed else "An asciicast cannot hold"
            yield f"No recording comes with this. {why} what proves this fault."
            return
        if len(cast.content) <= _LARGEST_INLINE:
            file = self._keep("shrunk.cast" if cast.is_shrunk else "whole.cast", cast.content)
        else:  # GitHub takes this as an attachment
            name = "shrunk.cast.gz" if cast.is_shrunk else "whole.cast.gz"
            file = self._keep(name, gzip.compress(cast.content, mtime=0))
        what = "the run, cut down to what the fault needs" if cast.is_shrunk else "the whole run"
        yield f"This asciicast is {what}. Its audit reports {code(found.rule)}, with no program needed:"
        yield block([shlex.join(["ptyscope", "audit", file.name])], "sh")
        yield self._inline(file, "json")

    def _inline(self, file: Path, language: str) -> str:
        """GitHub takes neither kind of file as an attachment."""
        content = self.files[file]
        if file.suffix == ".gz" or len(content) > _LARGEST_INLINE:
            return f"{code(file.name)} is attached."
        lines = content.decode().rstrip("\n").split("\n")
        return folded_away(f"Save this as {html.escape(file.name)}", block(lines, language))

    def _versions(self) -> Iterator[tuple[str, str]]:
        started, unknown = self._started, "not recorded"
        if started.provider_version:
            known = (started.provider, started.provider_version, self._audit.mode)
            yield "Program", code(" ".join(filter(None, known)))
        elif started.command and not self.is_scrubbed:
            yield "Program", f"{code(masked_command(started.command))}, version {unknown}"
        else:
            yield "Program", "the one in the command above" if self.recipe else unknown
        yield "Terminal", f"{self._terminal()}, at first {started.columns}x{started.rows}"
        yield "System", code(started.system) if started.system else unknown
        yield "ptyscope", version("ptyscope")

    def _terminal(self) -> str:
        started, options = self._started, self._run.options
        widths = f"with the widths of Unicode {options.unicode}"
        for _, _, info in self._run.recording.of_kind(RendererInfo.kind):
            if isinstance(info, RendererInfo) and info.xterm_version:
                return f"{code(f'xterm.js {info.xterm_version}')} {widths}"
        if started.source in ("lab", "session"):
            return f"ptyscope's own, which draws as xterm.js {options.xterm} {widths}"
        names = map(started.environment.get, ("TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM"))
        name = " ".join(filter(None, names))
        return f"{code(name) if name else 'not recorded'}; replayed as xterm.js {options.xterm} {widths}"

    def _footnote(self) -> str:
        made = f"Made by ptyscope, from its rule {code(self._found.rule)}."
        if self.is_scrubbed or self._started.source == "scrubbed":
            return f"{made} The text on screen is scrubbed: its letters and digits are stand-ins."
        return made

    def _said(self, message: str) -> str:
        return without_recorded_text(message) if self.is_scrubbed else message

    def _beside(self, ending: str) -> Path:
        return self.path.with_name(f"{self.path.stem}.{ending}")

    def _keep(self, ending: str, content: bytes) -> Path:
        self.files[self._beside(ending)] = content
        return self._beside(ending)


def _listed(lines: list[str]) -> str:
    more = [f"… and {len(lines) - _MOST_LINES} more"] * (len(lines) > _MOST_LINES)
    return block([*(line[:_LONGEST_LINE] for line in lines[:_MOST_LINES]), *more])
