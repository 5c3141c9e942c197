"""What the user can choose about an audit."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class AuditOptions:
    marker: str | None = None  # a pattern for lines that the program is meant to print once each
    guess_markers: bool = True  # without a pattern, take numbered lines for markers
    ignore: tuple[str, ...] = ()  # rules that are not run
    strict: bool = False  # warnings fail too


DEFAULTS = AuditOptions()
