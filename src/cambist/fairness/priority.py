"""Lets short requests go before another caller's long work.

Nothing says beforehand which a request is, so each starts as short. It stops being so when it has run for a while, or
when it pauses for the others as long work does. No tool needs to be listed.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from cambist.fairness.callers import current_caller
from cambist.fairness.capacity import Capacity

_SHORT_SECONDS = 0.025
# So that long work still advances under a steady stream of short requests.
_LONGEST_PAUSE = 0.01
_NAP = 0.001
_OTHERS_SECONDS = 60
# From a request's arrival at the socket until `short_request` knows of it.
_LOOP_TURNS_TO_ARRIVE = 3
# From its arrival until its answer is written. With fewer, each of its steps would wait for a slice of long work.
_LOOP_TURNS_TO_ANSWER = 16
# Each may hold a message of the largest size several times over, as text, rows and pages.
_JOBS_EACH, _JOBS_IN_ALL = 2, 8

_short_until: dict[str, float] = {}
_last_two: dict[str, float] = {}
"""The two latest callers, and when each came."""
_queues: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
_jobs: WeakKeyDictionary[asyncio.AbstractEventLoop, Capacity] = WeakKeyDictionary()
_has_job = ContextVar("has_job", default=False)


@contextmanager
def short_request(caller: str, *, may_go_first: bool) -> Iterator[None]:
    """Note a request's arrival. If it may go first, other callers' long work pauses while the block is young."""
    now = time.monotonic()
    _last_two.pop(caller, None)
    _last_two[caller] = now
    if len(_last_two) > 2:
        del _last_two[next(iter(_last_two))]
    until = now + _SHORT_SECONDS
    if may_go_first:
        _short_until[caller] = until
    try:
        yield
    finally:
        if _short_until.get(caller) == until:
            _short_until.pop(caller, None)


def has_company() -> bool:
    """Say whether anybody but the current caller has made a request in the last minute."""
    caller, since = current_caller(), time.monotonic() - _OTHERS_SECONDS
    return any(other != caller and at > since for other, at in list(_last_two.items()))


async def give_way() -> None:
    """Let waiting tasks run. Long jobs queue here, so that ten of them delay a short one no more than one does."""
    _stop_being_short()
    async with _queues.setdefault(id(asyncio.get_running_loop()), asyncio.Lock()):
        if has_company():
            for _ in range(_LOOP_TURNS_TO_ARRIVE):
                await asyncio.sleep(0)
        else:
            await _let_own_requests_finish()
        for nap in _naps():
            await asyncio.sleep(nap)


def give_way_on_thread() -> None:
    """Pause a thread's long work for other callers' short requests, which need the interpreter's lock."""
    for nap in _naps():
        time.sleep(nap)


@asynccontextmanager
async def thread_job() -> AsyncIterator[None]:
    """Wait for a turn at heavy work on a thread, such as reading a file. A job inside another shares its turn."""
    if _has_job.get():
        yield
        return
    _stop_being_short()
    async with _jobs.setdefault(asyncio.get_running_loop(), Capacity(each=_JOBS_EACH, in_all=_JOBS_IN_ALL)):
        outside = _has_job.set(True)
        try:
            yield
        finally:
            _has_job.reset(outside)


async def _let_own_requests_finish() -> None:
    """Pause for a lone caller's short requests, such as a host's over STDIO, which `short_request` does not favour."""
    give_up = time.monotonic() + _LONGEST_PAUSE
    for _ in range(_LOOP_TURNS_TO_ANSWER):
        await asyncio.sleep(0)
        if time.monotonic() > give_up:
            return


def _stop_being_short() -> None:
    if (caller := current_caller()) is not None:
        _short_until.pop(caller, None)


def _naps() -> Iterator[float]:
    caller, give_up = current_caller(), time.monotonic() + _LONGEST_PAUSE
    while _short_until and (now := time.monotonic()) < give_up:
        if not any(other != caller and until > now for other, until in list(_short_until.items())):
            return
        yield _NAP
