"""Telling a waiting user how far long work has come."""

from collections.abc import Awaitable, Callable

Progress = Callable[[int, int, str], Awaitable[None]]
"""Is given the steps done, the steps known of so far, and what the last one was."""


class ProgressTracker:
    """The total grows as work is found, as when a source fails and the next must be asked."""

    def __init__(self, progress: Progress | None = None) -> None:
        self._progress = progress
        self._done = self._total = 0

    def expect(self, steps: int) -> None:
        self._total += steps

    async def step(self, what: str, steps: int = 1) -> None:
        self._done += steps
        if self._progress:
            await self._progress(self._done, max(self._total, self._done), what)
