"""Puts text into Markdown so that it stays text: no markup, no link, and no mention of a user."""

import re
from collections.abc import Iterable

from ...base.wording import QUOTATION, printable, unquoted

_ACTS = re.compile(r"[\\`*_\[\]<>&@#~$|]|://|www\.").search


def code(text: str) -> str:
    text = printable(text) or " "
    fence = _fence_for(text, 1)
    pad = " " if text.strip() and {text[0], text[-1]} & {"`", " "} else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def block(lines: Iterable[str], language: str = "text") -> str:
    text = "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines)
    fence = _fence_for(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def folded_away(title: str, content: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{content}\n\n</details>"


def prose(sentences: str) -> str:
    """An audit's own words. What they quote is set as code, and so is a word that would act."""
    own, quotations = QUOTATION.split(sentences), QUOTATION.findall(sentences)
    parts = [re.sub(r"`[^`]+`|\S+", _word, printable(part)) for part in own]
    codes = [code(unquoted(quotation)) for quotation in quotations]
    return "".join(part + quotation for part, quotation in zip(parts, [*codes, ""], strict=True))


def _word(match: re.Match[str]) -> str:
    is_code_already = re.fullmatch("`[^`]+`", match[0])
    return code(match[0]) if _ACTS(match[0]) and not is_code_already else match[0]


def _fence_for(text: str, shortest: int) -> str:
    return "`" * max(shortest, *(len(run) + 1 for run in re.findall("`*", text)))
