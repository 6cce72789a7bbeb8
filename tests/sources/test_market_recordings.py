"""Real replies, for the figures beside a price. Expected figures are read off the files."""

import json
from datetime import date, datetime
from decimal import Decimal

import pytest

pytestmark = pytest.mark.anyio


@pytest.fixture
def replay(recordings, start, web):
    """Makes a `Cambist` at a UTC time, whose source sends a file for each request whose path has its key."""

    def make(source, now, files):
        def reply(request):
            name = next((name for key, name in files.items() if key in request.path), None)
            return next(recordings.glob(f"*/{source}/{name}.json")).read_bytes() if name else (404, {})

        web.now, web.handlers[source] = datetime.fromisoformat(f"{now}Z"), reply
        return start(CAMBIST_SOURCES=source)

    return make


@pytest.mark.parametrize(
    ("name", "now", "quote", "day", "interval", "candle"),
    [
        ("coinbase/candles-btc-usd-daily-2026", "2026-08-11", "USD", "2026-08-09", "day", "64908.71 65426 64675.22 64848.69 3044.21136585"),  # noqa: E501
        ("kraken/ohlc-xbtusd-daily-2026", "2026-08-17", "USD", "2026-08-09", "day", "64901.2 65425.5 64674.2 64860.0 565.80949993"),  # noqa: E501
        ("binance/klines-btcusdt-1d-2019", "2020-02-01", "USDT", "2019-01-01", "day", "3701.23 3810.16 3642 3797.14 23741.687033"),  # noqa: E501
        # From the four rows that open at 20:00 to 23:00.
        ("coinbase/candles-btc-usd-hourly-2020", "2020-04-01", "USD", "2020-03-15", "4h", "5351.75 5853.05 5178.26 5346.03 13242.14427045"),  # noqa: E501
    ],
)  # fmt: skip
async def test_each_exchanges_own_open_high_and_low(replay, name, now, quote, day, interval, candle):
    source, file = name.split("/")
    cambist = replay(source, f"{now}T12:00", {"": file})
    point = (await cambist.history("BTC", quote, day, interval=interval, candles=True)).points[-1]
    assert [point.open, point.high, point.low, point.rate, point.volume] == list(map(Decimal, candle.split()))


@pytest.mark.parametrize(
    ("source", "now", "file", "high", "low"),
    [
        ("kraken", "2025-11-11T00:20", "ticker-xbtusdt", "106613.1", "104711"),
        ("binance", "2024-11-01T05:31", "ticker-24hr-batch", "72700", "68830"),
    ],
)
async def test_a_tickers_range_is_that_of_24_hours_and_not_of_today(replay, source, now, file, high, low):
    answer = await replay(source, now, {"icker": file}).price("BTC", "USDT", source=source, details=True)
    assert (answer.high_24h, answer.low_24h, answer.range_unit) == (Decimal(high), Decimal(low), "USDT")


async def test_coingeckos_details_movers_and_totals(replay, recordings):
    files = {"markets": "markets-top250-2023", "global": "global_2021", "simple": "simple-price-three-usd"}
    cambist = replay("coingecko", "2023-07-28T20:05", files)
    answer = await cambist.price("BTC", details=True)
    assert (answer.rank, answer.market_cap, answer.circulating_supply) == (1, 569778313238, 19441681)
    assert (answer.high_24h, answer.low_24h, answer.all_time_high) == (29507, 29119, 69045)
    assert answer.all_time_high_date == date(2021, 11, 10)

    coins = json.loads((recordings / "crypto/coingecko/markets-top250-2023.json").read_bytes())
    best = max(coins, key=lambda coin: coin["price_change_percentage_24h"] or 0)
    ranking = await cambist.top(1, order="gainers")
    assert ranking.coins[0].id == f"coin:{best['id']}"
    assert (str(ranking.total_market_cap), str(ranking.bitcoin_share_pct)) == ("2142953338976.96", "38.2591")


async def test_coinmarketcaps_details(replay):
    answer = await replay("coinmarketcap", "2026-09-25T22:00", {"": "v3-quotes-latest-gram"}).price("TON", details=True)
    assert (answer.rank, str(answer.circulating_supply), answer.max_supply) == (28, "2813470220.698051", None)
