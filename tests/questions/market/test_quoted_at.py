"""A coin's own time, beside that of the fixing which carries it into another currency."""

from datetime import date

import pytest
from standin import NOW

pytestmark = pytest.mark.anyio


async def test_a_live_coin_in_a_fixed_currency_leads_with_its_own_time(cambist):
    price = await cambist.price("BTC", "TWD")
    conversion = await cambist.convert("2", "BTC", "TWD", rate_decimals=2)
    comparison = await cambist.compare("BTC", "TWD")
    assert {(answer.quoted_at, type(answer.as_of)) for answer in (price, conversion, comparison)} == {(NOW, date)}
    for text in (price.details(), str(conversion), str(comparison)):
        assert text.splitlines()[0].endswith(f"TWD @ {NOW:%Y-%m-%dT%H:%M:%SZ}")
    assert f"currency rate of {price.as_of}" in price.details()


async def test_a_sundays_close_has_its_own_time_and_fridays_fixing(cambist):
    answer = await cambist.rate("BTC", "TWD", on="2024-03-10")
    assert (answer.quoted_at, answer.as_of) == (date(2024, 3, 10), date(2024, 3, 8))
    assert answer.details().startswith("Quoted at 2024-03-10,")


async def test_two_fixed_currencies_have_no_such_time(offline):
    assert "quoted_at" not in (await offline.rate("EUR", "USD", on="2024-03-05")).to_dict()


async def test_a_live_holding_leads_with_its_coins_time(cambist):
    portfolio = await cambist.value_holdings("2 BTC", "TWD")
    assert (portfolio.holdings[0].quoted_at, str(portfolio).endswith(f"@ {NOW:%Y-%m-%dT%H:%M:%SZ}")) == (NOW, True)
