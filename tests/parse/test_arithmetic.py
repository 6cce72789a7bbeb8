"""The product's fractions against long decimals, on seeded inputs."""

from datetime import date
from decimal import Decimal, localcontext
from fractions import Fraction

from hypothesis import example, given
from hypothesis import strategies as st
from sums import product, rounded, twelve_digits

from cambist.calc.rates import exact_rate, round_value, shown_rate
from cambist.calc.rounding import to_places, to_significant
from cambist.model.formatting import format_decimal
from cambist.model.legs import Leg


def decimals(least):
    return st.builds(lambda n, shift: Decimal(f"{n}e{shift}"), st.integers(least, 10**25), st.integers(-30, 5))


def leg(rate, inverted):
    return Leg(base="A", quote="B", rate=rate, inverted=inverted, source="test", kind="fixing", as_of=date.min)


routes = st.lists(st.builds(leg, decimals(1), st.booleans()), min_size=2, max_size=4)


def by_hand(amount, legs):
    return product(amount, *(x.rate for x in legs if not x.inverted), over=[x.rate for x in legs if x.inverted])


@given(decimals(-(10**25)), routes, st.sampled_from([0, 2, 3, 8]))
def test_an_amount_is_rounded_once(amount, legs, places):
    exact = by_hand(amount, legs)
    result, unrounded = round_value(Fraction(amount) * exact_rate(legs), places)
    assert (result, result.as_tuple().exponent) == (rounded(exact, places), -places)
    assert unrounded == (twelve_digits(exact) if abs(result - exact) > abs(exact) / 100 else None)


@given(routes)
def test_a_derived_rate_has_twelve_digits(legs):
    assert shown_rate(legs) == twelve_digits(by_hand(1, legs))


@given(st.integers(0, 10**30), st.integers(0, 8))
def test_a_half_goes_away_from_zero(units, places):
    half = Fraction(2 * units + 1, 2 * 10**places)
    assert Fraction(to_places(half, places)) == -Fraction(to_places(-half, places)) == Fraction(units + 1, 10**places)


@given(decimals(1))
@example(Decimal("9.9999999999995"))
@example(Decimal("0.099999999999949"))
def test_small_rates_keep_twelve_digits_at_every_magnitude(value):
    shown = to_significant(Fraction(value))
    assert shown == twelve_digits(value)
    assert value >= 10**11 or len(shown.as_tuple().digits) == 12


@given(decimals(-(10**25)), st.booleans())
def test_a_figure_is_written_without_an_exponent_whatever_the_callers_context(number, capitals):
    with localcontext(capitals=capitals):
        assert format_decimal(number) == f"{number:f}"
