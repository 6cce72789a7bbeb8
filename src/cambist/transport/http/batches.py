"""Serves JSON-RPC batches, which 2025-03-26 requires and the SDK lacks."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from cambist.transport.http.bodies import HEADERS, MESSAGE
from cambist.transport.http.errors import HttpError
from cambist.transport.http.settings import Transport

_REVISION = "2025-03-26"
_MAX_MESSAGES = 100
_STREAM_HEADERS = (
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
)


def checked_batch(value: Any, scope: Scope, transport: Transport) -> list[dict[str, Any]]:
    """Return a body that is not one message as a batch, or raise `HttpError` if it cannot be one."""
    revision = scope[HEADERS].get("mcp-protocol-version", _REVISION)  # clients of that revision send no header
    if not (isinstance(value, list) and transport == "http" and revision == _REVISION):
        raise HttpError(400, "json", "Invalid request: the body must be one JSON object. Send messages one by one.")
    if len(value) > _MAX_MESSAGES:
        raise HttpError(413, "size", f"too_large: A batch may have {_MAX_MESSAGES} messages. Send fewer at a time.")
    if not value or not all(isinstance(message, dict) and message.get("method") != "initialize" for message in value):
        raise HttpError(400, "json", "Invalid request: a batch needs one or more messages. Send initialize alone.")
    return value


async def serve_batch(
    serve: Callable[[Scope, bytes, Receive, Send], Awaitable[None]],
    messages: list[dict[str, Any]],
    scope: Scope,
    receive: Receive,
    send: Send,
) -> None:
    """Serve each message as if it had come alone, and send all the answers on one event stream."""
    head: Message = {}
    is_open = is_refused = False

    async def gather(event: Message) -> None:
        nonlocal head, is_open, is_refused
        if event["type"] == "http.response.start":
            head = event
            # Whatever is wrong with the session or the headers is wrong for all of them, and must keep its status.
            is_refused = not is_open and head["status"] > 400
        if is_refused:
            await send(event)
        elif chunk := event.get("body"):
            if not is_open:
                is_open = True
                await send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
            is_events = dict(head["headers"]).get(b"content-type", b"").startswith(b"text/event-stream")
            chunk = chunk if is_events else b"event: message\r\ndata: %b\r\n\r\n" % chunk
            await send({"type": "http.response.body", "body": chunk, "more_body": True})

    for message in messages:
        await serve({**scope, MESSAGE: message}, json.dumps(message).encode(), receive, gather)
        if is_refused:
            return
    await (send({"type": "http.response.body"}) if is_open else Response(status_code=202)(scope, receive, send))
