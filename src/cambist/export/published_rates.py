"""Lists the published figures behind each rate, so that an auditor can work it out again."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from cambist.export.cells import Cell
from cambist.model.legs import Leg

COLUMNS = ("asset", "quote", "rate", "rate_date", "day_in_mean", "step", "pair", "published", "dated", "source", "kind")


class UsedRate(NamedTuple):
    """A rate as a table shows it, with the legs that it came from."""

    base: str
    quote: str
    rate: Decimal
    as_of: date
    legs: tuple[Leg, ...]
    averaged: tuple[tuple[Leg, ...], ...] = ()
    """The legs of each day in a mean."""


def how_to_check(rates: Iterable[UsedRate]) -> str:
    """Tell an auditor how to use the list."""
    words = (
        "Find its lines in the sheet Rates, by asset and date. Start from 1, and multiply or divide by each "
        "published figure. The rate shows the result to 12 digits, or to the decimals that were asked for."
    )
    if any(rate.averaged for rate in rates):
        words += " A line of the kind average is the mean of those below it, worked out for each day_in_mean."
    return words


def published_rows(rates: Iterable[UsedRate]) -> Iterator[Sequence[Cell]]:
    """Yield a row for each published figure of each different rate, by pair and date."""
    for rate in sorted(dict.fromkeys(rates), key=lambda each: (each.base, each.quote, each.as_of.isoformat())):
        for number, legs in enumerate((rate.legs, *rate.averaged)):
            for leg in legs:
                step, pair = "divide" if leg.inverted else "multiply", f"{leg.base}/{leg.quote}"
                # CFETS prints the price of 100 yen, which is what an auditor will find in its list.
                pair += f", printed as {leg.published}" if leg.published else ""
                yield *rate[:4], number or "", step, pair, leg.rate, leg.as_of, leg.source, leg.kind
