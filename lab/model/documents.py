"""Generates Markdown as models write it, in which every word is unique.

The words are made up, such as `zabogulq`, so the audit can follow each to the screen.
"""

from collections.abc import Callable
from random import Random

_VOWELS, _CONSONANTS = "aeiou", "bdfgklmnprstv"
_IDEOGRAPHS = range(0x4E00, 0x9FA5)
# Plain, with a variation selector, with a skin tone, joined, and a flag.
_EMOJI = ("✅", "🚀", "📦", "🔥", "⚠️", "✔️", "👍🏽", "👩‍💻", "🇯🇵")


def document(seed: int) -> str:
    """It has one of each kind of block, and of each kind of inline."""
    return DocumentWriter(Random(seed)).of_each_kind()


class DocumentWriter:
    def __init__(self, random: Random) -> None:
        self._random, self._used = random, set[str]()
        self._definitions: list[str] = []
        self._blocks: list[Callable[[], str]] = [
            *(self._heading, self._paragraph, self._bullets, self._numbered_list, self._tasks),
            *(self._code, self._table, self._quote, self._underlined_heading, self._wide_paragraph),
            *(self._indented_code, self._tall_code, self._wide_table, self._rule, self._html),
            self._code_with_tabs,
        ]
        self._inlines: list[Callable[[], str]] = [
            lambda: f"**{self._words(1, 3)}**",
            lambda: f"*{self._words(1, 2)}*",
            lambda: f"_{self.word()}_",
            lambda: f"***{self.word()}***",
            lambda: f"~~{self.word()}~~",
            lambda: f"`{self._words(1, 2)}`",
            lambda: f"`{self.word()}/{self.word()}.py:42`",
            lambda: f"[{self._words(1, 2)}]({self._address(2)})",
            lambda: f"![{self.word()}]({self._address(1)}.png)",
            lambda: self._address(12),
            lambda: f"<{self._address(2)}>",
            lambda: rf"\*{self.word()}\* \[{self.word()}\]",
            lambda: f"{self.word()} &amp; {self.word()} < {self.word()}",
            lambda: f"<kbd>{self.word()}</kbd>",
            lambda: f"{self.word()}  \n{self.word()}",
            lambda: f"{self._emoji()} {self.word()} {self._emoji()}{self.word()}",
            self._ideographs,
            self._reference_link,
            self._footnote,
        ]

    def of_each_kind(self) -> str:
        inlines = [f"{self._words(1, 3)} {inline()}" for inline in self._inlines]
        return self._joined([*(block() for block in self._blocks), " ".join(inlines) + "."])

    def of_some_kinds(self, count: int) -> str:
        usual = [*self._blocks, *[self._paragraph] * 4, self._heading, self._bullets, self._code]
        return self._joined([self._random.choice(usual)() for _ in range(count)])

    def word(self) -> str:
        def make() -> str:
            choose = self._random.choice
            return f"z{''.join(choose(_VOWELS) + choose(_CONSONANTS) for _ in range(3))}q"

        return self._unused(make)

    def _joined(self, blocks: list[str]) -> str:
        definitions, self._definitions = self._definitions, []
        return "\n\n".join([*blocks, *definitions, f"{self._words(2, 4)}."])

    def _unused(self, make: Callable[[], str]) -> str:
        while (made := make()) in self._used:
            pass
        self._used.add(made)
        return made

    def _words(self, fewest: int, most: int) -> str:
        return " ".join(self.word() for _ in range(self._random.randint(fewest, most)))

    def _ideographs(self, most: int = 8) -> str:
        count = self._random.randint(2, most)
        return "".join(
            self._unused(lambda: chr(self._random.choice(_IDEOGRAPHS))) for _ in range(count)
        )

    def _emoji(self) -> str:
        return self._random.choice(_EMOJI)

    def _address(self, parts: int) -> str:
        return "https://example.com/" + "/".join(self.word() for _ in range(parts))

    def _reference_link(self) -> str:
        label = self.word()
        self._definitions.append(f"[{label}]: {self._address(1)}")
        return f"[{self.word()}][{label}]"

    def _footnote(self) -> str:
        label = self.word()
        self._definitions.append(f"[^{label}]: {self._words(2, 4)}")
        return f"{self.word()} [^{label}]"

    def _prose(self, phrases: int) -> str:
        parts = [self._words(2, 6)]
        for _ in range(phrases):
            parts += self._random.choice(self._inlines)(), self._words(1, 6)
        return " ".join(parts)

    def _short_prose(self) -> str:
        """For a cell or an item, where a line break or a long address would not be written."""
        return f"{self._words(1, 5)} {self._random.choice(self._inlines[:7])()}"

    def _paragraph(self) -> str:
        return self._prose(self._random.randint(1, 5)) + "."

    def _wide_paragraph(self) -> str:
        return f"{self._emoji()} {self.word()} {self._ideographs(50)}。{self._ideographs(30)}。"

    def _heading(self) -> str:
        return f"{'#' * self._random.randint(1, 4)} {self._words(1, 4)}"

    def _underlined_heading(self) -> str:
        return f"{self._words(1, 3)}\n{self._random.choice('=-') * 8}"

    def _bullets(self) -> str:
        depth, items = -1, list[str]()
        for _ in range(self._random.randint(2, 6)):
            depth = self._random.randint(0, depth + 1)
            items.append(f"{'  ' * depth}- {self._short_prose()}")
        return "\n".join(items)

    def _numbered_list(self) -> str:
        inner = ("", f"\n   - {self._short_prose()}", f"\n\n   ```\n   {self._words(1, 3)}\n   ```")
        order = self._random.sample(inner, len(inner))
        return "\n".join(f"{n}. {self._words(2, 14)}{more}" for n, more in enumerate(order, 1))

    def _tasks(self) -> str:
        return "\n".join(f"- [{mark}] {self._words(1, 5)}" for mark in "x x")

    def _quote(self) -> str:
        return f"> {self._words(3, 16)}\n>\n> > {self._short_prose()}\n>\n> - {self._words(1, 4)}"

    def _code(self, lines: int = 3, indent: str = "    ") -> str:
        language = self._random.choice(("python", "go", "sh", ""))
        gap = "\t" if indent == "\t" else " = "
        body = [f"{indent}{self.word()}{gap}{self._words(1, 3)}" for _ in range(lines)]
        body[-1] = f"{indent}{self._words(2, 16)}"
        return "\n".join([f"```{language}", f"{self.word()}({self.word()}):", *body, "```"])

    def _code_with_tabs(self) -> str:
        return self._code(indent="\t")

    def _tall_code(self) -> str:
        return self._code(self._random.randint(20, 45))

    def _indented_code(self) -> str:
        return f"{self._words(2, 4)}:\n\n    {self._words(1, 4)}\n    {self._words(1, 4)}"

    def _table(self, columns: int = 3, most_words: int = 1) -> str:
        def cell() -> str:
            plain = [lambda: self._words(1, most_words)] * 5
            others = (
                self._ideographs,
                lambda: f"{self._emoji()} {self.word()}",
                lambda: f"`{self.word()}`",
                lambda: rf"{self.word()} \| {self.word()}",
            )
            return self._random.choice([*plain, *others])()

        header = [self.word() for _ in range(columns)]
        rule = [self._random.choice(("---", ":--", ":-:", "--:")) for _ in header]
        rows = [[cell() for _ in header] for _ in range(self._random.randint(2, 4))]
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))

    def _wide_table(self) -> str:
        return self._table(columns=6, most_words=4)

    def _rule(self) -> str:
        return "---"

    def _html(self) -> str:
        return f"<details><summary>{self.word()}</summary>{self._words(1, 3)}</details>"
