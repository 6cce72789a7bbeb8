"""Lets other callers in while one works through a long list."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from cambist.fairness.priority import give_way as give_way

T = TypeVar("T")
R = TypeVar("R")

_ITEMS_AT_ONCE = 200


async def paced_map(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Apply `function` to each item, and give way between every few hundred."""
    if len(items) <= _ITEMS_AT_ONCE:
        return list(map(function, items))
    results: list[R] = []
    for start in range(0, len(items), _ITEMS_AT_ONCE):
        await give_way()
        results += map(function, items[start : start + _ITEMS_AT_ONCE])
    return results
