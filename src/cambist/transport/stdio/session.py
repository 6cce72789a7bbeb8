"""Handles one client's messages on stdio."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from functools import partial
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.shared.message import ServerMessageMetadata, SessionMessage
from mcp_types import CONNECTION_CLOSED, JSONRPCNotification, JSONRPCRequest, RequestId

from cambist.transport import sdk
from cambist.transport.decoder import Decoder
from cambist.transport.frames import BadFrame, Frame
from cambist.transport.stdio import messages
from cambist.transport.stdio.outbox import Outbox, PendingResponse
from cambist.transport.stdio.pipes import Reader, Writer

logger = logging.getLogger(__name__)

_STALL_SECONDS = 1.0
_MAX_BATCH = 10_000
_READ_AHEAD = 64  # messages
_HANDSHAKE = frozenset({"initialize", "notifications/initialized"})
_ALWAYS_EMPTY = frozenset({"shutdown", "exit", "notifications/initialized"})


class Session:
    """Passes a client's messages to the SDK, and keeps the SDK running until every request is answered.

    `end_streams` finishes the subscriptions, which would otherwise stay open for ever.
    `was_answered` says of each frame in turn whether the instant start has dealt with it.
    """

    def __init__(
        self, reader: Reader, writer: Writer, end_streams: Callable[[], None], was_answered: Callable[[], bool]
    ) -> None:
        self._was_answered = was_answered
        self._reader = reader
        self._end_streams = end_streams
        self._outbox = Outbox(writer, self._track_own_request)
        self._inbox, self._incoming = anyio.create_memory_object_stream[SessionMessage](_READ_AHEAD)
        self._own_requests: set[RequestId] = set()  # our requests, which the client has yet to answer
        self._shutdowns = 0
        self._input_over = False

    async def run(self, protocol: Server[Any], lifespan_state: object) -> None:
        """Read until the input ends, then wait for the open requests."""
        async with self._incoming, anyio.create_task_group() as tasks:
            tasks.start_soon(sdk.serve_streams, protocol, lifespan_state, self._incoming, self._outbox, self._answer)
            async with self._inbox:
                async with aclosing(_frames(self._reader)) as frames:
                    async for frame in frames:
                        await self._receive(frame)
                        if self._input_over:
                            break
                self._input_over = True
                for request_id in list(self._own_requests):
                    await self._track_own_request(request_id)
                await self._finish(lambda: self._outbox.open_requests == 0)

    async def _receive(self, frame: Frame | BadFrame) -> None:
        self._outbox.framing = frame.framing
        response = PendingResponse(frame.framing, sent=self._was_answered())
        if response.sent and isinstance(frame, Frame) and frame.value["method"] not in _HANDSHAKE:
            return  # only the handshake leaves state behind
        if isinstance(frame, Frame) and isinstance(frame.value, list) and len(frame.value) > _MAX_BATCH:
            reason = f"The batch has over {_MAX_BATCH:,} messages. Split it."
            frame = BadFrame(frame.framing, b"", reason, too_large=True)
        if isinstance(frame, BadFrame):
            answer = messages.bad_frame_error(frame)
            logger.warning("%s", answer.error.message)
            response.bodies.append(messages.dump(answer))
        else:
            if frame.flaw:
                logger.warning("%s Served all the same.", frame.flaw)
            response.batch = isinstance(frame.value, list) and bool(frame.value)
            values = frame.value if response.batch else [frame.value]
            for value in values:
                await self._dispatch(value, response, len(frame.raw) // len(values))
        await self._outbox.release(response)

    async def _dispatch(self, value: Any, response: PendingResponse, size: int) -> None:
        try:
            message = messages.read_message(value)
        except messages.InvalidMessage as invalid:
            response.bodies.append(messages.dump(invalid.answer))
            return
        metadata = None
        if isinstance(message, JSONRPCRequest):
            await self._outbox.admit(message.id, response, size)
            metadata = ServerMessageMetadata(on_request_unanswered=partial(self._outbox.close_request, message.id))
        if isinstance(message, JSONRPCRequest | JSONRPCNotification):
            if message.method == "exit":
                self._input_over = True
        elif message is None:
            logger.warning("Ignored a malformed response.")
            return
        else:
            self._own_requests.discard(message.id)
        await self._inbox.send(SessionMessage(message, metadata))

    async def _answer(self, method: str) -> dict[str, Any] | None:
        if method not in _ALWAYS_EMPTY:
            return None
        if method == "shutdown":
            self._shutdowns += 1
            try:
                await self._finish(lambda: self._outbox.open_requests <= self._shutdowns)
            finally:
                self._shutdowns -= 1
        return {}

    async def _finish(self, done: Callable[[], bool]) -> None:
        while not done():
            # Repeated, since a subscription may have been read but not yet opened.
            self._end_streams()
            await self._outbox.next_settled(seconds=0.1)

    async def _track_own_request(self, request_id: RequestId) -> None:
        if not self._input_over:
            self._own_requests.add(request_id)
            return
        # No answer can come now, and a tool that waited for one would keep the process alive.
        answer = messages.error_response(request_id, CONNECTION_CLOSED, "The client closed its end.")
        await self._inbox.send(SessionMessage(answer))


async def _frames(reader: Reader) -> AsyncGenerator[Frame | BadFrame, None]:
    decoder = Decoder()
    while True:
        try:
            async with asyncio.timeout(_STALL_SECONDS if decoder.waiting_for else None):
                chunk = await reader.read()
        except TimeoutError:
            for frame in decoder.stall():
                yield frame
            if decoder.waiting_for:
                logger.warning("Still waiting for %s.", decoder.waiting_for)
            chunk = await reader.read()
        for frame in decoder.feed(chunk) if chunk else decoder.end():
            yield frame
        if not chunk:
            return
