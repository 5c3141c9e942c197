"""The options that choose a detector, and how its answers are shown."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..base.wording import printable
from .options import ConfigFile, OptionGroup
from .output import paint

if TYPE_CHECKING:
    from ..corpus.detect.activity import Dialog
    from ..corpus.tools import CorpusTools

AGENT = typer.Option("--agent", metavar="A", help="Such as claude, codex or pi.")
SOURCE = typer.Argument(
    metavar="SOURCE", help='A run, a capture\'s JSON or a text file; "-" is stdin.'
)
Agent = Annotated[str, AGENT]
Source = Annotated[str, SOURCE]
STATE_COLORS = {
    "working": "cyan",
    "blocked": "red",
    "idle": "green",
    "done": "green",
    "unknown": "dim",
    "ended": "dim",
}


class DetectorOptions(OptionGroup):
    def __init__(
        self,
        detector: Annotated[
            str | None,
            typer.Option(
                metavar="SPEC", help="Your own: module:function, or a command that reads stdin."
            ),
        ] = None,
        rules: Annotated[
            list[Path] | None,
            typer.Option(metavar="PATH", help="More rules: a TOML file or a folder."),
        ] = None,
        config: ConfigFile = None,
    ) -> None:
        from ..audit.configuration import load_configuration

        self.detector, self.configuration = detector, load_configuration(config)
        self._rules = [*self.configuration.detector_rules, *(rules or [])]

    def tools(self, agent: str | None = None) -> "CorpusTools":
        """An agent that is not listed is an error before anything is read."""
        from ..corpus.tools import CorpusTools

        tools = CorpusTools(self._rules, self.detector)
        if agent is not None:
            tools.book.require(agent)
        return tools


def answer_in_words(state: str, reason: str | None, rule: str | None) -> str:
    words = paint(f"{state}: {reason}" if reason else state, STATE_COLORS[state])
    return f"{words} ({printable(rule)})" if rule else words


def dialog_in_words(dialog: "Dialog") -> list[str]:
    keys = [printable(choice.key or "") for choice in dialog.choices]
    width = max(map(len, keys), default=0)
    return [printable(dialog.question)] * bool(dialog.question) + [
        f"{'>' if choice.selected else ' '} {key:{width}}  {printable(choice.label)}"
        for key, choice in zip(keys, dialog.choices, strict=True)
    ]
