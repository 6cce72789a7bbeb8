"""Turns two contenders' rounds into one figure."""

from collections.abc import Iterable
from statistics import median


def median_ratio(ours: Iterable[float], theirs: Iterable[float], places: int = 2) -> float:
    """Give the median ratio over the rounds, in each of which both ran under the same load."""
    return round(median(a / b for a, b in zip(ours, theirs, strict=True)), places)
