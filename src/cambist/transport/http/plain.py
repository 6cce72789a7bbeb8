"""The short way to answer a call that asks for neither progress nor logs.

The SDK sets up a stream and three tasks for each call, in case it is slow or has something to say. That costs as
much as a conversion. Here a call gets plain JSON, and only one that turns out to be slow gets a task to watch it.
"""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

import anyio
from mcp_types import LOG_LEVEL_META_KEY
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cambist.transport.http.bodies import HEADERS, MESSAGE, STREAM_START, as_event, replay

_SLOW_SECONDS = 0.5
_PING_SECONDS = 15

_SchemaLookup = Callable[[str], Mapping[str, Any] | None]


def is_plain_call(scope: Scope) -> bool:
    """Before 2026, a tool may log or ask a question without being invited to."""
    headers: dict[str, str] = scope[HEADERS]
    message: dict[str, Any] = scope.get(MESSAGE, {})
    match message:
        case {"method": "tools/call", "params": {"_meta": dict(meta)}}:
            return (
                headers.get("mcp-protocol-version") in MODERN_PROTOCOL_VERSIONS
                and "text/event-stream" in headers.get("accept", "")
                and not meta.keys() & {"progressToken", LOG_LEVEL_META_KEY}
            )
    return False


def if_it_has_headers(lookup: _SchemaLookup) -> _SchemaLookup:
    """The SDK searches a tool's schema at every call, for arguments that are to be repeated in headers."""
    plain: dict[str, Mapping[str, Any]] = {}

    def find(tool: str) -> Mapping[str, Any] | None:
        schema = lookup(tool)
        if schema is None or plain.get(tool) is schema:
            return None
        if "x-mcp-header" not in repr(schema):
            plain[tool] = schema
        return schema

    return find


class PlainCall:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive = receive
        self._send = send
        self._call = anyio.CancelScope()
        self._watcher: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()
        self._is_stream = self._is_answered = False

    async def serve(self, app: ASGIApp, scope: Scope, body: bytes) -> None:
        """`app` answers with JSON."""
        timer = asyncio.get_running_loop().call_later(_SLOW_SECONDS, self._start_watching)
        try:
            with self._call:
                await app(scope, replay(body, self._receive), self._answer)
        finally:
            timer.cancel()
            if self._watcher:
                self._watcher.cancel()

    async def _answer(self, event: Message) -> None:
        self._is_answered = True
        async with self._turn:
            if not self._is_stream:
                await self._send(event)
            elif event["type"] == "http.response.body":
                await self._send({**event, "body": as_event(event["body"])})

    def _start_watching(self) -> None:
        self._watcher = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        """A client cancels by hanging up. A proxy hangs up on silence, so a long wait becomes a stream of pings."""
        while not self._is_answered:
            try:
                async with asyncio.timeout(_PING_SECONDS):
                    if (await self._receive())["type"] == "http.disconnect" and not self._is_answered:
                        return self._call.cancel()
            except TimeoutError:
                await self._ping()
        return None

    async def _ping(self) -> None:
        if self._is_answered:
            return
        async with self._turn:
            if not self._is_stream:
                self._is_stream = True
                await self._send(dict(STREAM_START))
            await self._send({"type": "http.response.body", "body": b": ping\r\n\r\n", "more_body": True})
