"""Reads a column of fees. It takes them off the amounts if the caller asked, and otherwise adds them up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache

from cambist.model.arguments import argument
from cambist.model.errors import quoted
from cambist.model.formatting import format_decimal, one_line
from cambist.model.legs import Notice
from cambist.parse.labels import is_currency, same_asset
from cambist.tabular.amount_column import BLANKS, read_cell
from cambist.tabular.currency_column import own_currency
from cambist.tabular.entry import Entry, Status
from cambist.tabular.layout import Layout
from cambist.tabular.row_amounts import RowAmounts
from cambist.tabular.sheet import Chunk
from cambist.tabular.table import Table
from cambist.tabular.units import is_shared, unit_in

_MOST_UNITS = 10


class Fees:
    """The fees in one column, which a file may write with a minus or without."""

    def __init__(self, table: Table, layout: Layout, column: int, base: str) -> None:
        self._table, self._column, self._base, self._is_asked = table, column, base, layout.takes_fee
        self._currency = own_currency(table, column)
        self._header_unit = unit_in(table.heading(column)).asset
        self._sign = -1 if table.has_minus_as_a_rule(column) else 1
        self._sums: defaultdict[str, Decimal] = defaultdict(Decimal)
        self._has_other_asset = False

    def read(self, chunk: Chunk, entries: Sequence[Entry], amounts: RowAmounts) -> dict[int, Decimal]:
        """Return the fees that are in their row's own asset, by the row's index."""
        costs, cells, currencies = {}, chunk.column(self._column), chunk.column(self._currency)
        for index, (entry, fee) in enumerate(zip(entries, amounts.figures(cells), strict=True)):
            if fee == 0 or cells[index].strip() in BLANKS:
                continue
            is_counted = entry.status is Status.TRANSACTION and not entry.dated_asset.skipped
            problem = "is not a number"
            if fee is not None:
                own = entry.dated_asset.unit or entry.dated_asset.asset or self._base
                unit = _unit_of(cells[index]) or currencies[index].strip() or self._header_unit or own
                if is_counted:
                    self._sums[unit] += self._sign * fee
                if _may_be_same(unit, own):
                    costs[index] = self._sign * fee
                    continue
                self._has_other_asset |= is_counted
                problem = f"is in {quoted(unit)}, unlike the amount"
            if self._is_asked and is_counted:
                advice = f"Value the fees apart, as {argument('amount_column')}."
                entry.status = Status.UNREADABLE
                entry.reason = f"invalid_argument: The fee {quoted(cells[index].strip())} {problem}. {advice}"
        return costs

    def notices(self, *, are_in_balance: bool) -> Iterator[Notice]:
        """Yield a warning that gives the fees, unless they were taken off."""
        if self._is_asked or not self._sums:
            return
        name, sums = self._table.as_argument(self._column), list(self._sums.items())
        listed = ", ".join(f"{format_decimal(total)} {one_line(unit, 20)}" for unit, total in sums[:_MOST_UNITS])
        if self._has_other_asset:
            advice = f"Some are in another asset than their row. To value them, pass {argument('amount_column', name)}."
        elif are_in_balance:
            advice = f"The balance falls by them too. To take them off, pass {argument('fee_column', name)}."
        else:
            advice = f"If the amounts are before fees, pass {argument('fee_column', name)}."
        more = " and more" if len(sums) > _MOST_UNITS else ""
        message = f"The fees in {self._table.shown([self._column])} come to {listed}{more}, and are not taken off."
        yield Notice("fees_not_taken", f"{message} {advice}")


def _unit_of(cell: str) -> str:
    return written.unit if cell.strip("0123456789.,- ") and (written := read_cell(cell)) else ""


@lru_cache(1024)
def _may_be_same(unit: str, own: str) -> bool:
    is_symbol = (is_shared(unit) and is_currency(own)) or (is_shared(own) and is_currency(unit))
    return unit == own or is_symbol or same_asset(unit, own)
