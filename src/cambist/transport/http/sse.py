"""Serves HTTP+SSE, the transport of 2024-11-05."""

from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.sse import SseServerTransport
from starlette.types import Receive, Scope, Send

from cambist.fairness.capacity import Capacity
from cambist.transport import sdk
from cambist.transport.http.admission import MAX_SESSIONS_EACH, ticket_of, too_busy
from cambist.transport.http.bodies import replay
from cambist.transport.http.errors import HttpError


class SseEndpoint:
    """The endpoint with one long GET for answers, and a POST for each message."""

    paths = ("/sse", "/messages/")

    def __init__(self, protocol: Server[Any], max_body: int) -> None:
        self._protocol = protocol
        self._transport = SseServerTransport("/messages/", max_request_body_size=max_body)
        self._sessions = Capacity(each=MAX_SESSIONS_EACH)

    def running(self) -> AbstractAsyncContextManager[None]:
        """Do nothing, since this endpoint has no tasks of its own."""
        return nullcontext()

    def is_in_session(self, scope: Scope) -> bool:
        """Say whether a POST is for a session."""
        return bool(scope["path"] == "/messages/")

    async def serve(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """Open a stream, or pass a message to one."""
        if scope["path"] == "/messages/":
            await self._transport.handle_post_message(scope, replay(body, receive), send)
        elif scope["method"] == "GET":
            await self._run_session(scope, receive, send)
        else:  # a 405 tells a client that tried Streamable HTTP first to fall back
            message = "invalid_argument: This is the HTTP+SSE transport. Open /sse with GET."
            raise HttpError(405, "method", message, {"Allow": "GET"})

    async def _run_session(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller = ticket_of(scope).caller
        if not self._sessions.has_room(caller):
            raise too_busy(f"You have {MAX_SESSIONS_EACH:,} sessions open already")
        self._sessions.take(caller)
        try:
            async with (
                self._transport.connect_sse(scope, receive, send) as (incoming, outgoing),
                self._protocol.lifespan(self._protocol) as state,
            ):
                # The SDK's own loop would keep the first messages, however large, for as long as the session lasts.
                await sdk.serve_streams(self._protocol, state, incoming, outgoing)
        finally:
            self._sessions.release(caller)
