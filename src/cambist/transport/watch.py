"""Polls a resource while anyone is subscribed to it, and publishes its changes."""

import asyncio
import contextvars
import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import anyio
from mcp.server.subscriptions import ResourceUpdated, SubscriptionBus
from mcp.shared.uri_template import UriTemplate

from cambist.model.errors import CambistError

logger = logging.getLogger(__name__)

Probe = Callable[..., Awaitable[object]]

MAX_WATCHED_URIS = 256
_BASELINE_SECONDS = 5
_NEVER_SEEN = object()


class _Poll:
    """The task that probes one URI."""

    def __init__(self, uri: str, probe: Probe, every: float, bus: SubscriptionBus) -> None:
        self.subscribers = 0
        self.tried = asyncio.Event()
        # It outlives the request that started it, so it takes none of that request's context.
        self.task = asyncio.create_task(self._run(uri, probe, every, bus), context=contextvars.Context())

    async def _run(self, uri: str, probe: Probe, every: float, bus: SubscriptionBus) -> None:
        last = _NEVER_SEEN
        while True:
            try:
                value = await probe()
                # The first value after failures counts as a change, since subscribers could not read it before.
                if self.tried.is_set() and value != last:
                    await bus.publish(ResourceUpdated(uri))
                last = value
            except Exception as error:
                unexpected = not isinstance(error, CambistError)
                logger.warning("Could not check %r for changes: %s", uri, error, exc_info=unexpected)
            self.tried.set()
            await asyncio.sleep(every)


@dataclass(frozen=True)
class _Watch:
    """A URI template, and how to probe the resources that match it."""

    template: UriTemplate
    probe: Probe
    every: float


class Watches:
    """The watched resources. Each URI has one poll, however many subscribe to it."""

    def __init__(self, bus: SubscriptionBus) -> None:
        self._bus = bus
        self._watches: list[_Watch] = []
        self._polls: dict[str, _Poll] = {}

    def __bool__(self) -> bool:
        return bool(self._watches)

    def add(self, uri_template: str, probe: Probe, every: float) -> None:
        """Allow subscriptions to the URIs that match a template."""
        if not every > 0:
            raise ValueError(f"every must be a positive number of seconds, not {every!r}")
        self._watches.append(_Watch(UriTemplate.parse(uri_template), probe, every))

    def covers(self, uri: str) -> bool:
        """Say whether `uri` matches a watched template."""
        return any(watch.template.match(uri) is not None for watch in self._watches)

    def has_room_for(self, uri: str) -> bool:
        """Say whether polling `uri` would stay within `MAX_WATCHED_URIS`."""
        return uri in self._polls or len(self._polls) < MAX_WATCHED_URIS

    @contextmanager
    def polling(self, uri: str) -> Iterator[None]:
        """Keep a covered `uri` polled for as long as the block lasts."""
        poll = self._polls.get(uri) or self._start(uri)
        poll.subscribers += 1
        try:
            yield
        finally:
            poll.subscribers -= 1
            if not poll.subscribers:
                self._polls.pop(uri).task.cancel()

    async def baseline(self, uris: Iterable[str]) -> None:
        """Wait for each first probe, so that no change slips between a client's read and that probe."""
        with anyio.move_on_after(_BASELINE_SECONDS):
            for uri in uris:
                if poll := self._polls.get(uri):
                    await poll.tried.wait()

    def _start(self, uri: str) -> _Poll:
        for watch in self._watches:
            if (params := watch.template.match(uri)) is not None:
                self._polls[uri] = _Poll(uri, partial(watch.probe, **params), watch.every, self._bus)
                return self._polls[uri]
        raise LookupError(f"no watch covers {uri!r}")
