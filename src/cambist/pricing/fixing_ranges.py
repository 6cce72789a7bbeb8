"""Fixings for many days at once."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from datetime import date, timedelta

from cambist.model.moments import Clock
from cambist.model.progress import ProgressTracker
from cambist.pricing.carry_forward import Record
from cambist.pricing.fixings import Fixings
from cambist.pricing.results import Outcome
from cambist.pricing.windows import windows
from cambist.routing.route import Hop
from cambist.sources.contract import CurrencySource
from cambist.sources.failures import NotPublished, SourceFailure

_Fetched = date | NotPublished | SourceFailure
"""The newest day in a reply, or why there was none."""


class FixingRanges:
    def __init__(self, fixings: Fixings, clock: Clock) -> None:
        self._fixings = fixings
        self._clock = clock

    async def each(
        self, hop: Hop, source: CurrencySource, days: Sequence[date], published_only: bool, tracker: ProgressTracker
    ) -> list[Outcome | None]:
        """Each day by the rules of a single question. With `published_only`, a closed day is None."""
        now, calendar = self._clock(), source.calendar
        distinct = sorted(set(days))
        record_on = await self._records(hop, source, distinct[0], distinct[-1])
        lacking = {day: missing for day in distinct if (missing := record_on(day).missing_day(now))}
        fetched: dict[date, _Fetched] = {}
        if lacking:
            fetched = await self._fetch(hop, source, distinct, set(lacking.values()), tracker)
            record_on = await self._records(hop, source, distinct[0], distinct[-1])

        def outcome(day: date) -> Outcome | None:
            record, newest = record_on(day), None
            if record.latest is None or record.latest.day != day:
                reply = fetched[lacking[day]] if day in lacking and record.missing_day(now) else None
                # Without a list of its holidays, a source's weekend is a guess, which must not hide a failure.
                is_unknown = isinstance(reply, SourceFailure) and not calendar.holidays
                if published_only and calendar.closure(day) and not is_unknown:
                    return None
                if isinstance(reply, Exception):
                    return reply
                newest = reply
            try:
                finding = record.answer(now, newest=newest)
            except (NotPublished, SourceFailure) as cause:
                return cause.with_traceback(None)
            return None if published_only and finding.legs[0].as_of != day else finding

        outcomes = {day: outcome(day) for day in distinct}
        return [outcomes[day] for day in days]

    async def _records(self, hop: Hop, source: CurrencySource, start: date, end: date) -> Callable[[date], Record]:
        fixings, fetched = await self._fixings.stored(hop, source, start, end)
        days = [fixing.day for fixing in fixings]

        def record_on(day: date) -> Record:
            index = bisect_right(days, day)
            return Record(source, hop.pair, day, fixings[index - 1] if index else None, fetched)

        return record_on

    async def _fetch(
        self, hop: Hop, source: CurrencySource, days: Sequence[date], missing: set[date], tracker: ProgressTracker
    ) -> dict[date, _Fetched]:
        today = source.calendar.today(self._clock())
        wanted = [day.toordinal() for day in sorted({*days, *missing})]
        lacking = {day.toordinal() for day in missing}
        # With no limit, one reply has it all.
        runs = windows(wanted, lacking, source.longest_span - 1) if source.longest_span else [sorted(lacking)]
        tracker.expect(len(runs))
        fetched: dict[date, _Fetched] = {}
        reply: _Fetched = today
        for run in runs:
            part = [date.min + timedelta(days=number - 1) for number in run]
            if not isinstance(reply, SourceFailure):
                try:
                    reply = await self._fixings.fetch(hop, source, part, source.span(part[0], part[-1], today))
                except (NotPublished, SourceFailure) as cause:
                    reply = cause
            fetched |= dict.fromkeys(part, reply)
            await tracker.step(f"{source.name} {hop.pair} {part[0]} to {part[-1]}")
        return fetched
