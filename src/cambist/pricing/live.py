"""Live quotes: reused for a few seconds, fetched in batches, and checked for signs of a dead market."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from cambist.model.assets import Pair
from cambist.model.formatting import to_json
from cambist.model.legs import Leg
from cambist.model.moments import DAY
from cambist.model.observations import Quote, SoundQuote
from cambist.pricing.fetcher import Fetcher
from cambist.pricing.quotes import checked_quote, restored_quote
from cambist.pricing.results import PricedRoute
from cambist.routing.route import Hop
from cambist.sources.contract import LiveSource
from cambist.sources.failures import NotPublished

_GATHER_SECONDS = 0.02
_KEEP_LAST = 30 * DAY


@dataclass(eq=False)
class _Batch:
    pairs: list[Pair] = field(default_factory=list)
    closed: bool = False


class LiveQuotes(Fetcher):
    async def find(self, hop: Hop, source: LiveSource) -> PricedRoute:
        quote = await self._single_flight.share(("live", source, hop.pair), lambda: self._current(hop, source))
        return _finding(hop, quote)

    async def last_known(self, hop: Hop, source: LiveSource) -> PricedRoute | None:
        """Marked stale while it is young enough to stand in for a live price."""
        if not (memo := await self._store.key_values.get(_name(hop), self._now())):
            return None
        quote = restored_quote(memo["quote"], SoundQuote)
        # Whatever time a quote claims, it is no younger than its fetch.
        age = self._clock().timestamp() - min(quote.time.timestamp(), memo["fetched"])
        return replace(_finding(hop, quote), stale=age <= source.max_age)

    @cached_property
    def _batches(self) -> dict[LiveSource, _Batch]:
        return {}

    async def _current(self, hop: Hop, source: LiveSource) -> SoundQuote:
        if quote := await self._reusable(hop, source):
            return quote
        self._gateway.check_usable(source)
        async with self._single_flight.lease(_name(hop)):
            if quote := await self._reusable(hop, source):
                return quote
            fetched = await self._fetch((hop.base, hop.quote), source)
            quote = checked_quote(fetched, self._clock(), source.max_age)
            memo = {"quote": to_json(quote), "fetched": self._clock().timestamp()}
            await self._store.key_values.put(_name(hop), memo, self._now(), source.retention or _KEEP_LAST)
            return quote

    async def _reusable(self, hop: Hop, source: LiveSource) -> SoundQuote | None:
        memo = await self._store.key_values.get(_name(hop), self._now())
        fresh = memo and 0 <= self._clock().timestamp() - memo["fetched"] < source.reuse
        return restored_quote(memo["quote"], SoundQuote) if fresh else None

    async def _fetch(self, pair: Pair, source: LiveSource) -> Quote:
        batch = self._batches.get(source)
        if batch is None or batch.closed:
            batch = self._batches[source] = _Batch()
        if pair not in batch.pairs:
            batch.pairs.append(pair)
        batch.closed = len(batch.pairs) >= source.batch_size
        try:
            quotes = await self._single_flight.share(batch, lambda: self._send(batch, source))
        except NotPublished:
            if len(batch.pairs) == 1:
                raise
            quotes = await self._halved(tuple(batch.pairs), pair, source)
        if pair not in quotes:
            raise NotPublished(f"does not list {pair[0].code}/{pair[1].code}")
        return quotes[pair]

    async def _halved(self, failed: tuple[Pair, ...], pair: Pair, source: LiveSource) -> Mapping[Pair, Quote]:
        """One unknown pair fails a whole batch at Kraken and Binance. Those in each half share a new request."""
        middle = len(failed) // 2
        half = failed[:middle] if pair in failed[:middle] else failed[middle:]
        try:
            return await self._single_flight.share(
                ("half", source, half), lambda: self._gateway.ask(source, lambda http: source.quotes(http, half))
            )
        except NotPublished:
            if len(half) == 1:
                raise
            return await self._halved(half, pair, source)

    async def _send(self, batch: _Batch, source: LiveSource) -> Mapping[Pair, Quote]:
        """Wait until coins stop joining, then ask for them all."""
        try:
            size = 0
            while not batch.closed and size < len(batch.pairs):
                size = len(batch.pairs)
                await asyncio.sleep(_GATHER_SECONDS)
        finally:
            batch.closed = True
        return await self._gateway.ask(source, lambda http: source.quotes(http, batch.pairs))


def _name(hop: Hop) -> str:
    return f"live {hop.source.label} {hop.pair}"


def _finding(hop: Hop, quote: SoundQuote) -> PricedRoute:
    base, source = hop.base.code, hop.source.name
    leg = Leg(base=base, quote=hop.quote.code, rate=quote.price, source=source, kind="live", as_of=quote.time)
    return PricedRoute((leg,), live=((leg, quote),))
