"""Finds a prompt and its answer on a screen, however the program has wrapped or framed them."""

import re
from collections.abc import Iterable

from .identity import BORDERS, letters, without_layout


def shows_input(lines: Iterable[str], text: str) -> bool:
    return letters(text) in letters("".join(lines))


def count_responses(lines: Iterable[str], marker: str, prompt: str | None) -> int:
    """How often a response marker stands outside the prompt's echo. It is text, or a pattern."""
    text = "\n".join(lines)
    if prompt and (_count(prompt, marker) or letters(marker) in letters(prompt)):
        # The echo may be whole or not yet, so the part of it that leads up to the marker goes too.
        echo = [re.escape(letter) for letter in letters(prompt)[:2000]]
        reach = letters(prompt).rfind(letters(marker)) + len(letters(marker))
        for part in (echo, echo[:reach] if reach > len(letters(marker)) else []):
            if part and part != [re.escape(letter) for letter in letters(marker)]:
                text = re.sub(r"[\W_]*".join(part), "\n", text)
        if letters(prompt) == letters(marker):
            return max(_count(text, marker) - 1, 0)
    return _count(text, marker)


def _count(text: str, marker: str) -> int:
    if plain := re.sub(r"\s+", "", text).count(re.sub(r"\s+", "", marker) or marker):
        return plain
    try:
        return sum(bool(match[0]) for match in re.finditer(marker, text, re.MULTILINE))
    except re.error:
        return 0


def count_copies(lines: Iterable[str], passages: Iterable[str]) -> dict[str, int]:
    """How often each passage stands as whole words, and not as a part of a longer passage."""
    text, counts = "\n".join(lines), dict.fromkeys(passages, 0)
    for passage in sorted(counts, key=len, reverse=True):
        signs = without_layout(passage)
        pattern = rf"[\s{BORDERS}]*".join(map(re.escape, signs))
        start, end = (_is_of_a_word(sign) for sign in (signs[0], signs[-1]))
        bounded = (
            (r"(?<![0-9A-Za-z])" if start else "") + pattern + (r"(?![0-9A-Za-z])" if end else "")
        )
        text, counts[passage] = re.subn(bounded, "\0", text)
    return counts


def _is_of_a_word(sign: str) -> bool:
    return sign.isascii() and sign.isalnum()
