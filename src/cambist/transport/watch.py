"""Polls a resource while anyone is subscribed to it, and publishes its changes."""

import asyncio
import contextvars
import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import anyio
from mcp.server.subscriptions import ResourceUpdated, SubscriptionBus
from mcp.shared.uri_template import UriTemplate

from cambist.fairness.callers import current_caller, serving
from cambist.model.errors import CambistError, quoted

logger = logging.getLogger(__name__)

Probe = Callable[..., Awaitable[object]]

_LONGEST_BACKOFF = 32
"""In intervals: about five minutes, for a poll every ten seconds."""
_BASELINE_SECONDS = 5
_NEVER_SEEN = object()


@dataclass(eq=False)
class _Subscriber:
    """Whom a poll works for."""

    caller: str | None
    is_listening: Callable[[], bool]


class _Poll:
    """The task that probes one URI. It slows down while the probe fails, and rests while nobody could be told."""

    def __init__(self, uri: str, probe: Probe, every: float, bus: SubscriptionBus) -> None:
        self.subscribers: list[_Subscriber] = []
        self.tried = asyncio.Event()
        # It outlives the request that started it, so it takes none of that request's context.
        self.task = asyncio.create_task(self._run(uri, probe, every, bus), context=contextvars.Context())

    async def _run(self, uri: str, probe: Probe, every: float, bus: SubscriptionBus) -> None:
        last, intervals = _NEVER_SEEN, 1
        while True:
            waiting = [each for each in self.subscribers if not self.tried.is_set() or each.is_listening()]
            if not waiting:
                await asyncio.sleep(every)
                continue
            try:
                with serving(waiting[0].caller):
                    value = await probe()
                # The first value after failures counts as a change, since subscribers could not read it before.
                if self.tried.is_set() and value != last:
                    await bus.publish(ResourceUpdated(uri))
                last, intervals = value, 1
            except Exception as error:
                if intervals == 1:  # once for each run of failures
                    unexpected = not isinstance(error, CambistError)
                    logger.warning("Could not check %s for changes: %s", quoted(uri), error, exc_info=unexpected)
                intervals = min(2 * intervals, _LONGEST_BACKOFF)
            self.tried.set()
            await asyncio.sleep(every * intervals)


@dataclass(frozen=True)
class _Watch:
    """A URI template, and how to probe the resources that match it."""

    template: UriTemplate
    probe: Probe
    every: float
    check: Probe | None


class Watches:
    """The watched resources. Each URI has one poll, however many subscribe to it."""

    def __init__(self, bus: SubscriptionBus) -> None:
        self._bus = bus
        self._watches: list[_Watch] = []
        self._polls: dict[str, _Poll] = {}

    def __bool__(self) -> bool:
        return bool(self._watches)

    def add(self, uri_template: str, probe: Probe, every: float, check: Probe | None = None) -> None:
        """Allow subscriptions to the URIs that match a template."""
        if not every > 0:
            raise ValueError(f"every must be a positive number of seconds, not {every!r}")
        self._watches.append(_Watch(UriTemplate.parse(uri_template), probe, every, check))

    def covers(self, uri: str) -> bool:
        """Say whether `uri` matches a watched template."""
        return any(watch.template.match(uri) is not None for watch in self._watches)

    @property
    def poll_count(self) -> int:
        """The number of URIs that are polled."""
        return len(self._polls)

    def is_polled(self, uri: str) -> bool:
        """Say whether anyone is subscribed to `uri`."""
        return uri in self._polls

    async def check(self, uri: str) -> None:
        """Raise a `CambistError` if a covered `uri` names nothing that could ever be watched."""
        watch, params = self._match(uri)
        if watch.check and not self.is_polled(uri):
            await watch.check(**params)

    @contextmanager
    def polling(self, uri: str, is_listening: Callable[[], bool] = lambda: True) -> Iterator[None]:
        """Keep a covered `uri` polled for as long as the block lasts."""
        poll = self._polls.get(uri) or self._start(uri)
        poll.subscribers.append(subscriber := _Subscriber(current_caller(), is_listening))
        try:
            yield
        finally:
            poll.subscribers.remove(subscriber)
            if not poll.subscribers:
                self._polls.pop(uri).task.cancel()

    async def baseline(self, uris: Iterable[str]) -> None:
        """Wait for each first probe, so that no change slips between a client's read and that probe."""
        with anyio.move_on_after(_BASELINE_SECONDS):
            for uri in uris:
                if poll := self._polls.get(uri):
                    await poll.tried.wait()

    def _start(self, uri: str) -> _Poll:
        watch, params = self._match(uri)
        self._polls[uri] = _Poll(uri, partial(watch.probe, **params), watch.every, self._bus)
        return self._polls[uri]

    def _match(self, uri: str) -> tuple[_Watch, Mapping[str, object]]:
        for watch in self._watches:
            if (params := watch.template.match(uri)) is not None:
                return watch, params
        raise LookupError(f"no watch covers {uri!r}")
