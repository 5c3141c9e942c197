"""Masks dollar amounts digit for digit."""

import re

from ...base.errors import RefusedError
from ...projection.wrapped_text import BREAK

# All that starts like an amount. One that a line break cuts after "$", "," or "." goes on below.
_TOKEN = re.compile(rf"\$(?:{BREAK}(?=\d[\d,]*\.\d\d))?\.?\d(?:\d|[.,]+(?=\d)|[.,]{BREAK}(?=\d))*")
_AMOUNT = re.compile(r"\$(?:(?:\d+|\d{1,3}(?:,\d{3})+)\.\d+|\d{1,3}(?:,\d{3})+|\d{2,})")
_BARE = re.compile(r"\$\d")  # a shell's parameter
_CUT_AT_A_DIGIT = re.compile(rf"{BREAK}([.,]?\d(?:\d|[.,](?=\d))*)")
_break = re.compile(BREAK)


def mask_money(text: str) -> tuple[str, int]:
    """Returns the text, and how many lines it touched."""
    masked, touched = list(text), set[int]()
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        token = _break.sub("", match[0])
        if not re.search(r"\.\d\d", token) and (more := _CUT_AT_A_DIGIT.match(text, end)):
            longer = token + more[1]
            if _AMOUNT.fullmatch(longer) and re.search(r"\.\d\d$|,\d{3}$", longer):
                token, end = longer, more.end()
        elif "\n" in match[0] and not _AMOUNT.fullmatch(token):  # a sentence ended there after all
            token = re.split(r"[.,]?" + BREAK, match[0])[0]
            end = start + len(token)
        if _BARE.fullmatch(token) or token == "$":
            continue
        if not _AMOUNT.fullmatch(token):
            line = text.count("\n", 0, start) + 1
            raise RefusedError(
                f"line {line} has a dollar-shaped token that is not a "
                "known form of amount; replace it with --redact, or use --keep-money"
            )
        for index in range(start, end):
            if text[index].isdigit():
                masked[index] = "X"
                touched.add(text.count("\n", 0, index))
    return "".join(masked), len(touched)


def lines_with_money(text: str) -> list[int]:
    amounts = (match for match in _TOKEN.finditer(text) if _AMOUNT.match(match[0]))
    return sorted({text.count("\n", 0, match.start()) + 1 for match in amounts})
