"""Dates and times as people write them. The usual libraries guess at `113/03/05` and `March 2024`."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, time

from cambist.model.errors import AmbiguousDate, InvalidArgument, quoted

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTH_NUMBERS = {name[:size]: n for n, name in enumerate(_MONTHS, 1) for size in (3, 9)} | {"sept": 9}
DAYS_AGO = {"today": 0, "今天": 0, "今日": 0, "yesterday": 1, "昨天": 1, "昨日": 1, "前天": 2}
REPUBLIC_EPOCH = 1911
FIRST_YEAR = 1900

_MONTH = rf"(?P<month>{'|'.join(sorted(MONTH_NUMBERS, key=len, reverse=True))})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>[0-9]{1,2})(?![0-9])"
_YEAR = r"(?P<year>[0-9]{4})"
_MONTH_AND_DAY = rf" ?[-/.年] ?(?P<month>[0-9]{{1,2}}) ?[-/.月] ?{_DAY}"
_YEAR_FIRST = re.compile(_YEAR + _MONTH_AND_DAY)
_DATES = [
    re.compile(pattern)
    for pattern in (
        _YEAR_FIRST.pattern,
        _YEAR + r"(?P<month>[0-9]{2})(?P<day>[0-9]{2})(?![0-9])",
        r"(?:中[華华])?民[國国] ?(?P<republic>[0-9]{1,3})" + _MONTH_AND_DAY,
        r"(?P<republic>1[0-9]{2})" + _MONTH_AND_DAY,
        rf"{_WEEKDAY}{_DAY}(?:st|nd|rd|th|\.)?[- ]?{_MONTH}[-, ]*{_YEAR}(?![0-9])",
        rf"{_WEEKDAY}{_MONTH} ?{_DAY}(?:st|nd|rd|th)?[, ]+{_YEAR}(?![0-9])",
        r"(?P<first>[0-9]{1,2})[-/.](?P<second>[0-9]{1,2})[-/.](?P<year>[0-9]{4}|[0-9]{2})(?![0-9])",
    )
]
_TIME = re.compile(
    r"(?P<part>上午|早上|凌晨|中午|下午|晚上)? ?(?P<hour>[0-9]{1,2})"
    r"(?::(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2})(?:[.,][0-9]+)?)?"
    r"|[时時点點](?:(?P<fen>[0-9]{1,2})分?(?:(?P<miao>[0-9]{1,2})秒)?)?|(?= ?[ap]\.?m))"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
)


@dataclass(frozen=True, slots=True)
class Written:
    """Either `day` or `days_ago` is given."""

    day: date | None
    days_ago: int
    clock: time | None
    zone: str


def read_written(text: str) -> Written:
    if match := _YEAR_FIRST.fullmatch(text):  # nearly every question
        return Written(_day(match, text), 0, None, "")
    folded = " ".join(unicodedata.normalize("NFKC", text[:200]).lower().split())
    word = next((word for word in DAYS_AGO if folded.startswith(word)), None)
    day, rest = (None, folded[len(word) :]) if word else _read_date(folded, text)
    rest = re.sub(r"^(?: ?[日号號])?(?:t(?=[0-9])|,? ?(?:at )?)", "", rest)
    clock = None
    if parts := _TIME.match(rest):
        clock, rest = _clock(parts, text), rest[parts.end() :]
    zone = rest.strip(" ,()[]")
    if len(text) > 200 or zone[:1].isdigit() or (clock is None and rest[:1] == "-"):
        raise _unreadable(text)
    return Written(day, DAYS_AGO[word] if word else 0, clock, zone)


def _read_date(folded: str, text: str) -> tuple[date, str]:
    if not (match := next(filter(None, (pattern.match(folded) for pattern in _DATES)), None)):
        raise _unreadable(text)
    return _day(match, text), folded[match.end() :]


def _day(match: re.Match[str], text: str) -> date:
    parts = match.groupdict()
    year = int(parts["republic"]) + REPUBLIC_EPOCH if "republic" in parts else int(parts["year"])
    if "first" in parts:
        month, day = _month_and_day(int(parts["first"]), int(parts["second"]), parts["year"], text)
    else:
        month, day = MONTH_NUMBERS.get(parts["month"]) or int(parts["month"]), int(parts["day"])
    if year < FIRST_YEAR:
        raise InvalidArgument(f"{quoted(text)} is before {FIRST_YEAR}. Check the year.")
    try:
        return date(year, month, day)
    except ValueError:
        raise InvalidArgument(f"{quoted(text)} is not a day of the calendar. Check the day and month.") from None


def _month_and_day(first: int, second: int, year: str, text: str) -> tuple[int, int]:
    if len(year) == 2:
        raise AmbiguousDate(f"Any part of {quoted(text)} could be the year. Write it as YYYY-MM-DD.")
    if first != second and 1 <= first <= 12 and 1 <= second <= 12:
        readings = f"{year}-{second:02}-{first:02} or {year}-{first:02}-{second:02}"
        raise AmbiguousDate(f"{quoted(text)} can be {readings}. Pass one of those.")
    return (second, first) if first > 12 else (first, second)


def _clock(parts: re.Match[str], text: str) -> time:
    hour = int(parts["hour"])
    if parts["half"] == "p" or parts["part"] in ("下午", "晚上") or (parts["part"] == "中午" and hour < 3):
        if parts["part"] == "晚上" and hour == 12:
            raise AmbiguousDate(f"{quoted(text)} can be the start or the end of the day. Use a 24-hour time.")
        hour += 12 * (hour < 12)
    elif hour == 12 and (parts["half"] == "a" or parts["part"] in ("凌晨", "上午")):
        hour = 0
    try:
        return time(hour, int(parts["minute"] or parts["fen"] or 0), int(parts["second"] or parts["miao"] or 0))
    except ValueError:
        raise InvalidArgument(f"{quoted(text)} has no real time of day. Use 00:00 to 23:59.") from None


def _unreadable(text: str) -> InvalidArgument:
    return InvalidArgument(
        f"{quoted(text)} is not one day or moment. Write 2024-03-05, 2024-03-05 14:30, today, yesterday or now."
    )
