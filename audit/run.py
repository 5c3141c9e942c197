"""A run, and the questions that can be put to it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..projection.playback import Playback
from .options import DEFAULTS, AuditOptions

if TYPE_CHECKING:
    from .verdict import Audit


class Run(Playback):
    """One recording, from a store or a file.

    The rules take long to import, so only the methods that need them do so.
    """

    def with_options(self, **changes: Any) -> "Run":
        """The same run, replayed with other terminal options, such as `unicode="6"`."""
        options = self.options.changed(**changes)
        return self if options == self.options else Run(self.recording, options, self.progress)

    def audit(
        self,
        marker: str | None = None,
        *,
        guess_markers: bool = True,
        config: str | os.PathLike[str] | None = None,
        ignore: str | Iterable[str] = (),
        strict: bool = False,
    ) -> "Audit":
        """Judge the run. `marker` is a pattern for numbered lines that are not found unaided.

        Faults are accepted as `config` says, by default the nearest ptyscope.toml. The rules that
        `ignore` names are not run. With `strict`, warnings fail too.
        """
        from .configuration import load_configuration

        configuration = load_configuration(None if config is None else Path(config))
        ignored = (ignore,) if isinstance(ignore, str) else tuple(ignore)
        chosen = AuditOptions(marker, guess_markers, ignored, strict)
        return configuration.apply(self.judge(chosen))

    def judge(self, chosen: AuditOptions = DEFAULTS) -> "Audit":
        """An audit in which nothing is accepted yet."""
        from .auditor import audit

        return audit(self.recording, self.options, chosen, self.tracker("auditing"))

    def kept_audit(self) -> "Audit | None":
        """The audit with the default options, if that can be had without a replay."""
        return None
