"""Recordings that are long in one direction: in resizes, or in marks."""

import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

Step = tuple[str, str]  # an asciicast's code, and its data


def dragged(lines: int, resizes: int) -> Iterator[Step]:
    """Lines of all lengths, while the window's edge is dragged back and forth now and then."""
    chance, columns, step = random.Random(0), 120, -7
    for number, line in enumerate(_lines(lines, chance), start=1):
        yield "o", line
        if number % (5 * lines // resizes) == 0:
            for _ in range(5):
                step = -step if not 50 <= columns + step <= 140 else step
                columns += step
                yield "r", f"{columns}x{chance.choice((40, 40, 38))}"


def marked(marks: int) -> Iterator[Step]:
    for number, line in enumerate(_lines(5 * marks, random.Random(0)), start=1):
        yield "o", line
        if number % 5 == 0:
            yield "m", f"mark-{number // 5}"


def write(path: Path, steps: Iterable[Step]) -> Path:
    with path.open("w", encoding="utf-8") as out:
        print(json.dumps({"version": 2, "width": 120, "height": 40}), file=out)
        for number, (code, data) in enumerate(steps, start=1):
            print(json.dumps([round(number * 0.06, 2), code, data]), file=out)
    return path


def _lines(count: int, chance: random.Random) -> Iterator[str]:
    words = ["".join(chance.choices("etaoinshrdlu", k=n % 8 + 2)) for n in range(3000)]
    for _ in range(count):
        yield " ".join(chance.choices(words, k=chance.randint(2, 20))) + "\r\n"
