"""Kraken's spot market."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from cambist.model.assets import Pair
from cambist.model.moments import HOUR, MINUTE
from cambist.model.observations import DayStats, Quote
from cambist.sources.exchange import Columns, Exchange
from cambist.sources.failures import NotPublished, SourceFailure, Throttled, TransientError
from cambist.sources.http import Http
from cambist.sources.replies import Reply, number, rows

# With fewer in 24 hours, the last trade is on average older than the 15 minutes that a live price may be.
_FEWEST_TRADES = 100
# In a busy market the book moves on between two trades: by up to 0.15% in a recording of all its tickers.
_SPREAD_MARGIN = Decimal("0.0025")
_STATS_STEP = 5 * MINUTE


class Kraken(Exchange):
    """Coin prices from Kraken's tickers and candles."""

    name = "kraken"
    title = "Kraken"
    url = "https://api.kraken.com"
    coverage = "Major coins, live; and the last 720 minutes, hours and days."
    quota = (5, 5)
    batch_size = 50
    stats_batch_size = 1
    markets = ("USD", "EUR", "GBP", "CHF", "CAD", "AUD", "JPY", "USDT", "USDC", "BTC", "ETH")
    columns = Columns(open=1, high=2, low=3, close=4, volume=6)
    settles_after = MINUTE
    # Minutes reach back 12 hours, and hours a month.
    instant_steps = (MINUTE, HOUR)

    def check(self, reply: Reply) -> None:
        if not isinstance(entries := reply.field("error"), list):
            return
        # The list also carries warnings, which start with W and come beside a result.
        error = next((entry for entry in map(str, entries) if not entry.startswith("W")), "")
        if not error:
            return
        if "asset pair" in error:
            raise NotPublished("does not list the pair")
        if any(words in error for words in ("Too many requests", "Rate limit", "Throttled")):
            raise Throttled(f"asked for a pause ({error})", cooldown=reply.retry_after(15))
        if error.startswith("EService"):
            raise TransientError(f"answered {error}")
        raise SourceFailure(f"answered {error}")

    def page_size(self, step: int) -> int:
        return 720

    def reach(self, step: int) -> int:
        return 720 * step

    async def quotes(self, http: Http, pairs: Sequence[Pair]) -> dict[Pair, Quote]:
        reply = await http.json("/0/public/Ticker", {"pair": ",".join(map(self._symbol, pairs))})
        tickers = {pair: self._entry(reply["result"], pair) for pair in pairs}
        return {pair: _quote(ticker) for pair, ticker in tickers.items() if ticker}

    async def candle_rows(self, http: Http, pair: Pair, step: int, first: int, last: int) -> list[Any]:
        query = {"interval": step // MINUTE, "since": first - 2 * step}
        reply = await http.json("/0/public/OHLC", {"pair": self._symbol(pair), **query})
        return rows(self._entry(reply["result"], pair))

    def closed_rows(self, rows: list[Any]) -> list[Any]:
        # The last row is always unfinished.
        return rows[:-1]

    async def day_stats(self, http: Http, pairs: Sequence[Pair], since: int) -> dict[Pair, DayStats]:
        # The ticker's own opening price is that of midnight, not of 24 hours ago.
        (pair,) = pairs
        end = since // _STATS_STEP * _STATS_STEP
        candles = await self.candles(http, pair, _STATS_STEP, end, end)
        closes = {candle.time: candle.close for candle in candles}
        return {pair: DayStats(closes[end])} if end in closes else {}

    def _symbol(self, pair: Pair) -> str:
        return f"{pair[0].ticker_at(self.name)}{pair[1].ticker_at(self.name)}"

    def _entry(self, result: dict[str, Any], pair: Pair) -> Any:
        """The pair's part of a reply. Its key is not what was asked: XBTUSD comes back as XXBTZUSD or BTC/USD."""
        base, quote = (asset.ticker_at(self.name) for asset in pair)
        keys = [f"{left}{base}{right}{quote}" for left in ("", "X") for right in ("", "Z", "X")]
        shown = [{"XBT": "BTC", "XDG": "DOGE"}.get(str(ticker), str(ticker)) for ticker in (base, quote)]
        return next((result[key] for key in (*keys, "/".join(shown)) if key in result), None)


def _quote(ticker: Any) -> Quote:
    price = number(ticker["c"][0]) if ticker["t"][1] else None
    # Each of these is a pair: for today, and for the last 24 hours.
    volume, high, low = (number(ticker[field][1]) if field in ticker else None for field in "vhl")
    return Quote(
        price=price, time=None, volume_24h=volume, volume_in_coins=True, high_24h=high, low_24h=low, flaw=_flaw(ticker)
    )


def _flaw(ticker: Any) -> str | None:
    """The sign that the last trade is old, if there is one. The ticker has no time."""
    if (trades := int(ticker["t"][1])) < _FEWEST_TRADES:
        return f"has too thin a market for a live price ({trades} trades in 24 hours)"
    last, bid, ask = (number(ticker[field][0]) for field in "cba")
    if not bid * (1 - _SPREAD_MARGIN) <= last <= ask * (1 + _SPREAD_MARGIN):
        return f"has no recent trade (the last was at {last:f}, outside its bid of {bid:f} and ask of {ask:f})"
    return None
