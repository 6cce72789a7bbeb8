"""The interface between a server and its HTTP service, kept apart so that stdio need not import the latter."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from mcp.server.lowlevel import Server
from starlette.routing import BaseRoute

if TYPE_CHECKING:
    from prometheus_client.metrics_core import Metric


class Health(Protocol):
    """The state of whatever the tools depend on."""

    async def check(self) -> Mapping[str, bool]:
        """Say which dependencies work. It is called about once a second, and may be slow."""

    def collect(self) -> Iterable["Metric"]:
        """Yield their Prometheus metrics."""


@dataclass(frozen=True, kw_only=True)
class Service:
    """The parts of a server that the HTTP service needs."""

    protocol: Server[Any]
    has_tool: Callable[[str], bool]
    end_streams: Callable[[], None]
    routes: Sequence[BaseRoute]
    settings: Mapping[str, str]
    health: Health | None = None
