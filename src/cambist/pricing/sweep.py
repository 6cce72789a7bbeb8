"""A route walked for many moments at once, fetching by range. `walk.py` does the same for one."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from cambist.model.legs import Leg, Notice
from cambist.model.moments import Moment
from cambist.model.progress import ProgressTracker
from cambist.pricing import Market
from cambist.pricing.bookings import Ends, Itinerary
from cambist.pricing.results import Miss, Outcome, PricedRoute, fallback_notices
from cambist.pricing.tracks import Track, chained, stitched
from cambist.routing.route import Chain, Choice, Hop, Reverse, Route, label
from cambist.sources.contract import CoinSource, CurrencySource
from cambist.sources.failures import NotAsked, NotPublished
from cambist.sources.own_table import OwnTable


@dataclass(frozen=True)
class Sweep:
    """No moment may need a live price."""

    market: Market
    moments: Sequence[Moment]
    tracker: ProgressTracker
    as_series: bool = False
    """Keep to one route wherever one has every figure. Otherwise each moment takes the first that has it."""
    published_only: bool = False
    """A closed day has no figure, rather than the previous fixing."""
    step: int | None = None
    """The length of candle that an instant is the end of, where it is not a minute."""

    async def follow(self, route: Route, wanted: Sequence[int] | None = None) -> Track:
        wanted = range(len(self.moments)) if wanted is None else wanted
        match route:
            case Leg():
                return Track(dict.fromkeys(wanted, PricedRoute((route,))))
            case Hop():
                return await self._hop(route, wanted)
            case Reverse(inner):
                track = await self.follow(inner, wanted)
                track.found = {place: found and found.reversed() for place, found in track.found.items()}
                return track
            case Chain(steps):
                try:
                    async with asyncio.TaskGroup() as group:
                        tasks = [group.create_task(self.follow(step, wanted)) for step in steps]
                except ExceptionGroup as errors:
                    raise errors.exceptions[0] from None  # A caller expects a plain coded error.
                return chained([task.result() for task in tasks], wanted)
            case Choice():
                ends = (self.moments[wanted[0]], self.moments[wanted[-1]])
                if self.as_series and route.base.is_coin:
                    return await self._since_listing(route, wanted, ends)
                return await self._choose(route, wanted, ends)

    async def outcomes(self, hop: Hop, wanted: Sequence[int]) -> Sequence[Outcome | None]:
        """One source's answer for each place. None is a closed day, under `published_only`."""
        moments = [self.moments[place] for place in wanted]
        try:
            return await self.market.retry_if_store_switched(lambda: self._ask(hop, moments))
        except NotAsked as cause:
            return [cause] * len(moments)

    async def _ask(self, hop: Hop, moments: Sequence[Moment]) -> Sequence[Outcome | None]:
        source = hop.source
        if isinstance(source, CoinSource):
            return await self.market.price_ranges.each(hop, source, moments, self.step, self.tracker)
        days = [moment.day for moment in moments]
        if isinstance(source, OwnTable):
            return await self.market.tables.each(hop, source, days)
        assert isinstance(source, CurrencySource)
        return await self.market.fixing_ranges.each(hop, source, days, self.published_only, self.tracker)

    async def _hop(self, hop: Hop, wanted: Sequence[int]) -> Track:
        outcomes = await self.outcomes(hop, wanted)
        track = Track()
        for place, outcome in zip(wanted, outcomes, strict=True):
            if isinstance(outcome, Exception):
                track.holes[place] = (Miss(hop.source.label, outcome),)
            else:
                track.found[place] = outcome
        return track

    async def _since_listing(self, choice: Choice, wanted: Sequence[int], ends: Ends) -> Track:
        """Every source is asked in vain for the years before a coin began, which each page should not repeat."""
        bookings = self.market.bookings
        if silence := await bookings.silence(choice, ends):
            until, misses = silence
            early = [place for place in wanted if str(self.moments[place]) <= until]
            track = await self._choose(choice, wanted[len(early) :], ends)
            track.holes |= dict.fromkeys(early, misses)
            return track
        track = await self._choose(choice, wanted, ends)
        early = list(takewhile(track.holes.__contains__, wanted))
        if early and track.figures and not (why := track.unanswered(early)).failed:
            await bookings.keep_silence(choice, ends, self.moments[early[-1]], why.misses)
        return track

    async def _choose(self, choice: Choice, wanted: Sequence[int], ends: Ends) -> Track:
        if not choice.options:
            reason = f"lists {choice.base.code}/{choice.quote.code}. {choice.hint}".rstrip(". ")
            return Track(holes=dict.fromkeys(wanted, (Miss("no source in use", NotPublished(reason)),)))
        booked = await self.market.bookings.itinerary(choice, ends) if self.as_series else None
        if booked and (track := await self._as_booked(choice, booked, wanted)):
            return track

        tracks = await self._in_turn(choice, wanted)
        track = stitched(tracks)
        used = {place: index for index, each in enumerate(tracks) for place in each.figures}
        if not any(used.values()):
            return track
        if self.as_series and (single := await self._single(choice, tracks, track)):
            index, track = single
            used = dict.fromkeys(track.figures, index)
        notices = tuple(self._reasons(choice, tracks, used))
        if self.as_series:
            runs = groupby(sorted(used), used.__getitem__)
            stages = tuple((str(self.moments[next(places)]), index) for index, places in runs)
            await self.market.bookings.keep_itinerary(choice, ends, Itinerary(stages, notices))
        track.notices += notices
        return track

    async def _in_turn(self, choice: Choice, wanted: Sequence[int]) -> list[Track]:
        """Each option is asked only for what those before it lacked."""
        tracks: list[Track] = []
        for option in choice.options:
            tracks.append(await self.follow(option, wanted))
            if not (wanted := list(tracks[-1].holes)):
                break
        return tracks

    async def _single(self, choice: Choice, tracks: Sequence[Track], patched: Track) -> tuple[int, Track] | None:
        """The first option that alone has every figure that the options have between them."""
        needed = patched.figures
        for index, option in enumerate(choice.options):
            if index < len(tracks) and not needed.isdisjoint(tracks[index].holes):
                continue
            own = await self.follow(option, sorted(patched.found))
            if needed.isdisjoint(own.holes):
                return index, Track(dict.fromkeys(own.holes) | own.found, patched.holes, own.notices)
        return None

    async def _as_booked(self, choice: Choice, booked: Itinerary, wanted: Sequence[int]) -> Track | None:
        """None where another option now has what the booked one lacks, so that the choice is open again."""
        track = Track()
        for index, places in groupby(wanted, lambda place: booked.option_at(str(self.moments[place]))):
            track.add(await self.follow(choice.options[index], list(places)))
        if track.holes:
            rest = stitched(await self._in_turn(choice, list(track.holes)))
            if rest.figures:
                return None
            track.found |= rest.found
            track.holes = rest.holes
        track.notices += booked.notices
        return track

    def _reasons(self, choice: Choice, tracks: Sequence[Track], used: dict[int, int]) -> Iterator[Notice]:
        """`used` has the option that gave each figure. One that has nothing at all is passed in silence."""
        instead = " and ".join(dict.fromkeys(label(choice.options[index]) for index in used.values()))
        failures: list[Miss] = []
        for index, track in enumerate(tracks):
            if not (lacking := [place for place in track.holes if used.get(place, index) > index]):
                continue
            misses = track.unanswered(lacking).misses
            failures += misses
            if track.figures and index not in used.values() and not any(miss.failed for miss in misses):
                name, (first, last) = label(choice.options[index]), (self.moments[lacking[n]].day for n in (0, -1))
                yield Notice(
                    "source_incomplete",
                    f"{name} lacks {len(lacking)} of the {choice.base.code}/{choice.quote.code} rates, "
                    f"{f'on {first}' if first == last else f'between {first} and {last}'}, so {instead} is used "
                    f"throughout, to keep to one route. For the rates that {name} has, name it in source.",
                )
        yield from fallback_notices(failures, instead)
