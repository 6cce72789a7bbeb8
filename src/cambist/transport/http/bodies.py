"""A request's body is read once, at the door. This hands it on to the SDK, and frames what comes back."""

from dataclasses import replace
from typing import Any

from mcp.server.context import ServerRequestContext
from starlette.types import Message, Receive

MESSAGE = "cambist.message"
"""Where the ASGI scope keeps the JSON-RPC message, with its numbers as they were written."""
HEADERS = "cambist.headers"
"""Where it keeps the headers, as a dict."""

STREAM_START: Message = {
    "type": "http.response.start",
    "status": 200,
    "headers": (
        (b"content-type", b"text/event-stream"),
        (b"cache-control", b"no-cache"),
        (b"x-accel-buffering", b"no"),
    ),
}


def as_event(message: bytes) -> bytes:
    return b"event: message\r\ndata: %b\r\n\r\n" % message


def replay(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again


def with_exact_arguments(context: ServerRequestContext[Any, Any]) -> ServerRequestContext[Any, Any]:
    """The SDK's parser makes 0.1 of 0.10000000000000000001, and nobody could tell afterwards."""
    params = context.params or {}
    if context.request is None or not isinstance(arguments := params.get("arguments"), dict):
        return context
    if not any(isinstance(value, float | list | dict) for value in arguments.values()):
        return context
    return replace(context, params={**params, "arguments": context.request.scope[MESSAGE]["params"]["arguments"]})
