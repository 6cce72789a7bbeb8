"""Prices one pair at one source, through the reader for its kind of figure."""

from collections.abc import Sequence
from datetime import date

from cambist.model.moments import Clock, Moment
from cambist.pricing.coins.reader import CoinPrices
from cambist.pricing.fixings.own_tables import OwnTables
from cambist.pricing.fixings.reader import Fixings
from cambist.pricing.live.reader import LiveQuotes, need_live_quotes
from cambist.pricing.requests.fetcher import Fetching
from cambist.pricing.requests.gateway import Gateway
from cambist.pricing.requests.single_flight import SingleFlight
from cambist.pricing.results import Miss, NoAnswer, NotStored, Outcome, PricedRoute, Result, attempt
from cambist.routing.route import Hop
from cambist.sources.contract import CoinSource, CurrencySource, LiveSource, Source
from cambist.sources.failures import NotPublished, SourceFailure
from cambist.sources.own_table import OwnTable
from cambist.store import Store


class Hops:
    """Gives what one source has for a pair at each of many moments."""

    def __init__(self, gateway: Gateway, single_flight: SingleFlight, store: Store, clock: Clock) -> None:
        self._counters = gateway.counters
        self._single_flight = single_flight
        self._clock = clock
        self._fixings = Fixings(gateway, single_flight, store, clock)
        self._coins = CoinPrices(gateway, single_flight, store, clock)
        self._live = LiveQuotes(gateway, single_flight, store, clock)
        self._tables = OwnTables(store)

    async def price(self, hop: Hop, moments: Sequence[Moment], fetching: Fetching) -> list[Result]:
        """One result for each moment."""
        source, asks = hop.source, self._counters.asks[hop.source.name]
        work = self._single_flight.retry_if_store_switched(lambda: self._outcomes(hop, moments, fetching))
        try:
            outcomes = await attempt(source, work, fetching.deadline)
        except NoAnswer as failure:
            outcomes = [failure.misses[0].cause] * len(moments)
        is_hit = self._counters.asks[source.name] == asks and isinstance(outcomes[0], PricedRoute)
        if is_hit or fetching.allowed:
            self._counters.store["hit" if is_hit else "miss"] += 1
        return [
            outcome
            if isinstance(outcome, PricedRoute)
            else NoAnswer([Miss(source.label, outcome)], closed=_is_closed(source, moment.day, outcome))
            for moment, outcome in zip(moments, outcomes, strict=True)
        ]

    async def last_known(self, hop: Hop, moment: Moment) -> PricedRoute | None:
        """The newest stored live quote or fixing, marked `stale` if it is still fit to stand in."""
        if isinstance(hop.source, LiveSource) and any(need_live_quotes(hop.source, [moment], self._clock())):
            return await self._live.last_known(hop, hop.source)
        if isinstance(hop.source, CurrencySource):
            return await self._fixings.last_known(hop, hop.source, moment)
        return None

    async def _outcomes(self, hop: Hop, moments: Sequence[Moment], fetching: Fetching) -> Sequence[Outcome]:
        if not isinstance(source := hop.source, LiveSource):
            return await self._past(hop, moments, fetching)
        now = self._clock()
        is_live = need_live_quotes(source, moments, now)
        if not any(is_live):
            return await self._past(hop, moments, fetching)
        earlier = [moment for moment, live in zip(moments, is_live, strict=True) if not live]
        present = [moment for moment, live in zip(moments, is_live, strict=True) if live]
        past = iter(await self._past(hop, earlier, fetching) if earlier else ())
        quoted = iter(await self._present(hop, source, present, fetching))
        return [next(quoted if live else past) for live in is_live]

    async def _present(
        self, hop: Hop, source: LiveSource, moments: Sequence[Moment], fetching: Fetching
    ) -> Sequence[Outcome]:
        try:
            return await self._live.each(hop, source, moments) if fetching.allowed else [NotStored()] * len(moments)
        except (NotPublished, SourceFailure) as cause:
            return [cause] * len(moments)

    async def _past(self, hop: Hop, moments: Sequence[Moment], fetching: Fetching) -> Sequence[Outcome]:
        source = hop.source
        if isinstance(source, OwnTable):
            return await self._tables.each(hop, source, [moment.day for moment in moments])
        if isinstance(source, CoinSource):
            return await self._coins.each(hop, source, moments, fetching)
        assert isinstance(source, CurrencySource)
        return await self._fixings.each(hop, source, moments, fetching)


def _is_closed(source: Source, day: date, cause: Exception) -> bool:
    """Whether no fixing was due. Without a list of holidays the weekend is a guess, which must not hide a failure."""
    if not isinstance(source, CurrencySource) or isinstance(source, OwnTable) or not source.calendar.closure(day):
        return False
    return bool(source.calendar.holidays) or not isinstance(cause, SourceFailure)
