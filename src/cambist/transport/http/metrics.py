"""Prometheus metrics. Whichever worker is asked answers for all of them."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
    write_to_textfile,
)
from prometheus_client.metrics_core import Metric
from prometheus_client.parser import text_string_to_metric_families

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_GONE_AFTER = 10


class Metrics:
    """Workers leave their figures in `shared`, a file each. That of a dead one stays, so no total ever falls."""

    def __init__(self, shared: Path | None) -> None:
        self._shared = shared
        self._name = f"{os.getpid()}-{time.time_ns()}.prom"
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.calls = Counter("cambist_calls", "MCP requests.", ("method", "tool", "outcome"), registry=registry)
        self.seconds = Histogram(
            "cambist_call_seconds",
            "Time to answer an MCP request.",
            ("method", "tool"),
            buckets=_BUCKETS,
            registry=registry,
        )
        self.refusals = Counter("cambist_refusals", "HTTP requests turned away.", ("reason",), registry=registry)

    def share(self) -> None:
        if self._shared:
            write_to_textfile(str(self._shared / self._name), _Families(self._own()))

    def text(self) -> bytes:
        self.share()
        return generate_latest(_Families(_summed(self._shared) if self._shared else self._own()))

    def _own(self) -> Iterable[Metric]:
        for family in self.registry.collect():
            family.samples = [sample for sample in family.samples if not sample.name.endswith("_created")]
            yield family


class _Families:
    def __init__(self, families: Iterable[Metric]) -> None:
        self._families = families

    def collect(self) -> Iterable[Metric]:
        return self._families


def _summed(folder: Path) -> Iterable[Metric]:
    """Counts add up. A gauge does not, so each living worker's has a label."""
    families: dict[str, Metric] = {}
    totals: dict[tuple[str, str, tuple[tuple[str, str], ...]], float] = {}
    for file in sorted(folder.glob("*.prom")):
        is_alive = time.time() - file.stat().st_mtime < _GONE_AFTER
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
