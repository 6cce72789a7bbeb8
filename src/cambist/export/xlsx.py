"""Writes a table as a workbook that is fit to hand in: its rows, a summary, and the published rates behind them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import BinaryIO

from cambist.export.cells import Cell, CellType, storable
from cambist.export.delimited import Columns, Rows, columns_of, in_batches
from cambist.export.published_rates import COLUMNS, UsedRate, how_to_check, published_rows
from cambist.export.worksheet import MOST_ROWS, Styles, Worksheet
from cambist.model.errors import TooLarge

# An empty row keeps the total out of the filters' reach.
_TOTAL_ROWS = 2


@dataclass(frozen=True, kw_only=True)
class Report:
    """What a workbook has besides its rows."""

    title: str
    """It heads every printed page."""
    made: datetime
    summary: Iterable[Sequence[Cell]]
    summary_name: str = "Totals"
    total_label: str = "Total"
    totals: Sequence[Cell] = ()
    """The total row's cells in the last columns. They are numbers, since a formula would add up in binary floats."""
    rates: Sequence[UsedRate]
    tables: Mapping[str, Sequence[Sequence[Cell]]] = field(default_factory=dict)
    """Further sheets by name, each with a header, its rows, and a total row."""


def check_fit(rows: int) -> None:
    """Refuse more rows than a sheet holds."""
    if rows > (most := MOST_ROWS - _TOTAL_ROWS - 1):
        raise TooLarge(f"A sheet holds {most:,} rows, and the file has {rows:,}. Write a .csv instead.")


class XlsxOutput:
    """Writes a table into a workbook. `types` has one entry for each column, and `top_type` serves the titles."""

    def __init__(self, file: BinaryIO, types: Sequence[CellType], top_type: CellType, minor_units: int) -> None:
        from xlsxwriter import Workbook  # type: ignore[import-untyped]

        self._file, self._types, self._top_type, self._minor_units = file, types, top_type, minor_units
        self._scratch = TemporaryDirectory(prefix="cambist-", ignore_cleanup_errors=True)
        # It is packed there too: a zip file that meets a full disk cannot be closed in peace.
        self._packed = Path(self._scratch.name, "book.xlsx")
        self._book = Workbook(self._packed, {"constant_memory": True, "tmpdir": self._scratch.name, "use_zip64": True})
        self._styles = Styles(self._book)
        self._sheets: list[Worksheet] = []
        self._table = self._add_sheet("Rows")

    def start(self, top: Rows) -> None:
        """Write any titles, and the header."""
        for row in top[:-1]:
            self._table.write(map(self._top_type, row), "title")
        self._table.write_header(list(map(self._top_type, top[-1])))

    def write(self, columns: Columns) -> None:
        """Write the next rows."""
        self._table.write_texts(columns, self._types)

    def finish(self, report: Report) -> None:
        """Write the total row and the other sheets, and pack the workbook into the file."""
        self._table.end_table()
        if report.totals:
            gap = [""] * (len(self._types) - len(report.totals) - 1)
            self._table.write(())
            self._table.write([report.total_label, *gap, *report.totals], "total")
        made = report.made.replace(microsecond=0)
        last_facts: list[Sequence[Cell]] = [("Made by Cambist", made), ("To check a rate", how_to_check(report.rates))]
        self._add_sheet(report.summary_name).write_summary(chain(report.summary, last_facts))
        for name, rows in report.tables.items():
            self._write_table(name, rows)
        self._write_rates(report.rates)
        for sheet in self._sheets:
            sheet.lay_out(report.title)
        self._book.set_properties({"title": report.title, "created": storable(report.made)})
        self._pack()

    def close(self) -> None:
        """Remove the scratch files, whether or not the workbook was finished."""
        for sheet in self._book.worksheets():
            with suppress(OSError):
                sheet.row_data_fh.close()
        self._scratch.cleanup()

    def _add_sheet(self, name: str) -> Worksheet:
        self._sheets.append(Worksheet(self._book.add_worksheet(name), self._styles, self._minor_units))
        return self._sheets[-1]

    def _write_table(self, name: str, rows: Sequence[Sequence[Cell]]) -> None:
        sheet = self._add_sheet(name)
        sheet.write_header(rows[0])
        for row in rows[1:-1]:
            sheet.write(row)
        sheet.end_table()
        sheet.write(())
        sheet.write(rows[-1], "total")

    def _write_rates(self, rates: Iterable[UsedRate]) -> None:
        """List the published rates, on several sheets if one cannot hold them."""
        rows, number, carried = published_rows(rates), 1, list[Sequence[str]]()
        while number == 1 or (carried := list(islice(rows, 1))):
            sheet = self._add_sheet("Rates" if number == 1 else f"Rates {number}")
            sheet.write_header(list(COLUMNS))
            for some in in_batches(islice(chain(carried, rows), MOST_ROWS - 1)):
                sheet.write_texts(columns_of(some), list(COLUMNS.values()))
            sheet.end_table()
            number += 1

    def _pack(self) -> None:
        from xlsxwriter.exceptions import FileCreateError  # type: ignore[import-untyped]

        try:
            self._book.close()
        except FileCreateError as error:
            raise OSError(*error.args[0].args) from None
        with self._packed.open("rb") as packed:
            copyfileobj(packed, self._file)
