"""Coinbase Exchange."""

from collections.abc import Sequence
from typing import Any

from cambist.model.assets import Pair
from cambist.model.formatting import format_time
from cambist.model.moments import MINUTE, from_epoch
from cambist.model.observations import DayStats, Quote
from cambist.sources.exchange import Columns, Exchange
from cambist.sources.failures import NotPublished
from cambist.sources.http import Http
from cambist.sources.replies import Reply, instant, number, optional_number, rows


class Coinbase(Exchange):
    """Coin prices from Coinbase's tickers and candles."""

    name = "coinbase"
    title = "Coinbase Exchange"
    url = "https://api.exchange.coinbase.com"
    coverage = "Major coins, live and by the minute since their listing."
    terms = "Its terms restrict passing market data on."
    quota = (10, 1)
    stats_batch_size = 200
    markets = ("USD", "EUR", "GBP", "USDT", "BTC", "ETH")
    columns = Columns(open=3, high=2, low=1, close=4, volume=5)
    # Its candles have been seen to lag by seven minutes.
    settles_after = 15 * MINUTE

    def check(self, reply: Reply) -> None:
        message = str(reply.field("message"))
        if reply.status == 404 and message == "NotFound":
            raise NotPublished("does not list the pair")
        if reply.status == 400 and "delisted" in message:
            raise NotPublished("has delisted the pair")

    def page_size(self, step: int) -> int:
        return 300

    async def quotes(self, http: Http, pairs: Sequence[Pair]) -> dict[Pair, Quote]:
        # Its batch route gives no time, so a dead market could not be told from a live one.
        (pair,) = pairs
        ticker = await http.json(f"{self._product(pair)}/ticker")
        quote = Quote(
            price=optional_number(ticker["price"]),
            time=instant(ticker["time"]),
            volume_24h=optional_number(ticker.get("volume")),
            volume_in_coins=True,
        )
        return {pair: quote}

    async def day_stats(self, http: Http, pairs: Sequence[Pair], since: int) -> dict[Pair, DayStats]:
        if len(pairs) == 1:
            return {pairs[0]: _stats(await http.json(f"{self._product(pairs[0])}/stats"))}
        products = await http.json("/products/stats")
        entries = {pair: products.get(self._symbol(pair), {}).get("stats_24hour") for pair in pairs}
        return {pair: _stats(entry) for pair, entry in entries.items() if entry}

    async def candle_rows(self, http: Http, pair: Pair, step: int, first: int, last: int) -> list[Any]:
        # Both ends count. Nothing says that they may be equal, so a lone candle is asked for with the one before.
        first = min(first, last - step)
        opens = {"start": format_time(from_epoch(first - step)), "end": format_time(from_epoch(last - step))}
        reply = await http.json(f"{self._product(pair)}/candles", {"granularity": step, **opens})
        return rows(reply)

    def _product(self, pair: Pair) -> str:
        return f"/products/{self._symbol(pair)}"

    def _symbol(self, pair: Pair) -> str:
        return f"{pair[0].ticker_at(self.name)}-{pair[1].ticker_at(self.name)}"


def _stats(entry: Any) -> DayStats:
    return DayStats(number(entry["open"]), optional_number(entry.get("high")), optional_number(entry.get("low")))
