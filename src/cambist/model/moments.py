"""The moment or period that a question is about, and the clock."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from math import ceil

from cambist.model.values import value_class

Clock = Callable[[], datetime]

MINUTE = 60
HOUR = 3600
DAY = 86400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def system_clock() -> datetime:
    """The present, in UTC."""
    return datetime.now(UTC)


def from_epoch(seconds: float) -> datetime:
    """The UTC instant of a number of epoch seconds."""
    return _EPOCH + timedelta(0, seconds)


def day_start(day: date, zone: tzinfo = UTC) -> datetime:
    """The UTC instant at which a day begins in a zone."""
    return datetime.combine(day, time(), zone).astimezone(UTC)


@lru_cache(4096)  # Many trades share a day.
def _day_end(day: date, zone: tzinfo) -> datetime:
    return day_start(day + timedelta(days=1), zone)


@value_class
class Moment:
    """The time that a question is about: now, a whole day, or an instant."""

    _: KW_ONLY
    day: date
    """The calendar date as the user wrote it, which picks a daily fixing."""
    zone: tzinfo
    zone_name: str
    instant: datetime | None = None
    is_now: bool = False
    zone_given: bool = False
    """A coin's day ends in UTC unless the question itself names a zone."""
    period: tuple[date, date] | None = None
    """The first and last day of a mean, under `method=period_average`. `day` is the last of them that has begun."""

    @property
    def is_day(self) -> bool:
        """Whether this is a whole day, rather than now or an instant."""
        return self.instant is None and not self.is_now

    @property
    def day_end(self) -> datetime:
        """The instant at which this moment's day closes for coins."""
        zone = self.zone if self.zone_given or not self.is_day else UTC
        return _day_end(self.day, zone)

    def needs_live_price(self, now: datetime) -> bool:
        """Whether a coin needs its live price: this is now, or a day that has not closed."""
        return self.is_now or (self.is_day and self.day_end > now)

    def __str__(self) -> str:
        if self.is_now:
            return "now"
        if self.period:
            return f"{self.period[0]}..{self.period[1]}"
        return self.instant.isoformat(timespec="seconds") if self.instant else self.day.isoformat()


@dataclass(frozen=True, slots=True, kw_only=True)
class Period:
    """The days from `start` to `end`, both included. `end` may be still to come."""

    start: date
    end: date
    today: date
    zone: tzinfo
    zone_name: str
    zone_given: bool = False
    from_start_close: bool = False
    """Its change is measured from the close of `start`, as the question named that day, not from the close before."""
    from_first_rate: bool = False
    """It asks for all that there is, so `start` is only where the search begins."""
    since: datetime | None = None
    """With `until`, the whole hours of UTC to which an hourly series keeps, where the question gave times of day."""
    until: datetime | None = None

    @property
    def day_before(self) -> Moment:
        """The day whose close the period opens with."""
        return self.on(self.start - timedelta(days=1))

    @property
    def last(self) -> date:
        """The period's last day that has begun."""
        return min(self.end, self.today)

    def on(self, day: date, instant: datetime | None = None) -> Moment:
        """A day or an instant in this period's zone."""
        return Moment(day=day, zone=self.zone, zone_name=self.zone_name, instant=instant, zone_given=self.zone_given)

    def averaged(self, days: tuple[date, date] | None = None) -> Moment:
        """The moment that stands for the mean of a part of the period, or else of all of it."""
        first, last = days or (self.start, self.end)
        return replace(self.on(min(last, self.last)), period=(first, last))

    def days(self) -> Sequence[Moment]:
        """Each day of the period that has begun."""
        return _days_of(self)

    def hours(self, now: datetime) -> list[Moment]:
        """The end of each finished hour of UTC's clock, with the day to which the hour belongs."""
        zone = self.zone if self.zone_given else UTC
        first = ceil((self.since or day_start(self.start, zone)).timestamp() / HOUR) * HOUR
        last = int(min(now, self.until or day_start(self.last + timedelta(days=1), zone)).timestamp())
        return [
            self.on(from_epoch(start).astimezone(zone).date(), from_epoch(start + HOUR))
            for start in range(first, last - HOUR + 1, HOUR)
        ]


@lru_cache(maxsize=1)  # The pairs of a sheet all ask for the same days.
def _days_of(period: Period) -> tuple[Moment, ...]:
    return tuple(period.on(period.start + timedelta(days=n)) for n in range((period.last - period.start).days + 1))
