"""Chooses the points of a series that a chart draws."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby
from math import ceil

from cambist.model.history import History, HistoryPoint


def unbroken_runs(history: History) -> list[list[HistoryPoint]]:
    """The closes between the gaps, since a line across a gap would show rates that nobody published."""
    gaps = [gap.first for gap in history.gaps]
    return [list(run) for _, run in groupby(history.closes, lambda point: bisect_left(gaps, point.date))]


def thinned(history: History, most: int) -> list[HistoryPoint]:
    """Reduce the closes to about `most`, keeping the peaks, the troughs and the ends of each run."""
    size = ceil(2 * len(history.closes) / most)  # Each group gives two points.
    kept: list[HistoryPoint] = []
    for run in unbroken_runs(history):
        chosen = {run[0], run[-1]}
        for start in range(0, len(run), size):
            chosen.update(_extremes(run[start : start + size]))
        kept += sorted(chosen, key=lambda point: point.date)
    return kept


def _extremes(points: Sequence[HistoryPoint]) -> tuple[HistoryPoint, HistoryPoint]:
    return min(points, key=lambda point: point.rate), max(points, key=lambda point: point.rate)
