"""Reads the names of weeks, months, quarters, halves and years: `2025-Q1`, `last month`, `去年3月`."""

import re
from calendar import monthrange
from datetime import date, timedelta

from cambist.model.errors import InvalidArgument, quoted
from cambist.parse.dates import FIRST_YEAR, REPUBLIC_EPOCH, lower_case, read_month

Days = tuple[date, date]

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}

_YEAR = r"(?P<year>[0-9]{4})"
_PARTS = [
    (re.compile(pattern), months)
    for pattern, months in (
        (rf"{_YEAR}(?:年度?|年全年)?", 12),
        (rf"{_YEAR}[-/ 年]?h(?P<n>[12])", 6),
        (rf"h(?P<n>[12])[-/ ]?{_YEAR}", 6),
        (rf"{_YEAR}年?(?P<n>[上下])半年", 6),
        (rf"{_YEAR}[-/ 年]?q(?P<n>[1-4])", 3),
        (rf"q(?P<n>[1-4])[-/ ]?{_YEAR}", 3),
        (rf"{_YEAR}年第?(?P<n>[1-4一二三四])季度?", 3),
    )
]
_ORDINALS = {"一": 1, "二": 2, "三": 3, "四": 4, "上": 1, "下": 2}
# Nobody asks for the last 113 years.
_REPUBLIC_YEAR = re.compile(r"^(?:(?:中[華华])?民[國国] ?([0-9]{1,3})|(1[0-9]{2})) ?年")

_CHINESE_UNITS = {"week": ("周", "週", "星期", "礼拜", "禮拜"), "month": ("月",), "quarter": ("季", "季度")}
_CHINESE_STEPS = {0: ("本", "这", "這"), 1: ("上", "上1", "上一"), 2: ("上上",)}
_ENGLISH_STEPS = {"this": 0, "current": 0, "last": 1, "previous": 1, "prior": 1}
RELATIVE_PERIODS = {
    **{f"{word} {unit}": (unit, n) for word, n in _ENGLISH_STEPS.items() for unit in ("week", *MONTHS_IN)},
    **{
        f"{word}{measure}{name}": (unit, n)
        for unit, names in _CHINESE_UNITS.items()
        for name in names
        for n, words in _CHINESE_STEPS.items()
        for word in words
        for measure in ("", "个", "個")
    },
    **dict.fromkeys(("今年", "本年", "本年度"), ("year", 0)),
    **dict.fromkeys(("去年", "上年", "上年度", "上1年"), ("year", 1)),
    "前年": ("year", 2),
}
"""Each name's unit, and how many of those it lies before the present one."""

_NAMES = "|".join(
    sorted((name for name, (unit, _) in RELATIVE_PERIODS.items() if unit in ("month", "year")), key=len, reverse=True)
)
_LEADING_NAME = rf"({_NAMES})的?(?=.)"
_TRAILING_YEAR = r"(.+?),?(?: of)? ((?:this|last) year)(.*)"


def calendar_period(text: str) -> Days | None:
    """Return the first and last day of a month, a quarter, a half or a year. None if the text is none of those."""
    text = _REPUBLIC_YEAR.sub(lambda year: f"{int(year[1] or year[2]) + REPUBLIC_EPOCH}年", lower_case(text))
    if month := read_month(text.removesuffix("份")):
        return _months(_checked(month[0], text), month[1], 1)
    for pattern, months in _PARTS:
        if parts := pattern.fullmatch(text):
            place = parts.groupdict().get("n", "1")
            year = _checked(int(parts["year"]), text)
            return _months(year, ((_ORDINALS.get(place) or int(place)) - 1) * months + 1, months)
    return None


def relative_period(text: str, today: date) -> Days | None:
    """Return the first and last day of a period such as `last week` or `Q1 this year`. None for any other text."""
    if text in RELATIVE_PERIODS:
        return period_before(today, *RELATIVE_PERIODS[text])
    dated = with_year(text, today)
    return calendar_period(dated) if dated != text else None


def with_year(text: str, today: date) -> str:
    """Put the year or month in digits where a longer text has it in words: `去年3月5日`, `March last year`."""
    if parts := re.fullmatch(_TRAILING_YEAR, text):
        return f"{parts[1]} {period_before(today, *RELATIVE_PERIODS[parts[2]])[0].year}{parts[3]}"
    if (parts := re.match(_LEADING_NAME, text)) and not text.isascii():
        unit, count = RELATIVE_PERIODS[parts[1]]
        first = period_before(today, unit, count)[0]
        return f"{first.year}年{f'{first.month}月' if unit == 'month' else ''}{text[parts.end() :]}"
    return text


def period_before(today: date, unit: str, count: int) -> Days:
    """Return the ends of the week, month, quarter or year that lies `count` before today's. Weeks begin on Monday."""
    if unit == "week":
        monday = today - timedelta(days=today.weekday(), weeks=count)
        return monday, monday + timedelta(days=6)
    size = MONTHS_IN[unit]
    year, month = divmod(((12 * today.year + today.month - 1) // size - count) * size, 12)
    return _months(year, month + 1, size)


def day_before(today: date, count: int, unit: str, text: str) -> date:
    """Go back so many days, weeks, months, quarters or years. A month that lacks today's number gives its last day."""
    if unit not in MONTHS_IN:
        day = date.fromordinal(max(1, today.toordinal() - count * (7 if unit == "week" else 1)))
        _checked(day.year, text)
        return day
    year, month = divmod(12 * today.year + today.month - 1 - count * MONTHS_IN[unit], 12)
    return date(_checked(year, text), month + 1, min(today.day, monthrange(year, month + 1)[1]))


def _months(year: int, first: int, count: int) -> Days:
    last = first + count - 1
    return date(year, first, 1), date(year, last, monthrange(year, last)[1])


def _checked(year: int, text: str) -> int:
    if year < FIRST_YEAR:
        raise InvalidArgument(f"{quoted(text)} reaches back before {FIRST_YEAR}. Ask for a later period.")
    return year
