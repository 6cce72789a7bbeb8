"""What the client has sent, on its way to the SDK's dispatcher."""

import asyncio

import anyio
from anyio.abc import ObjectReceiveStream
from mcp.shared.message import SessionMessage

_BURST = 64


class Inbox(ObjectReceiveStream[SessionMessage]):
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

    async def receive(self) -> SessionMessage:
        if (message := await self._messages.get()) is None:
            raise anyio.EndOfStream
        return message

    async def aclose(self) -> None:
        self._messages.put_nowait(None)
