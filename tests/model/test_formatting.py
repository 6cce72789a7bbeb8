"""Figures as people read them."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cambist.model.formatting import readable, readable_change


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        ("14327816.5117", "14,327,817"),
        ("97026.50588164855", "97,026.51"),
        ("3012.345", "3,012.35"),
        ("1.08238046875", "1.08238"),
        ("1.0850", "1.0850"),
        ("305", "305"),
        ("0.0000312345678", "0.0000312346"),
        ("9.9999996", "10.00000"),
        ("99999.996", "100,000.00"),
        ("999999.5", "1,000,000"),
        ("1E+7", "10,000,000"),
        ("0", "0"),
    ],
)
def test_a_rate_is_grouped_and_cut(number, shown):
    assert readable(Decimal(number)) == shown


@pytest.mark.parametrize(
    ("number", "shown"), [("2.1950", "+2.20%"), ("-5.1752", "-5.18%"), ("-0.0049", "0.00%"), ("1234.5", "+1,234.50%")]
)
def test_a_change_has_a_sign_and_two_places(number, shown):
    assert readable_change(Decimal(number)) == shown


@given(st.integers(1, 10**40), st.integers(-50, 10))
def test_a_readable_rate_is_within_five_millionths(digits, exponent):
    number = Decimal(f"{digits}e{exponent}")
    assert abs(Decimal(readable(number).replace(",", "")) - number) <= number * Decimal("5e-6")
