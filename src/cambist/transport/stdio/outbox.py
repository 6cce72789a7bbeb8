"""Tracks the open requests, and writes each response in the framing of its request."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from anyio.abc import ObjectSendStream
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCError, JSONRPCRequest, JSONRPCResponse, RequestId

from cambist.transport.frames import MAX_MESSAGE_BYTES, Framing
from cambist.transport.stdio.messages import dump
from cambist.transport.stdio.pipes import Writer

MAX_OPEN_REQUESTS = 1024
_MAX_OPEN_BYTES = 4 * MAX_MESSAGE_BYTES


@dataclass(slots=True)
class PendingResponse:
    """The response to one frame. That of a batch is sent whole, once its last member is settled."""

    framing: Framing
    sent: bool = False  # already, by the instant start
    batch: bool = False
    unsettled: int = 1  # reading the frame counts as one, so that a quick member cannot complete a batch
    bodies: list[bytes] = field(default_factory=list)


class Outbox(ObjectSendStream[SessionMessage]):
    """The SDK's write stream, which also keeps count of the open requests."""

    def __init__(self, writer: Writer, on_own_request: Callable[[RequestId], Awaitable[None]]) -> None:
        self.framing = Framing.LINES
        """The client's latest, for messages that answer no request."""
        self._writer = writer
        self._on_own_request = on_own_request
        self._open: dict[RequestId, list[tuple[PendingResponse, int]]] = {}  # a list, since careless clients reuse ids
        self._open_bytes = 0
        self._settled = asyncio.Event()
        self.open_requests = 0

    async def admit(self, request_id: RequestId, response: PendingResponse, size: int) -> None:
        """Count a request as open, after waiting for room. This wait is the back-pressure."""
        while self.open_requests >= MAX_OPEN_REQUESTS or self._open_bytes > _MAX_OPEN_BYTES:
            await self.next_settled()
        response.unsettled += 1
        self._open.setdefault(request_id, []).append((response, size))
        self.open_requests += 1
        self._open_bytes += size

    async def next_settled(self, seconds: float | None = None) -> None:
        """Wait for any request to be answered or cancelled, for at most `seconds`."""
        self._settled.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._settled.wait()

    async def close_request(self, request_id: RequestId, body: bytes | None = None) -> None:
        """Close a request, with its answer or, if it was cancelled, without."""
        waiting = self._open[request_id]
        response, size = waiting.pop(0)
        if not waiting:
            del self._open[request_id]
        if body is not None:
            response.bodies.append(body)
        try:
            await self.release(response)
        finally:
            self.open_requests -= 1
            self._open_bytes -= size
            self._settled.set()

    async def release(self, response: PendingResponse) -> None:
        """Count one part of a response as settled, and send the response if that was the last."""
        response.unsettled -= 1
        if response.unsettled == 0 and response.bodies and not response.sent:
            body = b"[%b]" % b",".join(response.bodies) if response.batch else response.bodies[0]
            await self._write(response.framing, body)

    async def send(self, item: SessionMessage) -> None:
        """Write a message from the SDK to the client."""
        message = item.message
        if isinstance(message, JSONRPCResponse | JSONRPCError) and message.id is not None:
            await self.close_request(message.id, dump(message))
            return
        if isinstance(message, JSONRPCRequest):
            await self._on_own_request(message.id)
        related = getattr(item.metadata, "related_request_id", None)
        # The SDK's `Context` turns the id into a string, in which case the latest framing has to do.
        framing = self._open[related][0][0].framing if related in self._open else self.framing
        await self._write(framing, dump(message))

    async def _write(self, framing: Framing, body: bytes) -> None:
        self._writer.write(framing.wrap(body))
        await self._writer.drain()

    async def aclose(self) -> None:
        """Do nothing: the writer outlives this stream, and `serve_stdio` drains it."""
