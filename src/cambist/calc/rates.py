"""Works out a rate from its legs, and rounds an amount."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from cambist.calc.rounding import away_from_zero, to_places, to_significant
from cambist.model.assets import Asset
from cambist.model.legs import Leg


def exact_rate(legs: Sequence[Leg]) -> Fraction:
    """The product of the legs' rates, dividing by those that are inverted."""
    return Fraction(*ratio_of(legs))


def ratio_of(legs: Sequence[Leg]) -> tuple[int, int]:
    """The numerator and the denominator of `exact_rate`, not reduced. That takes half the time."""
    numerator = denominator = 1
    for leg in legs:
        over, under = leg.rate.as_integer_ratio()
        numerator *= under if leg.inverted else over
        denominator *= over if leg.inverted else under
    return numerator, denominator


def shown_rate(legs: Sequence[Leg], exact: Fraction | None = None) -> Decimal:
    """The rate to display. A published one keeps its digits; a derived one has 12 significant digits.

    Pass the legs' `exact` rate if it is known already.
    """
    if not legs:
        return Decimal(1)
    if len(legs) == 1 and not legs[0].inverted:
        return legs[0].rate
    return to_significant(exact or exact_rate(legs))


def carried(money: Decimal | None, rate: Fraction, unit: Asset) -> Decimal | None:
    """A sum of money, if there is one, converted at `rate` and rounded to the minor unit of `unit`."""
    return None if money is None else to_places(Fraction(money) * rate, unit.minor_units)


def round_value(value: Fraction, minor_units: int, *, up: bool = False) -> tuple[Decimal, Decimal | None]:
    """Round a value to its minor unit, and give the unrounded one too where rounding moves it by over 1%."""
    rounded = away_from_zero(value, minor_units) if up else to_places(value, minor_units)
    # Even a whole unit is under 1% of a value of over 100 units.
    distorted = rounded.adjusted() + minor_units < (3 if up else 2) and 100 * abs(Fraction(rounded) - value) > abs(
        value
    )
    return rounded, to_significant(value) if distorted else None
