"""Chooses the candles that a chart draws."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import groupby
from math import ceil

from cambist.calc.candles import joined
from cambist.model.history import History, HistoryPoint
from cambist.model.observations import Candle


@dataclass(frozen=True, slots=True)
class Bar:
    """One drawn candle, from its `first` day or hour to its `last`."""

    first: date
    last: date
    open: Decimal
    high: Decimal
    low: Decimal
    close: Decimal
    volume: Decimal


def bars(history: History, most: int) -> list[Bar]:
    """A bar for each point or, where that would be over `most`, for several in a row. None is joined across a gap."""
    spans, start = [], 0
    for point in history.points:
        spans.append(history.closes[start : (start := start + (point.count or 1))])
    size, gaps = ceil(len(spans) / most), [gap.first for gap in history.gaps]
    drawn = []
    for _, group in groupby(spans, lambda span: bisect_left(gaps, span[-1].date)):
        run = list(group)
        drawn += [_bar([close for span in run[n : n + size] for close in span]) for n in range(0, len(run), size)]
    return drawn


def _bar(closes: list[HistoryPoint]) -> Bar:
    whole = joined([_candle(close) for close in closes])
    return Bar(closes[0].date, closes[-1].date, whole.open, whole.high, whole.low, whole.close, whole.volume)


def _candle(point: HistoryPoint) -> Candle:
    assert point.open and point.high and point.low and point.volume is not None, "the series has candles"  # noqa: PT018
    return Candle(0, point.open, point.high, point.low, point.rate, point.volume)
