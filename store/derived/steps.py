"""How much of the derived tables one transaction takes, so that no recorder waits long for it."""

from collections.abc import Sequence

ROWS_AT_A_TIME, CHARACTERS_AT_A_TIME = 1000, 200_000


def in_steps(keys_and_lengths: Sequence[tuple[int, int]]) -> list[list[int]]:
    steps: list[list[int]] = []
    characters = 0
    for key, length in keys_and_lengths:
        if not steps or len(steps[-1]) == ROWS_AT_A_TIME or characters > CHARACTERS_AT_A_TIME:
            steps.append([])
            characters = 0
        steps[-1].append(key)
        characters += length
    return steps
