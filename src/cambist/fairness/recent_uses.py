"""Limits how often each caller may use something that all callers share."""

import time
from collections import deque


class RecentUses:
    """Each caller's uses within a sliding window, of which it may have `most`."""

    def __init__(self, most: int, seconds: float) -> None:
        self._most, self._seconds = most, seconds
        self._times: dict[str, deque[float]] = {}

    def seconds_to_wait(self, caller: str) -> float:
        """Return how long the caller must wait for another use, which is 0 if it need not."""
        times = self._times.get(caller, ())
        return max(0, times[0] + self._seconds - time.monotonic()) if times and len(times) == self._most else 0

    def add(self, caller: str) -> None:
        """Count a use, and forget the callers who have none in the window."""
        now = time.monotonic()
        self._times = {name: times for name, times in self._times.items() if times and times[-1] + self._seconds > now}
        self._times.setdefault(caller, deque(maxlen=self._most)).append(now)

    def take_back(self, caller: str) -> None:
        """Forget the caller's latest use."""
        if times := self._times.get(caller):
            times.pop()
