"""Defines `ToolServer`: the SDK's `MCPServer` with our transports and strict checks of tools' arguments."""

import logging
import os
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, Literal

from mcp.server.lowlevel.helper_types import ReadResourceContents
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import (
    CallToolResult,
    GetPromptResult,
    InputRequiredResult,
    SetLevelRequestParams,
    SubscribeRequestParams,
    SubscriptionsListenRequestParams,
    Tool,
    UnsubscribeRequestParams,
)
from pydantic import AnyUrl

from cambist.model.errors import CambistError, InvalidArgument, quoted
from cambist.transport import jsontext, logs, sdk
from cambist.transport.apps import has_apps, is_page_only
from cambist.transport.failures import as_protocol_error, coded_cause, error_result, protocol_error
from cambist.transport.sdk import CallNext, HandlerResult, RequestContext
from cambist.transport.service import Service
from cambist.transport.stdio.serve import serve_stdio
from cambist.transport.subscriptions import Subscriptions
from cambist.transport.tools import StrictTool, declared_output
from cambist.transport.watch import Probe

LogLevel = Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"]

_HTTP_OPTIONS = {"host", "port", "workers", "no_auth"}
# The SDK gives `list_tools` no context.
_LISTS_FOR_APPS = ContextVar("lists_for_apps", default=False)


class ToolServer(MCPServer[Any]):
    """An MCP server whose tools are plain functions. It takes the arguments of `MCPServer`.

    `log_level` is lower than the SDK's by default: at INFO, HTTP clients log URLs, keys and all.
    """

    def __init__(
        self, name: str | None = None, *args: Any, log_level: LogLevel | None = "WARNING", **options: Any
    ) -> None:
        if log_level is not None:
            logging.basicConfig(level=log_level, format="%(levelname)s: %(message)s")
        # The SDK would set logging up through `rich`, which is slow to import and folds long lines.
        super().__init__(name, *args, log_level=None, **options)
        self._configures_logging = log_level is not None
        self._sdk = sdk.Internals(self)
        self._strict_tools: dict[str, StrictTool] = {}
        self._subscribers = Subscriptions(self._sdk.bus)
        self._sdk.protocol.add_request_handler("logging/setLevel", SetLevelRequestParams, logs.set_level)
        if options.get("subscriptions") is not False:
            self._sdk.protocol.add_request_handler(
                "subscriptions/listen", SubscriptionsListenRequestParams, self._subscribers.listen
            )
        sdk.add_middleware(self._sdk.protocol, self._middleware)

    def add_tool(self, fn: Callable[..., Any], *args: Any, **options: Any) -> None:
        """Register a function as a tool."""
        if declared_output(fn):
            options["structured_output"] = False  # `StrictTool` gives the schema
        super().add_tool(fn, *args, **options)

    def defer_tool(self, fn: Callable[..., Any], **options: Any) -> None:
        """Register a function that gives its own results, and build its schema, which takes 5 ms, when it is needed."""
        self._sdk.defer_tool(fn, structured_output=False, **options)

    def watch(self, uri_template: str, probe: Probe, every: float, *, check: Probe | None = None) -> None:
        """Let clients subscribe to the resources that match `uri_template`.

        While a URI has subscribers, `await probe(**template_params)` runs every `every` seconds,
        once for all of them, and they are notified when its value differs from the last.
        `check` is called likewise before the first, and refuses the subscription by raising a `CambistError`.
        """
        subscribers = self._subscribers
        subscribers.watches.add(uri_template, probe, every, check)
        serve = self._sdk.protocol.add_request_handler
        serve("resources/subscribe", SubscribeRequestParams, subscribers.subscribe)
        serve("resources/unsubscribe", UnsubscribeRequestParams, subscribers.unsubscribe)

    def run(self, transport: str = "stdio", **options: Any) -> None:
        """Serve over `stdio`, `http` or `sse`. The last two take `host`, `port`, `workers` and `no_auth`."""
        if transport == "stdio":
            return super().run()
        if transport not in ("http", "streamable-http", "sse"):
            raise InvalidArgument(f"There is no transport {quoted(transport)}. Use stdio, http or sse.")
        if self.settings.auth:  # the SDK's own authentication works only with the SDK's own HTTP server
            return super().run("sse", **options) if transport == "sse" else super().run("streamable-http", **options)
        if unknown := sorted(options.keys() - _HTTP_OPTIONS):
            raise InvalidArgument(
                f"run() takes host, port, workers and no_auth, not {unknown[0]}. "
                "For the SDK's own options, serve streamable_http_app() or sse_app() yourself."
            )
        from cambist.transport.http.serve import serve_http
        from cambist.transport.http.settings import read_settings

        service = self._service()
        checked = read_settings(service.settings, "sse" if transport == "sse" else "http", **options)
        return serve_http(service, checked, json_logs=self._configures_logging)

    async def run_stdio_async(self) -> None:
        """Serve on stdin and stdout, in either framing."""
        await serve_stdio(self._sdk.protocol, self._subscribers.end_streams)

    async def list_tools(self) -> list[Tool]:
        """List the tools, with schemas that every host accepts. Only a host with Apps gets those of pages."""
        tools = [tool for tool in await super().list_tools() if _LISTS_FOR_APPS.get() or not is_page_only(tool.meta)]
        for tool in tools:
            strict = self._strict_tool(tool.name)
            tool.description = strict.description
            tool.input_schema = strict.input_schema
            tool.output_schema = strict.output_schema
        return tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """Check the arguments and call a tool. A `CambistError` becomes an error result."""
        if context is None:
            context = Context(mcp_server=self, subscriptions=self._sdk.bus)
        try:
            return await self._strict_tool(name).call(arguments, context)
        except (CambistError, ToolError) as error:
            if (cause := coded_cause(error)) is None:
                raise
            return error_result(cause)

    async def read_resource(
        self, uri: AnyUrl | str, context: Context[Any, Any] | None = None
    ) -> Iterable[ReadResourceContents] | InputRequiredResult:
        """Read a resource. A `CambistError` keeps its code and message."""
        with as_protocol_error():
            return await super().read_resource(uri, context)

    async def get_prompt(
        self, name: str, arguments: dict[str, Any] | None = None, context: Context[Any, Any] | None = None
    ) -> GetPromptResult | InputRequiredResult:
        """Render a prompt. A `CambistError` keeps its code and message."""
        with as_protocol_error():
            return await super().get_prompt(name, arguments, context)

    def _service(self) -> Service:
        return Service(
            protocol=self._sdk.protocol,
            has_tool=lambda name: self._sdk.find_tool(name) is not None,
            end_streams=self._subscribers.end_streams,
            routes=self._sdk.routes,
            settings=os.environ,
        )

    def _strict_tool(self, name: str) -> StrictTool:
        """Get a tool's `StrictTool`, which is built on first use to keep start-up short."""
        registered = self._sdk.find_tool(name)
        if registered is None:
            names = ", ".join(tool.name for tool in self._sdk.list_tools() if not is_page_only(tool.meta)) or "none"
            raise InvalidArgument(f"Unknown tool {quoted(name)}. The tools are: {names}.")
        strict = self._strict_tools.get(name)
        if strict is None or strict.registered is not registered:
            strict = self._strict_tools[name] = StrictTool(registered)
        return strict

    async def _middleware(self, ctx: RequestContext, call_next: CallNext) -> HandlerResult:
        logs.apply_level(ctx)
        if ctx.method == "tools/call":
            return await logs.report_call(_with_decoded_arguments(ctx), call_next)
        if ctx.method == "tools/list":
            return await _list_tools(ctx, call_next)
        result = await call_next(ctx)
        if ctx.method == "server/discover" and isinstance(result, dict):
            _drop_unsupported(result["capabilities"], subscribable=bool(self._subscribers.watches))
        return result


FastMCP = ToolServer


def run(server: MCPServer[Any], transport: str = "stdio", **options: Any) -> None:
    """Serve until the client leaves: the same as `server.run(transport, **options)`."""
    serve: Callable[..., None] = server.run
    serve(transport, **options)


async def _list_tools(context: RequestContext, call_next: CallNext) -> HandlerResult:
    previous = _LISTS_FOR_APPS.set(has_apps(context))
    try:
        return await call_next(context)
    finally:
        _LISTS_FOR_APPS.reset(previous)


def _with_decoded_arguments(context: RequestContext) -> RequestContext:
    """Parse `arguments` if it is a string of JSON, as some hosts send it."""
    params = context.params or {}
    if not isinstance(text := params.get("arguments"), str):
        return context
    try:
        arguments = jsontext.parse(text.encode()) if text.strip() else None
    except ValueError as error:
        reason = f"arguments is a string that holds no JSON ({error}). Send an object."
        raise protocol_error(InvalidArgument(reason)) from None
    return replace(context, params={**params, "arguments": arguments})


def _drop_unsupported(capabilities: dict[str, Any], *, subscribable: bool) -> None:
    """Unset the change notifications that we never send. The SDK advertises all with `subscriptions/listen`."""
    for kind in ("tools", "prompts", "resources"):
        if kind in capabilities:
            capabilities[kind]["listChanged"] = False
    if "resources" in capabilities:
        capabilities["resources"]["subscribe"] &= subscribable
