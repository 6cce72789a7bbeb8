"""Serves subscriptions to watched resources, by `resources/subscribe` or by `subscriptions/listen`."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from mcp.server.connection import Connection
from mcp.server.subscriptions import ListenHandler, ResourceUpdated, ServerEvent, SubscriptionBus
from mcp_types import (
    EmptyResult,
    SubscribeRequestParams,
    SubscriptionFilter,
    SubscriptionsListenRequestParams,
    SubscriptionsListenResult,
    UnsubscribeRequestParams,
)

from cambist.fairness.callers import current_caller
from cambist.fairness.capacity import Capacity
from cambist.model.errors import CambistError, InvalidArgument, TooLarge, quoted
from cambist.transport.callers import IS_LISTENING
from cambist.transport.failures import as_protocol_error, protocol_error
from cambist.transport.sdk import RequestContext, connection_of
from cambist.transport.watch import Watches

MAX_WATCHED_URIS = 256
"""For each caller, as are the next two."""
_MAX_SUBSCRIPTIONS = 4096  # a URI counts once for each session or stream
_MAX_STREAMS = 512  # each is an open request, and room must be left for others
_CALLERS_AT_THEIR_LIMIT = 8
_LONGEST_URI = 2048
_HELD = "cambist.subscriptions"


class Subscriptions:
    """The request handlers for subscriptions, in every revision."""

    def __init__(self, bus: SubscriptionBus) -> None:
        self.watches = Watches(bus)
        self._bus = bus
        self._streams = ListenHandler(bus, max_subscriptions=_CALLERS_AT_THEIR_LIMIT * _MAX_STREAMS)
        self._open_streams = Capacity(each=_MAX_STREAMS)
        self._uris: dict[str | None, Counter[str]] = {}

    async def listen(
        self, context: RequestContext, params: SubscriptionsListenRequestParams
    ) -> SubscriptionsListenResult:
        """Stream updates. A URI that we cannot watch is declined by leaving it out of the acknowledgement."""
        caller = current_caller()
        if self._open_streams.held(caller) >= _MAX_STREAMS:
            raise protocol_error(TooLarge(f"You have {_MAX_STREAMS} streams open already. Close one, and try again."))
        with ExitStack() as held:
            self._open_streams.take(caller)
            held.callback(self._open_streams.release, caller)
            uris = []
            for uri in list(dict.fromkeys(params.notifications.resource_subscriptions or ()))[: 2 * MAX_WATCHED_URIS]:
                with suppress(CambistError):
                    await self._check(uri)
                    held.enter_context(self._subscription(uri, lambda: True))
                    uris.append(uri)
            await self.watches.baseline(uris)
            honoured = SubscriptionFilter(resource_subscriptions=uris)
            return await self._streams(context, params.model_copy(update={"notifications": honoured}))

    def end_streams(self) -> None:
        """Finish every open `subscriptions/listen` request."""
        self._streams.close()

    async def subscribe(self, context: RequestContext, params: SubscribeRequestParams) -> EmptyResult:
        """Send this connection a resource's updates until it unsubscribes or closes."""
        uri, connection = params.uri, connection_of(context)
        subscribed = _subscribed(connection)
        if uri not in subscribed:
            with as_protocol_error():
                await self._check(uri)
        if uri not in subscribed:  # still, since another request may have come during the check
            is_listening = getattr(context.request, "scope", {}).get(IS_LISTENING, lambda: True)
            held = subscribed[uri] = ExitStack()
            held.enter_context(self._subscription(uri, is_listening))
            self._forward(uri, connection, held)
        await self.watches.baseline([uri])
        return EmptyResult()

    async def unsubscribe(self, context: RequestContext, params: UnsubscribeRequestParams) -> EmptyResult:
        """Stop sending this connection a resource's updates."""
        if held := _subscribed(connection_of(context)).pop(params.uri, None):
            held.close()
        return EmptyResult()

    async def _check(self, uri: str) -> None:
        """Raise a `CambistError` if the current caller cannot subscribe to `uri`."""
        if len(uri) > _LONGEST_URI or not self.watches.covers(uri):
            raise InvalidArgument(f"{quoted(uri)} sends no updates. Read it again when you need it.")
        self._check_room(uri)
        await self.watches.check(uri)
        self._check_room(uri)  # which other requests may have taken meanwhile

    def _check_room(self, uri: str) -> None:
        own = self._uris.get(current_caller(), Counter())
        if uri not in own and len(own) >= MAX_WATCHED_URIS:
            raise TooLarge(f"You are watching {MAX_WATCHED_URIS} resources already. Unsubscribe from one.")
        if own.total() >= _MAX_SUBSCRIPTIONS:
            raise TooLarge(f"You have {_MAX_SUBSCRIPTIONS:,} subscriptions already. End one, and try again.")
        if not self.watches.is_polled(uri) and self.watches.poll_count >= _CALLERS_AT_THEIR_LIMIT * MAX_WATCHED_URIS:
            raise TooLarge("The server can watch no more resources. Read this one, and try again in a few minutes.")

    @contextmanager
    def _subscription(self, uri: str, is_listening: Callable[[], bool]) -> Iterator[None]:
        """Keep `uri` polled, and counted against the current caller, for as long as the block lasts."""
        caller = current_caller()
        own = self._uris.setdefault(caller, Counter())
        own[uri] += 1
        try:
            with self.watches.polling(uri, is_listening):
                yield
        finally:
            own -= Counter([uri])
            if not own:
                del self._uris[caller]

    def _forward(self, uri: str, connection: Connection, held: ExitStack) -> None:
        """Pass changes on until `held` closes. A flag and not a queue, so a slow client piles nothing up."""
        changed = asyncio.Event()

        def note(event: ServerEvent) -> None:
            if event == ResourceUpdated(uri):
                changed.set()

        async def notify() -> None:
            while await changed.wait():
                changed.clear()
                await connection.send_resource_updated(uri)

        held.callback(self._bus.subscribe(note))
        held.callback(asyncio.create_task(notify()).cancel)


def _subscribed(connection: Connection) -> dict[str, ExitStack]:
    """The connection's subscriptions by URI. They end when it does."""
    if _HELD not in connection.state:
        connection.state[_HELD] = {}
        connection.exit_stack.callback(_close_all, connection.state[_HELD])
    subscribed: dict[str, ExitStack] = connection.state[_HELD]
    return subscribed


def _close_all(subscribed: dict[str, ExitStack]) -> None:
    for held in subscribed.values():
        held.close()
