from pathlib import Path

from ..options import OutputFile
from ..output import write_bytes


def command(output: OutputFile = None) -> None:
    """Print the JavaScript module that logs an xterm.js app for the audit.

    \b
    Example:
      ptyscope probe -o src/probe.js
    """
    write_bytes([(Path(__file__).parents[2] / "lab/hosts/page/probe.js").read_bytes()], output)
