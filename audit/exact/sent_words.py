"""The words of the model's Markdown that can be followed to the screen, and what is due for each.

Those are the made-up words, such as `zabogulq`, and the ideographs, if they were sent only once. No
CLI prints such a word by itself.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...store.events import Message

WORD = re.compile(r"z[a-pr-y]{3,}q|[\u4e00-\u9fff]")
_FENCE = re.compile(r"[\s>]*(?:[-*+] |\d+[.)] )?(`{3,}|~{3,})")
_TABLE_RULE = re.compile(r"[\s>]*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?\s*")
# A renderer may hide these, show them twice or move them: targets, images, HTML and footnotes.
_UP_TO_THE_RENDERER = re.compile(
    r"^\s*(?:\[[^\]]*\]:|<).*|!\[[^\]]*\]?|\]\([^)]*|\]\[[^\]]*|\[\^[^\]]*|<\w+>.*?</|<[^>]*|https?://\S+"
)


class SentWord(NamedTuple):
    text: str
    message: int
    line: int  # among the lines of all messages
    rank: int  # the order that is due. The words of a table's row have the same
    block: str  # code, table, header (a table's) or text
    is_due: bool  # its block is closed, so a CLI has no reason to hold it back
    indent: int | None  # in cells, if it begins a line of code
    follows_a_space: bool


def lines_of(messages: Sequence[Message]) -> list[str]:
    return [line for message in messages for line in message.text.split("\n")]


def sent_words(messages: Sequence[Message]) -> list[SentWord]:
    times = Counter(WORD.findall("\n".join(lines_of(messages))))
    words: list[SentWord] = []
    first_line = 0
    for number, message in enumerate(messages):
        lines = message.text.split("\n")
        blocks = list(_blocks(lines))
        closed = {"finished": len(lines), "streaming": _closed_lines(lines, blocks)}
        for index, (line, block) in enumerate(zip(lines, blocks, strict=True)):
            row_rank = len(words)
            visible = line if block == "code" else _UP_TO_THE_RENDERER.sub("\0", line)
            for found in WORD.finditer("" if block == "fence" else visible):
                if times[found[0]] == 1:
                    before = visible[: found.start()]
                    begins_code = block == "code" and not before.strip()
                    word = SentWord(
                        found[0],
                        number,
                        first_line + index,
                        rank=row_rank if block in ("table", "header") else len(words),
                        block=block,
                        is_due=index < closed.get(message.status, 0),
                        indent=len(before.expandtabs(4)) if begins_code else None,
                        follows_a_space=before[-1:] in (" ", "\t"),
                    )
                    words.append(word)
        first_line += len(lines)
    return words


def _blocks(lines: list[str]) -> Iterator[str]:
    fence, in_a_table = "", False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        marks = _FENCE.match(line)
        if marks and marks[1].startswith(fence):
            fence = "" if fence else marks[1]
            yield "fence"
        elif fence:
            yield "code"
        elif "|" in line and not in_a_table and _may_head_a_table(line, following):
            in_a_table = True
            yield "header"
        else:
            in_a_table = in_a_table and bool(line.strip())
            yield "table" if in_a_table else "text"


def _may_head_a_table(line: str, following: str) -> bool:
    return line.lstrip().startswith("|") or bool(_TABLE_RULE.fullmatch(following))


def _closed_lines(lines: list[str], blocks: list[str]) -> int:
    """Those above the last blank line after which a block at the margin has a whole line."""
    blanks = (
        index
        for index in reversed(range(len(lines) - 2))
        if not lines[index].strip() and blocks[index] != "code" and lines[index + 1][:1].strip()
    )
    return next(blanks, 0)
