"""Serves Streamable HTTP, for any number of replicas.

The revisions before 2026 have sessions, which the SDK keeps in the process that opened them. Any other process serves
such a session's requests statelessly, which is enough for a call or a read.
"""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Message, Receive, Scope, Send

from cambist.transport.http.bodies import MESSAGE, replay
from cambist.transport.http.errors import HttpError

_SESSION = b"mcp-session-id"
_MAX_SESSIONS = 1000


class StreamableEndpoint:
    """The `/mcp` endpoint. Its session ids have a prefix that shows which process holds them."""

    paths = ("/mcp", "/mcp/")

    def __init__(self, protocol: Server[Any], max_body: int) -> None:
        self._stateless = StreamableHTTPSessionManager(protocol, stateless=True, max_request_body_size=max_body)
        self._sessions = StreamableHTTPSessionManager(
            protocol, max_request_body_size=max_body, max_sessions=_MAX_SESSIONS
        )
        self._session_prefix = secrets.token_hex(4).encode() + b"-"

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run the SDK's session managers for the length of the block."""
        async with self._stateless.run(), self._sessions.run():
            yield

    async def serve(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """Serve a request in its session if this process holds that, and statelessly if not."""
        message = scope.get(MESSAGE, {})
        session = next((value for name, value in scope["headers"] if name == _SESSION), b"")
        if message.get("method") == "initialize":
            if await self._in_session(scope, None, replay(body, receive), send):
                return
        elif session.startswith(self._session_prefix):
            await self._in_session(scope, session.removeprefix(self._session_prefix), replay(body, receive), send)
            return
        elif message.get("method") == "resources/subscribe" and session:
            reason = "not_allowed: Another replica holds this session. Read the resource again when you need it."
            raise HttpError(200, "session_elsewhere", reason, request_id=message.get("id"))
        await self._stateless.handle_request(
            _with_session(scope, None) if session else scope, replay(body, receive), send
        )

    async def _in_session(self, scope: Scope, session: bytes | None, receive: Receive, send: Send) -> bool:
        """Serve a request in a session, or open one. Returns False, having sent nothing, if there is no room."""
        is_full = False

        async def send_prefixed(event: Message) -> None:
            nonlocal is_full
            if event["type"] == "http.response.start":
                is_full = session is None and event["status"] == 503
                event["headers"] = [(n, self._session_prefix + v if n == _SESSION else v) for n, v in event["headers"]]
            if not is_full:
                await send(event)

        await self._sessions.handle_request(_with_session(scope, session), receive, send_prefixed)
        return not is_full


def _with_session(scope: Scope, session: bytes | None) -> Scope:
    headers = [header for header in scope["headers"] if header[0] != _SESSION]
    return {**scope, "headers": headers if session is None else [*headers, (_SESSION, session)]}
