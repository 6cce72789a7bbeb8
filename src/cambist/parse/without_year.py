"""Finds the year of a day or a period that is said without one: `March 15th`, `November`, `Q3`, `3月5日`."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from cambist.model.errors import AmbiguousDate, quoted
from cambist.parse.calendar_periods import Days, calendar_period
from cambist.parse.dates import MONTH_NUMBERS, read_date

_MONTH = rf"(?:{'|'.join(sorted(MONTH_NUMBERS, key=len, reverse=True))})\b\.?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th)?\b"
DAY_WITHOUT_YEAR = re.compile(
    rf"(?:(?P<english>{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH})|[0-9]{{1,2}}月[0-9]{{1,2}}[日号號])"
    # Any other number after it may be a year.
    r"(?=$|,? at |,? ?[0-9]{1,2}(?::|[点點时時]| ?[ap]m)|[^0-9]*$|的?[上下中早晚凌])"
)
"""A pattern for the start of a lower-case text."""
PERIOD_WITHOUT_YEAR = re.compile(
    rf"(?P<last>last )?(?P<english>{_MONTH}|q[1-4]|h[12])"
    r"|[0-9]{1,2}月份?|第?[1-4一二三四]季度|第[1-4一二三四]季|[上下]半年"
)
"""A pattern for the whole of one."""
# So soon after a day, "last" may as well mean that of the year before.
_JUST_PAST = timedelta(days=31)
# The speaker's date may be ahead of ours.
_NEARLY_BEGUN = timedelta(days=2)


def latest(days_in: Callable[[int], Days], today: date, text: str, *, says_last: bool = False) -> Days:
    """Return the latest of a yearly day or period that has begun, since only the past has prices."""
    year = today.year + 1
    while (days := days_in(year))[0] > today + _NEARLY_BEGUN:
        year -= 1
    if days[0] > today and says_last:
        return days_in(year - 1)
    if days[0] > today or (says_last and today - days[1] < _JUST_PAST):
        either = (str(first) if first == last else f"{first}..{last}" for first, last in (days, days_in(year - 1)))
        raise AmbiguousDate(f"{quoted(text)} can be {' or '.join(either)}. Pass one of those.")
    return days


def day_without_year(parts: re.Match[str], today: date) -> date:
    """Return the day that `DAY_WITHOUT_YEAR` matched."""
    # A leap year has every day.
    written = read_date(f"{parts[0]} 2000" if parts["english"] else f"2000年{parts[0]}").day or today

    def days_in(year: int) -> Days:
        if (written.month, written.day) == (2, 29):
            raise AmbiguousDate(f"{quoted(parts[0])} is not in every year. Pass it with its year.")
        return written.replace(year=year), written.replace(year=year)

    return latest(days_in, today, parts[0])[0]


def period_without_year(text: str, today: date) -> Days | None:
    """Return the first and last day of a month, a quarter or a half that has no year. None for any other text."""
    if not (parts := PERIOD_WITHOUT_YEAR.fullmatch(text)):
        return None

    def days_in(year: int) -> Days | None:
        return calendar_period(f"{parts['english']} {year}" if parts["english"] else f"{year}年{text}")

    if not (this_year := days_in(today.year)):
        return None
    return latest(lambda year: days_in(year) or this_year, today, text, says_last=bool(parts["last"]))
