"""Lists the published figures behind each rate, so that an auditor can work it out again."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from cambist.export.cells import Cell
from cambist.model.legs import Leg

COLUMNS = ("asset", "quote", "rate", "rate_date", "day_in_mean", "step", "pair", "published", "dated", "source", "kind")
HOW_TO_CHECK = (
    "The sheet Rates has the lines of each asset, rate and rate_date. Start from 1, and multiply or divide by each "
    "published figure. An average is the mean of the lines below it, worked out for each day_in_mean."
)


class UsedRate(NamedTuple):
    """A rate as a table shows it, with the legs that it came from."""

    base: str
    quote: str
    rate: Decimal
    as_of: date
    legs: tuple[Leg, ...]
    averaged: tuple[tuple[Leg, ...], ...] = ()
    """The legs of each day in a mean."""


def published_rows(rates: Iterable[UsedRate]) -> Iterator[Sequence[Cell]]:
    """Yield a row for each published figure of each different rate, by pair and date."""
    for rate in sorted(dict.fromkeys(rates), key=lambda each: (each.base, each.quote, each.as_of.isoformat())):
        for number, legs in enumerate((rate.legs, *rate.averaged)):
            for leg in legs:
                step, pair = "divide" if leg.inverted else "multiply", f"{leg.base}/{leg.quote}"
                # CFETS prints the price of 100 yen, which is what an auditor will find in its list.
                pair += f", printed as {leg.published}" if leg.published else ""
                yield *rate[:4], number or "", step, pair, leg.rate, leg.as_of, leg.source, leg.kind
