"""Seeded sessions of all that xterm.js handles. They avoid only the bugs that we do not copy."""

import random
import re

from ptyscope.projection.terminal import UNICODE_VERSIONS
from ptyscope.store.events import TerminalOptions

OPTIONS = [
    TerminalOptions(),
    TerminalOptions(unicode="6"),
    TerminalOptions(unicode=UNICODE_VERSIONS[-1]),
    TerminalOptions(reflow_cursor_line=True),
    TerminalOptions(scroll_on_erase=True),
    TerminalOptions(scrollback=12),
    TerminalOptions(scrollback=30, unicode="6", reflow_cursor_line=True, scroll_on_erase=True),
    TerminalOptions(),
]
WORDS = ["a", "to", "the", "quick", "ptyscope", "lqqk", "   ", " ", "─────", "é", "\U00040000"]
WIDE = ["東", "京都", "한글", "😀", "✅", "🫠", "ｗ"]
MARKS = ["\u0301", "\u0308\u0323", "\u200d", "\ufe0f", "\U000e0100"]
MODES = [
    1,
    6,
    7,
    7,
    7,
    12,
    25,
    45,
    47,
    66,
    1000,
    1003,
    1004,
    1006,
    1047,
    1048,
    1049,
    1049,
    2004,
    2026,
]
STYLES = [
    *map(str, [0, 0, 0, 1, 2, 3, 4, 5, 7, 8, 9, 21, 22, 23, 24, 25, 27, 28, 29, 31, 39, 42, 49]),
    *["", "53", "55", "59", "93", "104", "4:3", "4:0", "4:", "4:9", "38;5;200", "48;5;3", "58;5;9"],
    *[
        "38;2;1;2;3",
        "48:2::4:5:6",
        "38:5:17",
        "58:2::7:8:9",
        "38;2:1:2:3",
        "48;5:7",
        "38;2;1",
        "38",
    ],
    *["38:2:9:8:7", "48;5", "38;7;1;2;3", "38;0;1", "38;2;300;;5", "38;2;1:2:3", "38;5;1:2"],
]
ESCAPES = [*"78DEHM=>no|}~\\Z", "(0", "(B", "(A", ")0", "*K", "+4", "%G", "#8", "#3"]
ODD = [
    *[
        "\x1b]0;title\x07",
        "\x1b]2;東\x1b\\",
        "\x1b]8;;http://a\x1b\\",
        "\x1b]8;;\x07",
        "\x1b]99;x\x18",
    ],
    *["\x1bP$qr\x1b\\", "\x1bP1;2|data東\x9c", "\x1b_Gi=1\x1b\\", "\x1b^pm東", "\x1bXsos\x9c"],
    *[
        "\x1b[1\x18",
        "\x1b[1\x1a",
        "\x1b[2\n;3H",
        "\x1b[1;?2H",
        "\x1b[1 2H",
        "\x1b[東",
        "\x1b[1<東m",
    ],
    *[
        "\x1b\rD",
        "\x1b東",
        "\x1b(\n0",
        "\x1b[>4;2m",
        "\x1b[<u",
        "\x1b[=1;1u",
        "\x1b[2 q",
        "\x1b[22t",
    ],
    *["\x9b2C", "\x84", "\x85", "\x88", "\x9d0;x\x9c", "\x7f", "\x00", "\x07", "\ufeff", "\x9c"],
    *["\x1b[6n", "\x1b[?6n", "\x1b[5n", "\x1b[c", "\x1b[>c", "\x1b[4$p", '\x1bP$q"q\x1b\\'],
]


def generate(seed):
    """A size, options, and steps that are each text or a new size."""
    generator = _Generator(random.Random(seed))
    size = generator.size
    steps, rows, alternate = [], size[1], False
    for _ in range(generator.random.randint(20, 160)):
        step = generator.step()
        if isinstance(step, tuple):
            # Growing an alternate buffer that has gained history corrupts xterm.js's ring of rows.
            steps += ["\x1b[3J"] * (alternate and step[1] > rows)
            rows = step[1]
        elif switch := re.search(r"\x1b(?:c|\[\?(?:47|1047|1049)([hl]))", step):
            alternate = switch[1] == "h"
        steps.append(step)
    return size, OPTIONS[seed % len(OPTIONS)], steps


class _Generator:
    def __init__(self, source):
        self.random = source
        self.size = source.randint(2, 30), source.randint(1, 10)
        self.reflows = source.random() < 0.7
        # xterm.js mixes up different clusters when it reflows them, so then there is only one.
        self.cluster = source.choice(["e\u0301", "東\u0308", "x\u200d"])
        self.wildness = source.choice([0.1, 0.35, 0.6])

    def step(self):
        source = self.random
        if source.random() < 0.07:
            columns = source.randint(2, 30) if self.reflows else self.size[0]
            self.size = columns, source.choice([self.size[1], source.randint(1, 10)])
            return self.size
        if source.random() < self.wildness:
            return self.control()
        text = "".join(self.word() for _ in range(source.choice([1, 1, 3, 6, 14])))
        return text + source.choice(["", "", "\r\n", "\r\n", "\r\r\n"])

    def word(self):
        roll = self.random.random()
        if roll < 0.12:
            return self.cluster if self.reflows else self.random.choice(MARKS)
        return self.random.choice(WIDE if roll < 0.35 else WORDS)

    def number(self):
        return self.random.choice(["", "0", "1", "1", "2", "3", "5", "9", "14", "40"])

    def control(self):
        source, number = self.random, self.number
        columns, rows = self.size
        # ED 1 in the last cell of the screen makes xterm.js throw.
        before_the_last_cell = source.choice(
            [f"\x1b[{source.randint(1, columns - 1)}G"]
            + [f"\x1b[?6l\x1b[{source.randint(1, max(rows - 1, 1))};{number()}H"] * (rows > 1)
        )
        choices = {
            source.choice("\r\n\n\b\b\t\v\f\x0e\x0f"): 5,
            f"\x1b[{number()}{source.choice('ABCDEFGIZ`ade')}": 5,
            f"\x1b[{number()};{number()}{source.choice('Hf')}": 3,
            f"\x1b[{number()}{source.choice('@PXLMST')}": 4,
            f"{self.word()}\x1b[{number()}b": 1,
            f"\x1b[{number()}" + source.choice([" @", " A", "'}", "'~", "g", "s", "u"]): 1.5,
            f"\x1b[{source.choice(['', '', '?'])}{source.choice(['', '0', '1', '2', '3'])}K": 3,
            f"\x1b[{source.choice(['', '', '?'])}{source.choice(['', '0', '2', '3'])}J": 1.5,
            f"{before_the_last_cell}\x1b[{source.choice(['', '?'])}1J": 0.5,
            f"\x1b[{number()};{number()}r": 1.5,
            f"\x1b[{';'.join(source.choices(STYLES, k=source.randint(1, 3)))}m": 5,
            f"\x1b[?{source.choice(MODES)}{source.choice(['h', 'l', 'h', 'l', '$p'])}": 3,
            f"\x1b[{source.choice(['4h', '4l', '4l', '20h', '20l'])}": 1,
            f'\x1b[{source.randint(0, 2)}"q': 0.5,
            "\x1b" + source.choice(ESCAPES): 2.5,
            source.choice(["\x1bc", "\x1b[!p"]): 0.3,
            source.choice(ODD): 2,
        }
        return source.choices(list(choices), list(choices.values()))[0]


def views(engine, steps):
    """What an engine shows before every resize and at the end, and what it replied."""
    seen, replies = [], b""
    for step in [*steps, None]:
        if isinstance(step, str):
            replies += engine.feed(step.encode()) or b""
            continue
        seen.append(engine.view(styles=True))
        if step:
            engine.resize(*step)
    return seen, getattr(engine, "replies", None) or replies.decode()


def long_history(seed):
    """A size, a limit of history, and steps: many lines of all kinds, and the window dragged among them."""
    chance = random.Random(seed)
    pieces = ["word ", "a longer phrase ", "x", "  ", "\x1b[31mred\x1b[m", "\x1b[2C", "\t"]
    pieces += chance.sample(
        ["東京", "😀", "e\u0301", "\x1b[2C東", "\x1b[44m\x1b[K\x1b[m", "\r\x1b[K", "\x1b[3D"], 3
    )
    others = ["\x1b7", "\x1b8\x1b[99B", "\x1b[2A", "\x1b[?1049hfull\x1b[?1049l", "\x1b[J"]
    steps = []
    for _ in range(14):
        lines = (
            "".join(chance.choices(pieces, k=chance.randrange(12)))
            for _ in range(chance.randrange(40))
        )
        steps.append("".join(f"{line}\r\n" for line in lines))
        steps.append(chance.choice(others))
        steps += [
            (chance.randint(5, 45), chance.choice((3, 3, 4, 9))) for _ in range(chance.randrange(5))
        ]
    return (30, 4), chance.choice((100_000, 100_000, 900, 400)), steps
