"""Reads the rates that an invoice list was booked at, and notices those that seem to be the other way round."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from cambist.calc.offers import PLAUSIBLE, ratio_apart
from cambist.calc.rounding import to_significant
from cambist.model.arguments import InvoiceOptions, argument
from cambist.model.errors import InvalidArgument
from cambist.model.formatting import format_decimal
from cambist.model.legs import Notice


class BookedRate(NamedTuple):
    """A row's own rate, as `quote` for one unit."""

    exact: Fraction
    shown: str
    """For the output: as it is written, unless it had to be inverted."""


class BookedRates:
    """Turns the cells of `booked_rate_column` into `quote` for one unit, in the direction that the caller stated."""

    def __init__(self, options: InvoiceOptions) -> None:
        self._is_inverted = options.booked_rate_inverted
        self._first_doubtful: int | None = None
        if self._is_inverted and not options.booked_rate_column:
            raise InvalidArgument(
                f"{argument('booked_rate_inverted')} needs a column of rates. Pass {argument('booked_rate_column')}."
            )

    def read(self, written: Decimal) -> BookedRate:
        """Return the rate by which a row's amount is multiplied."""
        if not self._is_inverted:
            return BookedRate(Fraction(abs(written)), format_decimal(abs(written)))
        exact = 1 / Fraction(abs(written))
        return BookedRate(exact, format_decimal(to_significant(exact).normalize()))

    def check(self, row: int, booked: Fraction, later_rate: Decimal) -> None:
        """Take note of a row whose rate would be nearer to that of its settlement or close if it were inverted.

        Unlike `looks_inverted`, it has no margin: near parity, a wrong direction is only a few percent off, and passes
        for a gain or a loss.
        """
        if later_rate and not self._first_doubtful:
            later = Fraction(later_rate)
            if ratio_apart(1 / booked, later) < min(ratio_apart(booked, later), PLAUSIBLE):
                self._first_doubtful = row

    def notices(self, quote: str) -> Iterator[Notice]:
        """Yield a warning if any row's rate seems to be the other way round."""
        if self._first_doubtful:
            flag = argument("booked_rate_inverted")
            advice = (
                f"If the rates are {quote} for one unit, leave out {flag}."
                if self._is_inverted
                else f"If the rates are units for 1 {quote}, pass {flag}."
            )
            yield Notice(
                "rate_direction",
                f"Row {self._first_doubtful} is the first whose booked rate fits better the other way round. {advice}",
            )
