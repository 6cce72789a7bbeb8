"""Daily fixings: from the installed history, then the store, then the publisher. `carry_forward.py` picks one."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from operator import attrgetter

from cambist.model.legs import Notice
from cambist.model.moments import DAY, MINUTE, Moment, day_start, from_epoch
from cambist.model.observations import Fixing
from cambist.pricing.carry_forward import Record
from cambist.pricing.fetcher import Fetcher, Fetching
from cambist.pricing.pacing import paced_map
from cambist.pricing.ranges import Ranges
from cambist.pricing.results import NotStored, Outcome, PricedRoute
from cambist.pricing.windows import proven_span, windows
from cambist.routing.route import Hop
from cambist.sources.contract import CurrencySource
from cambist.sources.failures import NotPublished, SourceFailure
from cambist.store.key_values import Entry
from cambist.store.observations import ALL_PAIRS, Observation, Series

# A reply that lacks the day's fixing is not asked for again sooner.
_RECHECK_AFTER = 5 * MINUTE
_DAY_OF = attrgetter("day")

_Reply = date | NotPublished | SourceFailure
"""The newest day in a source's reply, or why there was none."""


@dataclass(slots=True)
class _Stored:
    """One pair's fixings at one source, oldest first, with the ranges that were fetched."""

    source: CurrencySource
    pair: str
    fixings: list[Fixing]
    fetched: list[tuple[date, date]]
    installed_until: date = date.min
    """The last day of the history that came with the installation."""
    old_rates: dict[date, str] = field(default_factory=dict)
    """What each corrected fixing was before."""

    def record_on(self, day: date) -> Record:
        after = bisect_right(self.fixings, day, key=_DAY_OF)
        return Record(self.source, self.pair, day, self.fixings[after - 1] if after else None, self.fetched)

    def outcome(self, day: date, now: datetime, short_reply: _Reply | None, *, is_now: bool) -> Outcome:
        if isinstance(short_reply, Exception):
            return short_reply
        try:
            found = self.record_on(day).answer(now, newest=short_reply, is_now=is_now)
        except (NotPublished, SourceFailure) as cause:
            return cause.with_traceback(None)
        (leg,) = found.legs
        if old := self.old_rates.get(leg.as_of):
            message = f"{leg.source} corrected its {leg.base}/{leg.quote} rate of {leg.as_of}. It was {old}."
            return replace(found, notices=(*found.notices, Notice("corrected", message)))
        return found


class Fixings(Fetcher):
    """Gives a currency pair's daily rate at one source for many moments."""

    @cached_property
    def _ranges(self) -> Ranges:
        return Ranges(self._gateway, self._single_flight)

    async def each(
        self, hop: Hop, source: CurrencySource, moments: Sequence[Moment], fetching: Fetching
    ) -> list[Outcome]:
        """One outcome for each moment, which does not depend on what other moments are asked for."""
        now = self._clock()
        days = sorted({_day(source, moment, now) for moment in moments})
        stored = await self._stored(hop, source, days[0], days[-1])
        short_replies: dict[date, _Reply] = {}
        unsettled = [day for day in days if day > stored.installed_until]
        # A reply may show that a day was closed, and so lead to an earlier one that is not stored either.
        while unsettled and (lacking := await _lacking(stored, unsettled, now)):
            replies = await self._fetch_all(hop, source, days, set(lacking.values()), fetching)
            stored = await self._stored(hop, source, days[0], days[-1])
            for day, missing in lacking.items():
                if not stored.record_on(day).covers(missing):
                    short_replies[day] = replies[missing]
            unsettled = [day for day in lacking if day not in short_replies]

        def outcome(moment: Moment) -> Outcome:
            day = _day(source, moment, now)
            return stored.outcome(day, now, short_replies.get(day), is_now=moment.is_now)

        return await paced_map(outcome, moments)

    async def last_known(self, hop: Hop, source: CurrencySource, moment: Moment) -> PricedRoute | None:
        """The newest stored fixing up to the moment, however old."""
        day = _day(source, moment, self._clock())
        return (await self._stored(hop, source, day, day)).record_on(day).last_known()

    async def _stored(self, hop: Hop, source: CurrencySource, start: date, end: date) -> _Stored:
        """The fixings from the one that stands on `start` up to `end`."""
        stored, installed_until = _Stored(source, hop.pair, [], []), date.min
        if archive := source.archive():
            stored.installed_until = installed_until = archive.last_day
            stored.fixings += archive.between(hop.quote.code, start, end)
            stored.fetched.append((date.min, installed_until))
        if end > installed_until:
            span = (_slot(max(start, installed_until)), _slot(end))
            rows, spans, old_rates = await self._store.observations.standing(_series(hop), span, self._now())
            stored.fixings += [fixing for fixing in await paced_map(_fixing, rows) if fixing.day > installed_until]
            stored.fetched += [(_date(first), _date(last)) for first, last in spans]
            stored.old_rates = {_date(slot): old for slot, old in old_rates.items() if _date(slot) > installed_until}
        return stored

    async def _fetch_all(
        self, hop: Hop, source: CurrencySource, days: Sequence[date], missing: set[date], fetching: Fetching
    ) -> dict[date, _Reply]:
        """Fetch the missing days in as few requests as the source allows. After a failure, no more are made."""
        if not fetching.allowed:
            return dict.fromkeys(missing, NotStored())
        today = source.calendar.today(self._clock())
        wanted = [day.toordinal() for day in sorted({*days, *missing})]
        lacking = {day.toordinal() for day in missing}
        runs = windows(wanted, lacking, source.longest_span - 1) if source.longest_span else [sorted(lacking)]
        fetching.tracker.expect(len(runs))
        replies: dict[date, _Reply] = {}
        reply: _Reply = today
        for ordinals in runs:
            run = list(map(date.fromordinal, ordinals))
            if not isinstance(reply, SourceFailure):
                window = source.window(run[0], today) if len(run) == 1 else source.span(run[0], run[-1], today)
                try:
                    reply = await self._fetch(hop, source, run, window)
                except (NotPublished, SourceFailure) as cause:
                    reply = cause.with_traceback(None)
            replies |= {day: _as_if_alone(hop, source, day, today, reply) for day in run}
            await fetching.tracker.step(f"{source.name} {hop.pair} {run[0]} to {run[-1]}")
        return replies

    async def _fetch(self, hop: Hop, source: CurrencySource, days: Sequence[date], window: tuple[date, date]) -> date:
        """Fetch a window for the sake of some days in it, and return the newest day that the source has there."""
        (start, end), day = window, days[-1]
        lease = f"fixings {source.name} {ALL_PAIRS if source.bulk else hop.pair}"
        checked = f"{lease} {start} {end}"

        async def work() -> date:
            self._gateway.check_usable(source)
            async with self._single_flight.lease(lease):
                if newest := await self._store.key_values.get(checked, self._now()):
                    return date.fromisoformat(newest)
                if all(map((await self._stored(hop, source, day, day)).record_on(day).covers, days)):
                    return day
                fixings = await self._ranges.fetch(hop, source, start, end, source.calendar.today(self._clock()))
                return await self._save(hop, source, fixings, window, checked)

        return await self._single_flight.share((checked, hop.pair, day), work)

    async def _save(
        self, hop: Hop, source: CurrencySource, fixings: list[Fixing], window: tuple[date, date], checked: str
    ) -> date:
        today = source.calendar.today(self._clock())
        if not (fixings := [fixing for fixing in fixings if fixing.day <= today + timedelta(days=1)]):
            # This is not stored: an empty reply looks the same whether it is true or a fault.
            raise _no_rates(hop)
        days, asked = {fixing.day for fixing in fixings}, (_slot(window[0]), _slot(window[1]))
        first, newest = map(_date, proven_span(map(_slot, days), asked, source.calendar.longest_gap * DAY))
        # A blend or a close goes on moving until its day ends.
        last = newest if source.kind == "fixing" else min(newest, today - timedelta(days=1))
        sound = [_observation(fixing, source.pivot or hop.base.code) for fixing in fixings if fixing.rate > 0]
        whole = source.bulk and len(sound) == len(fixings)
        note = Entry(checked, newest.isoformat(), _RECHECK_AFTER)
        await self._store.observations.save(
            _series(hop)._replace(pair=ALL_PAIRS) if whole else _series(hop),
            sound,
            (_slot(first), _slot(last)) if first <= last else None,
            now=self._now(),
            retention=source.retention,
            corrects=source.kind == "fixing",
            also=[note] if whole or not source.bulk else [],
        )
        return newest


def _as_if_alone(hop: Hop, source: CurrencySource, day: date, today: date, reply: _Reply) -> _Reply:
    """A range's reply, as it bears on one day. Where that day's own request would come back empty, this does too."""
    if isinstance(reply, date) and source.longest_span and reply < _earliest_asked(source, day, today):
        return _no_rates(hop)
    return reply


def _earliest_asked(source: CurrencySource, day: date, today: date) -> date:
    return min(source.window(day, today)[0], source.span(day, day, today)[0])


def _no_rates(hop: Hop) -> NotPublished:
    return NotPublished(f"has no {hop.pair} rates for those days")


async def _lacking(stored: _Stored, days: Sequence[date], now: datetime) -> dict[date, date]:
    """For each day that the store cannot answer, the newest day that has to be fetched."""
    missing = await paced_map(lambda day: stored.record_on(day).missing_day(now), days)
    return {day: first for day, first in zip(days, missing, strict=True) if first}


def _day(source: CurrencySource, moment: Moment, now: datetime) -> date:
    return source.calendar.today(now) if moment.is_now else moment.day


def _series(hop: Hop) -> Series:
    return Series(hop.source.name, hop.pair, DAY)


def _slot(day: date) -> int:
    return int(day_start(day).timestamp())


def _date(slot: int) -> date:
    return from_epoch(slot).date()


def _observation(fixing: Fixing, first: str) -> Observation:
    inverted = fixing.base != first
    slot = _slot(fixing.day)
    pair = f"{first}/{fixing.base if inverted else fixing.quote}"
    return Observation(pair, slot, fixing.rate, slot, inverted, fixing.units)


def _fixing(row: Observation) -> Fixing:
    base, quote = row.pair.split("/")[:: -1 if row.inverted else 1]
    return Fixing(_date(row.slot), base, quote, row.rate, row.units)
