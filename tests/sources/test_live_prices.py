"""Live prices that are older than they look, or old but all there is."""

from datetime import timedelta
from decimal import Decimal

import pytest
from standin import NOW
from standin.world import Coin

from cambist import NoRate, SourceUnavailable

pytestmark = pytest.mark.anyio

TOKENS = [
    Coin(f"TK{n}", f"Token {n}", f"token-{n}", 910000 + n, 1000 + n, "2", contract=f"ethereum:0x{n:040x}")
    for n in (1, 2, 3)
]
HOLDINGS = "; ".join(f"10 {token.contract}" for token in TOKENS)


def codes(answer):
    return [warning.code for warning in answer.warnings]


@pytest.fixture
def tokens(web):
    web.world.coins = [*web.world.coins, *TOKENS]
    web.world.age["defillama"] = 3 * 3600
    web.world.live |= {("defillama", token.code): "2.5" for token in TOKENS}
    web.world.live |= {("coingecko", token.code): "2" for token in TOKENS}


@pytest.mark.parametrize("on", [None, "today"])
@pytest.mark.parametrize("source", [None, "defillama"])
async def test_defillamas_old_price_is_the_last_resort_with_its_true_time(cambist, web, tokens, source, on):
    web.fail("coingecko", "500")
    for _ in ("fetched", "reused"):
        answer = await cambist.price(TOKENS[0].contract, on=on, source=source)
        assert (answer.rate, answer.as_of, answer.stale) == (Decimal("2.5"), NOW - timedelta(hours=3), True)
        assert ("stale" in codes(answer), answer.provisional) == (True, on is not None)


async def test_any_newer_price_goes_before_defillamas_old_one(start, web):
    web.world.age["defillama"] = 16 * 60
    answer = await start(CAMBIST_SOURCES="defillama,kraken").price("BTC")
    assert (answer.legs[0].source, answer.stale) == ("kraken", False)


async def test_a_price_fetched_long_ago_is_no_last_resort(cambist, web):
    await cambist.price("BTC", source="defillama")
    web.now += timedelta(minutes=16)
    web.fail("defillama", "500")
    with pytest.raises(SourceUnavailable, match="last known figure"):
        await cambist.price("BTC", source="defillama")


async def test_three_tokens_with_old_prices_are_all_valued(cambist, web, tokens):
    web.fail("coingecko", "429")
    portfolio = await cambist.value_holdings(HOLDINGS, "USD")
    assert (portfolio.total, portfolio.complete, portfolio.stale) == (75, True, True)


async def test_holdings_keep_the_tokens_that_were_priced_before_a_refusal(start, web, tokens):
    web.fail("coingecko", lambda request: "500" if request.query.get("contract_addresses", "").endswith("3") else None)
    web.world.age["defillama"] = 7 * 3600
    portfolio = await start(COINGECKO_API_KEY="CG-demo-secret").value_holdings(HOLDINGS, "USD")
    assert (portfolio.total, [row.row for row in portfolio.unpriced]) == (40, [3])


async def test_holdings_keep_what_the_keyless_quota_reached(cambist, web, tokens):
    web.world.age["defillama"] = 7 * 3600
    portfolio = await cambist.value_holdings(HOLDINGS, "USD")
    assert len(web.asked("coingecko")) == 5  # three names, then two prices
    assert (portfolio.total, portfolio.priced) == (40, 2)


@pytest.mark.parametrize(
    ("trades", "book", "said"),
    [(99, ("75.70", "75.80"), "99 trades in 24 hours"), (500, ("74.71", "75.12"), "outside its bid of 74.71")],
)
async def test_krakens_old_trade_is_passed_over(start, web, trades, book, said):
    web.world.live["kraken", "SOL"], web.world.trades["SOL"], web.world.books["SOL"] = "75.78", trades, book
    cambist = start(CAMBIST_SOURCES="kraken,defillama")
    portfolio = await cambist.value_holdings("1 SOL; 1 BTC", "USD")
    assert [holding.source for holding in portfolio.holdings] == ["defillama", "kraken"]
    with pytest.raises(NoRate, match=said):
        await cambist.price("SOL", source="kraken")


async def test_a_busy_market_whose_book_has_just_moved_still_answers(cambist, web):
    web.world.live["kraken", "SOL"], web.world.books["SOL"] = "75.78", ("75.80", "75.81")
    assert (await cambist.price("SOL", source="kraken")).rate == Decimal("75.78")
