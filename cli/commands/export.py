import sys
from typing import Annotated

from ...api._backend.choices import ARTIFACTS, EXPORT_FORMATS
from ...store.base.progress import silent
from ..options import OutputFile, RunName, RunOptions, Scrub, one_of
from ..output import progress, warn, write_bytes

_FORMATS = " ".join(f"{name}: {summary}." for name, summary in EXPORT_FORMATS.items())


def command(
    run: RunName,
    source: RunOptions,
    format: Annotated[str, one_of(EXPORT_FORMATS, _FORMATS)] = "cast",
    output: OutputFile = None,
    scrub: Scrub = False,
) -> None:
    """Write a run to a file. Only --format events keeps everything.

    \b
    Examples:
      ptyscope export last -o session.cast
      ptyscope export last --format events | gzip > run.jsonl.gz
      ptyscope export last --format artifacts -o states
    """
    from ...api._backend.exporting import export, export_artifacts

    loaded = source.load(run)
    if format == "cast" and output and ".jsonl" in output.suffixes:
        warn(f"{output} will be an asciicast; to keep everything, add --format events")
    if scrub:
        from ...api._backend import sharing

        loaded = sharing.scrub(loaded, warn)
    if format == ARTIFACTS:
        print(export_artifacts(loaded, output))
    else:
        is_seen = sys.stdout.isatty() and str(output or "-") == "-"  # a bar would be drawn into it
        write_bytes(export(loaded.recording, format, warn, silent if is_seen else progress), output)
