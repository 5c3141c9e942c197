"""What a line's text alone says about whether it is meant to stay."""

import re

from ...projection.identity import has_a_spinner

_PROGRESS = re.compile(r"\d ?%|[█▉▊▋▌▍▎▏░▒▓━]{3}|[\[|][#=]{2,}[ >.-]*[\]|]")
TO_INTERRUPT = re.compile(r"(esc(?:ape)? to) \w", re.IGNORECASE)
_UNFINISHED = re.compile(rf"(?:…|\.\.\.)(?:\s*\(.*\))?$|{TO_INTERRUPT.pattern}", re.IGNORECASE)


def looks_transient(text: str) -> bool:
    return has_a_spinner(text) or bool(_PROGRESS.search(text) or _UNFINISHED.search(text))
