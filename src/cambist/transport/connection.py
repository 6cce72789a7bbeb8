"""What a handshake-era connection remembers. The SDK has no public way to it from a handler."""

from typing import Any

from mcp.server.connection import Connection
from mcp.server.context import ServerRequestContext
from mcp_types import LoggingLevel


def connection_of(context: ServerRequestContext[Any, Any]) -> Connection:
    return context.session._connection


def limit_log_levels(context: ServerRequestContext[Any, Any], levels: frozenset[LoggingLevel]) -> None:
    """Drop this request's log messages at any other level."""
    context.session._allowed_log_levels = levels
