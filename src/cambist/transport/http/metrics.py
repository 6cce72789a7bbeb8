"""Keeps the Prometheus metrics. Whichever worker is asked answers for all of them."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

import prometheus_client as prometheus
from prometheus_client.metrics_core import Metric
from prometheus_client.parser import text_string_to_metric_families

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_DEAD_AFTER_SECONDS = 10


class Metrics:
    """One worker's metrics. Each worker has a file in `shared`, which outlives it so that no total falls."""

    def __init__(self, shared: Path | None) -> None:
        prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
        self._shared = shared
        self._name = f"{os.getpid()}-{time.time_ns()}.prom"
        self.registry = own = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=own)
        self.calls = prometheus.Counter("cambist_calls", "MCP requests.", ("method", "tool", "outcome"), registry=own)
        self.seconds = prometheus.Histogram(
            "cambist_call_seconds", "Time to answer an MCP request.", ("method", "tool"), buckets=_BUCKETS, registry=own
        )
        self.refusals = prometheus.Counter("cambist_refusals", "HTTP requests turned away.", ("reason",), registry=own)

    def share(self) -> None:
        """Write this worker's figures for the others to read."""
        if self._shared:
            prometheus.write_to_textfile(str(self._shared / self._name), self.registry)

    def text(self) -> bytes:
        """Render the body of `/metrics`."""
        self.share()
        return prometheus.generate_latest(self)

    def collect(self) -> Iterable[Metric]:
        """Return the figures of all the workers."""
        return _summed(self._shared) if self._shared else self.registry.collect()


def _summed(folder: Path) -> Iterable[Metric]:
    """Add up the workers' counts. Gauges do not add up, so each living worker's gets a label."""
    families: dict[str, Metric] = {}
    totals: dict[tuple[str, str, tuple[tuple[str, str], ...]], float] = {}
    for file in sorted(folder.glob("*.prom")):
        is_alive = time.time() - file.stat().st_mtime < _DEAD_AFTER_SECONDS
        for family in text_string_to_metric_families(file.read_text(encoding="utf-8")):
            if family.type == "gauge" and not is_alive:
                continue
            worker = {"worker": file.name.partition("-")[0]} if family.type == "gauge" else {}
            families.setdefault(family.name, Metric(family.name, family.documentation, family.type))
            for sample in family.samples:
                series = (family.name, sample.name, tuple((sample.labels | worker).items()))
                totals[series] = totals.get(series, 0) + sample.value
    for (family_name, name, labels), value in totals.items():
        families[family_name].add_sample(name, dict(labels), value)
    return families.values()
