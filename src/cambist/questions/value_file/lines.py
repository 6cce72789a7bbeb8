"""Lays out rows that move several assets, and fills in the value columns that a tax tool's own format leaves blank."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import compress, count, pairwise
from operator import ne, not_

from cambist.calc.rounding import EXACT
from cambist.export.cells import CellType, Quantity
from cambist.export.delimited import Columns, columns_of
from cambist.model.formatting import format_decimal
from cambist.tabular.entry import Entry, Status
from cambist.tabular.formats.sheet import Row
from cambist.tabular.layout import asset_source
from cambist.tabular.units import unit_in
from cambist.valuation.files import FileRun
from cambist.valuation.files.row_rates import RowRate


@dataclass(frozen=True)
class _Worth:
    """A column of the input that is meant for a value."""

    column: int
    currency: int | None
    """The column that says what the value is in."""
    of: int | None
    """The column of the movement whose value it takes, if it is not for the whole row."""


@dataclass(slots=True)
class _Line:
    entry: Entry
    asset: str
    value: str
    rest: Sequence[str]
    """The cells that follow the value."""


def lines_for(run: FileRun, *, is_frame: bool) -> "Lines | None":
    """Return what lays out a file's rows, unless each is one line that stays as it is."""
    return (
        Lines(run, is_frame=is_frame) if run.reader.amounts.has_lines or run.reader.layout.reading.of("worth") else None
    )


class Lines:
    """Gives each movement a line. Only a row's first has the input's cells, so that no sum of those counts twice.

    A data frame keeps its rows, and gets the net of each.
    """

    def __init__(self, run: FileRun, *, is_frame: bool) -> None:
        self.priced = 0
        """How many rows have a value for each of their movements."""
        self._run, self._is_frame = run, is_frame
        self._has_lines = run.reader.amounts.has_lines
        self._worths = [] if is_frame else _worths(run)

    @property
    def added_columns(self) -> dict[str, CellType]:
        """The columns that come before a line's value."""
        if self._is_frame or not self._has_lines:
            return {}
        return {"row": Decimal, "movement": str, "moved_amount": Quantity, "moved_asset": str}

    def lay_out(self, entries: Sequence[Entry], rates: Sequence[RowRate | None], added: Columns) -> Columns:
        """Return the output's lines. `added` has each entry's value, and then the cells that follow it."""
        name_of, values, numbers = self._run.rates[0].name_of, added[0], [entry.number for entry in entries]
        assets = [rate.asset if rate else name_of(each.dated_asset) for each, rate in zip(entries, rates, strict=True)]
        starts = list(compress(count(), map(ne, numbers, [None, *numbers])))  # where the row's number changes
        self.priced += len(starts) - len(set(compress(numbers, map(not_, values))))
        own, keeps_rows = entries[0].chunk.columns, self._is_frame or not self._has_lines
        if self._worths or keeps_rows:
            lines = list(map(_Line, entries, assets, values, zip(*added[1:], strict=True)))
            by_row = [lines[start:end] for start, end in pairwise([*starts, len(lines)])]
            own = columns_of(map(self._with_worth, by_row)) if self._worths else own
            if keeps_rows:
                return [*own, *columns_of(map(_net, by_row))]
        return [*_on_first_lines(own, starts, len(entries)), *columns_of(map(_movement, entries, assets)), *added]

    def _with_worth(self, lines: Sequence[_Line]) -> Row:
        """Return a row's cells with its blank values filled in. What was paid in `quote` itself is a trade's value."""
        cells, quote = list(lines[0].entry.cells), self._run.quote.code
        valued = [line for line in lines if line.value and line.entry.status is not Status.LEFT_OUT]
        principals = [line for line in valued if not _is_fee(line.entry)]
        paid = [line for line in principals if line.asset == quote]
        for worth in self._worths:
            unit = "" if worth.currency is None else cells[worth.currency].strip()
            own = (
                [line for line in valued if worth.of == line.entry.column]
                if worth.of is not None
                else principals or valued
            )
            if own and not cells[worth.column].strip() and (not unit or self._run.request.is_quote(unit)):
                value = (paid[0] if paid and own[0] in principals else own[0]).value.lstrip("-")
                cells[worth.column] = value.replace(".", self._run.reader.amounts.mark or ".")
                if worth.currency is not None:
                    cells[worth.currency] = quote
        return cells


def _worths(run: FileRun) -> list[_Worth]:
    """Return the reading's columns of values that can be in `quote`. Each of several goes with the amount before it."""
    table, layout, found = run.reader.table, run.reader.layout, []
    settings = layout.reading.of("worth")
    for setting in settings:
        column = table.column(setting.value, "reading", "")
        before = [term.column for term in layout.terms if term.column < column]
        if not (unit := unit_in(table.heading(column)).asset) or run.request.is_quote(unit):
            currency = asset_source(table, setting.asset, None, column).column
            found.append(_Worth(column, currency, max(before) if before and len(settings) > 1 else None))
    return found


def _on_first_lines(columns: Columns, starts: Sequence[int], lines: int) -> Columns:
    """Spread rows over so many lines: each goes on its line in `starts`, and the other lines are blank."""
    row_of_line = [len(starts)] * lines  # which is the blank that is put after each column's cells
    for row, start in enumerate(starts):
        row_of_line[start] = row
    return [list(map([*cells, ""].__getitem__, row_of_line)) for cells in columns]


def _is_fee(entry: Entry) -> bool:
    return entry.fee == -entry.amount


def _movement(entry: Entry, asset: str) -> tuple[str, str, str, str]:
    """Return a line's cells in `added_columns`."""
    if entry.column is None:
        return "", "", "", ""
    kind = "fee" if _is_fee(entry) else "out" if entry.amount.is_signed() else "in"
    return str(entry.number), kind, format_decimal(entry.amount), asset


def _net(lines: Sequence[_Line]) -> Row:
    """Return the added cells of a row that keeps to one line. Several movements have no one rate."""
    if len(lines) == 1:
        return [lines[0].value, *lines[0].rest]
    if unpriced := [line for line in lines if not line.value]:
        return ["", *unpriced[0].rest]
    total = Decimal(0)
    for line in lines:
        total = EXACT.add(total, Decimal(line.value))
    note = "; ".join(f"{format_decimal(line.entry.amount)} {line.asset} = {line.value}" for line in lines)
    return [
        format_decimal(total),
        "",
        "",
        "+".join(dict.fromkeys(s for line in lines for s in line.rest[2].split("+"))),
        note,
    ]
