"""Builds Cambist's MCP server on `ToolServer`."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from importlib.metadata import version

from mcp.server.apps import Apps

from cambist.api import Cambist
from cambist.model.moments import Clock, system_clock
from cambist.server.instructions import INSTRUCTIONS
from cambist.server.prompts import add_prompts
from cambist.server.resources import add_resources
from cambist.server.tools import add_tools
from cambist.settings import KEY_VARIABLES
from cambist.transport.server import ToolServer
from cambist.transport.service import Service


def create_server(settings: Mapping[str, str] | None = None, *, clock: Clock = system_clock) -> ToolServer:
    """Build a server with Cambist's tools, resources and prompts, to which more can be added.

    `settings` and `clock` are as for `Cambist`.
    """
    cambist = Cambist(settings, clock=clock)
    # A subscription polls for as long as the host stays open, which must not spend the user's credits.
    keyless = Cambist({**(settings or {}), **dict.fromkeys(KEY_VARIABLES, "")}, clock=clock)

    server = _CambistServer(cambist, keyless)
    add_tools(server, cambist)
    add_resources(server, cambist, keyless, poll=cambist.settings.poll)
    add_prompts(server)
    return server


class _CambistServer(ToolServer):
    """A `ToolServer` that closes its `Cambist`s when it stops, and reports their health over HTTP."""

    def __init__(self, *cambists: Cambist) -> None:
        @asynccontextmanager
        async def lifespan(_: object) -> AsyncIterator[None]:
            async with AsyncExitStack() as opened:
                for cambist in cambists:
                    await opened.enter_async_context(cambist)
                yield

        super().__init__(
            "cambist", version=version("cambist"), instructions=INSTRUCTIONS, lifespan=lifespan, extensions=[Apps()]
        )
        self._cambists = cambists

    def _service(self) -> Service:
        from cambist.server.health import CambistHealth

        settings = self._cambists[0].settings.service
        return replace(super()._service(), settings=settings, health=CambistHealth(self._cambists))
