"""Every use of the MCP SDK's private, internal or provisional parts, which may change in any minor release.

Before raising the pin on `mcp`, run `tests/transport/test_sdk.py`, which has a test for each.
"""

import json
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from typing import Any

from mcp.os.win32.utilities import rebind_std_handle_to_fd as rebind_std_handle_to_fd
from mcp.server.auth.middleware.auth_context import auth_context_var
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.connection import Connection
from mcp.server.connection import allowed_log_levels as allowed_log_levels
from mcp.server.context import CallNext as CallNext
from mcp.server.context import HandlerResult as HandlerResult
from mcp.server.context import ServerMiddleware, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.tools import Tool
from mcp.server.mcpserver.utilities.func_metadata import FuncMetadata
from mcp.server.runner import ServerRunner, aclose_shielded, modern_on_request
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared._stream_protocols import ReadStream, WriteStream
from mcp.shared.exceptions import MCPError
from mcp.shared.inbound import InboundLadderRejection, classify_inbound_request
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp.shared.message import SessionMessage
from mcp_types import PROTOCOL_VERSION_META_KEY, CallToolResult, InputRequiredResult, LoggingLevel
from pydantic import TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from cambist.transport.threads import run_blocking

RequestContext = ServerRequestContext[Any, Any]
RegisteredTool = Tool


class Internals:
    """The parts that an `MCPServer` keeps to itself."""

    def __init__(self, server: MCPServer[Any]) -> None:
        self.protocol = server._lowlevel_server
        self.bus = server._subscriptions
        self.routes = server._custom_starlette_routes
        self._tools: dict[str, Any] = server._tool_manager._tools
        server._tool_manager.get_tool = self.find_tool  # type: ignore[method-assign]
        server._tool_manager.list_tools = self.list_tools  # type: ignore[method-assign]

    def defer_tool(self, fn: Callable[..., Any], **options: Any) -> None:
        """Give a function its place among the tools. The SDK reads its signature when the tool is first looked up."""
        self._tools[fn.__name__] = partial(Tool.from_function, fn, **options)

    def tool_names(self) -> list[str]:
        """List the tools' names, without building any."""
        return list(self._tools)

    def find_tool(self, name: str) -> Tool | None:
        """Return the tool of this name, if there is one."""
        if isinstance(build := self._tools.get(name), partial):
            self._tools[name] = build()
        return self._tools.get(name)

    def list_tools(self) -> list[Tool]:
        """Return the tools in the order in which they were added."""
        return list(filter(None, map(self.find_tool, self.tool_names())))


def add_middleware(protocol: Server[Any], middleware: ServerMiddleware[Any]) -> None:
    """Run `middleware` around every message, outside the others. A copy of `protocol` made before is unaffected."""
    protocol.middleware = [middleware, *protocol.middleware]


def connection_of(context: RequestContext) -> Connection:
    """Return the request's connection, which holds state between requests in the revisions before 2026."""
    return context.session._connection


def has_session(manager: StreamableHTTPSessionManager, session: str) -> bool:
    """Say whether a session is still open. The SDK gives no word when one ends or runs out."""
    return session in manager._server_instances


def limit_log_levels(context: RequestContext, levels: frozenset[LoggingLevel]) -> None:
    """Drop this request's log messages at any other level."""
    context.session._allowed_log_levels = levels


@contextmanager
def signed_in(user: AuthenticatedUser | None) -> Iterator[None]:
    """Make the SDK's `get_access_token` return this user's token inside the block."""
    previous = auth_context_var.set(user)
    try:
        yield
    finally:
        auth_context_var.reset(previous)


def argument_fields(tool: RegisteredTool) -> dict[str, FieldInfo]:
    """Return the pydantic field of each of a tool's arguments, under the name that a caller uses."""
    return {field.alias or name: field for name, field in tool.fn_metadata.arg_model.model_fields.items()}


def wraps_result(tool: RegisteredTool) -> bool:
    """Say whether a tool returns a plain value or a list, which the SDK sends as `{"result": ...}`."""
    return tool.fn_metadata.wrap_output


def on_own_threads(tool: RegisteredTool) -> RegisteredTool:
    """Copy a tool so that a blocking function runs through `run_blocking`, where a cancellation need not wait."""
    return tool.model_copy(update={"fn_metadata": _Invocation.model_construct(**dict(tool.fn_metadata))})


class _Invocation(FuncMetadata):
    """The SDK's way to call a tool's function, on our own threads and with the leeway that tutorials rely on."""

    def convert_result(self, result: Any) -> CallToolResult | InputRequiredResult:
        """Also take a fraction where `int` was declared, and a number where `str` was, as other FastMCPs do."""
        try:
            return super().convert_result(result)
        except ValidationError as error:
            problems = {problem["type"] for problem in error.errors()}
            if self.wrap_output and problems == {"string_type"} and isinstance(result, int | float | Decimal):
                return super().convert_result(str(result))
            if not self.wrap_output or problems != {"int_from_float"} or isinstance(result, CallToolResult):
                raise
        text_alone = FuncMetadata(arg_model=self.arg_model).convert_result(result)
        numbers = json.loads(json.dumps(result, default=_as_json))
        return text_alone.model_copy(update={"structured_content": {"result": numbers}})

    async def call_fn(
        self,
        fn: Callable[..., Any],
        fn_is_async: bool,
        arguments: dict[str, Any],
        arguments_to_pass_directly: dict[str, Any] | None = None,
    ) -> Any:
        call = partial(fn, **arguments, **(arguments_to_pass_directly or {}))
        return await (call() if fn_is_async else run_blocking(call))


def _as_json(value: object) -> Any:
    """Convert a result to JSON values, with a `Decimal` as a number.

    Pydantic writes a `Decimal` as a string, which is outside the schema of a number.
    """
    return float(value) if isinstance(value, Decimal) else TypeAdapter(Any).dump_python(value, mode="json")


async def serve_streams(
    protocol: Server[Any],
    lifespan_state: object,
    incoming: ReadStream[SessionMessage | Exception],
    outgoing: WriteStream[SessionMessage],
    answer_first: Callable[[str], Awaitable[dict[str, Any] | None]] | None = None,
) -> None:
    """Serve one client until `incoming` ends. `answer_first` gets each method, and returns None to pass it on.

    The revision is chosen for each request. The SDK's own loop chooses once, which strands a client that gives up on
    a slow `server/discover` and falls back to `initialize`.
    """
    # `initialize` runs inline, so that a call pipelined behind it finds the handshake done.
    dispatcher = JSONRPCDispatcher[Any](incoming, outgoing, inline_methods=frozenset({"initialize"}))
    connection = Connection.for_loop(dispatcher)
    with_handshake = ServerRunner(protocol, connection, lifespan_state)
    stateless = modern_on_request(protocol, lifespan_state)

    async def on_request(context: Any, method: str, params: Mapping[str, Any] | None) -> dict[str, Any]:
        if answer_first and (result := await answer_first(method)) is not None:
            return result
        meta = params.get("_meta") if params else None
        if method == "initialize" or not isinstance(meta, dict) or PROTOCOL_VERSION_META_KEY not in meta:
            return await with_handshake.on_request(context, method, params)
        verdict = classify_inbound_request({"method": method, "params": params})
        if isinstance(verdict, InboundLadderRejection):
            raise MCPError(verdict.code, verdict.message, verdict.data)
        return await stateless(context, method, params)

    try:
        await dispatcher.run(on_request, with_handshake.on_notify)
    finally:
        await aclose_shielded(connection)
