"""Serves HTTP+SSE, the transport of 2024-11-05."""

from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.sse import SseServerTransport
from starlette.types import Receive, Scope, Send

from cambist.transport.http.bodies import replay
from cambist.transport.http.errors import HttpError


class SseEndpoint:
    """The endpoint with one long GET for answers, and a POST for each message."""

    paths = ("/sse", "/messages/")

    def __init__(self, protocol: Server[Any], max_body: int) -> None:
        self._protocol = protocol
        self._transport = SseServerTransport("/messages/", max_request_body_size=max_body)

    def running(self) -> AbstractAsyncContextManager[None]:
        """Do nothing, since this endpoint has no tasks of its own."""
        return nullcontext()

    async def serve(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """Open a stream, or pass a message to one."""
        if scope["path"] == "/messages/":
            await self._transport.handle_post_message(scope, replay(body, receive), send)
        elif scope["method"] == "GET":
            async with self._transport.connect_sse(scope, receive, send) as (incoming, outgoing):
                await self._protocol.run(incoming, outgoing, self._protocol.create_initialization_options())
        else:  # a 405 tells a client that tried Streamable HTTP first to fall back
            message = "invalid_argument: This is the HTTP+SSE transport. Open /sse with GET."
            raise HttpError(405, "method", message, {"Allow": "GET"})
