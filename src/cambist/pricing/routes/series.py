"""Chooses among options for a series. Each moment gets the legs that it would get alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile

from cambist.model.legs import Notice
from cambist.pricing.results import NoAnswer, PricedRoute, summarized
from cambist.pricing.routes.batch import Batch, Results, answered, without
from cambist.pricing.routes.cross_check import is_suspect
from cambist.pricing.stored_names import Ends, moment_name
from cambist.routing.route import Choice, sources_of
from cambist.sources.contract import CurrencySource


@dataclass
class SeriesChooser:
    """Adds to the single answers what only a series needs: which days are closed, and where a coin begins."""

    batch: Batch
    ends: Ends
    is_whole: bool
    """Only the whole series can show where a coin begins. A part of it, such as a page, follows what was found."""
    notices: list[Notice] = field(default_factory=list)

    async def choose(self, choice: Choice, indexes: Sequence[int]) -> Results:
        """The result at each of these moments, which ascend."""
        if not choice.base.is_coin:
            return await self._choose(choice, indexes)
        # Every source is asked in vain for the years before a coin began, which each rerun should not repeat.
        bookings, moments = self.batch.parts.bookings, self.batch.moments
        if empty := await bookings.known_empty_range(choice, self.ends):
            until, why = empty
            early = list(takewhile(lambda index: moment_name(moments[index]) <= until, indexes))
            stored = answered(await self.batch.from_store().price(choice, early))
            return dict.fromkeys(early, why) | stored | await self._choose(choice, indexes[len(early) :])
        results = await self._choose(choice, indexes)
        missing = _failures(results)
        early = list(takewhile(missing.__contains__, indexes))
        if self.is_whole and 0 < len(early) < len(indexes):
            why = summarized([missing[index] for index in early])
            if not why.failed:
                await bookings.keep_empty_range(choice, self.ends, moments[early[-1]], why)
        return results

    async def _choose(self, choice: Choice, indexes: Sequence[int]) -> Results:
        """The single answers, unless an earlier release booked this very series on a route of its own."""
        found: Results = {}
        if booking := await self.batch.parts.bookings.get_series(choice, self.ends):
            self.notices += booking.notices
            for number, group in groupby(indexes, lambda index: booking.option_at(self.batch.moments[index])):
                booked = answered(await self.batch.price(choice.options[number], list(group), self.choose))
                # Only a single answer is cross-checked, so a figure that jumped is left to that.
                found |= {index: each for index, each in booked.items() if not is_suspect(each)}
            indexes = without(indexes, found)
        return found | await self._alone(choice, indexes)

    async def _alone(self, choice: Choice, indexes: Sequence[int]) -> Results:
        """The single answers, on the days that the preferred option has, whether or not it failed on some.

        A fallback that was closed itself does not turn a failure into a closed day. Nor does one that has weekends,
        as the blend does, add a day to a series that the preferred option otherwise gives.
        """
        results, moments = await self._open_days_first(choice, indexes), self.batch.moments
        found = answered(results)
        skipped = list(
            {i: None for i, each in found.items() for notice in each.notices if notice.code == "source_skipped"}
        )
        if not skipped:
            return results
        preferred = choice.options[0]
        carried = await self.batch.price(preferred, [i for i in skipped if found[i].is_carried(moments[i].day)])
        results |= {index: why for index, why in _failures(carried).items() if why.failed and not why.closed}
        if len(skipped) < len(found):
            stored = answered(await self.batch.from_store().price(preferred, skipped))
            results |= {index: each for index, each in stored.items() if each.is_carried(moments[index].day)}
        return results

    async def _open_days_first(self, choice: Choice, indexes: Sequence[int]) -> Results:
        """The single answers, without pricing the days that are known to repeat the day before.

        A publisher with an exact calendar has nothing new on a closed day, and such days are a third of a series.
        """
        preferred = sources_of(choice.options[0]) if choice.options else {}
        source, *others = preferred.values() or [None]
        if others or not (isinstance(source, CurrencySource) and source.calendar.exact):
            return await self.batch.price(choice, indexes)
        days = [moment.day for moment in self.batch.moments]
        closed_days = source.calendar.closed_days(days[0].year, days[-1].year)
        closed = {index: None for index in indexes if days[index] in closed_days}
        results = await self.batch.price(choice, without(indexes, closed))
        for index in closed:
            before = results.get(index - 1)
            if not isinstance(before, PricedRoute) or (days[index] - days[index - 1]).days > 1:
                continue
            # A closed day has a result only if it repeats a settled one.
            if index - 1 in closed or _is_settled(before, source):
                results[index] = before
        return results | await self.batch.price(choice, without(closed, results))


def _is_settled(found: PricedRoute, source: CurrencySource) -> bool:
    return not (found.notices or found.provisional) and {leg.source for leg in found.legs} == {source.name}


def _failures(results: Results) -> dict[int, NoAnswer]:
    return {index: result for index, result in results.items() if isinstance(result, NoAnswer)}
