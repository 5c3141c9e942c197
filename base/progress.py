"""How long work reports on itself: it passes what it loops over through a `Progress`."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    def __call__(self, items: Iterable[Item], total: int, label: str) -> Iterable[Item]: ...


def silent(items: Iterable[Item], total: int, label: str) -> Iterable[Item]:
    return items
