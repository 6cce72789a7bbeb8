"""Daily fixings: from the installed history, then the store, then the publisher. `carry_forward.py` picks one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import cached_property

from cambist.model.moments import DAY, MINUTE, Moment
from cambist.model.observations import Fixing
from cambist.pricing.fixings.ranges import Ranges
from cambist.pricing.fixings.stored import Reply, StoredFixings, as_fixing, as_observation, day_of, slot_of
from cambist.pricing.requests.fetcher import Fetcher, Fetching
from cambist.pricing.results import NotStored, Outcome, PricedRoute
from cambist.pricing.rules.soundness import fixing_holes, spikes
from cambist.pricing.rules.windows import proven_span, windows
from cambist.routing.route import Hop
from cambist.sources.contract import CurrencySource
from cambist.sources.failures import NotPublished, SourceFailure
from cambist.store.doubts import SPIKE, Doubt
from cambist.store.key_values import Memo
from cambist.store.observations import ALL_PAIRS, Observation, Series, SlotRange

# A reply that lacks the day's fixing is not asked for again sooner.
_RECHECK_AFTER = 5 * MINUTE
_ONE_DAY = timedelta(days=1)
# An installed fixing says what is usual for so long.
_USUAL_FOR = timedelta(days=90)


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
        asked = _days(source, moments, now)
        days = sorted(dict.fromkeys(asked))
        stored = await self._stored(hop, source, days[0], days[-1])
        short_replies: dict[date, Reply] = {}
        if unsettled := [day for day in days if day > stored.installed_until]:
            if await self._ask_again(hop, stored, unsettled, fetching, short_replies):
                stored = await self._stored(hop, source, days[0], days[-1])
            unsettled = [day for day in unsettled if day not in short_replies]
        # A reply may show that a day was closed, and so lead to an earlier one that is not stored either.
        while unsettled and (lacking := _lacking(stored, unsettled, now)):
            replies = await self._fetch_all(hop, source, days, set(lacking.values()), fetching)
            stored = await self._stored(hop, source, days[0], days[-1])
            for day, missing in lacking.items():
                if not stored.record_on(day).covers(missing):
                    short_replies[day] = replies[missing]
            unsettled = [day for day in lacking if day not in short_replies]
        settled = stored.settled(set(days) - short_replies.keys())
        return [
            settled.get(day) or stored.outcome(day, now, short_replies.get(day), is_now=moment.is_now)
            for day, moment in zip(asked, moments, strict=True)
        ]

    async def last_known(self, hop: Hop, source: CurrencySource, moment: Moment) -> PricedRoute | None:
        """The newest stored fixing up to the moment, however old, unless it is a spike."""
        (day,) = _days(source, [moment], self._clock())
        stored = await self._stored(hop, source, day, day)
        return None if any(doubt.kind == SPIKE for doubt in stored.doubts) else stored.record_on(day).last_known()

    async def _stored(self, hop: Hop, source: CurrencySource, start: date, end: date) -> StoredFixings:
        """The fixings from the one that stands on `start` up to `end`."""
        stored = StoredFixings(source, hop.pair)
        if period := source.calendar.period_of(end):
            end = period.last  # An amendment ends the rate before it.
        if archive := source.archive():
            stored.installed_until = archive.last_day
            stored.fixings += archive.between(hop.quote.code, start, end)
            stored.fetched.append((date.min, archive.last_day))
        if end > stored.installed_until:
            after = slot_of(stored.installed_until)
            span = (max(slot_of(start), after), slot_of(end))
            found = await self._store.observations.standing(_series(hop), span, self._now())
            rows = [row for row in found.rows if row.slot > after]
            stored.fixings += map(as_fixing, rows)
            stored.fetched += [(day_of(first), day_of(last)) for first, last in found.fetched]
            stored.old_rates = {day_of(slot): old for slot, old in found.old_rates.items() if slot > after}
            stored.doubts = [doubt for doubt in found.doubts if doubt.last > after]
            stored.newest_fetched_at = rows[-1].fetched_at if rows else 0
        return stored

    async def _ask_again(
        self, hop: Hop, stored: StoredFixings, days: Sequence[date], fetching: Fetching, problems: dict[date, Reply]
    ) -> bool:
        """Fetch once more what these days rest on and is not yet believed, and say whether there was any.

        If that fails, what is stored stands, but for a spike: its days get the failure in `problems`.
        """
        source, now = stored.source, self._clock()
        due = [doubt for doubt in stored.doubts if doubt.is_due(self._now())]
        due = [doubt for doubt in due if _resting_on(doubt, stored, days)]
        # The fixings on either side are what shows a hole to be one.
        wanted = {day_of(slot) for doubt in due for slot in (doubt.first - DAY, doubt.last + DAY)}
        wanted = {min(day, source.calendar.today(now)) for day in wanted} | set(stored.correctable(now) or ())
        if not wanted:
            return False
        replies = await self._fetch_all(hop, source, [], wanted, fetching, again=bool(due))
        if problem := next((reply for reply in replies.values() if isinstance(reply, Exception)), None):
            for doubt in (doubt for doubt in due if doubt.kind == SPIKE):
                problems |= dict.fromkeys(_resting_on(doubt, stored, days), problem)
        return True

    async def _fetch_all(
        self,
        hop: Hop,
        source: CurrencySource,
        days: Sequence[date],
        missing: set[date],
        fetching: Fetching,
        *,
        again: bool = False,
    ) -> dict[date, Reply]:
        """Fetch the missing days in as few requests as the source allows. After a failure, no more are made."""
        if not fetching.allowed:
            return dict.fromkeys(missing, NotStored())
        today = source.calendar.today(self._clock())
        wanted = [day.toordinal() for day in sorted({*days, *missing})]
        lacking = {day.toordinal() for day in missing}
        runs = windows(wanted, lacking, source.longest_span - 1) if source.longest_span else [sorted(lacking)]
        fetching.tracker.expect(len(runs))
        replies: dict[date, Reply] = {}
        reply: Reply = today
        for ordinals in runs:
            run = list(map(date.fromordinal, ordinals))
            if not isinstance(reply, SourceFailure):
                window = source.window(run[0], today) if len(run) == 1 else source.span(run[0], run[-1], today)
                try:
                    reply = await self._fetch(hop, source, run, window, again=again)
                except (NotPublished, SourceFailure) as cause:
                    reply = cause.with_traceback(None)
            replies |= {day: _as_if_alone(hop, source, day, today, reply) for day in run}
            await fetching.tracker.step(f"{source.name} {hop.pair} {run[0]} to {run[-1]}")
        return replies

    async def _fetch(
        self, hop: Hop, source: CurrencySource, days: Sequence[date], window: tuple[date, date], *, again: bool
    ) -> date:
        """Fetch a window for the sake of some days in it, and return the newest day that the source has there."""
        (start, end), day = window, days[-1]
        lease = f"fixings {source.name} {ALL_PAIRS if source.bulk else hop.pair}"
        checked = f"checked {lease} {start} {end}"

        async def work() -> date:
            self._gateway.check_usable(source)
            async with self._single_flight.lease(lease):
                note = await self._store.key_values.get(checked, self._now())
                if not again and note and note["at"] <= self._now():
                    return date.fromisoformat(note["newest"])
                if not again and all(map((await self._stored(hop, source, day, day)).record_on(day).covers, days)):
                    return day
                fixings = await self._ranges.fetch(hop, source, start, end, source.calendar.today(self._clock()))
                return await self._save(hop, source, fixings, window, checked)

        return await self._single_flight.share((checked, hop.pair, day, again), work)

    async def _save(
        self, hop: Hop, source: CurrencySource, fixings: list[Fixing], window: tuple[date, date], checked: str
    ) -> date:
        calendar = source.calendar
        today = calendar.today(self._gateway.agreed_time(source))
        if not (fixings := [each for each in fixings if each.day <= today + timedelta(days=calendar.days_ahead)]):
            # This is not stored: an empty reply looks the same whether it is true or a fault.
            raise _no_rates(hop)
        days, asked = {fixing.day for fixing in fixings}, (slot_of(window[0]), slot_of(window[1]))
        first, newest = proven_span(map(slot_of, days), asked, calendar.longest_gap * DAY)
        # A blend or a close goes on moving until its day ends.
        last = newest if source.kind == "fixing" else min(newest, slot_of(today - _ONE_DAY))
        if (running := calendar.period_of(today)) and day_of(newest) >= running.first:
            # No later row can show yet that the running period's rate stands, so the reply itself must.
            last = max(last, slot_of(min(today, window[1])))
        by_pair: defaultdict[str, list[Observation]] = defaultdict(list)
        for fixing in sorted((each for each in fixings if each.rate > 0), key=lambda each: each.day):
            row = as_observation(fixing, source.pivot or hop.base.code)
            by_pair[row.pair].append(row)
        sound = [row for rows in by_pair.values() for row in rows]
        whole = source.bulk and len(sound) == len(fixings)
        note = Memo(checked, {"newest": day_of(newest).isoformat(), "at": self._now()}, _RECHECK_AFTER)
        await self._store.observations.save(
            _series(hop)._replace(pair=ALL_PAIRS) if whole else _series(hop),
            sound,
            (first, last) if first <= last else None,
            now=self._now(),
            retention=source.retention,
            corrects=source.kind == "fixing",
            doubts={pair: list(_doubts(source, rows, (first, last))) for pair, rows in by_pair.items()},
            also=[note] if whole or not source.bulk else [],
        )
        return day_of(newest)


def _doubts(source: CurrencySource, rows: Sequence[Observation], covered: SlotRange) -> Iterator[Doubt]:
    """The holes and spikes among one pair's rows, which ascend."""
    yield from fixing_holes([row.slot for row in rows if covered[0] <= row.slot <= covered[1]], source.calendar)
    rates = [row.rate for row in rows]
    # The ECB's file of one day has no neighbours of its own.
    if len(rows) == 1 and (archive := source.archive()):
        day = day_of(rows[0].slot)
        usual = archive.latest(rows[0].pair.partition("/")[2], day)
        rates += [usual.rate] if usual and day - usual.day <= _USUAL_FOR else []
    yield from (Doubt(SPIKE, rows[index].slot, rows[index].slot) for index in spikes(rates) if index < len(rows))


def _resting_on(doubt: Doubt, stored: StoredFixings, days: Sequence[date]) -> list[date]:
    """The days, which ascend, whose answer a doubt bears on."""
    first = day_of(doubt.first)
    if doubt.kind == SPIKE:
        return [day for day in days if day >= first and (own := stored.record_on(day).latest) and own.day == first]
    return [day for day in days if first <= day <= day_of(doubt.last)]


def _as_if_alone(hop: Hop, source: CurrencySource, day: date, today: date, reply: Reply) -> Reply:
    """A range's reply, as it bears on one day. Where that day's own request would come back empty, this does too."""
    if isinstance(reply, date) and source.longest_span and reply < _earliest_asked(source, day, today):
        return _no_rates(hop)
    return reply


def _earliest_asked(source: CurrencySource, day: date, today: date) -> date:
    return min(source.window(day, today)[0], source.span(day, day, today)[0])


def _no_rates(hop: Hop) -> NotPublished:
    return NotPublished(f"has no {hop.pair} rates for those days")


def _lacking(stored: StoredFixings, days: Sequence[date], now: datetime) -> dict[date, date]:
    """For each day that the store cannot answer, the newest day that has to be fetched."""
    return {day: first for day in days if (first := stored.record_on(day).missing_day(now))}


def _days(source: CurrencySource, moments: Sequence[Moment], now: datetime) -> list[date]:
    return [source.calendar.today(now) if moment.is_now else moment.day for moment in moments]


def _series(hop: Hop) -> Series:
    return Series(hop.stored_as or hop.source.name, hop.pair, DAY)
