"""The one way to a figure. A single question is a batch of one, and a series is a batch that prefers one route."""

import asyncio
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cambist.model.assets import Asset
from cambist.model.errors import NoRate
from cambist.model.legs import Notice, without_detours
from cambist.model.moments import Clock, Moment
from cambist.pricing.batch import Batch, Chooser, Parts, Results
from cambist.pricing.bookings import Bookings
from cambist.pricing.fetcher import Fetching
from cambist.pricing.gateway import Gateway
from cambist.pricing.hops import Hops
from cambist.pricing.one_route import OneRoute
from cambist.pricing.pacing import paced_map
from cambist.pricing.race import Racer
from cambist.pricing.results import NoSuchAsset, PricedRoute, Result
from cambist.pricing.single_flight import SingleFlight
from cambist.routing.fixed import era
from cambist.routing.plan import plan
from cambist.routing.source_order import SourceOrder
from cambist.store import Store

# In multiples of the timeout, which makes 8.5 s and 30 s by default.
_LIVE_DEADLINE, _PAST_DEADLINE = 2.125, 7.5


class Pricer:
    """Finds the legs from one asset to another, at any number of moments."""

    def __init__(
        self, gateway: Gateway, single_flight: SingleFlight, store: Store, clock: Clock, timeout: float
    ) -> None:
        self.racer = Racer(head_start=timeout / 4)
        self._timeout = timeout
        hops = Hops(gateway, single_flight, store, clock)
        self._parts = Parts(hops, Bookings(store, clock), self.racer, gateway, clock)

    def deadline(self, moment: Moment) -> float:
        """When a single question about this moment must end, on the event loop's clock."""
        timeouts = _LIVE_DEADLINE if moment.needs_live_price(self._parts.clock()) else _PAST_DEADLINE
        return asyncio.get_running_loop().time() + timeouts * self._timeout

    async def price(
        self, base: Asset, quote: Asset, moments: Sequence[Moment], order: SourceOrder, fetching: Fetching
    ) -> list[Result]:
        """One result for each moment, the same as if it were asked alone."""
        batch = Batch(self._parts, moments, fetching)
        results: Results = {}
        by_day = sorted(range(len(moments)), key=lambda index: moments[index].day)
        for indexes in _by_era(base, quote, moments, by_day):
            results |= await _follow(batch, base, quote, order, indexes)
        return await paced_map(lambda index: _without_detours(results[index]), range(len(moments)))

    async def price_series(
        self,
        base: Asset,
        quote: Asset,
        moments: Sequence[Moment],
        order: SourceOrder,
        fetching: Fetching,
        part: range,
    ) -> tuple[list[Result], list[Notice]]:
        """One result for each moment in `part` of a series, and why it keeps to a route that is not the preferred.

        The moments ascend, and are all days or all ends of hours. None may need a coin's live price.
        """
        batch = Batch(self._parts, moments, replace(fetching, by_hour=bool(moments and moments[0].instant)))
        results: Results = {}
        notices: list[Notice] = []
        for indexes in _by_era(base, quote, moments, range(len(moments))):
            if wanted := range(max(indexes[0], part.start), min(indexes[-1] + 1, part.stop)):
                series = OneRoute(batch, (moments[indexes[0]], moments[indexes[-1]]), len(wanted) == len(indexes))
                results |= await _follow(batch, base, quote, order, wanted, series.choose)
                notices += series.notices
        return await paced_map(lambda index: _without_detours(results[index]), part), notices


def _by_era(base: Asset, quote: Asset, moments: Sequence[Moment], by_day: Sequence[int]) -> Iterator[Sequence[int]]:
    """Split the indexes, which are in order of days, wherever a changeover changes the route."""

    def eras(index: int) -> object:
        return era(base, moments[index].day), era(quote, moments[index].day)

    while len(by_day) > 1:
        first = eras(by_day[0])
        end = bisect_left(by_day, True, key=lambda index: eras(index) != first)
        yield by_day[:end]
        by_day = by_day[end:]
    if by_day:
        yield by_day


async def _follow(
    batch: Batch, base: Asset, quote: Asset, order: SourceOrder, indexes: Sequence[int], choose: Chooser | None = None
) -> Results:
    try:
        route = plan(base, quote, batch.moments[indexes[0]].day, order)
    except NoRate as error:
        return dict.fromkeys(indexes, NoSuchAsset(error))
    return await batch.price(route, indexes, choose)


def _without_detours(result: Result) -> Result:
    if isinstance(result, PricedRoute) and len(legs := without_detours(result.legs)) < len(result.legs):
        return result.with_legs(legs)
    return result
