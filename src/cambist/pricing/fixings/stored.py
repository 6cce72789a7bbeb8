"""What the store and the installed history hold of one pair's fixings, and what that answers for a day."""

from bisect import bisect_left, bisect_right
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property

from cambist.model.legs import Notice
from cambist.model.moments import day_start, from_epoch
from cambist.model.observations import Fixing
from cambist.pricing.results import Outcome, PricedRoute, corrected
from cambist.pricing.rules.carry_forward import Record, leg_of
from cambist.pricing.rules.soundness import MISSING_DAYS, UNEXPECTED_CLOSURE, implausible
from cambist.sources.contract import CurrencySource
from cambist.sources.failures import NotPublished, SourceFailure
from cambist.store.doubts import LONG_HOLE, SPIKE, Doubt
from cambist.store.observations import Observation

_ONE_DAY = timedelta(days=1)
# Past this, the ECB's file of 90 days would no longer have it.
_CHECKED_AGAIN_WITHIN = timedelta(days=80)

Reply = date | NotPublished | SourceFailure
"""The newest day in a source's reply, or why there was none."""


@dataclass
class StoredFixings:
    """One pair's fixings at one source, oldest first, with the ranges that were fetched."""

    source: CurrencySource
    pair: str
    fixings: list[Fixing] = field(default_factory=list)
    fetched: list[tuple[date, date]] = field(default_factory=list)
    installed_until: date = date.min
    """The last day of the history that came with the installation."""
    old_rates: dict[date, str] = field(default_factory=dict)
    """What each corrected fixing was before."""
    doubts: list[Doubt] = field(default_factory=list)
    newest_fetched_at: int = 0

    @cached_property
    def _days(self) -> list[date]:
        return [fixing.day for fixing in self.fixings]

    def record_on(self, day: date) -> Record:
        """What is known up to a day."""
        after = bisect_right(self._days, day)
        latest = self.fixings[after - 1] if after else None
        if not self.source.calendar.period:
            return Record(self.source, self.pair, day, latest, self.fetched)
        from cambist.pricing.rules.period_rates import PeriodRecord

        following = self.fixings[after] if after < len(self.fixings) else None
        return PeriodRecord(self.source, self.pair, day, latest, self.fetched, following)

    def correctable(self, now: datetime) -> tuple[date, date] | None:
        """The newest fixing's day and the next open one, if the first was fetched before the second was due.

        A publisher may correct a fixing until its next one is out, so such a fixing is checked once more.
        """
        calendar = self.source.calendar
        if self.source.kind != "fixing" or calendar.lag or not self.newest_fetched_at:
            return None
        day = self.fixings[-1].day
        if day != max((last for _, last in self.fetched), default=None) or now.date() - day > _CHECKED_AGAIN_WITHIN:
            return None
        following = day + _ONE_DAY
        while calendar.closure(following):
            following += _ONE_DAY
        is_due = calendar.is_due(following, now) and not calendar.is_due(following, from_epoch(self.newest_fetched_at))
        return (day, following) if is_due else None

    def settled(self, days: Container[date]) -> dict[date, PricedRoute]:
        """The answers for those days that have a final fixing of their own, and so need no rule. Most days do."""
        if self.source.calendar.period or self.old_rates or self.doubts:
            return {}
        return {
            fixing.day: PricedRoute((leg_of(fixing, self.source, self.pair),))
            for first, last in self.fetched
            for fixing in self.fixings[bisect_left(self._days, first) : bisect_right(self._days, last)]
            if fixing.day in days
        }

    def outcome(self, day: date, now: datetime, short_reply: Reply | None, *, is_now: bool) -> Outcome:
        """The answer for a day. `short_reply` is given where a request for that day did not settle it."""
        if isinstance(short_reply, Exception):
            return short_reply
        hole = self._doubt_on(day) if self.doubts else None
        try:
            found = self.record_on(day).answer(now, newest=short_reply, is_now=is_now)
        except NotPublished as cause:
            # Where every day has its own request, a single question sees no hole, and a range must answer alike.
            if hole and self.source.calendar.longest_gap > 1:
                return SourceFailure(f"{_left_out(hole)}, and will be asked again")
            return cause.with_traceback(None)
        except SourceFailure as cause:
            return cause.with_traceback(None)
        if not (self.old_rates or self.doubts):
            return found
        (leg,) = found.legs
        if old := self.old_rates.get(leg.as_of):
            found = found.with_notice(corrected(leg, old))
        if (doubt := self._doubt_on(leg.as_of)) and doubt.kind == SPIKE:
            found = found.with_notice(implausible(leg))
        return self._in_hole(found, day, hole) if hole and hole.kind != SPIKE else found

    def _doubt_on(self, day: date) -> Doubt | None:
        return next((doubt for doubt in self.doubts if doubt.overlaps(slot_of(day), slot_of(day))), None)

    def _in_hole(self, found: PricedRoute, day: date, hole: Doubt) -> PricedRoute:
        """Mark a rate as provisional if the days after it are missing for no known holiday."""
        first = day_of(hole.first)
        if all(self.source.calendar.closure(first + _ONE_DAY * number) for number in range((day - first).days + 1)):
            return found
        code = MISSING_DAYS if hole.kind == LONG_HOLE else UNEXPECTED_CLOSURE
        message = f"{self.source.name} {_left_out(hole)}, for which we know of no holiday. It will be asked again."
        return found.with_notice(Notice(code, message), provisional=True)


def _left_out(hole: Doubt) -> str:
    first, last = day_of(hole.first), day_of(hole.last)
    return f"left out its rate of {first}" if first == last else f"left out its rates from {first} to {last}"


def slot_of(day: date) -> int:
    """A fixing's slot in the store."""
    return int(day_start(day).timestamp())


def day_of(slot: int) -> date:
    """The day of a fixing's slot."""
    return from_epoch(slot).date()


def as_observation(fixing: Fixing, first: str) -> Observation:
    """A fixing as it is stored, under a pair that starts with `first` whichever way it was published."""
    inverted = fixing.base != first
    slot = slot_of(fixing.day)
    pair = f"{first}/{fixing.base if inverted else fixing.quote}"
    return Observation(pair, slot, fixing.rate, slot, inverted, fixing.units)


def as_fixing(row: Observation) -> Fixing:
    """A stored row as it was published."""
    base, quote = row.pair.split("/")[:: -1 if row.inverted else 1]
    return Fixing(day_of(row.slot), base, quote, row.rate, row.units)
