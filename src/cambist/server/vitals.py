"""The store and the sources, as the service's readiness and metrics show them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.metrics_core import Metric

from cambist.pricing import Market


class MarketVitals:
    """The markets share one store, and the first speaks for it."""

    def __init__(self, markets: Sequence[Market]) -> None:
        self._meters = [market.counters for market in markets]
        self._database = markets[0].store.database

    async def check(self) -> Mapping[str, bool]:
        # It also finds an outage, and its end, before a question has to.
        await self._database.read(lambda db: db.execute("SELECT 1").fetchone())
        return {"store": self._database.problem is None}

    def collect(self) -> Iterable[Metric]:
        meters = self._meters
        yield _counter("cambist_source_requests", "Requests sent to a source.", "source", (m.requests for m in meters))
        yield _counter("cambist_source_failures", "Times a source failed.", "source", (m.failures for m in meters))
        yield _counter("cambist_store_lookups", "Figures found or fetched.", "result", (m.store for m in meters))
        yield GaugeMetricFamily("cambist_store_up", "0 while memory stands in.", self._database.problem is None)


def _counter(name: str, meaning: str, label: str, counts: Iterable[Counter[str]]) -> Metric:
    family = CounterMetricFamily(name, meaning, labels=[label])
    for value, count in sorted(sum(counts, Counter[str]()).items()):
        family.add_metric([value], count)
    return family
