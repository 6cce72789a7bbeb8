"""What the client has sent, on its way to the SDK's dispatcher."""

import asyncio
from typing import Self

import anyio
from mcp.shared.message import SessionMessage

_BURST = 64


class Inbox:
    """The SDK's read stream. Messages that arrive together pass in bursts.

    An anyio stream yields at every message, and each turn of the loop costs a poll and a switch of threads.
    """

    def __init__(self) -> None:
        self._messages: asyncio.Queue[SessionMessage | None] = asyncio.Queue()

    def put(self, message: SessionMessage) -> None:
        self._messages.put_nowait(message)

    async def pace(self) -> None:
        """Give way once a burst is waiting, so that a flood neither piles up nor starves the calls under way."""
        if self._messages.qsize() >= _BURST:
            await asyncio.sleep(0)

    def close(self) -> None:
        self._messages.put_nowait(None)

    async def receive(self) -> SessionMessage:
        if (message := await self._messages.get()) is None:
            raise anyio.EndOfStream
        return message

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage:
        try:
            return await self.receive()
        except anyio.EndOfStream:
            raise StopAsyncIteration from None

    async def aclose(self) -> None:
        """The end is the writer's to mark, with `close`."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.aclose()
