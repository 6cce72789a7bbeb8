"""`details`: a coin's standing. The stand-in's peaks differ by currency, in size and in date."""

from datetime import date
from decimal import Decimal

import pytest
from standin.aggregators import CAP
from standin.server import FAULTS
from standin.world import TOKEN
from sums import codes, product, publishers, rounded

pytestmark = pytest.mark.anyio


async def test_details_add_the_standing_and_the_range_of_the_prices_own_exchange(cambist):
    answer = await cambist.price("BTC", details=True)
    assert (answer.rank, answer.market_cap, answer.circulating_supply, answer.max_supply) == (1, CAP, 19_000_000, None)
    assert (answer.high_24h, answer.low_24h) == (product(answer.rate, "1.003"), product(answer.rate, "0.996"))
    assert (answer.range_source, answer.details_source, codes(answer)) == ("coinbase", "coingecko", [])
    assert "All-time high: 180000 USD on 2025-10-06." in answer.details()
    assert "CoinGecko" in answer.credits[0]


async def test_without_details_no_aggregator_is_asked(cambist, web):
    assert ((await cambist.price("BTC")).rank, web.asked("coingecko")) == (None, [])


async def test_a_high_in_euros_is_the_one_that_was_reached_in_euros(cambist):
    answer = await cambist.price("BTC", "EUR", details=True)
    assert (answer.all_time_high, answer.all_time_high_date) == (243_000, date(2025, 1, 20))
    assert (answer.high_24h, answer.range_unit, answer.all_time_high_unit) == (82_620, "EUR", "EUR")


async def test_where_nobody_follows_the_currency_the_highs_stay_in_dollars(cambist):
    answer = await cambist.price("BTC", "MOP", details=True)
    assert (answer.all_time_high, answer.all_time_high_unit, answer.range_unit) == (180_000, "USD", "USD")
    assert answer.market_cap == rounded(product(CAP, answer.legs[1].rate), 2)


async def test_a_token_is_found_by_its_contract(cambist):
    assert (await cambist.price(TOKEN, details=True)).rank == 500


@pytest.mark.parametrize("fault", FAULTS)
async def test_coinmarketcap_stands_in_and_what_it_lacks_is_named(start, web, fault):
    web.fail("coingecko", fault)
    answer = await start(CAMBIST_TIMEOUT="4").price("BTC", "USD", source="kraken", details=True)
    assert (answer.details_source, answer.rank, answer.range_source) == ("coinmarketcap", 1, "kraken")
    assert (codes(answer), answer.all_time_high) == (["details_incomplete"], None)
    assert "for the all-time high: coingecko " in answer.warnings[0].message


async def test_with_no_aggregator_the_price_still_comes(cambist, web):
    web.fail("coingecko", "500")
    web.fail("coinmarketcap", "html")
    answer = await cambist.price("BTC", details=True)
    assert (publishers(answer), codes(answer), answer.range_source) == (
        ["coinbase"],
        ["details_incomplete"],
        "coinbase",
    )


async def test_a_past_price_says_why_it_has_no_details(cambist):
    answer = await cambist.price("BTC", on="2024-03-05", details=True)
    assert (codes(answer), answer.rank) == (["details_incomplete"], None)


async def test_a_figure_that_the_source_sends_as_zero_is_left_out(cambist, web):
    web.handlers["coingecko"] = lambda _: [{"id": "bitcoin", "symbol": "btc", "name": "B", "market_cap": 0, "ath": 5}]
    answer = await cambist.price("BTC", details=True)
    assert (answer.market_cap, answer.all_time_high, codes(answer)) == (None, Decimal(5), ["details_incomplete"])


async def test_a_price_from_an_exchange_without_dollars_has_its_market_value_in_its_quote(cambist, web):
    web.world.live["coinbase", "USDT"] = "0.8"
    answer = await cambist.price("BTC", "USDT", source="binance", details=True)
    assert (answer.market_cap, answer.range_unit, codes(answer)) == (25_000_000_000, "USDT", [])


async def test_a_part_of_a_coin_points_to_the_whole(cambist):
    assert (await cambist.price("satoshi", details=True)).warnings[-1].message.endswith("Ask for BTC.")
