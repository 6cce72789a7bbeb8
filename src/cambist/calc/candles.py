"""Checks candles, and joins short ones into a long one."""

from collections.abc import Sequence
from decimal import MAX_PREC, Context
from functools import reduce

from cambist.model.observations import Candle

_EXACT = Context(prec=MAX_PREC)


def is_sound(candle: Candle) -> bool:
    """Whether its prices are positive, and its high and low enclose the other two."""
    ends = (candle.open, candle.close)
    return 0 < candle.low <= min(ends) and max(ends) <= candle.high and candle.volume >= 0


def joined(candles: Sequence[Candle]) -> Candle:
    """One candle for consecutive ones, oldest first."""
    first, last = candles[0], candles[-1]
    high, low = max(candle.high for candle in candles), min(candle.low for candle in candles)
    volume = reduce(_EXACT.add, (candle.volume for candle in candles))
    return Candle(last.time, first.open, high, low, last.close, volume)
