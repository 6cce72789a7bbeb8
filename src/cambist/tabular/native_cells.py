"""Turns a table's cells back into numbers and dates, for an output that keeps them apart from text."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from functools import partial

from cambist.model.errors import CambistError
from cambist.parse.amounts import COMMA, POINT
from cambist.tabular import vocabulary as terms
from cambist.tabular.amount_column import number_in, read_cell
from cambist.tabular.entries import EntryReader
from cambist.tabular.sheet import WorkbookCell
from cambist.tabular.table import Table

Native = str | Decimal | float | date | time

# A long whole number, or one with a leading zero, is somebody's account or order number.
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,10}")
_NUMBER = {mark: re.compile(rf"{_WHOLE.pattern}|-?(?:0|[1-9][0-9]*)[{mark}][0-9]+") for mark in (POINT, COMMA)}
_FIGURES = terms.Headers(
    inside=r"\b(balance|fees?|commission|rate|price|tax|vat|spread|qty|quantity|solde|frais|prix)\b|"
    r"saldo|gebuhr|steuer|kurs|preis|[余餘][额額]|[费費税稅]|[汇匯]率|[价價]|[数數]量",
)
_LABELS = terms.Headers(
    inside=r"\b(id|no|nr|number|code|ref|reference|account|period|type)\b|nummer|[号號码碼]|期[间間]"
)


def native_types(reader: EntryReader) -> list[Callable[[str], Native]]:
    """Return for each column of the input the function that gives a cell's native value."""
    table, mark = reader.table, reader.amounts.mark
    types: list[Callable[[str], Native]] = [native] * reader.width
    if table.sheet.name is None:
        types[: table.width] = [partial(_number, _numbers_in(table, n, mark or POINT)) for n in range(table.width)]
    for column in reader.layout.amounts:
        types[column] = partial(_amount, mark)
    return types


def native(cell: str) -> Native:
    """Return what a workbook had in a cell. Any other cell is text."""
    return cell.native if isinstance(cell, WorkbookCell) else cell


def _amount(mark: str | None, cell: str) -> Native:
    """An amount that is more than a number must stay as it is."""
    if (written := read_cell(cell)) and not written.unit and not written.side:
        with suppress(CambistError):
            return number_in(cell, written, mark)
    return native(cell)


def _number(numbers: re.Pattern[str] | None, cell: str) -> Native:
    return Decimal(cell.replace(COMMA, POINT)) if numbers and numbers.fullmatch(cell.strip()) else cell


def _numbers_in(table: Table, column: int, mark: str) -> re.Pattern[str] | None:
    """Which texts of a column become numbers. Invoice 2024.10 is not 2024.1, so decimals need a header of figures."""
    heading = table.heading(column)
    if heading not in _LABELS and any(heading in headers for headers in (_FIGURES, *terms.NUMERIC)):
        return _NUMBER[mark]
    return _WHOLE if all(_WHOLE.fullmatch(cell) for cell in table.cells(column) if cell) else None
