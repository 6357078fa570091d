"""Passes over a record, a stretch at a time."""

from collections.abc import Callable, Iterable
from typing import TypeVar

MAX_KEPT = 2**23  # numbers; any more are computed again at every pass, and memory stays flat

Item = TypeVar("Item")
Passes = Callable[[], Iterable[Item]]


def passes(make: Passes[Item], size: int) -> Passes[Item]:
    """`make`, or its items kept for the next pass if they hold only `size` numbers."""
    kept: list[Item] = []

    def remembered() -> list[Item]:
        if not kept:
            kept.extend(make())
        return kept

    return make if size > MAX_KEPT else remembered
