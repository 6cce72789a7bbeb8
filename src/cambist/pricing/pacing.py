"""Lets other callers in while one works through a long list."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")
R = TypeVar("R")

_ITEMS_AT_ONCE = 200
_queues: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()


async def give_way() -> None:
    """Let waiting tasks run. Long jobs queue here, so that ten of them delay a short one no more than one does."""
    async with _queues.setdefault(id(asyncio.get_running_loop()), asyncio.Lock()):
        await asyncio.sleep(0)


async def paced_map(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Apply `function` to each item, and give way between every few hundred."""
    if len(items) <= _ITEMS_AT_ONCE:
        return list(map(function, items))
    results: list[R] = []
    for start in range(0, len(items), _ITEMS_AT_ONCE):
        await give_way()
        results += map(function, items[start : start + _ITEMS_AT_ONCE])
    return results
