"""Reads a table of transactions as `Entry` rows, in two passes, so that no file is held in memory.

The first pass finds what only whole columns show, and the dates and assets that occur. The second yields the rows.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from decimal import MAX_PREC, ROUND_HALF_UP, Context, localcontext
from functools import partial
from itertools import count
from typing import BinaryIO

from cambist.model.arguments import EntryOptions, argument
from cambist.model.errors import CambistError, InvalidArgument, TooLarge, quoted
from cambist.model.legs import Notice
from cambist.model.valuation import Reading
from cambist.parse.amounts import POINT
from cambist.parse.labels import is_known
from cambist.parse.zones import is_zone
from cambist.tabular.amount_column import parse_mark
from cambist.tabular.date_column import DateColumn, time_in, without_times
from cambist.tabular.entry import DatedAsset, Entry, Status
from cambist.tabular.input_file import file_changed
from cambist.tabular.layout import find_layout, header_score
from cambist.tabular.row_amounts import RowAmounts
from cambist.tabular.sheet import Chunk, Row, letters
from cambist.tabular.table import find_table
from cambist.tabular.total_rows import TotalRows
from cambist.tabular.vocabulary import says_total

EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)
"""Sums and products keep every digit in it."""

_MOST_DATED_ASSETS = 500_000
_NEUTRAL = "It is marked as neither income nor expense, so it is not in the total."


class _DatedAssets(dict[tuple[str, str, str, str], DatedAsset]):
    """One `DatedAsset` for each date, zone, asset and unit as they are written."""

    def __missing__(self, texts: tuple[str, str, str, str]) -> DatedAsset:
        if len(self) == _MOST_DATED_ASSETS:
            closes = argument("method", "daily_close")
            raise TooLarge(f"The file needs over {_MOST_DATED_ASSETS:,} rates. Split it, or pass {closes}.")
        # With one copy of each text, a look-up compares with memory that is at hand.
        when, zone, asset, unit = (sys.intern(str(text)) for text in texts)
        return self.setdefault((when, zone, asset, unit), DatedAsset(asset.strip(), unit))


class EntryReader:
    """Finds the table in a file and reads it. Run through `first_pass`, then `entries`.

    Args:
        dated: Whether the rows' dates are read.
        months: Whether a month may stand for a date.
    """

    def __init__(self, file: BinaryIO, options: EntryOptions, today: date, *, dated: bool, months: bool) -> None:
        mark = parse_mark(options.decimal_mark)
        self._dates = DateColumn(today, options.date_order, months=months)
        self.table = find_table(file, options.sheet, partial(header_score, options), options.encoding)
        self.layout = find_layout(self.table, options, dated=dated)
        self.amounts = RowAmounts(self.table, self.layout, mark)
        self.width = max([self.table.width, *map(len, self.table.top)])
        self.last_row = 0
        self.dated_assets: list[DatedAsset] = []
        """Each one that occurs, after the first pass."""
        self._dated, self._has_base = dated, bool((options.base or "").strip())
        self._totals = TotalRows(self.table, self.layout, dated=dated)
        self._by_chunk: list[list[DatedAsset]] = []
        self._doubtful: set[DatedAsset] = set()
        """Those without a readable date or a known asset, whose rows may be totals or remarks."""
        self._notices: list[Notice] = []

    def first_pass(self, is_currency: Callable[[str], bool], keeps_time: Callable[[str], bool]) -> Iterator[int]:
        """Scan the file, yielding the number of the last row of each chunk.

        Both tests are given an asset's label. Where `keeps_time` says no, the rows of a day share a `DatedAsset`.
        """
        found = _DatedAssets()
        for chunk in self._chunks(self.table.width):
            self.width, self.last_row = max(self.width, len(chunk.rows[0])), chunk.first + len(chunk.rows) - 1
            assets, units = chunk.column(self.layout.asset), self.amounts.scan(chunk)
            dates, zones = self._dates_and_zones(chunk, assets, units, keeps_time)
            self._by_chunk.append([found[texts] for texts in zip(dates, zones, assets, units, strict=True)])
            yield self.last_row
        self.dated_assets = list(found.values())
        date_texts = {text for text, *_ in found}
        self._dates.decide(date_texts)
        for (text, zone, *_), dated_asset in found.items():
            self._complete(dated_asset, text, zone)
        labels = {each.unit or each.asset for each in self.dated_assets} - {""}
        self._notices += self.amounts.decide_mark(
            lambda: not all(map(is_currency, labels)),
            has_dotted_dates=any(text.count(".") == 2 for text in date_texts),
        )

    def entries(self) -> Iterator[list[Entry]]:
        """Yield every row below the header, in chunks and in file order."""
        for chunk, dated_assets in zip(self._chunks(self.width), self._by_chunk, strict=False):
            if len(chunk.rows) != len(dated_assets):
                raise file_changed()
            with localcontext(EXACT):  # Not across the yield, where it would leak to the caller.
                entries = self._entries_of(chunk, dated_assets)
            yield entries

    def top_rows(self, added: Sequence[str]) -> list[Row]:
        """Return an output's titles and header, which ends in a question's `added` columns."""
        header = self.table.header or list(map(letters, range(self.width)))
        taken = {name.strip().casefold() for name in header}
        names = []
        for name in added:
            while name.casefold() in taken:
                name = f"cambist_{name}"
            names.append(name)
        return [*self.table.titles, [*header, *[""] * (self.width - len(header)), *names]]

    def reading(self) -> Reading:
        """Say what was chosen in reading the file."""
        table, layout, sheet = self.table, self.layout, self.table.sheet

        def name(column: int | None) -> str | None:
            return None if column is None else table.as_argument(column)

        return Reading(
            sheet=sheet.name,
            encoding=sheet.encoding,
            separator=sheet.separator,
            header_row=len(table.top) if table.header else None,
            date_column=name(layout.date) if self._dated else None,
            time_column=name(layout.time),
            zone_column=name(layout.zone),
            amount_column=table.as_argument(layout.amount),
            debit_column=name(layout.debit),
            asset_column=name(layout.asset),
            header_unit=layout.header_unit or None,
            sign_column=name(layout.sign),
            date_order=self._dates.order if self._dated else None,
            decimal_mark=self.amounts.mark or POINT,
        )

    def notices(self) -> Iterator[Notice]:
        """Yield every guess that was made, once all the entries are read."""
        yield from self.layout.notices
        if self.table.other_sheets:
            others = ", ".join(map(quoted, self.table.other_sheets[:10]))
            message = f"Only the sheet {self.table.sheet.name!r} is valued. For {others}, pass {argument('sheet')}."
            yield Notice("sheet_chosen", message)
        yield from (*self.amounts.signs.notices(), *self._totals.notices())
        if self.amounts.marks_only_credits:
            yield Notice("debits_assumed", "Only credits are marked, so every other amount is taken as a debit.")
        yield from (*self._dates.notices, *self._notices)

    def _chunks(self, width: int) -> Iterator[Chunk]:
        return self.table.sheet.chunks(len(self.table.top), width)

    def _dates_and_zones(
        self, chunk: Chunk, assets: Sequence[str], units: Sequence[str], keeps_time: Callable[[str], bool]
    ) -> tuple[Sequence[str], Sequence[str]]:
        layout = self.layout
        cells, zones = chunk.column(layout.date if self._dated else None), chunk.column(layout.zone)
        days = without_times(cells)
        if days is cells and layout.time is None and layout.zone is None:
            return days, zones
        timed = {(asset, unit) for asset, unit in set(zip(assets, units, strict=True)) if keeps_time(unit or asset)}
        dates, times = list(days), chunk.column(layout.time)
        for index, label in enumerate(zip(assets, units, strict=True)):
            if label in timed:
                cell = cells[index].strip()
                dates[index] = cell if time_in(cell) else f"{cell} {time_in(times[index])}".strip()
            elif zones[index] and not is_zone(zones[index]):
                zones[index] = ""  # A currency needs no zone, so a wrong one must not spoil its row.
        return dates, zones

    def _complete(self, dated_asset: DatedAsset, date_text: str, zone: str) -> None:
        try:
            if self._dated:
                written = self._dates.read(date_text)
                dated_asset.when = written._replace(zone=zone.strip()) if zone and not written.zone else written
            if says_total(dated_asset.asset, strictly=True):
                raise InvalidArgument("The row names no asset. Fill it in.")
        except CambistError as error:
            dated_asset.when, dated_asset.problem = None, error.with_traceback(None)
        label = dated_asset.unit or dated_asset.asset
        if dated_asset.problem or not (is_known(label) if label else self._has_base):
            self._doubtful.add(dated_asset)

    def _entries_of(self, chunk: Chunk, dated_assets: list[DatedAsset]) -> list[Entry]:
        amounts, problems, neutral = self.amounts.read(chunk)
        entries = list(map(Entry, count(chunk.first), chunk.rows, amounts, dated_assets))
        for index in neutral:
            entries[index].status, entries[index].reason = Status.NEUTRAL, _NEUTRAL

        suspects = {*problems, *self._totals.start(chunk, amounts, self.amounts.last_row)}
        if self._doubtful:
            suspects.update(index for index, each in enumerate(dated_assets) if each in self._doubtful)
        for index in sorted(suspects):
            entry = entries[index]
            if not "".join(entry.cells).strip():
                entry.status, entry.reason = Status.BLANK, ""
            elif reason := self._totals.reason(entry, has_amount=index not in problems):
                entry.status, entry.reason = Status.LEFT_OUT, reason
            elif problem := problems.get(index) or entry.dated_asset.problem:
                entry.status, entry.reason = Status.UNREADABLE, str(problem)
        return entries
