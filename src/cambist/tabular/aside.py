"""File work on a thread of its own, so that a server goes on answering."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from itertools import count
from typing import TypeVar

from cambist.model.progress import ProgressTracker

T = TypeVar("T")

_ROWS_A_STEP, _MOST_STEPS = 8192, 100


class Aside:
    def __init__(self, thread: ThreadPoolExecutor) -> None:
        self.opened = ExitStack()
        self._thread = thread

    async def do(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(work))

    async def drain(self, rows_done: Iterator[int], rows: int, tracker: ProgressTracker, verb: str) -> None:
        """Run through work that yields how many rows are done. Between two steps it reports, and can be cancelled."""
        step = max(_ROWS_A_STEP, rows // _MOST_STEPS)
        tracker.expect(rows // step)
        for goal in count(step, step):
            if not (done := await self.do(partial(next, filter(goal.__le__, rows_done), 0))):
                return
            await tracker.step(f"{verb} {done:,} rows")


@asynccontextmanager
async def aside() -> AsyncIterator[Aside]:
    """What was opened is closed on the same thread, and so after the step that a cancellation cannot stop."""
    thread = ThreadPoolExecutor(1, "cambist-file")
    work = Aside(thread)
    try:
        yield work
    finally:
        closing = asyncio.wrap_future(thread.submit(work.opened.close))
        thread.shutdown(wait=False)
        await asyncio.shield(closing)
