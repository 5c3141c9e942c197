"""What a line's text alone says about whether it is meant to stay."""

import re

from ...projection.identity import has_a_spinner

_PROGRESS = re.compile(r"\d ?%|[█▉▊▋▌▍▎▏░▒▓━]{3}|[\[|][#=]{2,}[ >.-]*[\]|]")
TO_INTERRUPT = re.compile(r"(esc(?:ape)? to) \w", re.IGNORECASE)
_UNFINISHED = re.compile(rf"(?:…|\.\.\.)(?:\s*\(.*\))?$|{TO_INTERRUPT.pattern}", re.IGNORECASE)
_CHOICES = re.compile(r"\[ ?\w+ ?\]\s+\[ ?\w+ ?\]|^\W*[❯›▸▶] +\S|^\W*(?:\( \)|\(•\)|◯|◉) \S")
_TOP_OF_A_BOX = re.compile(r"\s*[╭┌┏╔]")
_BOTTOM_OF_A_BOX = re.compile(r"\s*[╰└┗╚]")


def looks_transient(text: str) -> bool:
    return has_a_spinner(text) or bool(_PROGRESS.search(text) or _UNFINISHED.search(text))


def offers_choices(text: str) -> bool:
    return bool(_CHOICES.search(text))


def is_an_open_box(texts: list[str]) -> bool:
    """Whether the last box that these lines begin has no bottom among them."""
    for text in reversed(texts):
        if _BOTTOM_OF_A_BOX.match(text):
            return False
        if _TOP_OF_A_BOX.match(text):
            return True
    return False
