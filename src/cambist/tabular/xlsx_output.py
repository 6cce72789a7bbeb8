"""The valued rows as a workbook, with the totals on a second sheet."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from itertools import count
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from xlsxwriter import Workbook  # type: ignore[import-untyped]
from xlsxwriter.exceptions import FileCreateError  # type: ignore[import-untyped]

from cambist.model.errors import CambistError, TooLarge
from cambist.model.valuation import FileValuation, Subtotal
from cambist.questions.common.appraisal import METHODS
from cambist.tabular import vocabulary as terms
from cambist.tabular.amount_column import COMMA, POINT, number_in, read_cell
from cambist.tabular.entries import Ledger
from cambist.tabular.sheet import Row, WorkbookCell
from cambist.tabular.table import Table
from cambist.tabular.valuer import Valued
from cambist.tabular.vocabulary import Headers

_MOST_ROWS, _LONGEST_TEXT, _EXCEL_DIGITS = 1_048_576, 32_767, 15
# A long whole number, or one with a leading zero, is somebody's account or order number.
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,10}")
_NUMBER = {mark: re.compile(rf"{_WHOLE.pattern}|-?(?:0|[1-9][0-9]*)[{mark}][0-9]+") for mark in (POINT, COMMA)}
_FIGURES = Headers(
    inside=r"\b(balance|fees?|commission|rate|price|tax|vat|spread|qty|quantity|solde|frais|prix)\b|"
    r"saldo|gebuhr|steuer|kurs|preis|[余餘][额額]|[费費税稅]|[汇匯]率|[价價]|[数數]量",
)
_LABELS = Headers(inside=r"\b(id|no|nr|number|code|ref|reference|account|period|type)\b|nummer|[号號码碼]|期[间間]")
_DATE_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}


def check_fit(rows: int) -> None:
    if rows >= _MOST_ROWS:
        raise TooLarge(f"A sheet holds {_MOST_ROWS:,} rows, and the file has {rows:,}. Write a .csv instead.")


class XlsxOutput:
    def __init__(self, file: BinaryIO, ledger: Ledger, minor_units: int) -> None:
        self._file, self._ledger = file, ledger
        self._scratch = TemporaryDirectory(prefix="cambist-", ignore_cleanup_errors=True)
        # It is packed there too: a zip file that meets a full disk cannot be closed in peace.
        self._packed = Path(self._scratch.name, "book.xlsx")
        self._book = Workbook(self._packed, {"constant_memory": True, "tmpdir": self._scratch.name, "use_zip64": True})
        # With the time of writing in it, a rerun would not give the same file.
        self._book.set_properties({"created": datetime.fromisoformat("2000-01-01")})
        self._sheet = self._book.add_worksheet("Rows")
        self._bold = self._book.add_format({"bold": True})
        self._money = self._book.add_format({"num_format": f"#,##0.{'0' * minor_units}".rstrip(".")})
        self._dates = {kind: self._book.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()}
        self._row = 0
        self._numbers = [_numbers_in(ledger.table, n, ledger.mark or POINT) for n in range(ledger.table.width)]

    def start(self, top: Sequence[Row]) -> None:
        width = len(top[-1])
        self._sheet.set_column(0, width - 2, 19)
        self._sheet.set_column(width - 1, width - 1, 60)
        if len(top) < 6:  # More would leave no room to scroll.
            self._sheet.freeze_panes(len(top), 0)
        for row in top:
            for column, cell in enumerate(row):
                self._original(column, cell, self._bold if row is top[-1] else None)
            self._row += 1

    def write(self, block: Valued) -> None:
        amounts, width = self._ledger.layout.amounts, block.slab.width
        rows = zip(*block.slab.columns, strict=True)
        for row, value, basis in zip(rows, block.values, map(block.basis, count()), strict=False):
            for column, cell in enumerate(row):
                if cell and not (column in amounts and self._amount(column, cell)):
                    self._original(column, cell)
            if basis.rate:
                when = basis.rate_date if "T" in basis.rate_date else date.fromisoformat(basis.rate_date)
                self._put(width, Decimal(value), self._money)
                for column, added in enumerate((Decimal(basis.rate), when, basis.source), width + 1):
                    self._put(column, added)
            self._put(width + 4, basis.note)
            self._row += 1

    def finish(self, answer: FileValuation, by_asset_and_month: Sequence[Subtotal]) -> None:
        self._sheet, self._row = self._book.add_worksheet("Totals"), 0
        self._sheet.set_column(0, 3, 24)
        self._line(f"Total in {answer.quote}" + " (partial)" * (not answer.complete), answer.total, money=1)
        self._line("Rows priced", Decimal(answer.priced), "of", Decimal(answer.rows))
        self._line("Rows left out", Decimal(answer.left_out_count))
        self._line("Method", answer.method, METHODS[answer.method] if not answer.on else f"all rows on {answer.on}")
        self._line("Rounding", "Each row is rounded half away from zero. A total is the sum of its rounded rows.")
        self._line("Sources", ", ".join(answer.sources))
        for credit in answer.credits or ():
            self._line("Credit", credit)
        groups = {"By asset": answer.by_asset, "By month": answer.by_month, "By asset and month": by_asset_and_month}
        for part in answer.by_type:
            groups[f"By {part.column}"] = [each for each in answer.by_type if each.column == part.column]
        for title, parts in groups.items():
            self._row += 1
            self._line(title, "rows", "sum of amounts", f"sum in {answer.quote}", style=self._bold)
            for part in parts:
                self._line(
                    part.name, Decimal(part.rows), "" if part.amount is None else part.amount, part.value, money=3
                )
        self._row += 1
        for notice in answer.warnings:
            self._line("Warning", notice.message)
        try:
            self._book.close()
        except FileCreateError as error:
            raise OSError(*error.args[0].args) from None
        with self._packed.open("rb") as packed:
            copyfileobj(packed, self._file)

    def close(self) -> None:
        for sheet in self._book.worksheets():
            with suppress(OSError):
                sheet.row_data_fh.close()
        self._scratch.cleanup()

    def _line(self, *cells: str | Decimal, money: int | None = None, style: Any = None) -> None:
        for column, cell in enumerate(cells):
            self._put(column, cell, self._money if column == money else style)
        self._row += 1

    def _amount(self, column: int, cell: str) -> bool:
        """False if it is more than a number, and so must stay as it is."""
        if (written := read_cell(cell)) and not written.unit and not written.side:
            with suppress(CambistError):
                self._put(column, number_in(cell, written, self._ledger.mark))
                return True
        return False

    def _original(self, column: int, cell: str, style: Any = None) -> None:
        numbers = self._numbers[column] if column < len(self._numbers) else None
        if isinstance(cell, WorkbookCell):
            self._put(column, cell.native, style)
        elif numbers and self._row >= len(self._ledger.table.top) and numbers.fullmatch(cell.strip()):
            number = Decimal(cell.replace(COMMA, POINT))
            self._put(column, number if _fits(number) else cell, style)
        else:
            self._put(column, cell, style)

    def _put(self, column: int, cell: str | Decimal | float | date | time, style: Any = None) -> None:
        sheet, row = self._sheet, self._row
        if isinstance(cell, Decimal) and not _fits(cell):
            cell = format(cell, "f")
        if isinstance(cell, str):
            if len(cell) > _LONGEST_TEXT:
                raise TooLarge(f"A cell in row {row + 1} is too long for a workbook. Write a .csv instead.")
            if cell.startswith("<r>") and cell.endswith("</r>"):
                sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])  # Whole, it would be taken for markup.
            elif cell:
                sheet.write_string(row, column, cell, style)
        elif isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif isinstance(cell, date | time):
            sheet.write_datetime(row, column, cell, self._dates[type(cell)])
        else:
            sheet.write_number(row, column, cell, style)  # A Decimal's digits go into the file as they are.


def _numbers_in(table: Table, column: int, mark: str) -> re.Pattern[str] | None:
    """Which texts of a column become numbers. Invoice 2024.10 is not 2024.1, so decimals need a header of figures."""
    if table.sheet.name is not None:
        return None
    heading = table.heading(column)
    figures = (_FIGURES, terms.AMOUNT, terms.QUANTITY, terms.DEBIT, terms.CREDIT, terms.BALANCE)
    if heading not in _LABELS and any(heading in names for names in figures):
        return _NUMBER[mark]
    return _WHOLE if all(_WHOLE.fullmatch(cell) for cell in table.cells(column) if cell) else None


def _fits(number: Decimal) -> bool:
    """Excel would drop the digits of a longer number, so that is kept as text."""
    return len(text := str(number)) <= _EXCEL_DIGITS or len(re.sub(r"E.*|\D", "", text).strip("0")) <= _EXCEL_DIGITS
