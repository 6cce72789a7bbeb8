"""Tells a file's own totals and remarks from its transactions."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import accumulate, compress, count
from operator import eq
from typing import NamedTuple

from cambist.parse.labels import is_known
from cambist.tabular.amount_column import BLANKS, read_cell
from cambist.tabular.date_column import is_date
from cambist.tabular.entry import Entry
from cambist.tabular.find_table import CONVINCING
from cambist.tabular.formats.sheet import Chunk, Row
from cambist.tabular.header_score import header_score
from cambist.tabular.layout import Layout
from cambist.tabular.table import Table
from cambist.tabular.vocabulary import may_say_total, says_balance, says_total

_TOTAL = "It is the file's own total or balance, so it is not counted."
_REMARK = "It has neither a date nor an amount, so it is taken for a remark."
NO_AMOUNT = "It has no amount."
MOST_SUSPECTS = 200
# 余额 is also a way to pay, and would raise a doubt on every row.
_MEANS_OF_PAYMENT = re.compile(r"[余餘][额額]")


class Suspect(NamedTuple):
    """A row that is counted, but may be a total."""

    number: int
    cells: Row


class _Subtotals:
    """Finds, without words, the amounts that equal the sum of those since the last such one."""

    def __init__(self) -> None:
        self._sum, self._count = Decimal(0), 0

    def find(self, amounts: Iterable[Decimal], skipped: Mapping[int, Decimal]) -> dict[int, int]:
        """Return the index of each among the next amounts, with how many it adds up. One alone is no sum.

        Args:
            skipped: What the rows that the reading leaves out would have moved. One that is a sum starts a new one.
        """
        indexes, total, terms = {}, self._sum, self._count
        for index, amount in enumerate(amounts):
            if amount == total and amount and terms > 1:
                indexes[index] = terms
                total, terms = Decimal(0), 0
            elif amount:
                total, terms = total + amount, terms + 1
            elif terms > 1 and skipped.get(index) == total:
                total, terms = Decimal(0), 0
        self._sum, self._count = total, terms
        return indexes


class TotalRows:
    """Detects total and remark rows. It keeps a running sum, so give it chunks and rows in file order."""

    def __init__(self, table: Table, layout: Layout, *, dated: bool) -> None:
        self._table, self._layout, self._dated = table, layout, dated
        self._has_sides = layout.has_sides
        # A label where a date or the only amount belongs makes its row unreadable, and so a suspect anyway.
        read = {layout.date if dated else None, layout.amount if len(layout.terms) == 1 else None}
        self._label_columns = [n for n in range(table.width) if n not in read]
        self._first = 0
        self._sums = [Decimal(0)]
        """The sum of all the amounts above each row of the present chunk, and then of those to its end."""
        self._own_totals = Decimal(0)
        self._last_total = (len(table.top), Decimal(0))
        """Its row, and the sum of the transactions above it."""
        self._net, self._ins, self._outs = _Subtotals(), _Subtotals(), _Subtotals()
        self._kept = _Subtotals()
        self._subtotals: dict[int, int] = {}
        self.last_amount_row = 0
        self.suspected: list[Suspect] = []
        """The first `MOST_SUSPECTS` of them."""
        self._unusual: set[int] = set()
        """The places in the sample of the rows that are no transactions, or may be none."""
        self.other_header = 0
        """The number of a row that heads another table."""

    def start(
        self,
        chunk: Chunk,
        amounts: Sequence[Decimal],
        last_amount_row: int,
        kept: Iterable[Decimal],
        skipped: Mapping[int, Decimal],
    ) -> set[int]:
        """Move on to a chunk. Return the indexes of rows that may be totals though they read well.

        Args:
            kept: Where rows are selected, the amounts with zero for each that is dropped. A closing balance below
                a statement's turnovers is a sum only once those are dropped.
            skipped: By index, the amounts of the rows that the reading leaves out. In `amounts` they are zero.
        """
        self._first, self._sums = chunk.first, list(accumulate(amounts, initial=self._sums[-1]))
        self.last_amount_row, last = last_amount_row, last_amount_row - chunk.first
        indexes = {last} if 0 <= last < chunk.height else set()
        self._subtotals = self._net.find(amounts, skipped) | self._kept.find(kept, skipped)
        # A file that keeps money in and out apart also totals them apart.
        if self._has_sides:
            self._subtotals |= self._ins.find((max(amount, Decimal(0)) for amount in amounts), skipped)
            self._subtotals |= self._outs.find((min(amount, Decimal(0)) for amount in amounts), skipped)
        indexes.update(self._subtotals, compress(count(), map(eq, amounts, self._sums)))
        for cells in map(chunk.column, self._label_columns):
            indexes.update(n for n in may_say_total(cells) if says_total(cells[n]) or says_balance(cells[n]))
        return indexes

    def reason(self, entry: Entry, *, has_amount: bool, has_moved: bool) -> str | None:
        """Return why a row of the present chunk is no transaction, if it is none.

        Args:
            has_moved: Whether the reading says that it moved money.
        """
        if has_moved and has_amount:
            return None
        layout, row = self._layout, entry.cells
        when = "" if layout.date is None else row[layout.date]
        has_date = bool(entry.dated_asset.when) or is_date(when, or_count=True)
        has_asset = layout.asset is not None and is_known(row[layout.asset].strip())
        filled = [cell for cell in row if cell.strip()]
        # A footer has only the first cell, which may be the amount's.
        has_figure = has_amount or (len(filled) > 1 and any(c.isdigit() for n in layout.amounts for c in row[n]))
        # A payment to a firm called Total has a date, or other words before that one.
        first = next((cell for cell in filled if not (read_cell(cell) or is_date(cell) or is_known(cell.strip()))), "")
        is_labelled = says_total(first, strictly=True)
        is_total = (is_labelled and not (has_date and has_figure)) or any(map(says_balance, filled))
        if has_figure and not is_total:
            # Any other label must be borne out by the sum.
            labels = [cell for cell in filled if says_total(cell) and not (has_date and _MEANS_OF_PAYMENT.search(cell))]
            is_bare = not (has_date or has_asset) and all(map(read_cell, filled)) and self._has_words()
            is_sum = self._sums_those_above(entry)
            is_total = bool(is_bare or labels) and is_sum
            if not is_total and has_amount and (has_date or not self._dated) and not entry.dated_asset.skipped:
                ends_table = bool(labels) and entry.number == self.last_amount_row > len(self._table.top) + 2
                has_room = len(self.suspected) < MOST_SUSPECTS
                if has_room and ((ends_table and is_labelled) or (is_sum and self._is_beyond_chance(entry))):
                    self.suspected.append(Suspect(entry.number, row))
                    self.set_aside(entry)
        if is_total:
            self._last_total = (entry.number, self._above(entry))
            self._own_totals += entry.amount
            return _TOTAL
        if has_date and all(row[n].strip() in BLANKS for n in layout.amounts):
            return NO_AMOUNT
        meant_as_date = re.match(r"\s*\d+[-/.年]\d+[-/.月]\d", when)
        if has_date or has_asset or has_figure or meant_as_date:
            return None
        is_header = len(filled) > 2 and header_score(row) >= CONVINCING and entry.number < self.last_amount_row
        if is_header and [cell.strip() for cell in filled] != [
            c.strip() for c in self._table.header or () if c.strip()
        ]:
            self.other_header = self.other_header or entry.number
        return _REMARK

    def set_aside(self, entry: Entry) -> None:
        """Note that a row does not show what a transaction looks like."""
        if (place := entry.number - len(self._table.top) - 1) < len(self._table.sample):
            self._unusual.add(place)

    def _is_beyond_chance(self, entry: Entry) -> bool:
        """Tell whether a row that equals a sum is unlike a transaction. 100, 200 and 300 are just round amounts."""
        table, index = self._table, entry.number - self._first
        terms = self._subtotals.get(index, 2)
        is_round = len(entry.amount.normalize().as_tuple().digits) == 1
        sums = self._sums[max(index - 2, 0) : index + 1]
        if (
            is_round
            and terms < 3
            and not self.suspected
            and (sums == sorted(sums) or sums == sorted(sums, reverse=True))
        ):
            return False
        # A total has a label of its own, or lacks what the rows above it have.
        above = table.sample[: max(entry.number - len(table.top) - (2 if self._has_sides else 1), 1)]
        above = [row for place, row in enumerate(above) if place not in self._unusual]
        for n, cell in enumerate(each.strip() for each in entry.cells[: table.width]):
            others = {row[n].strip() for row in above if n < len(row)}
            if cell not in others and not (read_cell(cell) or is_date(cell) or n in self._layout.used):
                return True
        return False

    def _has_words(self) -> bool:
        """In a file of nothing but numbers, a row of nothing but numbers is not remarkable."""
        return any(cell.strip() and not read_cell(cell) for row in self._table.sample[:2] for cell in row)

    def _sums_those_above(self, entry: Entry) -> bool:
        """All of them, or those since the last total. One row alone is no sum: it may just be the same again."""
        above, (row, before) = self._above(entry), self._last_total
        spans = ((len(self._table.top), above), (row, above - before))
        is_sum = any(entry.number > start + 2 and entry.amount == total for start, total in spans)
        return entry.number - self._first in self._subtotals or (is_sum and bool(entry.amount))

    def _above(self, entry: Entry) -> Decimal:
        return self._sums[entry.number - self._first] - self._own_totals
