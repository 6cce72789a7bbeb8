"""Serves subscriptions to watched resources, by `resources/subscribe` or by `subscriptions/listen`."""

import asyncio
from contextlib import ExitStack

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

from cambist.model.errors import InvalidArgument, TooLarge, quoted
from cambist.transport.failures import protocol_error
from cambist.transport.sdk import RequestContext, connection_of
from cambist.transport.watch import MAX_WATCHED_URIS, Watches

_MAX_STREAMS = 512  # each is an open request, and stdio must keep room for others
_HELD = "cambist.subscriptions"


class Subscriptions:
    """The request handlers for subscriptions, in every revision."""

    def __init__(self, bus: SubscriptionBus) -> None:
        self.watches = Watches(bus)
        self._bus = bus
        self._streams = ListenHandler(bus, max_subscriptions=_MAX_STREAMS)

    async def listen(
        self, context: RequestContext, params: SubscriptionsListenRequestParams
    ) -> SubscriptionsListenResult:
        """Stream updates. A URI that we cannot watch is declined by leaving it out of the acknowledgement."""
        with ExitStack() as held:
            uris = []
            for uri in dict.fromkeys(params.notifications.resource_subscriptions or ()):
                if self.watches.has_room_for(uri) and self.watches.covers(uri):
                    held.enter_context(self.watches.polling(uri))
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
        if not self.watches.covers(uri):
            reason = f"{quoted(uri)} sends no updates. Read it again when you need it."
            raise protocol_error(InvalidArgument(reason))
        if not self.watches.has_room_for(uri):
            reason = f"{MAX_WATCHED_URIS} resources are being watched already. Unsubscribe from one."
            raise protocol_error(TooLarge(reason))
        subscribed = _subscribed(connection)
        if uri not in subscribed:
            held = subscribed[uri] = ExitStack()
            held.enter_context(self.watches.polling(uri))
            self._forward(uri, connection, held)
        await self.watches.baseline([uri])
        return EmptyResult()

    async def unsubscribe(self, context: RequestContext, params: UnsubscribeRequestParams) -> EmptyResult:
        """Stop sending this connection a resource's updates."""
        if held := _subscribed(connection_of(context)).pop(params.uri, None):
            held.close()
        return EmptyResult()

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
