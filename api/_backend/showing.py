"""What commands print that the library draws or ships."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...audit.reports.junit import to_junit
from ...projection.render.ansi import colored
from ...projection.render.svg import to_svg
from ...projection.sides import renderers_side

if TYPE_CHECKING:
    from ...audit.run import Run

__all__ = ["colored", "probe_module", "the_renderers_run", "to_junit", "to_svg"]


def probe_module() -> bytes:
    return (Path(__file__).parents[2] / "lab/hosts/page/probe.js").read_bytes()


def the_renderers_run(run: "Run") -> "Run":
    from ...audit.run import Run  # it brings in SQLAlchemy, which `probe` does not need

    return Run(renderers_side(run.recording))
