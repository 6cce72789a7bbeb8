"""Gives each row its date, time and zone, and keeps one `DatedAsset` for all the rows that write them alike."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache, partial
from operator import getitem
from typing import NamedTuple, TypeVar

from cambist.fairness.callers import current_caller
from cambist.fairness.held_rates import RATES_EACH
from cambist.model.arguments import argument
from cambist.model.errors import CambistError, InvalidArgument, TooLarge
from cambist.parse.dates import WrittenDate
from cambist.parse.moments import in_callers_zone
from cambist.parse.zones import is_utc, is_zone
from cambist.tabular import vocabulary as terms
from cambist.tabular.date_column import DateColumn, time_in, without_times
from cambist.tabular.entry import DatedAsset
from cambist.tabular.formats.sheet import Chunk
from cambist.tabular.layout import Layout
from cambist.tabular.partial_dates import PartialDates
from cambist.tabular.table import Table

Label = tuple[str, str, str]
"""A zone, an asset and a unit, as they are written."""

K = TypeVar("K")
V = TypeVar("V")

_MOST_DATED_ASSETS = 500_000
_IN_UTC = re.compile(r"(?i)(?:z|utc|gmt|[-+]00:?(?:00)?)\W*$")
_MINUTES = re.compile(r"(?<=[0-9]:)([0-9]{2})(?::[0-9]{2}(?:[.,][0-9]+)?)?")


class Texts(NamedTuple):
    """How the rows of a chunk write the date and the label of one term."""

    dates: Sequence[str]
    labels: Iterable[Label]


class DatedAssets:
    """One `DatedAsset` for each date and label as they are written."""

    def __init__(self) -> None:
        self.found: list[tuple[str, str, DatedAsset]] = []
        """Each with the texts of its date and its zone, in the order of the file."""
        add = partial(_add, self.found, _MOST_DATED_ASSETS if current_caller() is None else RATES_EACH)
        # A small table for each label stays in the processor's cache, unlike one for all.
        self._by_label = _Made[Label, dict[str, DatedAsset]](lambda label: _Made(partial(add, label)))

    def of(self, texts: Texts) -> list[DatedAsset]:
        """Return each row's."""
        return list(map(getitem, map(self._by_label.__getitem__, texts.labels), texts.dates))

    def of_row(self, when: str, label: Label) -> DatedAsset:
        """Return one row's."""
        return self._by_label[label][when]


def _add(found: list[tuple[str, str, DatedAsset]], most: int, label: Label, when: str) -> DatedAsset:
    if len(found) == most:
        raise TooLarge(f"The file needs over {most:,} rates. Split it, or pass {argument('method', 'daily_close')}.")
    zone, asset, unit = label
    found.append((str(when), str(zone), made := DatedAsset(asset.strip(), str(unit))))
    return made


class _Made(dict[K, V]):
    """A dict that makes what it lacks."""

    def __init__(self, make: Callable[[K], V]) -> None:
        self._make = make

    def __missing__(self, key: K) -> V:
        self[key] = value = self._make(key)
        return value


class RowDates:
    """The dates of one table. Take `texts` from every chunk, let `partial` decide their style, then `complete` each.

    Args:
        dated: Whether every row needs a date. If not, its date is still read where that is possible.
        period: The first and the last day of the rows to keep.
        timezone: The caller's, on whose day a time in UTC falls.
        by_day: Whether that day chooses the rate too. Otherwise a row keeps the fixing that stood at its moment.
    """

    def __init__(
        self,
        table: Table,
        layout: Layout,
        column: DateColumn,
        *,
        dated: bool,
        period: tuple[date, date] | None,
        timezone: str | None,
        by_day: bool,
    ) -> None:
        self.column, self.partial = column, PartialDates(column, table.titles, period, layout.reading.get("year"))
        self._layout, self._dated, self._period, self._by_day = layout, dated, period, by_day
        self._timezone = timezone if timezone and not is_utc(timezone) else None
        self._read = lru_cache(8192)(self._read_date)  # Each date comes once for each asset.
        self._says_total = lru_cache(4096)(partial(terms.says_total, strictly=True))

    def texts(
        self, chunk: Chunk, labels: Sequence[tuple[Sequence[str], Sequence[str]]], keeps_time: Callable[[str], bool]
    ) -> Iterator[Texts]:
        """Yield the rows' texts for each column of assets and units. Only a label that `keeps_time` gets its time."""
        layout = self._layout
        cells, zones = chunk.column(layout.date), chunk.column(layout.zone)
        if layout.date_parts:
            cells = list(map(_from_parts, zip(*map(chunk.column, layout.date_parts), strict=True)))
        days = without_times(cells)
        if not self._dated or (days is cells and layout.time is None and layout.zone is None):
            yield from (Texts(days, zip(zones, assets, units, strict=True)) for assets, units in labels)
            return
        stamps = cells if layout.time is None else list(map(_with_time, cells, chunk.column(layout.time)))
        if self._timezone:
            days = list(map(self._day_or_quarter_hour, days, stamps, zones))
        # A currency needs no zone, so a wrong one must not spoil its row.
        day_zones = zones if layout.zone is None else [zone if is_zone(zone) else "" for zone in zones]
        for assets, units in labels:
            distinct = set(zip(assets, units, strict=True))
            timed = {(asset, unit) for asset, unit in distinct if keeps_time(unit or asset)}
            own_dates, own_zones = (stamps, zones) if timed else (days, day_zones)
            if 0 < len(timed) < len(distinct):
                are_timed = list(map(timed.__contains__, zip(assets, units, strict=True)))
                own_dates = [stamps[n] if is_timed else days[n] for n, is_timed in enumerate(are_timed)]
                own_zones = [zones[n] if is_timed else day_zones[n] for n, is_timed in enumerate(are_timed)]
            yield Texts(own_dates, zip(own_zones, assets, units, strict=True))

    def complete(self, dated_asset: DatedAsset, date_text: str, zone: str) -> None:
        """Give a `DatedAsset` its date or a problem, and mark it if it is outside the period."""
        found = self._read(date_text, zone)
        if isinstance(found, tuple):
            dated_asset.when, dated_asset.day = found
        elif self._dated:
            dated_asset.problem = found
        if not dated_asset.problem and self._says_total(dated_asset.asset):
            dated_asset.when = dated_asset.day = None
            dated_asset.problem = InvalidArgument("The row names no asset. Fill it in.")
        day = dated_asset.day
        if day and self._period and not self._period[0] <= day <= self._period[1]:
            dated_asset.is_outside_period = not dated_asset.skipped
            dated_asset.skipped = dated_asset.skipped or f"It is dated outside {argument('period')}."

    def _read_date(self, text: str, zone: str) -> tuple[WrittenDate, date | None] | CambistError:
        """Return the date that chooses a row's rate and the day to which the row belongs, or why it has neither."""
        try:
            written = self.partial.read(text)
            written = written._replace(zone=zone.strip()) if zone and not written.zone else written
            local = self._in_callers_zone(written)
        except CambistError as error:
            return error.with_traceback(None)
        return local if self._by_day else written, local.day

    def _in_callers_zone(self, written: WrittenDate) -> WrittenDate:
        if not self._timezone:
            return written
        stamp = written if written.zone else written._replace(zone=self._layout.header_zone or "")
        return local if (local := in_callers_zone(stamp, self._timezone)) is not stamp else written

    def _day_or_quarter_hour(self, day: str, stamp: str, zone: str) -> str:
        """Keep enough of a time in UTC to tell the caller's day. Every zone's day starts on a quarter of an hour."""
        if day == stamp or not (_IN_UTC.search(stamp) or is_utc(zone or self._layout.header_zone or "")):
            return day
        return _MINUTES.sub(lambda found: f"{int(found[1]) // 15 * 15:02}", stamp, count=1)


def _from_parts(parts: Sequence[str]) -> str:
    """Join a year, month and day with the characters that leave no doubt of their order."""
    numbers = [part.strip().removesuffix(".0").rstrip("年月日") for part in parts]
    return "".join(number + mark for number, mark in zip(numbers, "年月日"[-len(parts) :], strict=True) if number)


def _with_time(cell: str, time: str) -> str:
    return cell if time_in(cell) else f"{cell.strip()} {time_in(time)}".strip()
