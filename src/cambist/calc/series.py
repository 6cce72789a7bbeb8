"""The mean of a series of rates, and the intervals into which its days are grouped."""

from collections.abc import Callable, Sequence
from datetime import date
from fractions import Fraction

# Exact sums of crosses grow denominators of thousands of digits. At this many places the error is nil for
# rates that end, and otherwise far below the 12 digits shown. It errs upwards, as an exact half must round.
_SCALE = 10**150


def _week(day: date) -> str:
    year, week, _ = day.isocalendar()
    return f"{year}-W{week:02}"


SPANS: dict[str, Callable[[date], str]] = {
    "week": _week,
    "month": lambda day: f"{day.year}-{day.month:02}",
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}
"""The intervals of several days, finest first, each with the name of the one that a day is in."""


def mean(rates: Sequence[Fraction]) -> Fraction:
    """The arithmetic mean, to 150 decimal places."""
    # Negating twice makes the floor division round up, in integers alone.
    total = sum(-(-rate.numerator * _SCALE // rate.denominator) for rate in rates)
    return Fraction(total, _SCALE * len(rates))
