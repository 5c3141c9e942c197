from typing import Annotated

import typer

from ..hunts import report_a_hunt
from ..options import StoreOptions, end_cleanly_on_signals, require_posix
from ..output import paint, talk, write_bytes
from ..progress_bar import progress
from ..verdicts import print_audit


def command(
    store: StoreOptions,
    window: Annotated[bool, typer.Option(help="Use a window, where that is possible.")] = True,
) -> None:
    """See the whole loop, with no set-up.

    It hunts for a fault in a small sample agent. Then it runs the lab on that agent, once
    as it should be and once with the fault, audits both, and writes a report.

    \b
    Example:
      ptyscope demo
    """
    require_posix("the demo's sample agent")
    from shlex import quote

    from ...audit.configuration import Configuration
    from ...audit.reports.html import report
    from ...lab.demo import demo_hunt, run_demo
    from ...lab.hunt.reports import keep

    end_cleanly_on_signals()
    talk("hunting in a sample agent that has a fault")
    found = demo_hunt(store.path, talk, progress)
    with store.open() as opened:
        kept = keep(found.faults, opened, store.path.with_name("hunts"))
        report_a_hunt("demo-hunt", found, list(kept))
    print()
    for audit in run_demo(store.path, window, talk, progress):
        print_audit(audit)
        print()
    page = store.path.with_name("demo-report.html")
    with store.open() as opened:
        write_bytes([report(opened.run("demo-faulty"), Configuration())], page)
    print(f"The report is in {page}\n")
    where = f" --store {quote(str(store.path))}" if store.named else ""
    print(paint("Try next:", "bold"))
    for suggestion in (
        "show demo-faulty --at narrow --history",
        "blame demo-faulty SCROLL-010",
        "shrink demo-faulty -o minimal.cast",
        "replay demo-faulty",
        "sql 'SELECT name, columns, stable_ms FROM states'",
        "record -- bash",
        "hunt --provider codex:inline --scripted --install",
    ):
        print(f"  ptyscope{where} {suggestion}")
