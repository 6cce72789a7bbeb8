"""Passes a request's body on to the SDK, after the guard has read and parsed it."""

from dataclasses import replace

from starlette.types import Message, Receive

from cambist.transport.sdk import RequestContext

MESSAGE = "cambist.message"
"""Where the ASGI scope keeps the JSON-RPC message, with its numbers as they were written."""
HEADERS = "cambist.headers"
"""Where it keeps the headers, as a dict."""


def replay(body: bytes, receive: Receive) -> Receive:
    """Make an ASGI `receive` that gives `body` first, and then the connection's own events."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again


def with_exact_arguments(context: RequestContext) -> RequestContext:
    """Use our parse of a call's arguments, since the SDK's rounds 0.10000000000000000001 to 0.1."""
    params = context.params or {}
    if context.request is None or not isinstance(arguments := params.get("arguments"), dict):
        return context
    if not any(isinstance(value, float | list | dict) for value in arguments.values()):
        return context
    return replace(context, params={**params, "arguments": context.request.scope[MESSAGE]["params"]["arguments"]})
