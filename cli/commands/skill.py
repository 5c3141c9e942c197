from pathlib import Path

from ..options import OutputFile
from ..output import write_bytes


def command(output: OutputFile = None) -> None:
    """Print the page that teaches a coding agent to use ptyscope.

    \b
    Example:
      ptyscope skill -o .claude/skills/ptyscope/SKILL.md
    """
    write_bytes([(Path(__file__).parents[1] / "SKILL.md").read_bytes()], output)
