"""The order of a program's versions."""

import re


def version_order(version: str) -> tuple[tuple[int, ...], bool, tuple[int, ...]]:
    """A sort key. A preview such as 2.0.0-rc.1 comes before 2.0.0, and 2.0 is 2.0.0."""
    release, _, preview = version.partition("+")[0].partition("-")
    numbers = [int(number) for number in re.findall(r"\d+", release)]
    while numbers and not numbers[-1]:
        numbers.pop()
    return tuple(numbers), not preview, tuple(int(number) for number in re.findall(r"\d+", preview))
