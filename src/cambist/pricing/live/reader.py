"""Live quotes: reused for a few seconds, fetched in batches, and checked for signs of a dead market."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from cambist.model.assets import Pair
from cambist.model.legs import Notice
from cambist.model.moments import DAY, Moment
from cambist.model.observations import Quote, SoundQuote
from cambist.pricing.live.batches import OpenBatches, PairBatch
from cambist.pricing.live.checks import confirmed_entry, doubt
from cambist.pricing.live.quotes import checked_quote, live_leg, outdated, quote_entry, restored_quote
from cambist.pricing.requests.fetcher import Fetcher
from cambist.pricing.results import LiveLeg, Outcome, PricedRoute
from cambist.pricing.rules.soundness import is_jump
from cambist.pricing.stored_names import confirmed_price_name, live_name
from cambist.routing.route import Hop
from cambist.sources.contract import CurrencySource, LiveSource
from cambist.sources.failures import NotPublished, Outdated
from cambist.store.key_values import write_entries


class _Stored(NamedTuple):
    """What the store knows of a market."""

    last: LiveLeg | None
    since_fetch: float
    confirmed: Decimal | None
    """The pair's last confirmed price, at any source."""

    def younger_than(self, seconds: int) -> LiveLeg | None:
        return self.last if 0 <= self.since_fetch < seconds else None

    def is_far_from(self, live: LiveLeg) -> bool:
        return self.confirmed is not None and is_jump(live.quote.price, self.confirmed)

    def with_earlier_day(self, live: LiveLeg) -> "_Stored":
        """Let the source's quote of an earlier day bear a new one out, where there is no confirmed price."""
        if self.confirmed or not self.last or (live.quote.time - self.last.quote.time).total_seconds() < DAY / 2:
            return self
        earlier = self.last.quote.price
        return self if is_jump(live.quote.price, earlier) else self._replace(confirmed=earlier)

    def priced(self, live: LiveLeg) -> PricedRoute:
        """The quote as a route, with a warning unless the last confirmed price bears it out."""
        notice = doubt(live, [self.confirmed] if self.confirmed else [])
        return PricedRoute((live.leg,), (notice,) if notice else (), live=(live,))


class LiveQuotes(Fetcher):
    """Gives a pair's present price at one source."""

    async def each(self, hop: Hop, source: LiveSource, moments: Sequence[Moment]) -> list[Outcome]:
        """The live price, for now and for each day that has not closed. Raises the source's reason if it has none."""
        found = await self._single_flight.share(("live", source, hop.pair), lambda: self._current(hop, source))

        def outcome(moment: Moment) -> Outcome:
            return found if moment.is_now else for_unfinished_day(found, moment)

        return list(map(outcome, moments))

    async def last_known(self, hop: Hop, source: LiveSource) -> PricedRoute | None:
        """The last stored quote. It is `stale`, and so fit to stand in, while it is young enough."""
        stored = await self._stored(hop)
        if not stored.last or stored.is_far_from(stored.last):
            return None
        # Whatever time a quote claims, it is no younger than its fetch.
        age = max(self._age(stored.last.quote), stored.since_fetch)
        is_fit = 0 <= age <= _oldest_usable(source) and stored.since_fetch <= source.max_age
        return replace(stored.priced(stored.last), stale=is_fit)

    @cached_property
    def _batches(self) -> OpenBatches:
        return OpenBatches()

    async def _current(self, hop: Hop, source: LiveSource) -> PricedRoute:
        stored = await self._stored(hop)
        if not (live := stored.younger_than(source.reuse)):
            self._gateway.check_usable(source)
            async with self._single_flight.lease(live_name(hop)):
                stored = await self._stored(hop)
                if not (live := stored.younger_than(source.reuse)):
                    fetched = await self._fetch((hop.base, hop.quote), source)
                    live = live_leg(hop, checked_quote(fetched, self._clock(), _oldest_usable(source)))
                    stored = stored.with_earlier_day(live)
                    await self._keep(live, stored)
        # Other sources go before an old quote. It is stored, so `last_known` gives it if they all fail.
        if source.last_resort_age and self._age(live.quote) > source.max_age:
            raise Outdated(outdated(live.quote.time))
        return stored.priced(live)

    async def _keep(self, live: LiveLeg, stored: _Stored) -> None:
        """Store a new quote, unless it jumped."""
        if not stored.is_far_from(live):
            entries = [quote_entry(live, self._clock()), *([confirmed_entry(live)] if stored.confirmed else [])]
            await self._store.database.write(lambda db: write_entries(db, entries, self._now()))

    def _age(self, quote: SoundQuote) -> float:
        return (self._clock() - quote.time).total_seconds()

    async def _stored(self, hop: Hop) -> _Stored:
        names = live_name(hop), confirmed_price_name(hop)
        last, confirmed = map((await self._store.key_values.get_many(names, self._now())).get, names)
        return _Stored(
            live_leg(hop, restored_quote(last["quote"], SoundQuote)) if last else None,
            self._clock().timestamp() - last["fetched"] if last else 0,
            Decimal(confirmed) if confirmed else None,
        )

    async def _fetch(self, pair: Pair, source: LiveSource) -> Quote:
        if source.shares_batch(pair):
            batch = self._batches.join(source, pair, source.batch_size)
        else:
            batch = PairBatch([pair], closed=True)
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
        """Ask again for the pair's half of a batch, since one unknown pair fails it all at Kraken and Binance."""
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

    async def _send(self, batch: PairBatch, source: LiveSource) -> Mapping[Pair, Quote]:
        pairs = await batch.gathered()
        return await self._gateway.ask(source, lambda http: source.quotes(http, pairs))


def need_live_quotes(source: LiveSource, moments: Sequence[Moment], now: datetime) -> list[bool]:
    """Tell for each moment whether it is the source's live quote that answers."""
    if isinstance(source, CurrencySource):
        # A currency goes by the date as written, so what counts is whether that date has closed.
        today = source.calendar.today(now)
        return [moment.is_now or moment.day >= today for moment in moments]
    return [moment.needs_live_price(now) for moment in moments]


def for_unfinished_day(found: PricedRoute, moment: Moment) -> PricedRoute:
    """A live price, as the answer for a day that has not closed."""
    notice = Notice("day_unfinished", f"{moment.day} has not closed yet, so the live price is used.")
    return found.with_notice(notice, provisional=True)


def _oldest_usable(source: LiveSource) -> int:
    return max(source.max_age, source.last_resort_age)
