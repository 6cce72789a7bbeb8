"""The base class of exchanges, whose past prices are the closes of their candles."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from cambist.model.assets import Asset, Pair
from cambist.model.observations import Candle, Point
from cambist.sources.contract import CoinSource
from cambist.sources.failures import SourceFailure
from cambist.sources.http import Http
from cambist.sources.replies import number


class Columns(NamedTuple):
    """Where each figure stands in a row of an exchange's candles."""

    open: int
    high: int
    low: int
    close: int
    volume: int


class Exchange(CoinSource):
    """A market with its own trades."""

    has_candles = True
    columns: Columns

    @abstractmethod
    async def candle_rows(self, http: Http, pair: Pair, step: int, first: int, last: int) -> list[Any]:
        """The rows of the candles that end from `first` to `last`. Each begins with its start, in epoch seconds."""

    def closed_rows(self, rows: list[Any]) -> list[Any]:
        """The rows without one that is known to be unfinished."""
        return rows

    def may_trade(self, base: Asset, quote: Asset) -> bool:
        """Whether the pair may be one of its markets, in this direction. Only a request can tell for sure."""
        # Any token can call itself USDT, but only the built-in coins have tickers.
        is_market = quote.code in self.markets and bool(quote.tickers or not quote.is_coin)
        return is_market and self.lists(base) and base.code not in self.markets[: self.markets.index(quote.code) + 1]

    async def history(self, http: Http, pair: Pair, step: int, first: int, last: int) -> list[Point]:
        rows = self.closed_rows(await self.candle_rows(http, pair, step, first, last))
        close, volume = self.columns.close, self.columns.volume
        return [Point(end, number(row[close]), number(row[volume])) for end, row in _by_end(rows, step)]

    async def candles(self, http: Http, pair: Pair, step: int, first: int, last: int) -> list[Candle]:
        """The candles that end from `first` to `last`, in epoch seconds. The newest may be unfinished."""
        rows = await self.candle_rows(http, pair, step, first, last)
        return [Candle(end, *(number(row[column]) for column in self.columns)) for end, row in _by_end(rows, step)]


def _by_end(rows: list[Any], step: int) -> Iterator[tuple[int, Any]]:
    for row in rows:
        if int(row[0]) % step:
            raise SourceFailure("sent candles of another length than was asked for")
        yield int(row[0]) + step, row
