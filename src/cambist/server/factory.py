"""Builds Cambist's MCP server on `ToolServer`."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from mcp.server.apps import Apps
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, InputRequiredResult

from cambist.api import Cambist, services_of
from cambist.model.errors import CambistError
from cambist.model.moments import Clock, system_clock
from cambist.questions.pages import drop_expired_pages
from cambist.server.argument_lengths import check_lengths
from cambist.server.instructions import INSTRUCTIONS
from cambist.server.prompts import add_prompts
from cambist.server.resources import add_resources
from cambist.server.statement_page import offer_upload
from cambist.server.tools import add_tools, declared_arguments
from cambist.settings import KEY_VARIABLES
from cambist.transport.arguments import as_json_text, without_host_additions
from cambist.transport.callers import caller_of_request
from cambist.transport.failures import error_result
from cambist.transport.sdk import CallNext, HandlerResult, RequestContext
from cambist.transport.server import ToolServer
from cambist.transport.service import Service

_TIDY_SECONDS = 300
# These are published as text, but models also send them as lists and objects, whose JSON is read too.
_LISTS = ("source", "holdings")
_LISTS_BY_TOOL = {"rate_sheet": (*_LISTS, "base", "quote")}


def create_server(settings: Mapping[str, str] | None = None, *, clock: Clock = system_clock) -> ToolServer:
    """Build a server with Cambist's tools, resources and prompts, to which more can be added.

    `settings` and `clock` are as for `Cambist`.
    """
    cambist = Cambist(settings, clock=clock)
    # A subscription polls for as long as the host stays open, which must not spend the user's credits.
    keyless = Cambist({**(settings or {}), **dict.fromkeys(KEY_VARIABLES, "")}, clock=clock)

    server = _CambistServer(cambist, keyless)
    add_tools(server, cambist)
    add_resources(server, cambist, keyless, poll=services_of(cambist).settings.poll)
    add_prompts(server)
    server._limit_arguments()
    return server


async def _tidy_store(cambist: Cambist) -> None:
    """Pages hold users' rows, which must not outstay their hour just because the server is idle."""
    while True:
        await asyncio.sleep(_TIDY_SECONDS)
        await drop_expired_pages(services_of(cambist))


def _without_aliases(tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Give each argument its own name. An alias that stands beside that name stays, and is refused as unknown."""
    names = {each.alias: name for name, each in declared_arguments(tool).items() if name not in arguments}
    return {names.get(name, name): value for name, value in arguments.items()}


class _CambistServer(ToolServer):
    """A `ToolServer` that closes its `Cambist`s when it stops, and reports their health over HTTP."""

    def __init__(self, *cambists: Cambist) -> None:
        @asynccontextmanager
        async def lifespan(_: object) -> AsyncIterator[None]:
            async with AsyncExitStack() as opened:
                for cambist in cambists:
                    await opened.enter_async_context(cambist)
                opened.callback(asyncio.create_task(_tidy_store(cambists[0])).cancel)
                yield

        super().__init__(
            "cambist", version=version("cambist"), instructions=INSTRUCTIONS, lifespan=lifespan, extensions=[Apps()]
        )
        self._cambists = cambists
        self._limited: set[str] = set()

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """Call a tool. The lengths of our own tools' arguments are checked before anything reads them."""
        if self._is_ours(name):
            try:
                accepted = self._strict_tool(name).registered.parameters["properties"]
                arguments = _without_aliases(name, without_host_additions(arguments, accepted))
                check_lengths({key: value for key, value in arguments.items() if key in accepted})
                lists = _LISTS_BY_TOOL.get(name, _LISTS)
                arguments |= {key: as_json_text(key, arguments[key]) for key in lists if key in arguments}
            except CambistError as error:
                return error_result(error)
        result = await super().call_tool(name, arguments, context)
        if context and self._is_ours(name) and isinstance(result, CallToolResult):
            offer_upload(name, result, context, services_of(self._cambists[0]))
        return result

    def remove_tool(self, name: str) -> None:
        """Remove a tool. One that takes its name is the user's own."""
        super().remove_tool(name)
        self._limited.discard(name)

    async def _middleware(self, ctx: RequestContext, call_next: CallNext) -> HandlerResult:
        """Over HTTP, leave out of the tools' list the arguments that would only be refused."""
        result = await super()._middleware(ctx, call_next)
        if ctx.method == "tools/list" and isinstance(result, dict) and caller_of_request(ctx.request):
            for tool in result["tools"]:
                for name, declared in declared_arguments(tool["name"]).items():
                    if declared.tool == "local" and self._is_ours(tool["name"]):
                        del tool["inputSchema"]["properties"][name]
        return result

    def _is_ours(self, name: str) -> bool:
        """Whether a tool is Cambist's own, and not one that a user added or put in its place."""
        return name in self._limited

    def _limit_arguments(self) -> None:
        """Hold the tools so far to the limits on length. Those that users add later are theirs to limit."""
        self._limited = set(self._sdk.tool_names())

    def _service(self) -> Service:
        from cambist.server.health import CambistHealth

        settings = services_of(self._cambists[0]).settings.service
        return replace(super()._service(), settings=settings, health=CambistHealth(self._cambists))
