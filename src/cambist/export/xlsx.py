"""Writes a table as a workbook, with a summary on a second sheet. Text is written as text, so none is a formula."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from cambist.export.delimited import Rows
from cambist.model.errors import TooLarge

Cell = str | Decimal | float | date | time
CellType = Callable[[str], Cell]
"""Turns a cell's text into what the workbook holds."""

_MOST_ROWS, _LONGEST_TEXT, _EXCEL_DIGITS = 1_048_576, 32_767, 15
_DATE_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}


class Money(Decimal):
    """A number that is shown with the currency's minor units."""


class Heading(str):
    """A text that is shown in bold."""


def check_fit(rows: int) -> None:
    """Refuse more rows than a sheet holds."""
    if rows >= _MOST_ROWS:
        raise TooLarge(f"A sheet holds {_MOST_ROWS:,} rows, and the file has {rows:,}. Write a .csv instead.")


class XlsxOutput:
    """Writes a table into a workbook. `types` has one entry for each column, and `top_type` serves the titles."""

    def __init__(self, file: BinaryIO, types: Sequence[CellType], top_type: CellType, minor_units: int) -> None:
        from xlsxwriter import Workbook  # type: ignore[import-untyped]

        self._file, self._types, self._top_type = file, types, top_type
        self._scratch = TemporaryDirectory(prefix="cambist-", ignore_cleanup_errors=True)
        # It is packed there too: a zip file that meets a full disk cannot be closed in peace.
        self._packed = Path(self._scratch.name, "book.xlsx")
        self._book = Workbook(self._packed, {"constant_memory": True, "tmpdir": self._scratch.name, "use_zip64": True})
        # With the time of writing in it, a rerun would not give the same file.
        self._book.set_properties({"created": datetime.fromisoformat("2000-01-01")})
        self._sheet, self._row = self._book.add_worksheet("Rows"), 0
        self._formats: dict[type, Any] = {
            Heading: self._book.add_format({"bold": True}),
            Money: self._book.add_format({"num_format": f"#,##0.{'0' * minor_units}".rstrip(".")}),
            **{kind: self._book.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()},
        }

    def start(self, top: Rows) -> None:
        """Write any titles, and the header."""
        width = len(top[-1])
        self._sheet.set_column(0, width - 2, 19)
        self._sheet.set_column(width - 1, width - 1, 60)
        if len(top) < 6:  # More would leave no room to scroll.
            self._sheet.freeze_panes(len(top), 0)
        for row in top[:-1]:
            self._write_row(map(self._top_type, row))
        self._write_row(Heading(cell) if isinstance(cell, str) else cell for cell in map(self._top_type, top[-1]))

    def write(self, rows: Rows) -> None:
        """Write the next rows."""
        for row in rows:
            self._write_row(cell and kind(cell) for kind, cell in zip(self._types, row, strict=True))

    def finish(self, summary: Iterable[Sequence[Cell]]) -> None:
        """Write the summary's sheet, and pack the workbook into the file."""
        from xlsxwriter.exceptions import FileCreateError  # type: ignore[import-untyped]

        self._sheet, self._row = self._book.add_worksheet("Totals"), 0
        self._sheet.set_column(0, 3, 24)
        for row in summary:
            self._write_row(row)
        try:
            self._book.close()
        except FileCreateError as error:
            raise OSError(*error.args[0].args) from None
        with self._packed.open("rb") as packed:
            copyfileobj(packed, self._file)

    def close(self) -> None:
        """Remove the scratch files, whether or not the workbook was finished."""
        for sheet in self._book.worksheets():
            with suppress(OSError):
                sheet.row_data_fh.close()
        self._scratch.cleanup()

    def _write_row(self, cells: Iterable[Cell]) -> None:
        for column, cell in enumerate(cells):
            self._write_cell(column, cell)
        self._row += 1

    def _write_cell(self, column: int, cell: Cell) -> None:
        sheet, row, style = self._sheet, self._row, self._formats.get(type(cell))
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
            sheet.write_datetime(row, column, cell, style)
        else:
            sheet.write_number(row, column, cell, style)  # A Decimal's digits go into the file as they are.


def _fits(number: Decimal) -> bool:
    """Excel would drop the digits of a longer number, so that is kept as text."""
    return len(text := str(number)) <= _EXCEL_DIGITS or len(re.sub(r"E.*|\D", "", text).strip("0")) <= _EXCEL_DIGITS
