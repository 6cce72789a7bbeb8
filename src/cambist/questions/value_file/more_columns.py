"""The role `values`: values further columns of each row at its rate, such as the tax and the gross beside the net."""

from collections.abc import Sequence
from decimal import Decimal

from cambist.export.delimited import Columns, columns_of
from cambist.model.errors import CambistError, InvalidArgument
from cambist.model.formatting import format_decimal
from cambist.model.valuation import ColumnValue
from cambist.parse.labels import same_asset
from cambist.tabular.amount_column import read_cell
from cambist.tabular.audit.total_rows import NO_AMOUNT
from cambist.tabular.entry import Entry, Status
from cambist.tabular.extra_columns import SumColumn
from cambist.tabular.units import is_shared
from cambist.valuation.files import FileRun
from cambist.valuation.files.row_rates import Rounding, RowRate


class MoreColumns:
    """For each chunk, call `read` before its rows are valued, and `columns` after."""

    def __init__(self, run: FileRun, columns: Sequence[SumColumn]) -> None:
        table, self._layout = run.reader.table, run.reader.layout
        self.names = [table.name(n) for n in (self._layout.amount, *(each.column for each in columns))]
        """The headers of all the columns that are valued, that of the amounts first."""
        self.values: dict[int, list[Decimal]] = {}
        """For each row of the present chunk that counts."""
        self._columns, self._is_quote = columns, run.request.is_quote
        self._rounding = Rounding(run.convention, run.quote)
        self._totals = [self._rounding.zero] * len(columns)

    def read(self, entries: Sequence[Entry], rates: Sequence[RowRate | None]) -> None:
        """Value a chunk's cells. A row with one that cannot be read is in no total."""
        self.values = {}
        for entry, rate in zip(entries, rates, strict=True):
            lacks_amount = entry.status is Status.LEFT_OUT and entry.reason == NO_AMOUNT
            if not (entry.status is Status.TRANSACTION or lacks_amount):
                continue
            try:
                figures = [each.figure(entry.cells) for each in self._columns]
                if lacks_amount and any(figures):
                    entry.status, entry.reason = Status.TRANSACTION, ""  # such as a row that has only tax
                if rate and entry.status is Status.TRANSACTION:
                    values = [self._value(entry, rate, *each) for each in zip(self._columns, figures, strict=True)]
                    self.values[entry.number] = values
                    self._totals = [a + b for a, b in zip(self._totals, values, strict=True)]
            except CambistError as error:
                entry.status, entry.reason = Status.UNREADABLE, str(error)

    def columns(self, entries: Sequence[Entry]) -> Columns:
        """Return the output's columns of further values for a chunk."""
        found, blank = (self.values.get(entry.number) for entry in entries), [""] * len(self._columns)
        return columns_of(list(map(format_decimal, values)) if values else blank for values in found)

    def by_column(self, first: Decimal, others: Sequence[Decimal] | None = None) -> tuple[ColumnValue, ...]:
        """Name the values of some rows, by default of all."""
        values = zip(self.names, (first, *(others or self._totals)), strict=True)
        return tuple(ColumnValue(column=name, value=value) for name, value in values)

    def _value(self, entry: Entry, rate: RowRate, column: SumColumn, figure: tuple[Decimal, str] | None) -> Decimal:
        if figure is None:
            return self._rounding.zero
        number, unit = figure[0], figure[1] or column.unit
        written = read_cell(entry.cells[self._layout.amount])
        if self._layout.has_sides and (entry.amount < 0) != bool(written and written.minus):
            number = -number  # It goes the way that the row's direction gives the amount.
        if not unit or is_shared(unit) or unit == rate.asset or same_asset(unit, rate.asset):
            return self._rounding.rounded(number * rate.factor)
        if self._is_quote(unit):
            return self._rounding.rounded(number)
        raise InvalidArgument(
            f"{column.name} is in {unit} here, and the row in {rate.asset}. Value it in a call of its own."
        )
