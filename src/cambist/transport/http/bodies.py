"""A request's body is read once, at the door. This hands it on to the SDK, and frames what comes back."""

from dataclasses import replace

from starlette.types import Message, Receive

from cambist.transport.sdk import RequestContext

MESSAGE = "cambist.message"
"""Where the ASGI scope keeps the JSON-RPC message, with its numbers as they were written."""
HEADERS = "cambist.headers"
"""Where it keeps the headers, as a dict."""


def replay(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again


def with_exact_arguments(context: RequestContext) -> RequestContext:
    """The SDK's parser makes 0.1 of 0.10000000000000000001, and nobody could tell afterwards."""
    params = context.params or {}
    if context.request is None or not isinstance(arguments := params.get("arguments"), dict):
        return context
    if not any(isinstance(value, float | list | dict) for value in arguments.values()):
        return context
    return replace(context, params={**params, "arguments": context.request.scope[MESSAGE]["params"]["arguments"]})
