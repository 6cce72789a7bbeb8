"""Turns `on` and `timezone` into the moment that a question is about."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

from cambist.model.errors import AmbiguousDate, FutureDate, InvalidArgument
from cambist.model.formatting import format_time
from cambist.model.moments import Moment
from cambist.parse.dates import WrittenDate, read_date
from cambist.parse.zones import machine_zone, parse_zone, zone_name

_NOW = ("", "now", "latest", "current", "现在", "現在")
_EARLIEST_ZONE = timedelta(hours=14)
# The asker's clock may run a little ahead of ours.
_SKEW = timedelta(minutes=2)
# A rule may be asked when a rate will be out. A day beyond this is more likely a slip.
_MOST_AHEAD = timedelta(days=2 * 366)


def resolve_moment(
    on: str | date | None, timezone: str | None, setting: str | None, now: datetime, *, ahead: bool = False
) -> Moment:
    """Read the argument `on`, which may be empty or `now`. With `ahead`, it may be a day in the next years."""
    text = (on.isoformat() if isinstance(on, date) else str(on or "")).strip()
    return moment_of(None if text.lower() in _NOW else read_date(text), timezone, setting, now, ahead=ahead)


def moment_of(
    written: WrittenDate | None, timezone: str | None, setting: str | None, now: datetime, *, ahead: bool = False
) -> Moment:
    """Place a written date, or else now, in its zone: its own first, then the argument's, then the setting's."""
    given = parse_zone(timezone) if timezone and timezone.strip() else None
    if written and written.zone:
        given = parse_zone(written.zone, "The end of the date,")
    zone = given or (parse_zone(setting, "CAMBIST_TIMEZONE") if setting else None)
    if zone is None:
        zone = machine_zone(now) if written and written.day is None else UTC
    today = now.astimezone(zone).date()
    if written is None:
        return Moment(day=today, zone=zone, zone_name=zone_name(zone), is_now=True)

    day = written.day or today - timedelta(days=written.days_ago)
    if day > newest_day(now) + (_MOST_AHEAD if ahead else timedelta()):
        raise FutureDate(f"{day} has not begun anywhere; it is {format_time(now)}. Ask for a past day, or for now.")
    instant = None if written.clock is None else _instant(day, written.clock, zone, now)
    return Moment(day=day, zone=zone, zone_name=zone_name(zone), instant=instant, zone_given=given is not None)


def newest_day(now: datetime) -> date:
    """Return the latest date that has begun somewhere on Earth."""
    return (now.astimezone(UTC) + _EARLIEST_ZONE).date()


def _instant(day: date, clock: time, zone: tzinfo, now: datetime) -> datetime:
    instant = datetime.combine(day, clock, zone)
    other = instant.replace(fold=1)
    if instant.utcoffset() != other.utcoffset():
        local = f"{day} {clock:%H:%M}"
        if instant.timestamp() > other.timestamp():
            raise InvalidArgument(f"The clocks of {zone} skipped {local}. Pass another time, or an offset.")
        raise AmbiguousDate(f"{local} came twice in {zone}. Pass {instant.isoformat()} or {other.isoformat()}.")
    if instant > now + _SKEW:
        raise FutureDate(f"{instant.isoformat()} is still to come; it is {format_time(now)}. Check the time zone.")
    return instant
