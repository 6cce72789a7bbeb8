"""Turns `period`, or `start` and `end`, into a run of days."""

import re
import unicodedata
from calendar import monthrange
from datetime import UTC, date, datetime, timedelta

from cambist.model.errors import FutureDate, InvalidArgument, quoted
from cambist.model.moments import Period
from cambist.parse.dates import DAYS_AGO, FIRST_YEAR, REPUBLIC_EPOCH, read_date, read_month
from cambist.parse.moments import newest_day
from cambist.parse.zones import machine_zone, parse_zone, zone_name

DEFAULT_PERIOD = "30d"

Days = tuple[date, date]

_YEAR = r"(?P<year>[0-9]{4})"
_PARTS = [
    (re.compile(pattern), months)
    for pattern, months in (
        (rf"{_YEAR}(?:年度?)?", 12),
        (rf"{_YEAR}[-/ 年]?h(?P<n>[12])", 6),
        (rf"{_YEAR}[-/ 年]?q(?P<n>[1-4])", 3),
        (rf"q(?P<n>[1-4])[-/ ]?{_YEAR}", 3),
        (rf"{_YEAR}年第?(?P<n>[1-4一二三四])季度?", 3),
    )
]
_ORDINALS = {"一": 1, "二": 2, "三": 3, "四": 4}
_TO_DATE = {"ytd": 12, "今年": 12, "qtd": 3, "mtd": 1, "本月": 1}
_RECENT = re.compile(
    r"(?:last |past |最?近)?([0-9]{1,5}) ?(d|days?|天|w|weeks?|[周週]|m|mo|months?|[个個]月|y|years?|年)"
)
# Nobody asks for the last 113 years.
_REPUBLIC_YEAR = re.compile(r"^(?:(?:中[華华])?民[國国] ?([0-9]{1,3})|(1[0-9]{2})) ?年")
_UNITS = {"天": "d", "周": "w", "週": "w", "个": "m", "個": "m", "年": "y"}
_RANGE = re.compile(r"(.+?) ?(?:\.\.|~| to |至|到) ?(.+)|([0-9]{4})[-–]([0-9]{4})")


def resolve_period(
    period: str | None,
    start: str | date | None,
    end: str | date | None,
    timezone: str | None,
    setting: str | None,
    now: datetime,
) -> Period:
    """Read a period such as `2025-Q1` or `30d`, or its two ends. With neither, it is the last 30 days."""
    given = parse_zone(timezone) if timezone and timezone.strip() else None
    zone = given or (parse_zone(setting, "CAMBIST_TIMEZONE") if setting else UTC)
    today = now.astimezone(zone).date()
    texts = [_folded(text) for text in (period, start, end)]
    if not (given or setting) and any(word in text for text in texts for word in DAYS_AGO):
        today = now.astimezone(machine_zone(now)).date()  # as for a single rate
    first, last = _ends(texts[0], texts[1], texts[2], today)
    if first > newest_day(now):
        raise FutureDate(f"The period starts on {first}, which has not begun anywhere. Ask for a past one.")
    if first > last:
        raise InvalidArgument(f"The period starts on {first}, after its end on {last}. Swap start and end.")
    return Period(
        start=first,
        end=last,
        today=today,
        zone=zone,
        zone_name=zone_name(zone),
        zone_given=bool(given),
        from_start_close=bool(texts[1]),
    )


def _folded(value: str | date | None) -> str:
    text = date.isoformat(value) if isinstance(value, date) else str(value or "")
    return " ".join(unicodedata.normalize("NFKC", text[:200]).lower().split())


def _ends(period: str, start: str, end: str, today: date) -> Days:
    if period and (start or end):
        raise InvalidArgument("period was given together with start or end. Pass one or the other.")
    if end and not start:
        raise InvalidArgument("end was given without start. Pass start too, or a period such as 2025 or 30d.")
    if both := _RANGE.fullmatch(period):
        start, end = filter(None, both.groups())
    if start:
        first = _days(start, today)[0]
        return first, _days(end, today)[1] if end else max(first, today)
    return _days(period or DEFAULT_PERIOD, today)


def calendar_period(text: str) -> Days | None:
    """Return the first and last day of a month, a quarter, a half or a year. None if the text is none of those."""
    text = _REPUBLIC_YEAR.sub(lambda year: f"{int(year[1] or year[2]) + REPUBLIC_EPOCH}年", _folded(text))
    if month := read_month(text):
        return _months(_checked(month[0], text), month[1], 1)
    for pattern, months in _PARTS:
        if parts := pattern.fullmatch(text):
            place = parts.groupdict().get("n", "1")
            year = _checked(int(parts["year"]), text)
            return _months(year, ((_ORDINALS.get(place) or int(place)) - 1) * months + 1, months)
    return None


def _days(text: str, today: date) -> Days:
    if text in _TO_DATE:
        return _months(today.year, today.month - (today.month - 1) % _TO_DATE[text], 1)[0], today
    if days := calendar_period(text):
        return days
    if recent := _RECENT.fullmatch(text):
        return _before(today, int(recent[1]), _UNITS.get(recent[2][0], recent[2][0]), text) + timedelta(days=1), today
    return (_day(text, today),) * 2


def _day(text: str, today: date) -> date:
    try:
        written = read_date("today" if text == "now" else text)
    except InvalidArgument:
        if len(re.findall("[0-9]+", text)) >= 3:
            raise  # It was meant as a date, and the message says what is wrong with it.
        raise InvalidArgument(
            f"{quoted(text)} is not a period. Write 2025, 2025-Q1, 2025-03, ytd, 30d or 5y, or give start and end."
        ) from None
    if written.clock or written.zone:
        raise InvalidArgument(f"A period is made of whole days, but {quoted(text)} has more. Pass the date alone.")
    return written.day or today - timedelta(days=written.days_ago)


def _before(today: date, count: int, unit: str, text: str) -> date:
    if not count:
        raise InvalidArgument(f"{quoted(text)} is an empty period. Ask for one day or more.")
    if unit in "dw":
        day = date.fromordinal(max(1, today.toordinal() - count * (7 if unit == "w" else 1)))
        _checked(day.year, text)
        return day
    year, month = divmod(12 * today.year + today.month - 1 - count * (12 if unit == "y" else 1), 12)
    return date(_checked(year, text), month + 1, min(today.day, monthrange(year, month + 1)[1]))


def _months(year: int, first: int, count: int) -> Days:
    last = first + count - 1
    return date(year, first, 1), date(year, last, monthrange(year, last)[1])


def _checked(year: int, text: str) -> int:
    if year < FIRST_YEAR:
        raise InvalidArgument(f"{quoted(text)} reaches back before {FIRST_YEAR}. Ask for a later period.")
    return year
