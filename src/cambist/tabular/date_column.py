"""Dates and times as files have them. The day order is decided for a whole column."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache, lru_cache

from cambist.model.errors import AmbiguousDate, CambistError, InvalidArgument, quoted
from cambist.model.legs import Notice
from cambist.model.moments import DAY, from_epoch
from cambist.parse.dates import MONTH_NUMBERS, read_written
from cambist.parse.zones import parse_zone
from cambist.tabular.sheet import Column
from cambist.tabular.vocabulary import bracketed

ORDERS = ("dmy", "mdy", "ymd")
_ORDER_NAMES = {order: order for order in ORDERS} | {"dayfirst": "dmy", "monthfirst": "mdy", "yearfirst": "ymd"}

_CLOCK = re.compile(r"[ T][0-9][0-9]?:[0-9][0-9].*")
_WHOLE_CLOCK = re.compile(r"(?:[上下中]午 ?)?(?<![0-9])[0-9][0-9]?:[0-9][0-9].*")
_NUMERIC = re.compile(r"(?:[a-z]{2,9}[.,]* )?([0-9]{1,2})([-/.]) ?([0-9]{1,2})[-/.] ?([0-9]{4}|[0-9]{2})(?![0-9])")
_NAMED = re.compile(
    r"([0-9]{1,2})(?:er|\.)?[- /]*(?:de )?([^\W\d]{3,12})\.?[- /,]*(?:de )?([0-9]{4}|[0-9]{2})(?![0-9:])"
)
_MONTH_ONLY = re.compile(
    r"(?P<year>[0-9]{4}) ?[-/年] ?(?P<month>[0-9]{1,2})月?|(?P<name>[^\W\d]+)\.?[- ](?P<of>[0-9]{4})"
)
_WEEKDAY = re.compile(r" ?(?:\((?:星期|[周週])?[一二三四五六日天]\)|(?:星期|[周週])[一二三四五六日天]|[上下中]午$)")
_SERIAL = re.compile(r"([2-6][0-9]{4}(?:[.,][0-9]+)?)( [0-9][0-9]?:[0-9][0-9].*)?")
_SERIAL_WITH_TIME = re.compile(r"\s*[2-6][0-9]{4}[.,]0*[1-9]")
_IN_ZONE = re.compile(r"(.+) \[([^\[\]]+)\]")
_EPOCH = re.compile(r"(1[0-9]{9})(?:[0-9]{3}|\.[0-9]+)?")
_REPUBLIC = re.compile(r"0?(1[0-9]{2})([01][0-9])([0-3][0-9])(?![0-9])")
_OF_REPUBLIC = re.compile(
    r"\W*(?:(?:中[華华])?民[國国]|[01][0-9]{2}[-/.年][0-9]|0?1[0-9]{2}[01][0-9][0-3][0-9](?![0-9]))"
)
_EARLY_REPUBLIC = re.compile(
    r"0?([0-9]{2})(?:[-/.年] ?([0-9]{1,2})[-/.月] ?([0-9]{1,2})|([01][0-9])([0-3][0-9]))(?![0-9])"
)
_LOCALES = ("de", "fr", "es", "it", "nl", "pt", "sv", "da", "pl")
# A summer name is one offset. People write the winter name all year, so that is the place. CST and IST are several.
_ABBREVIATIONS = {
    "cest": "+02:00",
    "mesz": "+02:00",
    "mez": "CET",
    "eest": "+03:00",
    "bst": "+01:00",
    "edt": "-04:00",
    "est": "America/New_York",
    "pdt": "-07:00",
    "pst": "America/Los_Angeles",
    "mdt": "-06:00",
    "cdt": "-05:00",
    "jst": "+09:00",
    "kst": "+09:00",
    "hkt": "+08:00",
    "sgt": "+08:00",
    "aest": "+10:00",
    "aedt": "+11:00",
}


def days_of(cells: Column) -> Column:
    """Without their times, a million stamps are a few thousand texts."""
    text = "\n".join(cells)
    if ":" not in text:
        return cells
    days = _CLOCK.sub("", text).split("\n")
    return days if len(days) == len(cells) else [_CLOCK.sub("", cell) for cell in cells]


def clock_of(cell: str) -> str:
    """The time in a cell, with whatever follows it."""
    return found[0] if (found := _WHOLE_CLOCK.search(cell)) else ""


def zone_in(header: str) -> str | None:
    """As in `UTC_Time` and `Date (UTC+8)`."""
    for text in (*bracketed(header), *re.findall(r"(?i)(?<![a-z])(?:utc|gmt)(?: ?[-+][0-9:]+)?(?![a-z])", header)):
        with suppress(InvalidArgument):
            parse_zone(zone := _ABBREVIATIONS.get(text.lower(), text))
            return zone
    return None


def in_zone(stamp: str, zone: str) -> str:
    """With the zone of its column, which `DateColumn` puts after any zone that the stamp has itself."""
    return f"{stamp.strip()} [{zone.strip()}]" if zone and zone.strip() and stamp.strip() else stamp


@lru_cache(1024)
def is_zone(text: str) -> bool:
    with suppress(InvalidArgument):
        return bool(text.strip() and parse_zone(_ABBREVIATIONS.get(text.strip().lower(), text)))
    return False


def parse_order(text: str | None) -> str | None:
    if not (name := re.sub(r"[^a-z]", "", (text or "").lower())):
        return None
    if order := _ORDER_NAMES.get(name) or _ORDER_NAMES.get(re.sub(r"(.)\1+", r"\1", name)):
        return order
    raise InvalidArgument(f"date_order {quoted(text or '')} is unknown. Use dmy, mdy or ymd.")


class DateColumn:
    """Rewrites a column's cells the way that `on` is written."""

    def __init__(self, today: date, order: str | None = None, *, months: bool = False) -> None:
        self.order = order
        self.notices: list[Notice] = []
        self._today = today
        self.months = months
        """Whether a month alone stands for its first day."""
        self._of_republic = self._has_times = False

    def decide(self, cells: Iterable[str]) -> None:
        """Take the one order that makes sense of the cells, unless it was given."""
        cells = list(cells)
        # Among serial days with times, a whole one is midnight. Beside the year 113, 99 is 2010.
        self._has_times = any(map(_SERIAL_WITH_TIME.match, cells))
        self._of_republic = self.order in (None, "ymd") and any(map(_OF_REPUBLIC.match, cells))
        if self.order:
            return
        found = {parts[0]: parts for cell in cells if (parts := _NUMERIC.match(self._with_era(_folded(cell))))}
        days = {text: {order: self._day(parts, order) for order in ORDERS} for text, parts in sorted(found.items())}
        if not (days := {text: readings for text, readings in days.items() if any(readings.values())}):
            return
        fitting = [order for order in ORDERS if all(readings[order] for readings in days.values())]
        if not fitting:
            raise AmbiguousDate(f"The dates are in more than one order: {_examples(days)}. {_PASS_ORDER}")
        self.order = fitting[0]
        if self.order == "ymd" and (old := next((text for text in days if text.startswith("9")), None)):
            message = f"{old} is read as {days[old]['ymd']}. If the years are the Republic's, write 民國{old}."
            self.notices.append(Notice("year_assumed", message))
        if not (text := next((t for t, readings in days.items() if len({readings[o] for o in fitting}) > 1), None)):
            return
        if self.order == "dmy" and all(parts[2] == "." for parts in found.values()):
            message = f"Dates with points are read day first: {text} is {days[text]['dmy']}. If not, pass date_order."
            self.notices.append(Notice("date_order_assumed", message))
            return
        choices = " or ".join(f"{days[text][order]} (date_order={order})" for order in fitting)
        raise AmbiguousDate(f"{quoted(text)} can be {choices}, and no other row shows which. Pass date_order.")

    def spelled(self, cell: str) -> str:
        if not (parts := cell.endswith("]") and _IN_ZONE.fullmatch(cell)):
            return self._spelled(cell)
        text, zone = self._spelled(parts[1]), parts[2]
        return text if read_written(text).zone else f"{text} [{_ABBREVIATIONS.get(zone.lower(), zone)}]"

    def _with_era(self, text: str) -> str:
        if self._of_republic and (parts := _EARLY_REPUBLIC.match(text)):
            return f"民國{'/'.join(filter(None, parts.groups()))}{text[parts.end() :]}"
        return text

    def _spelled(self, cell: str) -> str:
        text = self._with_era(_WEEKDAY.sub("", _folded(cell)))
        if not any(map(str.isdigit, text)):  # `today` in a file is not the day on which it is read.
            raise InvalidArgument(f"{quoted(cell.strip())} is not a date. Correct it." if text else _NO_DATE)
        head, _, zone = text.rpartition(" ")
        text = f"{head} {_ABBREVIATIONS[zone]}" if zone in _ABBREVIATIONS else text
        if parts := _NUMERIC.match(text):
            if day := self._day(parts, self.order or "dmy"):
                return f"{day}{text[parts.end() :]}"
            raise InvalidArgument(f"{quoted(cell.strip())} is no day in the order {self.order or 'dmy'}. Correct it.")
        if (parts := _NAMED.match(text)) and (month := _month_number(parts[2])):
            return f"{self._year(parts[3])}-{month}-{parts[1]}{text[parts.end() :]}"
        if self.months and (parts := _MONTH_ONLY.fullmatch(text)):
            return f"{parts['year'] or parts['of']}-{parts['month'] or _month_number(parts['name'])}-1"
        return _counted(text, self._has_times)

    def day(self, cell: str) -> date:
        written = read_written(self.spelled(_CLOCK.sub("", cell)))
        if written.day is None or written.zone:
            raise InvalidArgument(f"{quoted(cell.strip())} is not one day. Write it like 2024-03-05.")
        return written.day

    def _day(self, parts: re.Match[str], order: str) -> date | None:
        if len(parts[4]) == 4 and order == "ymd":
            return None
        field = dict(zip(order, parts.group(1, 3, 4), strict=True))
        year = self._year(field["y"])
        with suppress(ValueError):
            return date(year, int(field["m"]), int(field["d"])) if len(field["y"]) == 4 or year >= 1990 else None
        return None

    def _year(self, text: str) -> int:
        year = int(text)
        return year if len(text) == 4 else year + (2000 if 2000 + year <= self._today.year + 1 else 1900)


_NO_DATE = "The row has no date. Fill it in."
_PASS_ORDER = "Correct the file, or pass date_order to leave the others unpriced."
_ANY_ORDER = [DateColumn(date(2060, 1, 1), order, months=True) for order in ORDERS]


@lru_cache(4096)
def is_date(cell: str, *, or_count: bool = False) -> bool:
    """`or_count` also takes bare numbers for dates: serial days, epoch seconds, 20240305."""
    if len(cell) > 80 or (not or_count and re.fullmatch(r"\s*[0-9]*[.,]?[0-9]*\s*", cell)):
        return False
    for stamps in _ANY_ORDER if any(map(str.isdigit, cell)) else ():
        with suppress(CambistError):
            return read_written(stamps.spelled(_CLOCK.sub("", cell))).day is not None
    return False


def _folded(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell[:200]).lower().split()).lstrip("='").strip('"')


def _counted(text: str, has_times: bool) -> str:
    """A date that is written as one number."""
    if parts := _SERIAL.fullmatch(text):
        seconds = round(Decimal(parts[1].replace(",", ".")) * DAY)
        moment = datetime.fromisoformat("1899-12-30") + timedelta(seconds=seconds)
        if parts[2]:
            return f"{moment.date()}{parts[2]}"
        return str(moment if has_times or seconds % DAY else moment.date())
    if parts := _EPOCH.fullmatch(text):
        return from_epoch(int(parts[1])).isoformat()
    if parts := _REPUBLIC.match(text):
        return "/".join(parts.groups()) + text[parts.end() :]
    return re.sub(r"^([0-9]{8})[ t]?([0-9]{2})([0-9]{2})([0-9]{2})(?![0-9])", r"\1 \2:\3:\4", text)


def _examples(days: dict[str, dict[str, date | None]]) -> str:
    by_orders = {" or ".join(filter(readings.get, ORDERS)): text for text, readings in days.items()}
    return ", ".join(f"{quoted(text)} is {orders}" for orders, text in sorted(by_orders.items()))


def _month_number(name: str) -> int | None:
    return MONTH_NUMBERS.get(name) or _foreign_months().get(name)


@cache
def _foreign_months() -> dict[str, int]:
    from babel.dates import get_month_names

    wide = {name.lower(): n for locale in _LOCALES for n, name in get_month_names("wide", locale=locale).items()}
    short = {name: n for locale in _LOCALES for n, name in get_month_names("abbreviated", locale=locale).items()}
    return wide | {name.lower().rstrip("."): n for name, n in short.items()} | {"mär": 3, "mrz": 3}
