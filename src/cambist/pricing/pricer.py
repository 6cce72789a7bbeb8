"""The one way to a figure. A single question is a batch of one, and a series a batch of days or hours."""

import asyncio
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from cambist.model.assets import Asset
from cambist.model.errors import NoRate
from cambist.model.legs import Leg, Notice, without_detours
from cambist.model.moments import Clock, Moment
from cambist.pricing.bookings import Bookings
from cambist.pricing.live.checks import LiveChecks
from cambist.pricing.requests.fetcher import Fetching
from cambist.pricing.requests.gateway import LIVE_DEADLINE, PAST_DEADLINE, Gateway
from cambist.pricing.requests.single_flight import SingleFlight
from cambist.pricing.results import NoSuchAsset, PricedRoute, Result
from cambist.pricing.routes.batch import Batch, Chooser, Parts, Results, answered
from cambist.pricing.routes.cross_check import unless_spiked
from cambist.pricing.routes.hops import Hops
from cambist.pricing.routes.race import Racer
from cambist.pricing.routes.series import SeriesChooser
from cambist.pricing.routes.shared_hops import SharedHops
from cambist.pricing.routes.slow_sources import SlowSources
from cambist.pricing.unbooked import Unbooked
from cambist.routing.fixed import era
from cambist.routing.plan import plan
from cambist.routing.redenomination import has_two_units, in_units_of
from cambist.routing.route import Choice, Hop, Route
from cambist.routing.source_order import SourceOrder
from cambist.store import Store


class Pricer:
    """Finds the legs from one asset to another, at any number of moments."""

    def __init__(self, gateway: Gateway, single_flight: SingleFlight, store: Store, clock: Clock) -> None:
        slow = SlowSources(store, clock)
        self.racer = Racer(gateway.timeout / 4, slow)
        self.live_checks = LiveChecks(gateway, single_flight, store, clock)
        hops = Hops(gateway, single_flight, store, clock)
        bookings = Bookings(store, clock)
        self.unbooked = Unbooked(store.database, bookings, self._stored_answers)
        self._parts = Parts(hops, bookings, self.unbooked, self.live_checks, self.racer, slow, gateway, clock)

    def deadline(self, moment: Moment) -> float:
        """When a single question about this moment must end, on the event loop's clock."""
        timeouts = LIVE_DEADLINE if moment.needs_live_price(self._parts.clock()) else PAST_DEADLINE
        return asyncio.get_running_loop().time() + timeouts * self._parts.gateway.timeout

    def batch(self, moments: Sequence[Moment], fetching: Fetching) -> Batch:
        """A batch of these moments, for a caller that follows routes itself."""
        return Batch(self._parts, moments, fetching)

    async def price(
        self, base: Asset, quote: Asset, moments: Sequence[Moment], order: SourceOrder, fetching: Fetching
    ) -> list[Result]:
        """One result for each moment, the same as if it were asked alone."""
        batch = self.batch(moments, fetching)
        results: Results = {}
        for route, indexes in routes_by_era(base, quote, moments, order):
            results |= await _follow(batch, route, indexes)
        return _finished(results, base, quote, moments, range(len(moments)))

    async def price_route(self, route: Hop, moments: Sequence[Moment], fetching: Fetching) -> list[Result]:
        """One result for each moment on a route that the caller chose, as a prescribed rate allows no other."""
        results = await Batch(self._parts, moments, fetching).price(route, range(len(moments)))
        return [unless_spiked(results[index], route.base, route.quote, each) for index, each in enumerate(moments)]

    async def price_series(
        self,
        base: Asset,
        quote: Asset,
        moments: Sequence[Moment],
        order: SourceOrder,
        fetching: Fetching,
        part: range,
        shared: SharedHops | None = None,
    ) -> tuple[list[Result], list[Notice]]:
        """One result for each moment in `part` of a series, and the warnings that were booked with the series.

        The moments ascend, and are all days or all ends of hours. None may need a coin's live price.
        """
        batch = self.batch(moments, replace(fetching, by_hour=bool(moments and moments[0].instant)))
        if shared:
            batch.known_of = partial(shared.results_of, (base, quote))
        results: Results = {}
        notices: list[Notice] = []
        for route, indexes in routes_by_era(base, quote, moments, order):
            if wanted := range(max(indexes[0], part.start), min(indexes[-1] + 1, part.stop)):
                ends = (moments[indexes[0]], moments[indexes[-1]])
                series = SeriesChooser(batch, ends, is_whole=len(wanted) == len(indexes))
                results |= await _follow(batch, route, wanted, series.choose)
                notices += series.notices
        return _finished(results, base, quote, moments, part), notices

    async def _stored_answers(self, choice: Choice, moments: Sequence[Moment]) -> Collection[int]:
        return answered(await self.batch(moments, Fetching(allowed=False)).price(choice, range(len(moments))))


def routes_by_era(
    base: Asset, quote: Asset, moments: Sequence[Moment], order: SourceOrder
) -> Iterator[tuple[Route | NoSuchAsset, Sequence[int]]]:
    """Each route with the indexes of its moments, in order of days. A changeover or a peg's start changes the route."""

    def eras(index: int) -> object:
        return era(base, moments[index].day), era(quote, moments[index].day)

    rest = sorted(range(len(moments)), key=lambda index: moments[index].day)
    while rest:
        first = eras(rest[0]) if len(rest) > 1 else None
        end = bisect_left(rest, True, lo=1, key=lambda index: eras(index) != first)
        try:
            route: Route | NoSuchAsset = plan(base, quote, moments[rest[0]].day, order)
        except NoRate as error:
            route = NoSuchAsset(error)
        yield route, rest[:end]
        rest = rest[end:]


async def _follow(
    batch: Batch, route: Route | NoSuchAsset, indexes: Sequence[int], choose: Chooser | None = None
) -> Results:
    if isinstance(route, NoSuchAsset):
        return dict.fromkeys(indexes, route)
    results = await batch.price(route, indexes, choose)
    for index in batch.during_outage.intersection(indexes):
        if isinstance(found := results[index], PricedRoute):
            results[index] = replace(found, provisional=True)
    return results


def _finished(results: Results, base: Asset, quote: Asset, moments: Sequence[Moment], part: range) -> list[Result]:
    """The results in order, without spikes, and in the units of their own day, whichever day a fixing is of."""
    found = list(map(results.__getitem__, part))
    for place, each in enumerate(found):
        # A spike shows as a warning. Most results have neither that nor a detour, and are spared both checks.
        if isinstance(each, PricedRoute) and (each.notices or _may_have_detour(each.legs)):
            direct = each.with_legs(without_detours(each.legs))
            found[place] = unless_spiked(direct, base, quote, moments[part[place]])
    if not has_two_units(base, quote):
        return found
    return [
        each.with_legs(in_units_of(each.legs, base, day, quote, day)) if isinstance(each, PricedRoute) else each
        for each, day in zip(found, (moments[index].day for index in part), strict=True)
    ]


def _may_have_detour(legs: Sequence[Leg]) -> bool:
    return len(legs) > 2 or (len(legs) == 2 and legs[0].rate == legs[1].rate)
