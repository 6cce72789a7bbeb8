"""Sends log notifications to a client that asked for them."""

import time
from typing import get_args

from mcp_types import (
    EmptyResult,
    LoggingLevel,
    LoggingMessageNotification,
    LoggingMessageNotificationParams,
    SetLevelRequestParams,
)
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from cambist.transport.sdk import (
    CallNext,
    HandlerResult,
    RequestContext,
    allowed_log_levels,
    connection_of,
    limit_log_levels,
)

_LEVELS: tuple[LoggingLevel, ...] = get_args(LoggingLevel)  # least severe first
_WANTED = "cambist.log_levels"


async def set_level(context: RequestContext, params: SetLevelRequestParams) -> EmptyResult:
    """Handle `logging/setLevel`, by remembering the level for this connection."""
    connection_of(context).state[_WANTED] = frozenset(_LEVELS[_LEVELS.index(params.level) :])
    return EmptyResult()


def apply_level(context: RequestContext) -> None:
    """Make a tool's own `ctx.info` and the like obey `logging/setLevel`, which the SDK leaves to us."""
    if (wanted := connection_of(context).state.get(_WANTED)) is not None:
        limit_log_levels(context, wanted)


async def report_call(context: RequestContext, call_next: CallNext) -> HandlerResult:
    """Run a tool call, and log how it went: at `info` if it answered, at `warning` if it failed."""
    if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
        wanted = allowed_log_levels(context.protocol_version, context.meta)
    else:
        wanted = connection_of(context).state.get(_WANTED, frozenset())
    started = time.perf_counter()
    result = await call_next(context)
    failed = isinstance(result, dict) and result.get("isError")
    level: LoggingLevel = "warning" if failed else "info"
    if level in wanted:
        tool, milliseconds = (context.params or {}).get("name"), (time.perf_counter() - started) * 1000
        text = f"{tool} {'failed' if failed else 'answered'} in {milliseconds:.0f} ms"
        params = LoggingMessageNotificationParams(level=level, logger="tools", data=text)
        await context.session.send_notification(LoggingMessageNotification(params=params), context.request_id)
    return result
