"""CoinMarketCap v3, with a key or on its keyless routes."""

import re
import time
from collections.abc import Mapping, Sequence
from typing import Any

from cambist.model.assets import Asset, Pair
from cambist.model.formatting import format_time
from cambist.model.moments import DAY, HOUR, from_epoch
from cambist.model.observations import Listing, MarketTotals, Point, Profile, Quote
from cambist.sources.contract import CoinSource, Directory
from cambist.sources.failures import KeyMissing, KeyRejected, NotPublished, SourceFailure, Throttled
from cambist.sources.http import Http
from cambist.sources.replies import Reply, instant, number, optional_number, rows

_BAD_KEY = {"1001", "1002", "1003", "1004", "1007"}
_PER_MINUTE = {"1008", "1011"}
_OUT_OF_CREDITS = {"1009", "1010"}
_KEY_NEEDED, _NOT_IN_PLAN, _BURST = "1005", "1006", "1022"
_INTERVALS = {DAY: "daily", HOUR: "hourly", 300: "5m"}
_TICKER = re.compile(r"[0-9A-Za-z$@-]+")


class _Refused(NotPublished):
    """CoinMarketCap refused a value in the request. `words` are those of its explanation, which names the value."""

    def __init__(self, explanation: str) -> None:
        super().__init__(f"says: {explanation}")
        self.words = frozenset(_TICKER.findall(explanation))


class CoinMarketCap(CoinSource, Directory):
    """Coin prices, look-ups and rankings from CoinMarketCap."""

    name = "coinmarketcap"
    title = "CoinMarketCap"
    url = "https://pro-api.coinmarketcap.com"
    coverage = "Most coins, live; with a key, also the history in its plan. Look-up and rank."
    terms = "Show the credit. The data may not be resold as a service."
    credit = "Data provided by CoinMarketCap (https://coinmarketcap.com)."
    key_variable = "CMC_PRO_API_KEY"
    batch_size = 100

    def __init__(self, key: str | None = None) -> None:
        super().__init__(key)
        self.quota = (50, 60) if key else (20, 60)
        self.has_history = bool(key)
        self._prefix = "" if key else "/public-api"
        self._found_ids: dict[Asset, int] = {}
        self._bursts = 0

    def headers(self) -> Mapping[str, str]:
        return {"X-CMC_PRO_API_KEY": self.key} if self.key else {}

    def check(self, reply: Reply) -> None:
        # The code is a number on some routes and a string on others, and may come with HTTP 200.
        code, message = str(reply.field("status", "error_code") or 0), reply.field("status", "error_message")
        if code in _BAD_KEY and self.key:
            raise KeyRejected(self.key_variable, f"code {code}")
        if code == _KEY_NEEDED and not self.key:
            raise KeyMissing(self.key_variable)
        self._bursts = self._bursts + 1 if code == _BURST else 0
        if code == _BURST:
            # Its own client waits one second, then two.
            pause = min(2 ** (self._bursts - 1), 60)
            raise Throttled(f"asked for a pause (code {code})", cooldown=reply.retry_after(pause))
        if code in _PER_MINUTE:
            raise Throttled(f"asked for a pause (code {code})", cooldown=reply.retry_after(60))
        if code in _OUT_OF_CREDITS:
            raise Throttled(f"has no credits left (code {code})", cooldown=reply.retry_after(DAY - time.time() % DAY))
        if code == _NOT_IN_PLAN:
            raise NotPublished(f"does not serve this on the key's plan (code {code})")
        if code == "400":
            # An unknown id, or a day that the plan does not reach.
            raise _Refused(str(message))
        if code != "0" and reply.status == 200:
            raise SourceFailure(f"answered code {code}: {message}")

    def lists(self, coin: Asset) -> bool:
        # A coin that is known by its id alone has no ticker to be looked up by.
        return bool(coin.cmc_id or (coin.gecko_id and coin.code != coin.id))

    def range_size(self, step: int) -> int:
        return 1000 if step in (DAY, HOUR) else 1

    def reach(self, step: int) -> int:
        """The history that the free plan allows."""
        return (364 if step == DAY else 29) * DAY

    def can_describe(self, coin: Asset) -> bool:
        return bool(coin.cmc_id)

    async def quotes(self, http: Http, pairs: Sequence[Pair]) -> dict[Pair, Quote]:
        ids = await self._ids(http, [coin for coin, _ in pairs])
        entries = await self._latest(http, list(ids.values())) if ids else {}
        found = {pair: entries[ids[pair[0]]] for pair in pairs if ids.get(pair[0]) in entries}
        for (coin, _), entry in found.items():
            _confirm(coin, entry)
        if entries and not found:
            raise SourceFailure("answered for another coin")
        return {pair: _quote(entry) for pair, entry in found.items()}

    async def history(self, http: Http, pair: Pair, step: int, first: int, last: int) -> list[Point]:
        if not (cmc_id := (await self._ids(http, [pair[0]])).get(pair[0])):
            return []
        # A daily point is the day's first quote, which is the close of the day before.
        span = {"time_start": format_time(from_epoch(first - HOUR)), "time_end": format_time(from_epoch(last + HOUR))}
        seconds = step if step in (DAY, HOUR) else 300
        # One to spare, in case the day in which the span starts is counted too.
        count = (last - first + 2 * HOUR) // seconds + 2
        data = await self._data(
            http, "/v3/cryptocurrency/quotes/historical", id=cmc_id, interval=_INTERVALS[seconds], count=count, **span
        )
        entry = data.get(str(cmc_id), data)
        _confirm(pair[0], entry)
        return [
            Point(int(instant(point["timestamp"]).timestamp()), number(_in_usd(point)["price"]))
            for point in entry["quotes"]
        ]

    async def search(self, http: Http, query: str) -> list[Listing]:
        if not _TICKER.fullmatch(query):
            raise NotPublished("finds coins by ticker only")
        return [_listing(entry) for entry in await self._map(http, [query.upper()])]

    async def describe(self, http: Http, coin: Asset) -> Listing:
        assert coin.cmc_id is not None
        if not (entry := (await self._latest(http, [coin.cmc_id])).get(coin.cmc_id)):
            raise NotPublished("does not list the coin")
        return _listing(entry)

    async def top(self, http: Http, count: int) -> list[Listing]:
        data = await self._data(http, "/v3/cryptocurrency/listings/latest", start=1, limit=count, convert="USD")
        return [_listing(entry, _quote(entry)) for entry in rows(data)]

    async def profile(self, http: Http, coin: Asset, unit: Asset) -> Profile:
        cmc_id = (await self._ids(http, [coin])).get(coin)
        if not (cmc_id and (entry := (await self._latest(http, [cmc_id])).get(cmc_id))):
            raise NotPublished("does not list the coin")
        _confirm(coin, entry)
        quote = _quote(entry)
        return Profile(
            unit="USD",
            rank=_listing(entry).rank,
            market_cap=quote.market_cap,
            volume_24h=quote.volume_24h,
            circulating_supply=optional_number(entry.get("circulating_supply")),
            total_supply=optional_number(entry.get("total_supply")),
            max_supply=optional_number(entry.get("max_supply")),
        )

    async def totals(self, http: Http) -> MarketTotals:
        data = await self._data(http, "/v1/global-metrics/quotes/latest", convert="USD")
        return MarketTotals(number(_in_usd(data)["total_market_cap"]), number(data["btc_dominance"]))

    async def _ids(self, http: Http, coins: Sequence[Asset]) -> dict[Asset, int]:
        if unknown := [coin for coin in coins if not coin.cmc_id and coin not in self._found_ids]:
            entries = await self._map_known(http, [coin.code for coin in unknown if _TICKER.fullmatch(coin.code)])
            for coin in unknown:
                # A ticker alone proves nothing: 13 assets call themselves BTC.
                if same := [e for e in entries if e["symbol"].upper() == coin.code and _same_name(coin, e)]:
                    self._found_ids[coin] = min(same, key=lambda entry: entry.get("rank") or 10**9)["id"]
        return {coin: cmc_id for coin in coins if (cmc_id := coin.cmc_id or self._found_ids.get(coin))}

    async def _map_known(self, http: Http, symbols: Sequence[str]) -> list[Any]:
        """Look tickers up. An unknown one fails the request, but is named, so the rest are asked for again."""
        try:
            return await self._map(http, symbols) if symbols else []
        except _Refused as refusal:
            rest = [symbol for symbol in symbols if symbol not in refusal.words]
            return await self._map_known(http, rest) if len(rest) < len(symbols) else []

    async def _map(self, http: Http, symbols: Sequence[str]) -> list[Any]:
        entries = await self._data(http, "/v1/cryptocurrency/map", symbol=",".join(symbols))
        return [entry for entry in rows(entries) if entry["is_active"]]

    async def _latest(self, http: Http, ids: Sequence[int]) -> dict[int, Any]:
        query = {"id": ",".join(map(str, ids)), "convert": "USD", "skip_invalid": "true"}
        return {e["id"]: e for e in rows(await self._data(http, "/v3/cryptocurrency/quotes/latest", **query))}

    async def _data(self, http: Http, path: str, **query: str | int) -> Any:
        return (await http.json(self._prefix + path, query))["data"]


def _same_name(coin: Asset, entry: Any) -> bool:
    def bare(name: str) -> str:
        return re.sub(r"\(.*?\)|\W", "", name).lower()

    ours = {bare(coin.name), bare(coin.gecko_id or "")} - {""}
    return not ours.isdisjoint((bare(entry["name"]), bare(entry.get("slug", ""))))


def _confirm(coin: Asset, entry: Any) -> None:
    """Fail if an entry is of another coin. A renamed coin keeps its ticker or its name."""
    by_number = coin.id == f"cmc:{entry['id']}"
    if not (by_number or entry["symbol"].upper() in (coin.code, *coin.former_codes) or _same_name(coin, entry)):
        raise SourceFailure(f"answered for another coin ({entry['name']})")


def _in_usd(entry: Any) -> Any:
    quotes = entry["quote"]
    return quotes["USD"] if isinstance(quotes, dict) else {quote["symbol"]: quote for quote in quotes}["USD"]


def _quote(entry: Any) -> Quote:
    usd = _in_usd(entry)
    updated = usd.get("last_updated") or entry.get("last_updated")
    return Quote(
        price=optional_number(usd["price"]) if entry.get("is_active", 1) else None,
        time=instant(updated) if updated else None,
        change_24h_pct=optional_number(usd.get("percent_change_24h")),
        volume_24h=optional_number(usd.get("volume_24h")),
        market_cap=optional_number(usd.get("market_cap")),
    )


def _listing(entry: Any, price: Quote | None = None) -> Listing:
    rank = entry.get("cmc_rank") or entry.get("rank")
    code = entry["symbol"].upper()
    return Listing(id=f"cmc:{entry['id']}", code=code, name=entry["name"], rank=rank and int(rank), quote=price)
