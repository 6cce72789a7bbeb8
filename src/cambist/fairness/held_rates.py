"""Bounds the rates that a caller's calls work on at once. With its legs, each takes about 2 kB."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from weakref import WeakKeyDictionary

from cambist.fairness.callers import current_caller
from cambist.fairness.capacity import Capacity

RATES_EACH = 50_000
_CALLERS_AT_THEIR_LIMIT = 4
# A year's days never wait for a larger call. The limit on running calls bounds what such calls hold together.
_FEW_RATES = 400

_capacities: WeakKeyDictionary[asyncio.AbstractEventLoop, Capacity] = WeakKeyDictionary()
_has_room = ContextVar("has_room", default=False)


@asynccontextmanager
async def holding_rates(count: int) -> AsyncIterator[None]:
    """Wait until the current caller has room for so many rates. More than it may hold take all its room.

    The process's own user never waits. A block inside another shares its room.
    """
    if (caller := current_caller()) is None or count <= _FEW_RATES or _has_room.get():
        yield
        return
    capacity = _capacities.setdefault(
        asyncio.get_running_loop(), Capacity(each=RATES_EACH, in_all=_CALLERS_AT_THEIR_LIMIT * RATES_EACH)
    )
    await capacity.acquire(caller, amount := min(count, RATES_EACH))
    outside = _has_room.set(True)
    try:
        yield
    finally:
        _has_room.reset(outside)
        capacity.release(caller, amount)
