"""Compares rates: the spread between sources, and the likely mistakes in an offered rate."""

from collections.abc import Sequence
from fractions import Fraction
from statistics import median

PLAUSIBLE = Fraction(5, 4)
"""No real offer is further from the reference."""


def deviations(rates: Sequence[Fraction]) -> list[Fraction]:
    """Each rate's distance from the median, as a share of it."""
    middle = median(rates)
    return [rate / middle - 1 for rate in rates]


def ratio_apart(first: Fraction, second: Fraction) -> Fraction:
    """The larger of two rates divided by the smaller."""
    return max(first / second, second / first)


def looks_per_hundred(offered: Fraction, reference: Fraction) -> bool:
    """Whether an offer seems to be for 100 units, as banks in China and Japan quote.

    Near a rate of 0.1 the inverse may fit better, and then this is false.
    """
    apart = ratio_apart(offered, 100 * reference)
    return apart <= PLAUSIBLE and apart < ratio_apart(offered, 1 / reference)


def looks_inverted(offered: Fraction, reference: Fraction) -> bool:
    """Whether an offer seems to be quoted the other way round.

    It must be over 5% from the reference, plausible as its inverse, and three times as near to that. Near parity a bad
    rate and an inverted one look alike, and an airport's 10% on EUR/USD must pass.
    """
    apart, from_inverse = ratio_apart(offered, reference), ratio_apart(offered, 1 / reference)
    return apart > Fraction(105, 100) and from_inverse <= PLAUSIBLE and from_inverse**3 < apart


def looks_inverted_per_hundred(offered: Fraction, reference: Fraction) -> bool:
    """Whether an offer seems to be for 100 units, and quoted the other way round as well.

    It must be implausible as it stands, because near a rate of 10 every offer fits this reading too.
    """
    apart = ratio_apart(offered, 100 / reference)
    return apart <= PLAUSIBLE < ratio_apart(offered, reference) and apart < ratio_apart(offered, 100 * reference)
