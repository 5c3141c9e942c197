"""A scenario as TOML that people can read and edit."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import tomli_w

from .wording import printable


def scenario_text(
    comments: Sequence[str], head: dict[str, Any], steps: Iterable[dict[str, Any]]
) -> str:
    """The last comment is a command, and stays on one line."""
    wrapped = (line for each in comments[:-1] for line in textwrap.wrap(printable(each), 100))
    parts = ["".join(f"# {line}\n" for line in (*wrapped, printable(comments[-1]))) + _table(head)]
    for step in steps:
        parts.append("[[steps]]\n" + _table({key: step[key] for key in step if key != "reply"}))
        for part in step.get("reply") or ():
            parts.append("[[steps.reply]]\n" + tomli_w.dumps(part, multiline_strings=True))
    return "\n".join(parts)


def _table(values: dict[str, Any]) -> str:
    """With each list on one line."""
    return (
        tomli_w.dumps(values, indent=0)
        .replace("[\n", "[")
        .replace(",\n]", "]")
        .replace(",\n", ", ")
    )
