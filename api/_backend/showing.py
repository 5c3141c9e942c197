"""What commands print that the library draws or ships."""

from pathlib import Path

from ...audit.reports.junit import to_junit
from ...projection.render.ansi import colored
from ...projection.render.svg import to_svg
from ...projection.sides import renderers_side

__all__ = ["colored", "probe_module", "renderers_side", "to_junit", "to_svg"]


def probe_module() -> bytes:
    return (Path(__file__).parents[2] / "recorder/lab/hosts/page/probe.js").read_bytes()
