"""Makes each rule's page in docs/rules from its docstring and its small recording there.

uv run python scripts/rule_pages.py
"""

import inspect
from pathlib import Path

from ptyscope.api import Run, load_run
from ptyscope.audit.rule import Rule
from ptyscope.audit.rules.table import RULES
from ptyscope.projection.sides.translation import is_two_sided, renderers_side
from ptyscope.store.events import StepStarted

FOLDER = Path(__file__).resolve().parent.parent / "docs/rules"
MARKERS = {"rows-out-of-order": r"ROW-\d"}


def page(rule: type[Rule]) -> str:
    (path,) = (path for path in FOLDER.glob(f"{rule.name}.*") if path.suffix != ".md")
    run, marker = load_run(path), MARKERS.get(rule.name)
    audit = run.audit(marker)
    found = next((found for found in audit.findings if found.rule == rule.name), None)
    if found:
        before, after = max(found.seq - 1, 1), found.shown_seq
        if found.kind == "state":
            before = next(e.seq for e in run.events() if isinstance(e.payload, StepStarted))
        said = f"{found.severity} {found.rule} at {found.place}\n  {found.explanation}"
    else:
        check = next(
            c for c in audit.checks if c.rule == rule.name and c.outcome in ("fail", "warn")
        )
        before = next(event.seq for event in run.events() if isinstance(event.payload, StepStarted))
        after, said = check.seq, f"{check.outcome} {check.rule} at {check.state}\n  {check.reason}"
    left, right = picture(run, before, "before"), picture(run, after, "after")
    if is_two_sided(run.recording):
        after = run.recording.last_seq
        left, right = (
            picture(run, after, "the PTY's side"),
            picture(Run(renderers_side(run.recording)), after, "the renderer's"),
        )
    option = f" --marker '{marker}'" if marker else ""
    parts = [
        "<!-- Made by scripts/rule_pages.py from the rule's docstring. -->",
        f"# {rule.name}",
        inspect.getdoc(rule),
        f"**To fix it:** {rule.advice}",
        "## Example",
        f"[{path.name}]({path.name}), with a dotted edge beside the rows of history:",
        f"```text\n{side_by_side(left, right)}\n```",
        f"From `ptyscope audit docs/rules/{path.name}{option}`:",
        f"```text\n{said}\n```",
    ]
    return "\n\n".join(parts) + "\n"


def picture(run: Run, seq: int, title: str) -> list[str]:
    screen = run.screen(seq)
    edge = "─" * screen.columns
    return [
        f"{title}, at seq {seq}",
        f"┌{edge}┐",
        *(f"┊{row.text:{screen.columns}}┊" for row in screen.history),
        *(f"│{row.text:{screen.columns}}│" for row in screen.screen),
        f"└{edge}┘",
        *([] if screen.cursor_visible else ["the cursor is hidden"]),
    ]


def side_by_side(left: list[str], right: list[str]) -> str:
    width, height = max(map(len, left)) + 3, max(len(left), len(right))
    left, right = (rows + [""] * (height - len(rows)) for rows in (left, right))
    return "\n".join(
        f"{one:{width}}{other}".rstrip() for one, other in zip(left, right, strict=True)
    )


if __name__ == "__main__":
    for each in RULES:
        (FOLDER / f"{each.name}.md").write_text(page(each))
