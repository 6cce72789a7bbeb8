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


def scaled(numerator: int, denominator: int) -> int:
    """A rate as a whole number of its 150th decimal place, which is quick to add and to compare."""
    # Negating twice makes the floor division round up, in integers alone.
    return -(-numerator * _SCALE // denominator)


def mean_of_scaled(rates: Sequence[int]) -> Fraction:
    """The arithmetic mean of rates that `scaled` gave."""
    return Fraction(sum(rates), _SCALE * len(rates))


def mean(rates: Sequence[Fraction]) -> Fraction:
    """The arithmetic mean, to 150 decimal places."""
    return mean_of_scaled([scaled(*rate.as_integer_ratio()) for rate in rates])
