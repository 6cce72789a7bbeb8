"""What every question is answered with."""

import asyncio
from collections.abc import Iterable

from cambist.model.legs import Notice
from cambist.model.moments import Clock
from cambist.pricing import Market
from cambist.routing.source_order import SourceOrders
from cambist.settings import Settings
from cambist.sources.contract import Source
from cambist.sources.registry import Registry


class Services(Market):
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.settings = settings
        self.clock = clock
        self.registry = Registry(settings.keys)
        self.source_orders = SourceOrders(self.registry, settings.sources)
        super().__init__(settings, clock)

    def deadline(self, timeouts: float) -> float:
        """So many timeouts from now, on the event loop's clock."""
        return asyncio.get_running_loop().time() + timeouts * self.settings.timeout

    def warnings(self, notices: Iterable[Notice]) -> tuple[Notice, ...]:
        """An answer's own warnings, each once, and the store's."""
        warnings = dict.fromkeys(notices)
        if problem := self.store.database.problem:
            message = f"The store {problem}, so nothing is being saved. Run `cambist doctor`."
            warnings[Notice("store_unavailable", message)] = None
        return tuple(warnings)


def credits_of(sources: Iterable[Source]) -> tuple[str, ...] | None:
    return tuple(dict.fromkeys(source.credit for source in sources if source.credit)) or None
