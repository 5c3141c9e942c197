"""Writes a run to a file, as `ptyscope export` does."""

import os
import warnings
from pathlib import Path

from ..audit import exports
from ..audit.run import Run
from ..base.file_names import packed_as_named
from ..base.files import write_private
from ..store.formats.table import ARTIFACTS


def export(
    run: Run,
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    scrub: bool = False,
    keys: bool = False,
) -> None:
    """The file's name decides the format, unless one is given. `keys` lets typed text into a cast."""
    path = Path(path)
    format = exports.format_to_export(path, format)
    run = exports.prepared(run, format, scrub, warnings.warn)
    if format == ARTIFACTS:
        exports.export_artifacts(run, path)
    else:
        write_private(
            path, packed_as_named(path, exports.export(run, format, warnings.warn, keys=keys))
        )
