"""Counts, times and logs each MCP request."""

import time
from collections.abc import Callable
from typing import Any

from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from cambist.model.errors import ERROR_CODE
from cambist.transport.callers import caller_of_request
from cambist.transport.http.access_log import log_event
from cambist.transport.http.bodies import with_exact_arguments
from cambist.transport.http.metrics import Metrics
from cambist.transport.sdk import CallNext, HandlerResult, RequestContext


class CallRecorder:
    """Middleware that records each request. Unknown methods and tools share one label, to bound the metrics."""

    def __init__(self, protocol: Server[Any], has_tool: Callable[[str], bool], metrics: Metrics) -> None:
        self._protocol = protocol
        self._has_tool = has_tool
        self._metrics = metrics
        self.open = 0

    async def __call__(self, ctx: RequestContext, call_next: CallNext) -> HandlerResult:
        if ctx.request_id is None:
            return await call_next(ctx)
        method, tool = ctx.method, ""
        if method == "tools/call":
            name = (ctx.params or {}).get("name")
            tool = name if isinstance(name, str) and self._has_tool(name) else "unknown"
            ctx = with_exact_arguments(ctx)
        elif method != "initialize" and self._protocol.get_request_handler(method) is None:
            method = "unknown"
        outcome, started = "cancelled", time.perf_counter()
        self.open += 1
        try:
            result = await call_next(ctx)
            outcome = "ok"
            if isinstance(result, dict) and result.get("isError"):
                outcome = _error_code(result.get("_meta"))
            return result
        except Exception as error:
            outcome = _error_code(error.data if isinstance(error, MCPError) else None)
            raise
        finally:
            self.open -= 1
            seconds = time.perf_counter() - started
            self._metrics.calls.labels(method, tool, outcome).inc()
            if method != "subscriptions/listen":  # it lasts as long as the client likes
                self._metrics.seconds.labels(method, tool).observe(seconds)
            caller = caller_of_request(ctx.request)
            log_event(
                "call", method=method, tool=tool or None, outcome=outcome, ms=round(seconds * 1000, 1), caller=caller
            )


def _error_code(details: object) -> str:
    return str(details.get(ERROR_CODE, "error")) if isinstance(details, dict) else "error"
