"""The annualised volatility of daily returns."""

from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from math import isqrt

from cambist.calc.rounding import to_places

CALENDAR_DAYS, TRADING_DAYS = 365, 252

# Returns are whole numbers of this many places, which is far finer than the four that are shown.
_PLACES = 15
_ONE = 10**_PLACES
_LOGARITHMS = Context(prec=_PLACES + 3)


def log_return(before: Fraction, after: Fraction) -> int:
    """The natural logarithm of `after / before`, in the units that `annualised` takes."""
    ratio = _LOGARITHMS.divide(after.numerator * before.denominator, after.denominator * before.numerator)
    return int(_LOGARITHMS.scaleb(_LOGARITHMS.ln(ratio), _PLACES))


def annualised(returns: Sequence[int], days_a_year: int) -> Decimal | None:
    """The returns' sample standard deviation times the root of `days_a_year`, in percent. It takes at least two."""
    if (count := len(returns)) < 2:
        return None
    squares = count * sum(each * each for each in returns) - sum(returns) ** 2
    return to_places(Fraction(100 * isqrt(squares * days_a_year // (count * (count - 1))), _ONE), 4)
