"""One question's walk along its route: who is asked, in what order, and what stands in when nobody answers."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from cambist.calc.rates import shown_rate
from cambist.model.formatting import format_decimal, format_time
from cambist.model.legs import Leg, Notice, as_instant, oldest, without_detours
from cambist.model.moments import Moment
from cambist.pricing import Market
from cambist.pricing.race import Option, in_turn
from cambist.pricing.results import NoAnswer, PricedRoute, attempt, fallback_notices, in_words, joined
from cambist.routing.route import Chain, Choice, Hop, Reverse, Route, label
from cambist.sources.contract import CoinSource, CurrencySource, LiveSource
from cambist.sources.failures import NotPublished
from cambist.sources.own_table import OwnTable

# In multiples of the timeout, which makes 8.5 s and 30 s by default.
_LIVE_DEADLINE, _PAST_DEADLINE = 2.125, 7.5


class Walk:
    def __init__(self, market: Market, moment: Moment) -> None:
        self._market = market
        self._moment = moment
        self.is_live = moment.needs_live_price(market.clock())
        patience = market.timeout * (_LIVE_DEADLINE if self.is_live else _PAST_DEADLINE)
        self.deadline = asyncio.get_running_loop().time() + patience
        self._dead_ends: dict[Hop, NoAnswer] = {}

    async def follow(self, route: Route) -> PricedRoute:
        """The legs from the route's base to its quote. Raises `Unanswered`."""
        if finding := self._installed(route):
            self._market.counters.store["hit"] += 1
        else:
            finding = await self._follow(route)
        legs = without_detours(finding.legs)
        return finding if len(legs) == len(finding.legs) else finding.with_legs(legs)

    def _installed(self, route: Route) -> PricedRoute | None:
        """Most past questions end here, in the installed history, without a task or the store."""
        match route:
            case Leg():
                return PricedRoute((route,))
            case Hop(CurrencySource() as source):
                try:
                    return self._market.fixings.installed(route, source, self._moment)
                except NotPublished:
                    return None
            case Reverse(inner):
                return found.reversed() if (found := self._installed(inner)) else None
            case Chain(steps):
                return _all_of([self._installed(step) for step in steps])
            case Choice(options=(preferred, *_)):
                return self._installed(preferred)
        return None

    async def _follow(self, route: Route) -> PricedRoute:
        match route:
            case Leg():
                return PricedRoute((route,))
            case Hop():
                return await self._hop(route)
            case Reverse(inner):
                return (await self._follow(inner)).reversed()
            case Chain(steps):
                return await self._chain(steps)
            case Choice():
                return self._installed(route) or await self._choose(route)

    async def _hop(self, hop: Hop) -> PricedRoute:
        if (dead_end := self._dead_ends.get(hop)) and not (dead_end.failed and await self._is_stored(hop)):
            raise dead_end
        counters, name = self._market.counters, hop.source.name
        asks = counters.asks[name]
        try:
            finding = await attempt(
                hop.source, self._market.retry_if_store_switched(lambda: self._ask(hop)), self.deadline
            )
        except NoAnswer as failure:
            self._dead_ends[hop] = failure
            counters.store["miss"] += 1
            raise
        counters.store["hit" if counters.asks[name] == asks else "miss"] += 1
        return finding

    async def _is_stored(self, hop: Hop) -> bool:
        source = hop.source
        if self._moment.is_now or self._live_source(hop) or isinstance(source, OwnTable):
            return False
        if isinstance(source, CoinSource):
            return await self._market.prices.is_stored(hop, source, self._moment)
        return isinstance(source, CurrencySource) and await self._market.fixings.is_stored(hop, source, self._moment)

    async def _ask(self, hop: Hop) -> PricedRoute:
        if live := self._live_source(hop):
            finding = await self._market.live.find(hop, live)
            if self._moment.is_now:
                return finding
            notice = Notice("day_unfinished", f"{self._moment.day} has not closed yet, so the live price is used.")
            return replace(finding, notices=(notice,), provisional=True)
        if isinstance(hop.source, OwnTable):
            (outcome,) = await self._market.tables.each(hop, hop.source, [self._moment.day])
            if isinstance(outcome, NotPublished):
                raise outcome
            return outcome
        if isinstance(hop.source, CoinSource):
            return await self._market.prices.find(hop, hop.source, self._moment)
        assert isinstance(hop.source, CurrencySource)
        return await self._market.fixings.find(hop, hop.source, self._moment)

    def _live_source(self, hop: Hop) -> LiveSource | None:
        source = hop.source
        if not isinstance(source, LiveSource):
            return None
        if isinstance(source, CurrencySource) and not self._moment.is_now:
            # A currency goes by the date as written, so what counts is whether that date has closed.
            return source if self._moment.day >= source.calendar.today(self._market.clock()) else None
        return source if self.is_live else None

    async def _chain(self, steps: Sequence[Route]) -> PricedRoute:
        results = await asyncio.gather(*map(self._follow, steps), return_exceptions=True)
        if errors := [result for result in results if isinstance(result, BaseException)]:
            # A step that nobody published settles the matter, whatever became of the others.
            raise min(errors, key=lambda error: (isinstance(error, NoAnswer), getattr(error, "failed", False)))
        return joined([result for result in results if isinstance(result, PricedRoute)])

    async def _choose(self, choice: Choice) -> PricedRoute:
        market, moment = self._market, self._moment
        if not moment.is_now and (booked := await market.bookings.get(choice, moment)):
            return booked
        options = [Option(label(option), partial(self._follow, option)) for option in choice.options]
        try:
            if choice.raced and self.is_live:
                market.gateway.warm_up()
                outcome = await market.racer.race(options)
            else:
                outcome = await in_turn(options)
        except NoAnswer as failure:
            return await self._stand_in(choice, failure)
        if outcome.index and not moment.is_now and not outcome.value.provisional:
            # While this fell back, another asker may have been given other legs, which must stand.
            if any(miss.failed for miss in outcome.passed):
                with suppress(NoAnswer):
                    outcome = await in_turn(options[: outcome.index])
            if booked := await market.bookings.get(choice, moment):
                return booked
        found = outcome.value
        found = replace(
            found, notices=(*fallback_notices(outcome.passed, options[outcome.index].label), *found.notices)
        )
        if not moment.is_now and not found.provisional and (outcome.index or not found.repeatable):
            return await market.bookings.book(choice, moment, found)
        return found

    async def _stand_in(self, choice: Choice, failure: NoAnswer) -> PricedRoute:
        """Only a question about now takes an old figure. Any other error at least names the last known one."""
        when = "now" if self._moment.is_now else f"for {self._moment}"
        subject = f"{choice.base.code}/{choice.quote.code} rate {when}"
        last = await self._last_known(choice) if failure.failed else None
        if last is None:
            raise NoAnswer(failure.misses, choice.hint or failure.hint, subject=subject)
        as_of = format_time(oldest(last.legs) or self._moment.day)
        if last.stale and self._moment.is_now:
            message = f"This is the last known figure, from {as_of}: {in_words(failure.misses)}."
            return replace(last, notices=(Notice("stale", message),))
        figure = f"1 {choice.base.code} = {format_decimal(shown_rate(last.legs))} {choice.quote.code} @ {as_of}"
        raise NoAnswer(failure.misses, subject=subject, last=f"The last known figure is {figure}. ")

    async def _last_known(self, route: Route) -> PricedRoute | None:
        """From the store alone. Here `stale` marks a figure that is still fit to stand in."""
        match route:
            case Leg():
                return PricedRoute((route,), stale=True)
            case Hop(source):
                if live := self._live_source(route):
                    return await self._market.live.last_known(route, live)
                if isinstance(source, CurrencySource):
                    return await self._market.fixings.last_known(route, source, self._moment)
                return None
            case Reverse(inner):
                return found.reversed() if (found := await self._last_known(inner)) else None
            case Chain(steps):
                parts = [await self._last_known(step) for step in steps]
                whole = _all_of(parts)
                return whole and replace(whole, stale=all(part and part.stale for part in parts))
            case Choice(options=options):
                known = [found for option in options if (found := await self._last_known(option))]
                day = self._moment.day
                return max(known, key=lambda f: (f.stale, as_instant(oldest(f.legs) or day)), default=None)


def _all_of(parts: Sequence[PricedRoute | None]) -> PricedRoute | None:
    found = [part for part in parts if part]
    return joined(found) if len(found) == len(parts) else None
