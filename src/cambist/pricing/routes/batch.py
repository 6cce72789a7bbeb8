"""Follows a route for many moments at once. Each moment gets the legs that it would get alone."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import filterfalse
from math import inf

from cambist.fairness.priority import give_way
from cambist.model.legs import Leg, market_legs
from cambist.model.moments import Clock, Moment
from cambist.pricing.bookings import Bookings, is_bookable
from cambist.pricing.live.checks import LiveChecks
from cambist.pricing.requests.fetcher import Fetching
from cambist.pricing.requests.gateway import Gateway
from cambist.pricing.requests.together import all_of
from cambist.pricing.results import NoAnswer, PricedRoute, Result, fallback_notices, followed_by, joined, merged
from cambist.pricing.routes.cross_check import checked, is_suspect, other_publishers
from cambist.pricing.routes.hops import Hops
from cambist.pricing.routes.last_known import with_last_known
from cambist.pricing.routes.race import Option, Racer, Winner
from cambist.pricing.routes.slow_sources import SlowSources
from cambist.pricing.unbooked import Unbooked
from cambist.routing.route import Chain, Choice, Hop, Reverse, Route, StoredOr, label, sources_of
from cambist.sources.contract import CoinSource, CurrencySource, LiveSource, Source
from cambist.sources.failures import TimedOut

Results = dict[int, Result]
"""By each moment's index in the batch."""
Chooser = Callable[[Choice, Sequence[int]], Awaitable[Results]]
_SHORT_BATCH = 200


@dataclass(frozen=True, slots=True)
class Parts:
    """What all batches of one pricer share."""

    hops: Hops
    bookings: Bookings
    unbooked: Unbooked
    live_checks: LiveChecks
    racer: Racer
    slow: SlowSources
    gateway: Gateway
    clock: Clock


@dataclass(slots=True)
class Batch:
    """The moments of one call. It asks no source twice for the same pair and moment."""

    parts: Parts
    moments: Sequence[Moment]
    fetching: Fetching
    known_of: Callable[[Hop], Results] = field(default=lambda _: {})
    """Gives what other batches of the same moments know of a hop. This one adds to that, for them."""
    during_outage: set[int] = field(default_factory=set)
    """The moments that were answered while the store was away, and so perhaps not as they were booked."""
    _asked: dict[Hop, Results] = field(default_factory=dict)
    _silent: dict[Source, NoAnswer] = field(default_factory=dict)
    """The sources that timed out. Waiting for each again, for a route's next step, would use up the deadline."""

    async def price(self, route: Route, indexes: Sequence[int], choose: Chooser | None = None) -> Results:
        """The route's result at each of these moments. A series passes its own way to `choose` among options."""
        if not indexes:
            return {}
        if len(indexes) <= _SHORT_BATCH:
            return await self._follow(route, indexes, choose)
        # Before the step too, or all the pairs of a file would take their first in one turn of the event loop.
        await give_way()
        results = await self._follow(route, indexes, choose)
        await give_way()
        return results

    async def _follow(self, route: Route, indexes: Sequence[int], choose: Chooser | None) -> Results:
        match route:
            case Leg():
                return {index: PricedRoute((replace(route, as_of=self.moments[index].day),)) for index in indexes}
            case Hop():
                return await self._hop(route, indexes)
            case Reverse(inner):
                results = await self.price(inner, indexes, choose)
                return results | {index: found.reversed() for index, found in answered(results).items()}
            case Chain(fallback=Choice() as fallback):
                return await self._chain_or_fallback(fallback, indexes, choose)
            case Chain():
                return await self._chain(route, indexes, choose)
            case StoredOr(hop, otherwise):
                stored = answered(await self.from_store().price(hop, indexes))
                return await self.price(otherwise, without(indexes, stored), choose) | stored
            case Choice():
                return await (choose or self.choose)(route, indexes)

    def from_store(self) -> "Batch":
        """A batch of the same moments that makes no request."""
        return Batch(self.parts, self.moments, replace(self.fetching, allowed=False))

    async def choose(self, choice: Choice, indexes: Sequence[int]) -> Results:
        """For each moment its booked legs, or else those of the first option that has any."""
        return await self._minding_outages(choice, partial(self._choose, choice, indexes))

    async def _minding_outages(self, choice: Choice, work: Callable[[], Awaitable[Results]]) -> Results:
        """Run the work on a choice, and keep what it gives while the store is away, to be booked afterwards."""
        unbooked = self.parts.unbooked
        if self.fetching.allowed:
            await unbooked.book()
        was_away = unbooked.store_is_away
        results = await work()
        if self.fetching.allowed and (was_away or unbooked.store_is_away) and is_bookable(choice):
            past = {index: found for index, found in answered(results).items() if not self.moments[index].is_now}
            self.during_outage.update(past)
            unbooked.keep(choice, self.moments, {i: found for i, found in past.items() if not found.provisional})
        return results

    async def _choose(self, choice: Choice, indexes: Sequence[int]) -> Results:
        results: Results = {**await self.parts.bookings.get(choice, self._moments_at(indexes))}
        if not (indexes := without(indexes, results)):
            return results
        asks = self.parts.gateway.counters.asks.total()
        winners, failures = await self._first_answers(choice, indexes)
        if not self.fetching.allowed:
            # From the store alone, a later option's figure is not the answer: the earlier one was never asked.
            for index in [index for index, won in winners.items() if any(miss.failed for miss in won.passed)]:
                failures[index] = [NoAnswer(winners.pop(index).passed)]
        winners |= await self._cross_check(choice, winners)
        results |= await self._book(choice, winners, has_fetched=self.parts.gateway.counters.asks.total() != asks)
        results |= {index: self._no_answer(choice, index, reasons) for index, reasons in failures.items()}
        for index in failures:
            # The last known figure takes several reads of the store, too many for each row of a file.
            wanted = self.moments[index].is_now or len(self.moments) == 1
            failure = results[index]
            if isinstance(failure, NoAnswer) and failure.failed and (wanted or failure.has_last_resort):
                results[index] = await self._last_known(choice, index, failure)
        return results

    async def _last_known(self, choice: Choice, index: int, failure: NoAnswer) -> Result:
        found = await with_last_known(self.parts.hops, choice, self.moments[index], failure)
        if isinstance(found, NoAnswer):
            return found
        found = await self.parts.live_checks.checked(found, choice.sources.values())
        return replace(found, provisional=True) if is_suspect(found) else found

    async def _hop(self, hop: Hop, indexes: Sequence[int]) -> Results:
        known = self._asked.setdefault(hop, self.known_of(hop))
        known |= self._lacking_with_key(hop, without(indexes, known))
        if new := without(indexes, known):
            known.update(zip(new, await self._ask(hop, [self.moments[index] for index in new]), strict=True))
        return {index: known[index] for index in indexes}

    async def _ask(self, hop: Hop, moments: Sequence[Moment]) -> list[Result]:
        if silence := self._silent.get(hop.source):
            stored = await self.parts.hops.price(hop, moments, replace(self.fetching, allowed=False))
            return [silence if isinstance(each, NoAnswer) and each.failed else each for each in stored]
        if self.fetching.allowed and not isinstance(hop.source, LiveSource) and all(each.is_now for each in moments):
            return await self._ask_for_latest_fixing(hop, moments)
        results = await self.parts.hops.price(hop, moments, self.fetching)
        for result in results if isinstance(hop.source, CoinSource) else ():
            if isinstance(result, NoAnswer) and isinstance(result.misses[0].cause, TimedOut):
                self._silent[hop.source] = result
        return results

    async def _ask_for_latest_fixing(self, hop: Hop, moments: Sequence[Moment]) -> list[Result]:
        """Wait only briefly for a publisher that was silent a moment ago. Unlike coins' sources, they run no race."""
        slow, timeout, loop = self.parts.slow, self.parts.gateway.timeout, asyncio.get_running_loop()
        await slow.load()
        fetching, started = self.fetching, loop.time()
        if is_brief := slow.was_slow_just_now(hop.source.label):
            fetching = replace(fetching, deadline=min(fetching.deadline or inf, started + timeout / 4))
        results = await self.parts.hops.price(hop, moments, fetching)
        if isinstance(failure := results[0], NoAnswer) and failure.failed:
            has_waited = loop.time() - started >= timeout * 3 / 4
            if has_waited or is_brief:
                self._silent[hop.source] = failure
            if has_waited:
                slow.note_slow(hop.source.label)
                await slow.save()
        return results

    def _lacking_with_key(self, hop: Hop, indexes: Sequence[int]) -> Results:
        """The moments for which this source, asked with the user's key, has no figure. Its keyless tier has no more."""
        if hop.source.key or not hop.source.key_variable:
            return {}
        return {
            index: NoAnswer(hint=result.hint, closed=result.closed)
            for other, results in self._asked.items()
            if other.source.key and other.source.name == hop.source.name and replace(other, source=hop.source) == hop
            for index in indexes
            if isinstance(result := results.get(index), NoAnswer) and not result.failed
        }

    async def _chain(self, chain: Chain, indexes: Sequence[int], choose: Chooser | None) -> Results:
        if len(needed := [step for step in chain.steps if step != Chain(())]) == 1:
            return await self.price(needed[0], indexes, choose)
        if _takes_one_reply(chain):
            steps = [await self.price(step, indexes, choose) for step in chain.steps]
        else:
            steps = await all_of(self.price(step, indexes, choose) for step in chain.steps)
        found, whole = list(map(answered, steps)), indexes
        for own in found:
            whole = whole if len(own) == len(indexes) else [index for index in whole if index in own]
        results: Results = dict(zip(whole, _joined(found, whole), strict=True))
        return results | {i: _broken([step[i] for step in steps], self.moments[i]) for i in without(indexes, results)}

    async def _chain_or_fallback(self, choice: Choice, indexes: Sequence[int], choose: Chooser | None) -> Results:
        """The first option's results, which are booked only by its steps. Where it has none, a later option's."""
        now = self.parts.clock()
        live = [index for index in indexes if self.moments[index].needs_live_price(now)]
        results = await self.price(choice, live)
        results |= await self.parts.bookings.get(choice, self._moments_at(without(indexes, results)))
        usual = await self.price(choice.options[0], without(indexes, results), choose)
        failures = {index: result for index, result in usual.items() if isinstance(result, NoAnswer)}
        if failures and self.fetching.allowed:
            usual |= await self._minding_outages(choice, partial(self._fall_back, choice, failures))
        return results | usual

    async def _fall_back(self, choice: Choice, failures: Mapping[int, NoAnswer]) -> Results:
        """The booked answers of the later options, for moments at which the first has failed."""
        later, _ = await self._first_answers(replace(choice, options=choice.options[1:]), list(failures))
        winners = {i: Winner(won.index + 1, won.value, [*failures[i].misses, *won.passed]) for i, won in later.items()}
        winners |= await self._cross_check(choice, winners)
        return await self._book(choice, winners, has_fetched=True)

    async def _first_answers(
        self, choice: Choice, indexes: Sequence[int]
    ) -> tuple[dict[int, Winner[PricedRoute]], dict[int, list[NoAnswer]]]:
        """The option that answers each moment, and for the other moments each option's reason."""
        winners: dict[int, Winner[PricedRoute]] = {}
        failures: dict[int, list[NoAnswer]] = {}
        now = self.parts.clock()
        live = {index for index in indexes if choice.raced and self.moments[index].needs_live_price(now)}
        for index in sorted(live):
            try:
                winners[index] = await self._race(choice, index)
            except NoAnswer as failure:
                failures[index] = [failure]
        pending = [index for index in indexes if index not in live]
        for number, option in enumerate(choice.options):
            for index, result in (await self.price(option, pending)).items():
                if isinstance(result, NoAnswer):
                    failures.setdefault(index, []).append(result)
                else:
                    winners[index] = Winner(number, result, merged(failures.pop(index)).misses if number else ())
            if not (pending := without(pending, winners)):
                break
        # After the race, so that the time this takes is not held against the winner.
        for index, won in winners.items():
            if won.value.live and won.value.notices:
                prompt = [source for source in choice.sources.values() if not self.parts.racer.is_slow(source.label)]
                found = await self.parts.live_checks.checked(won.value, prompt)
                winners[index] = replace(won, value=found)
        return winners, {index: [] for index in pending} | failures

    async def _race(self, choice: Choice, index: int) -> Winner[PricedRoute]:
        async def run(option: Route) -> PricedRoute:
            if isinstance(result := (await self.price(option, [index]))[index], NoAnswer):
                raise result
            return result

        self.parts.gateway.warm_up()
        options = [Option(label(option), partial(run, option), _patience(option)) for option in choice.options]
        return await self.parts.racer.race(options)

    async def _cross_check(
        self, choice: Choice, winners: dict[int, Winner[PricedRoute]]
    ) -> dict[int, Winner[PricedRoute]]:
        """What stands in place of each answer that is in doubt, once the later options have been asked too."""
        suspects: defaultdict[int, list[int]] = defaultdict(list)
        for index, won in winners.items():
            if won.value.notices and is_suspect(won.value):
                suspects[won.index].append(index)
        verdicts: dict[int, Winner[PricedRoute]] = {}
        for number, indexes in suspects.items():
            others = other_publishers(choice, number)
            later = replace(choice, options=tuple(choice.options[other] for other in others))
            found, _ = await self._first_answers(later, indexes)
            second = {index: replace(won, index=others[won.index]) for index, won in found.items()}
            verdicts |= {index: checked(choice, winners[index], second.get(index)) for index in indexes}
        for won in verdicts.values():
            if won.value.live and not is_suspect(won.value):
                await self.parts.live_checks.confirm(won.value.live)
        return verdicts

    async def _book(self, choice: Choice, winners: dict[int, Winner[PricedRoute]], *, has_fetched: bool) -> Results:
        """Book what needs it. Legs that another asker was given meanwhile come before ours."""
        final = [i for i, won in winners.items() if not (won.value.provisional or self.moments[i].is_now)]
        fell_back = [i for i in final if winners[i].index and any(miss.failed for miss in winners[i].passed)]
        if fell_back:
            # The source that failed us may have answered another asker, whose legs are stored and not booked.
            preferred = replace(choice, options=choice.options[: max(winners[index].index for index in fell_back)])
            stored, _ = await self.from_store()._first_answers(preferred, fell_back)
            winners |= {index: won for index, won in stored.items() if won.index < winners[index].index}
        found = {i: _with_fallback_notice(choice, won) if won.passed else won.value for i, won in winners.items()}
        to_book = {index: found[index] for index in final if winners[index].index or not found[index].repeatable}
        if has_fetched:
            found |= await self.parts.bookings.get(choice, self._moments_at(without(final, to_book)))
        if to_book and self.fetching.allowed:
            found |= await self.parts.bookings.book(choice, self._moments_at(to_book), to_book)
        return {**found}

    def _no_answer(self, choice: Choice, index: int, reasons: Sequence[NoAnswer]) -> NoAnswer:
        moment, failure = self.moments[index], merged(reasons)
        subject = f"{choice.base.code}/{choice.quote.code} rate {'now' if moment.is_now else f'for {moment}'}"
        is_closed = bool(reasons) and reasons[0].closed
        return NoAnswer(failure.misses, choice.hint or failure.hint, subject=subject, closed=is_closed)

    def _moments_at(self, indexes: Iterable[int]) -> dict[int, Moment]:
        return {index: self.moments[index] for index in indexes}


def answered(results: Results) -> dict[int, PricedRoute]:
    """The results that have legs."""
    return {index: result for index, result in results.items() if isinstance(result, PricedRoute)}


def without(indexes: Iterable[int], done: Mapping[int, object]) -> list[int]:
    """The indexes that `done` lacks, in their order."""
    return list(filterfalse(done.__contains__, indexes) if done else indexes)


def _patience(option: Route) -> int:
    """How many head starts an option gets. One that begins with a race of its own has time for a few sources."""
    return 3 if isinstance(option, Chain) and isinstance(next(iter(option.steps), None), Choice) else 1


def _joined(steps: Sequence[Mapping[int, PricedRoute]], indexes: Sequence[int]) -> Iterable[PricedRoute]:
    """The steps of a chain as one route, at each of these moments."""
    if not steps:
        return [PricedRoute(())] * len(indexes)
    routes = map(steps[0].__getitem__, indexes)
    for step in steps[1:]:
        routes = map(followed_by, routes, map(step.__getitem__, indexes))
    return routes


def _broken(steps: Sequence[Result], moment: Moment) -> NoAnswer:
    """Why a chain has no answer, where one of its steps has none."""
    found = [step for step in steps if isinstance(step, PricedRoute)]
    failures = [step for step in steps if isinstance(step, NoAnswer)]
    # A step that nobody published settles the matter, whatever became of the others.
    why = min(failures, key=lambda failure: failure.failed)
    rest = joined(found)
    rest_is_closed = rest.is_carried(moment.day) or not market_legs(rest.legs)
    is_closed = rest_is_closed and all(failure.closed for failure in failures)
    return NoAnswer(why.misses, why.hint, subject=why.subject, last=why.last, closed=is_closed)


def _takes_one_reply(chain: Chain) -> bool:
    """Whether one reply has the figures of all the steps, so that nothing is gained by asking for them together."""
    first, *others = sources_of(chain).values() or [None]
    return not others and isinstance(first, CurrencySource) and first.bulk and not isinstance(first, LiveSource)


def _with_fallback_notice(choice: Choice, winner: Winner[PricedRoute]) -> PricedRoute:
    notices = fallback_notices(winner.passed, label(choice.options[winner.index]))
    return replace(winner.value, notices=(*notices, *winner.value.notices))
