"""Keeps long work from holding up short requests, on the event loop and on threads."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from cambist.fairness.capacity import Capacity

# Long enough for a short request to be read, answered and written.
_PAUSE_SECONDS = 0.002
# So that pausing adds no more than a tenth to the work.
_SECONDS_BETWEEN_PAUSES = 0.02
# Each may hold a message of the largest size several times over, as text, rows and pages.
_JOBS_EACH, _JOBS_IN_ALL = 2, 8

_queues: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
_jobs: WeakKeyDictionary[asyncio.AbstractEventLoop, Capacity] = WeakKeyDictionary()
_last_pause = 0.0
_has_job = ContextVar("has_job", default=False)
is_alone = ContextVar("is_alone", default=False)
"""Whether the event loop runs only this question, as a command's does. Then nobody waits for a pause."""


async def give_way() -> None:
    """Pause long work so that waiting requests are answered.

    Long jobs queue here, so that ten of them delay a short request no more than one does.
    """
    global _last_pause
    async with _queues.setdefault(id(asyncio.get_running_loop()), asyncio.Lock()):
        if is_alone.get() or time.monotonic() - _last_pause < _SECONDS_BETWEEN_PAUSES:
            await asyncio.sleep(0)
        else:
            await asyncio.sleep(_PAUSE_SECONDS)
            _last_pause = time.monotonic()


@asynccontextmanager
async def thread_job() -> AsyncIterator[None]:
    """Wait for a turn at heavy work on a thread, such as reading a file. A job inside another shares its turn."""
    if _has_job.get():
        yield
        return
    async with _jobs.setdefault(asyncio.get_running_loop(), Capacity(each=_JOBS_EACH, in_all=_JOBS_IN_ALL)):
        outside = _has_job.set(True)
        try:
            yield
        finally:
            _has_job.reset(outside)
