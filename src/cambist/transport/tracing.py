"""The SDK's OpenTelemetry spans, paid for only where something records them."""

from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerMiddleware, ServerRequestContext
from opentelemetry.trace import ProxyTracerProvider, get_tracer_provider


def on_demand(middleware: ServerMiddleware[Any]) -> ServerMiddleware[Any]:
    """The SDK's tracing waits until a provider is set: its empty spans cost a twentieth of a call."""
    if type(middleware).__name__ != "OpenTelemetryMiddleware":  # the class is in a private module
        return middleware

    async def trace(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        if isinstance(get_tracer_provider(), ProxyTracerProvider):
            return await call_next(ctx)
        return await middleware(ctx, call_next)

    return trace
