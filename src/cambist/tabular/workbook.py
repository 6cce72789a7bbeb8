"""Reads XLSX, XLS and ODS workbooks."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import BinaryIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cambist.model.errors import BadFile, InvalidArgument, quoted
from cambist.tabular.amount_column import read_cell
from cambist.tabular.sheet import SAMPLE_ROWS, Row, Sheet, WorkbookCell
from cambist.tabular.workbook_size import check_size

Value = int | float | str | bool | time | date | datetime | timedelta
Values = list[Value]


def workbook_sheets(file: BinaryIO, wanted: str | None) -> list[Sheet]:
    """Return the sheet of that name or number, or else each one that is visible."""
    with _unpacking():
        if file.read(2) == b"PK":
            with zipfile.ZipFile(file) as archive:
                if not {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
                    raise BadFile("The file is a zip archive, not a table. Unpack it, and pass the table in it.")
            check_size(file)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    else:
        names = [_named([sheet.name for sheet in sheets], wanted)]
    return [_Worksheet(book, name) for name in names]


def _named(names: list[str], wanted: str) -> str:
    by_name = {str(number): name for number, name in enumerate(names, 1)} | {n.strip().casefold(): n for n in names}
    if name := by_name.get(wanted.strip().casefold()):
        return name
    raise InvalidArgument(f"There is no sheet {quoted(wanted)}. Pass one of {', '.join(map(quoted, names[:30]))}.")


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        damaged = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)
        # The library's panics have no class that can be imported.
        if isinstance(error, damaged) or type(error).__name__ == "PanicException":
            advice = "Open it, and save it as XLSX or CSV."
            raise BadFile(f"The file is not a workbook, is damaged, or has a password. {advice}") from None
        raise


class _Worksheet(Sheet):
    """One sheet of a workbook, which is loaded whole when it is first read."""

    name: str

    def __init__(self, book: CalamineWorkbook, name: str) -> None:
        self._book, self.name = book, name

    def sample(self) -> list[Row]:
        """Return the first rows, and note how many there are."""
        with _unpacking():
            self.length = self._cells.height
            return list(map(self._texts, islice(self._cells.iter_rows(), SAMPLE_ROWS)))

    def _batches(self, skip: int) -> Iterator[list[Row]]:
        with _unpacking():
            rows = self._unmerged(islice(self._cells.iter_rows(), skip, None), skip)
            timed: set[int] = set()
            while some := list(islice(rows, SAMPLE_ROWS)):
                _restore_midnights(some, timed)
                yield list(map(self._texts, some))

    @cached_property
    def _cells(self) -> CalamineSheet:
        return self._book.get_sheet_by_name(self.name)

    @cached_property
    def _margin(self) -> Row:
        return [""] * (self._cells.start[1] if self._cells.start else 0)

    def _texts(self, row: Values) -> Row:
        return self._margin + [cell if isinstance(cell, str) else _typed(cell) for cell in row]

    def _unmerged(self, rows: Iterator[Values], first: int) -> Iterator[Values]:
        """A date or a label that is merged down holds for each of its rows. An amount must count only once."""
        starts: dict[int, list[tuple[int, int]]] = {}
        for (top, left), (bottom, _) in self._cells.merged_cell_ranges or ():
            if bottom > top:
                starts.setdefault(top, []).append((left - len(self._margin), bottom))
        held: dict[int, tuple[Value, int]] = {}
        for number, row in enumerate(rows, first):
            if starts:
                held = {n: each for n, each in held.items() if each[1] >= number}
                for n, (value, _) in held.items():
                    row[n] = value
                for n, bottom in starts.get(number, ()):
                    if 0 <= n < len(row) and not _is_number(row[n]):
                        held[n] = row[n], bottom
            yield row


def _restore_midnights(rows: list[Values], timed: set[int]) -> None:
    """The library gives 00:00:00 as a bare date. `timed` gathers the columns in which entries have times."""
    for n, cells in enumerate(zip(*rows, strict=False)):
        kinds = set(map(type, cells))
        # A footer's time of printing has no amount beside it.
        if datetime in kinds and any(isinstance(row[n], datetime) and any(map(_is_number, row)) for row in rows):
            timed.add(n)
        if date in kinds and n in timed:
            for row in rows:
                if type(day := row[n]) is date:
                    row[n] = datetime.combine(day, time())


def _is_number(value: Value) -> bool:
    return bool(read_cell(value)) if isinstance(value, str) else isinstance(value, int | float)


def _typed(value: float | date | time | timedelta) -> str:
    if isinstance(value, timedelta) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    if isinstance(value, bool):
        text = str(value).upper()
    elif isinstance(value, int | float):
        # A cell is a binary float already. Its 15 digits are what was typed, or what a formula shows.
        text = str(int(value)) if abs(value) < 2**53 and value == int(value) else format(Decimal(f"{value:.15g}"), "f")
    else:
        text = value.isoformat(" ", "seconds") if isinstance(value, datetime) else value.isoformat()
    cell = WorkbookCell(text)
    cell.native = value
    return cell
