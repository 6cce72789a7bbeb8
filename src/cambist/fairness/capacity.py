"""Limits how much of something each caller holds at once, and all of them together."""

import asyncio
import math
from collections import deque

from cambist.fairness.callers import current_caller


class Capacity:
    """A semaphore with a bound for each caller. The process's own user has only the bound for all.

    `async with capacity:` holds one unit for the current caller. Callers who wait are served in rotation.
    """

    def __init__(self, *, each: int, in_all: float = math.inf) -> None:
        self._each = each
        self._in_all = in_all
        self._total = 0
        self._held: dict[str | None, int] = {}
        self._queues: dict[str | None, deque[tuple[int, asyncio.Future[None]]]] = {}

    def has_room(self, caller: str | None, amount: int = 1) -> bool:
        """Say whether the caller could take `amount` now."""
        is_within_own = caller is None or self.held(caller) + amount <= self._each
        return is_within_own and self._total + amount <= self._in_all

    def held(self, caller: str | None) -> int:
        """Return how much the caller holds."""
        return self._held.get(caller, 0)

    def waiting(self, caller: str | None) -> int:
        """Count the caller's tasks that wait for room."""
        return len(self._queues.get(caller, ()))

    def take(self, caller: str | None, amount: int = 1) -> None:
        """Count `amount` as held, whether or not there is room."""
        self._total += amount
        self._held[caller] = self.held(caller) + amount
        if not self._held[caller]:
            del self._held[caller]

    async def acquire(self, caller: str | None, amount: int = 1) -> None:
        """Wait for room, and take it."""
        if caller not in self._queues and self.has_room(caller, amount):
            self.take(caller, amount)
            return
        granted = asyncio.get_running_loop().create_future()
        queue = self._queues.setdefault(caller, deque())
        queue.append((amount, granted))
        try:
            await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self.take(caller, -amount)
            elif (amount, granted) in queue:
                queue.remove((amount, granted))
            self._admit()
            raise

    def release(self, caller: str | None, amount: int = 1) -> None:
        """Give back what was taken."""
        self.take(caller, -amount)
        self._admit()

    def _admit(self) -> None:
        for caller, queue in list(self._queues.items()):
            while queue and self.has_room(caller, queue[0][0]):
                amount, granted = queue.popleft()
                if not granted.cancelled():
                    self.take(caller, amount)
                    granted.set_result(None)
                    self._queues[caller] = self._queues.pop(caller)  # to the back of the rotation
            if not queue:
                del self._queues[caller]

    async def __aenter__(self) -> None:
        await self.acquire(current_caller())

    async def __aexit__(self, *_: object) -> None:
        self.release(current_caller())
