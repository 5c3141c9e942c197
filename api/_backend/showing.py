"""What commands print that the library draws or ships."""

from pathlib import Path

from ...audit.reports.junit import to_junit
from ...projection.render.ansi import colored
from ...projection.render.svg import to_svg

__all__ = ["colored", "probe_module", "to_junit", "to_svg"]


def probe_module() -> bytes:
    return (Path(__file__).parents[2] / "recorder/lab/hosts/page/probe.js").read_bytes()
