"""A history's volatility, against the standard library's floats."""

from fractions import Fraction
from itertools import pairwise
from math import log, sqrt
from statistics import stdev

import pytest
from hypothesis import given
from hypothesis import strategies as st
from known_series import ecb_series
from sums import seconds

from cambist.calc.volatility import annualised, log_return

pytestmark = pytest.mark.anyio


def volatility(days_a_year, *runs):
    returns = [log(float(after) / float(before)) for run in runs for before, after in pairwise(run)]
    return pytest.approx(100 * stdev(returns) * sqrt(days_a_year), abs=0.000051)


@given(st.lists(st.fractions(Fraction(1, 10**9), 10**9), min_size=3, max_size=20))
def test_it_is_the_sample_deviation_of_the_logarithmic_returns(rates):
    assert float(annualised([log_return(*pair) for pair in pairwise(rates)], 365)) == volatility(365, rates)


@pytest.mark.parametrize("pair", [("EUR", "USD"), ("USD", "EUR")])
async def test_a_currency_has_252_days_in_either_direction_and_at_any_interval(offline, pair):
    answer = await offline.history(*pair, "2024", interval="month")
    fixings = ecb_series("EUR", "USD", "2024-01-01", "2024-12-31").values()
    assert float(answer.summary.volatility_pct) == volatility(252, fixings)
    assert f"volatility {answer.summary.volatility_pct}% a year" in str(answer)


@pytest.mark.parametrize("interval", ["day", "hour"])
async def test_a_coin_has_365_days_and_today_does_not_count(cambist, web, interval):
    today = int(web.now.timestamp()) // 86400 * 86400
    closes = [web.world.price("coinbase", "BTC", today - back * 86400) for back in range(5, -1, -1)]
    answer = await cambist.history("BTC", "USD", "7d", interval=interval)
    assert float(answer.summary.volatility_pct) == volatility(365, closes)


async def test_the_move_across_a_gap_is_no_daily_return(cambist, web):
    web.world.holes["coinbase"] = (seconds("2024-03-06"), seconds("2024-03-07"))
    runs = [
        [web.world.price("coinbase", "BTC", seconds(f"2024-03-{day:02}")) for day in days]
        for days in ((2, 3, 4, 5), (8, 9, 10))
    ]
    answer = await cambist.history("BTC", "USD", "2024-03-01..2024-03-09", source="coinbase")
    assert float(answer.summary.volatility_pct) == volatility(365, *runs)


async def test_two_days_have_none(offline):
    assert (await offline.history("EUR", "USD", "2024-03-04..2024-03-05")).summary.volatility_pct is None
