from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ...store.base.wording import printable
from ..detection import Agent, DetectorOptions, Source
from ..options import At, Json, ReplayOptions
from ..output import paint, print_json, print_table

if TYPE_CHECKING:
    from ...corpus.detect.timeline import Period

_COLORS = {"working": "cyan", "blocked": "red", "idle": "green", "done": "green", "unknown": "dim"}


def command(
    source: Source,
    agent: Agent,
    runs: ReplayOptions,
    detection: DetectorOptions,
    at: At = None,
    timeline: Annotated[
        bool, typer.Option("--timeline", help="Over a whole run, beside what it reports itself.")
    ] = False,
    json: Json = False,
) -> None:
    """Say whether an agent is working, blocked or idle, from its screen.

    \b
    Examples:
      ptyscope detect last --agent claude --at 12.5s
      ptyscope detect last --agent codex --timeline
      tmux capture-pane -pJ | ptyscope detect - --agent pi
    """
    from ...api._backend.captures import load_capture

    tools = detection.tools(agent)
    if timeline:
        _print_timeline(agent, tools.timeline(agent, runs.load(source)), json)
        return
    found = tools.detect(agent, load_capture(source, at, runs.load, bool(runs.source.size)).text)
    if json:
        rows = [{"line": line, "text": text} for line, text in found.rows]
        print_json({"agent": agent, "state": found.state, "rule": found.rule, "rows": rows})
        return
    print(
        paint(found.state, _COLORS[found.state]), f"({printable(found.rule or 'no rule matched')})"
    )
    for line, text in found.rows:
        print(paint(f"{line:>4} │", "dim"), printable(text))


def _print_timeline(agent: str, periods: list["Period"], json: bool) -> None:
    disagreements = [period for period in periods if period.disagrees]
    if json:
        lists = {"timeline": periods, "disagreements": disagreements}
        listed = {
            k: [asdict(p) | {"display": p.display} for p in found] for k, found in lists.items()
        }
        print_json({"agent": agent, **listed})
        return
    print_table(
        ("seconds", "seq", "screen", "rule", "reported", "by"),
        [
            (f"{p.seconds:.2f}", p.seq, p.display, p.rule, p.reported, p.reported_by)
            for p in periods
        ],
        _COLORS,
    )
    if disagreements:
        print("\nDisagreements, each a candidate fixture:")
    for p in disagreements:
        seen = f"the screen reads {p.state} for {p.until - p.seconds:.1f} s"
        print(f"  --at {p.last_seq}: {seen}, and {p.reported_by} says {p.reported}")
