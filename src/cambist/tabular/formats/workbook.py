"""Reads XLSX, XLS and ODS workbooks."""

import math
import pickle
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import BinaryIO

from cambist.model.errors import BadFile, InvalidArgument, quoted
from cambist.tabular.amount_column import read_cell
from cambist.tabular.formats.sheet import Chunk, Row, Sheet, WorkbookCell, float_text
from cambist.tabular.formats.workbook_loader import BLOCK_ROWS
from cambist.tabular.formats.workbook_process import LoadedSheet, damaged, load_sheets
from cambist.tabular.formats.workbook_size import Measure, measure, without_gaps

Value = int | float | str | bool | time | date | datetime | timedelta
Values = list[Value]


def workbook_sheets(file: BinaryIO, wanted: str | None) -> list[Sheet]:
    """Return the sheet of that name or number, or else each one that is visible."""
    content = file.read()
    size, real_positions = Measure(unpacked=len(content)), None
    if content.startswith(b"PK"):
        try:
            with zipfile.ZipFile(file) as archive:
                if not {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
                    raise BadFile("The file is a zip archive, not a table. Unpack it, and pass the table in it.")
                size = measure(archive)
                if size.has_wide_gaps:
                    content, real_positions = without_gaps(archive, size), sorted(size.filled_blocks)
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError):
            raise damaged() from None
    return [_Worksheet(sheet, real_positions) for sheet in load_sheets(content, size.memory, partial(_chosen, wanted))]


def _chosen(wanted: str | None, is_visible: dict[str, bool]) -> list[str]:
    if wanted is None:
        return [name for name, visible in is_visible.items() if visible]
    return [_named(list(is_visible), wanted)]


def _named(names: list[str], wanted: str) -> str:
    by_name = {str(number): name for number, name in enumerate(names, 1)} | {n.strip().casefold(): n for n in names}
    if name := by_name.get(wanted.strip().casefold()):
        return name
    raise InvalidArgument(f"There is no sheet {quoted(wanted)}. Pass one of {', '.join(map(quoted, names[:30]))}.")


class _Worksheet(Sheet):
    """One sheet of a workbook. Whole blocks of empty rows are passed over, and the rows after them keep their numbers.

    Args:
        real_positions: Where each block was, if the cells were moved up before they were loaded.
    """

    name: str

    def __init__(self, loaded: LoadedSheet, real_positions: list[int] | None) -> None:
        self.name, self.length = loaded.name, sum(block.height for block in loaded.blocks)
        self._loaded, self._real_positions = loaded, real_positions
        self._margin = [""] * loaded.left

    def sample(self) -> list[Row]:
        """Return the first rows."""
        return list(map(self._texts, next(self._blocks(), (0, []))[1]))

    def chunks(self, skip: int, width: int) -> Iterator[Chunk]:
        """Yield the rows after the first `skip`, filled out to at least `width` cells."""
        merged, timed = _MergedCells(self._loaded), set[int]()
        for first, rows in self._blocks():
            if rows := rows[max(skip - first, 0) :]:
                start = max(first, skip)
                merged.fill_in(rows, start)
                _restore_midnights(rows, timed)
                yield Chunk.of_rows(start + 1, list(map(self._texts, rows)), width)

    def _batches(self, skip: int) -> Iterator[list[Row]]:
        return (chunk.rows for chunk in self.chunks(skip, 0))

    def _blocks(self) -> Iterator[tuple[int, list[Values]]]:
        """Each block's rows, after the number of its first, from 0."""
        if self._loaded.is_damaged:
            raise damaged()
        for block in self._loaded.blocks:
            position = self._real_positions[block.position] if self._real_positions else block.position
            yield position * BLOCK_ROWS, pickle.loads(block.pickled)

    def _texts(self, row: Values) -> Row:
        return self._margin + [cell if isinstance(cell, str) else _typed(cell) for cell in row]


class _MergedCells:
    """Repeats a date or a label that is merged down in each of its rows. An amount must count only once."""

    def __init__(self, sheet: LoadedSheet) -> None:
        self._starts: dict[int, list[tuple[int, int]]] = {}
        for (top, left), (bottom, _) in sheet.merged:
            if bottom > top:
                self._starts.setdefault(top, []).append((left - sheet.left, bottom))
        self._held: dict[int, tuple[Value, int]] = {}

    def fill_in(self, rows: list[Values], first: int) -> None:
        """Fill in the next rows, of which the first has that number."""
        for number, row in enumerate(rows if self._starts else (), first):
            self._held = {n: each for n, each in self._held.items() if each[1] >= number}
            for n, (value, _) in self._held.items():
                row[n] = value
            for n, bottom in self._starts.get(number, ()):
                if 0 <= n < len(row) and not _is_number(row[n]):
                    self._held[n] = row[n], bottom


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
        text = float_text(value)
    else:
        text = value.isoformat(" ", "seconds") if isinstance(value, datetime) else value.isoformat()
    cell = WorkbookCell(text)
    cell.native = value
    return cell
