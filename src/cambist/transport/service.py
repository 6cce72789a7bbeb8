"""What a server hands to its HTTP service. It is here so that a server on stdio need not import that package."""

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
        """Which of them work. It is asked every second or so, and may take its time."""

    def collect(self) -> Iterable["Metric"]: ...


@dataclass(frozen=True, kw_only=True)
class Service:
    protocol: Server[Any]
    has_tool: Callable[[str], bool]
    end_streams: Callable[[], None]
    routes: Sequence[BaseRoute]
    settings: Mapping[str, str]
    health: Health | None = None
