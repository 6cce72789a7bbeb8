"""Which past price, if any, answers for a moment. These rules do no I/O.

A day's close and an instant are both a price at a time: the day's end, or the last finished minute. Times are epoch
seconds. A slot is a multiple of a step: the end of a candle, or the time that a sample stands for.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from cambist.model.formatting import format_time
from cambist.model.legs import Leg, Notice
from cambist.model.moments import DAY, HOUR, MINUTE, Moment, from_epoch
from cambist.model.observations import Point
from cambist.pricing.results import Outcome, PricedRoute
from cambist.routing.route import Hop
from cambist.sources.contract import CoinSource, SampleSource
from cambist.sources.failures import SourceFailure
from cambist.store.observations import Observation

_STEPS = (DAY, HOUR, 15 * MINUTE, MINUTE)
_FURTHEST = HOUR
# Aggregators stamp midnight's sample a little late. Anything later belongs to the next day.
_LATE_SAMPLE = 15 * MINUTE


class Search(NamedTuple):
    """One place to look: the target's own slot at this step or, if `nearby`, all slots within an hour."""

    step: int
    nearby: bool = False
    earlier: bool = False
    """Look instead at every fifth minute of the half hour before, whose samples reach back an hour."""


@dataclass(slots=True, eq=False)
class Target:
    """The time whose price answers for a moment."""

    time: int
    limit: int
    """A later price would belong to another day."""
    searches: tuple[Search, ...]
    """In order. The first that has a price gives the answer."""

    def slots(self, search: Search, now: int) -> range:
        """The slots that a search looks at."""
        if search.earlier:
            return range(self.time - _FURTHEST // 2, self.time, 5 * MINUTE)
        first, last = self.time, self.time
        if search.nearby:
            first, last = self.time - _FURTHEST, min(self.time + _FURTHEST, self.limit, now)
        return range(-(-first // search.step) * search.step, last + 1, search.step)

    def nearest(self, rows: Iterable[Observation]) -> Observation | None:
        """The nearest price within an hour and within the day. Of two that are as near, the earlier."""
        usable = (row for row in rows if self.time - _FURTHEST <= row.observed_at <= self.limit)
        best = min(usable, key=lambda row: (abs(row.observed_at - self.time), row.observed_at), default=None)
        return best if best and best.observed_at <= self.time + _FURTHEST else None


def targets_of(source: CoinSource, moments: Iterable[Moment], now: int) -> Iterator[Target]:
    """Where to look for each past moment's price at this source."""
    has_candles, has_samples = source.has_candles, isinstance(source, SampleSource)
    in_the_hour = _searches(source, (MINUTE,), source.instant_steps)
    # Where the hour's last minute had no trade, its own candle still has the price that stood then.
    on_the_hour = _searches(source, (MINUTE, HOUR), source.instant_steps) if has_candles else in_the_hour
    closes = {step: _searches(source, (step,), (step,)) for step in _STEPS}
    for moment in moments:
        day_end = _minute_of(moment.day_end)
        if moment.instant:
            time = min(int(moment.instant.timestamp()), now) // MINUTE * MINUTE
            searches = in_the_hour if time % HOUR else on_the_hour
            if has_samples and 0 < day_end - time < _FURTHEST:
                # The nearest sample may belong to the next day, and hide the last one of this day.
                searches += (Search(MINUTE, earlier=True),)
        else:
            time, searches = day_end, closes[next(step for step in _STEPS if day_end % step == 0)]
        limit = day_end + _LATE_SAMPLE if time == day_end and not has_candles else day_end
        if time > day_end:
            # In a zone such as India's, the last hour of a series' day ends in the next day.
            limit = time + _FURTHEST
        yield Target(time, limit, searches)


@lru_cache(4096)  # Many trades share a day.
def _minute_of(instant: datetime) -> int:
    return int(instant.timestamp()) // MINUTE * MINUTE


@lru_cache(64)
def _searches(source: CoinSource, own_steps: tuple[int, ...], steps: tuple[int, ...]) -> tuple[Search, ...]:
    nearby = [Search(step, nearby=True) for step in steps if step <= HOUR and fills_slots(source, step)]
    return (*map(Search, own_steps), *nearby)


def fills_slots(source: CoinSource, step: int) -> bool:
    """Whether the source has a price of its own for each slot, so that one which is left out says something.

    Samples come at loose times, minutes or an hour apart. A reply says nothing about a minute that nobody asked for.
    """
    return source.has_candles or step >= HOUR


def sample_for_each(pair: str, points: Iterable[Point], slots: Sequence[int], step: int) -> list[Observation]:
    """The nearest sample to each slot. An hour takes only its own, and leaves its neighbours' to `Target.nearest`."""
    furthest = HOUR // 2 if step == HOUR else _FURTHEST
    ordered = sorted(points, key=lambda point: point.time)
    rows = []
    for slot in slots:
        after = bisect_left(ordered, slot, key=lambda point: point.time)
        point = min(ordered[max(after - 1, 0) : after + 1], key=lambda point: abs(point.time - slot), default=None)
        if point and abs(point.time - slot) <= furthest:
            rows.append(Observation(pair, slot, point.price, point.time))
    return rows


def priced(hop: Hop, moment: Moment, target: Target, row: Observation) -> Outcome:
    """The leg that a row gives for a moment, with a warning if its time is another."""
    if row.rate <= 0:
        return SourceFailure("sent a zero or negative price")
    observed = from_epoch(row.observed_at)
    distance = abs(row.observed_at - target.time)
    # A date alone would not say in which zone the day ended.
    kind = "close" if moment.is_day else "intraday"
    as_of: date = moment.day if kind == "close" and target.time % DAY == 0 else observed
    leg = Leg(hop.base.code, hop.quote.code, row.rate, False, hop.source.name, kind, as_of)
    notices: tuple[Notice, ...] = ()
    if distance >= MINUTE:
        wanted = format_time(from_epoch(target.time))
        message = f"{hop.source.name}'s nearest {leg.base} price to {wanted} is that of {format_time(observed)}."
        notices = (Notice("nearest_point", message),)
    return PricedRoute((leg,), notices, repeatable=row.slot == target.time)
