"""Which fixing, if any, answers for a day. These rules do no I/O."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal

from cambist.model.formatting import format_decimal
from cambist.model.legs import Leg, Notice
from cambist.model.observations import Fixing
from cambist.pricing.results import PricedRoute
from cambist.sources.contract import CurrencySource
from cambist.sources.failures import NotPublished, SourceFailure

_ONE_DAY = timedelta(days=1)
# After so many days, a feed that stops short of a day is taken to have ended rather than to be late.
_GRACE_DAYS = 7


@dataclass(slots=True)
class Record:
    """What is known of one pair at one source, up to `day`."""

    source: CurrencySource
    pair: str
    day: date
    latest: Fixing | None
    fetched: Sequence[tuple[date, date]]

    def covers(self, day: date) -> bool:
        """Whether the day lies in a fetched range, where a missing fixing was never published."""
        return any(first <= day <= last for first, last in self.fetched)

    def missing_day(self, now: datetime) -> date | None:
        """The newest day whose fixing could change the answer and has not been looked for."""
        if self.latest and self.latest.day == self.day and self.covers(self.day):
            return None
        calendar = self.source.calendar
        oldest = self.day - timedelta(days=calendar.longest_gap + 1)
        for day in _back(self.day, max(oldest, self.latest.day) if self.latest else oldest):
            if not calendar.is_due(day, now) or (calendar.exact and calendar.closure(day)):
                continue
            if not self.covers(day):
                return day
            if calendar.exact:
                break
        return None

    def answer(self, now: datetime, *, newest: date | None = None, is_now: bool = False) -> PricedRoute:
        """The day's own fixing, or the one before it with a warning. Raises the source's reason if neither stands.

        `newest` is the last day in a reply just fetched, if that reply stopped short.
        """
        calendar, latest = self.source.calendar, self.latest
        if latest and latest.day == self.day:
            return PricedRoute((self._leg(latest),), provisional=not self.covers(self.day))
        today = calendar.today(now)
        if newest and self._is_overdue(newest, today):
            return self._behind(newest, today, is_now)
        if latest is None or (self.day - latest.day).days > calendar.longest_gap + 2:
            raise self._not_published()

        between = list(_back(self.day, latest.day + _ONE_DAY))
        # The previous fixing stands only where we know that nothing was published since.
        proven = [day for day in between if self.covers(day) and not calendar.exact]
        # Without a list of its holidays, a source's weekend is a guess: the blend has rates of its own then.
        closed = [day for day in between if calendar.closure(day) and (calendar.holidays or day < today)]
        unexplained = [day for day in between if day not in proven and day not in closed]
        pending = [day for day in unexplained if day >= today and not self.covers(day)]
        if unexplained != pending or len(between) - len(pending) >= calendar.longest_gap:
            raise self._not_published()
        used = f"so that of {latest.day} is used"
        if pending:
            code, message = "not_yet_published", f"{self.source.name}'s rate for {pending[-1]} is not out yet, {used}."
        else:
            why = f" ({closure})" if (closure := calendar.closure(self.day)) else ""
            code, message = "closed_day", f"{self.source.name} published no rate on {self.day}{why}, {used}."
        # Whoever asks for now means the latest rate, whichever day that is of.
        notice = Notice(code, message, is_routine=is_now)
        repeatable = calendar.exact or proven == between
        provisional = bool(pending) or not (repeatable or calendar.holidays)
        return PricedRoute((self._leg(latest),), (notice,), provisional=provisional, repeatable=repeatable)

    def last_known(self) -> PricedRoute | None:
        """The latest fixing. It is `stale`, and so fit to stand in, unless the source dropped the pair, as with RUB."""
        if self.latest is None:
            return None
        newest = max((min(last, self.day) for _, last in self.fetched), default=self.latest.day)
        dropped = (newest - self.latest.day).days >= self.source.calendar.longest_gap
        return PricedRoute((self._leg(self.latest),), stale=not dropped)

    def _leg(self, fixing: Fixing) -> Leg:
        return leg_of(fixing, self.source, self.pair)

    def _is_overdue(self, newest: date, today: date) -> bool:
        calendar = self.source.calendar
        ended = _back(min(self.day, today - _ONE_DAY), newest + _ONE_DAY)
        return any(calendar.lag or not calendar.closure(day) for day in ended)

    def _behind(self, newest: date, today: date, is_now: bool) -> PricedRoute:
        lag, latest = self.source.calendar.lag, self.latest
        if is_now and latest and (today - latest.day).days <= lag:
            message = f"{self.source.name} publishes in batches, and its newest rate is that of {latest.day}."
            return PricedRoute((self._leg(latest),), (Notice("not_yet_published", message),), provisional=True)
        if not self.source.bulk and (today - self.day).days > lag + _GRACE_DAYS:
            raise self._not_published()
        raise SourceFailure(f"has nothing after {newest} yet")

    def _not_published(self) -> NotPublished:
        reason = f"published no {self.pair} rate for {self.day}"
        if self.latest is None:
            return NotPublished(reason)
        certain = any(first <= self.latest.day and self.day <= last for first, last in self.fetched)
        return NotPublished(f"{reason} (its last {'' if certain else 'known one '}was on {self.latest.day})")


def leg_of(fixing: Fixing, source: CurrencySource, pair: str) -> Leg:
    """Return a fixing as a leg of the pair, for one unit of its base."""
    per_unit, published = fixing.rate, None
    if fixing.units != 1:
        sign, figures, exponent = fixing.rate.as_tuple()
        per_unit = Decimal((sign, figures, int(exponent) - len(str(fixing.units)) + 1))
        published = f"{fixing.units}{fixing.base}/{fixing.quote} {format_decimal(fixing.rate)}"
    is_inverted = not pair.startswith(fixing.base)
    return Leg(fixing.base, fixing.quote, per_unit, is_inverted, source.name, source.kind, fixing.day, published)


def _back(newest: date, oldest: date) -> Iterator[date]:
    return map(date.fromordinal, range(newest.toordinal(), oldest.toordinal() - 1, -1))
