"""Opens the output of a file question: the input's rows, with the question's own columns after them."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import BinaryIO

from cambist.export.cells import Cell, CellType, Quantity
from cambist.export.columns import KeptColumns
from cambist.export.delimited import CsvOutput
from cambist.export.files import AtomicFile
from cambist.export.pages import Pages
from cambist.export.xlsx import XlsxOutput, check_fit
from cambist.model.formatting import parse_time
from cambist.parse.amounts import COMMA
from cambist.tabular.entries import EntryReader
from cambist.tabular.formats.native_cells import native, native_types

Target = Path | BinaryIO | Pages | KeptColumns
Output = CsvOutput | XlsxOutput | Pages | KeptColumns


def open_output(
    opened: ExitStack,
    target: Target,
    reader: EntryReader,
    added: Mapping[str, CellType],
    minor_units: int,
    *,
    overwrite: bool,
    keep_format: bool,
) -> tuple[Output, Callable[[], None]]:
    """Return the output that suits a target, and the function that gives a finished file its name.

    Args:
        opened: Closes the output, and removes a file that was not finished.
        added: Each added column's name, and how a workbook holds its cells.
        keep_format: Whether CSV takes the input's separator and decimal mark.
    """
    if isinstance(target, Pages):
        target.added_count = len(added)
    if isinstance(target, Pages | KeptColumns):
        return target, lambda: None
    separator, comma_columns = _format_of_input(reader, added) if keep_format else (",", [])
    plain = [n for n, kind in enumerate(added.values(), reader.width) if _is_figure(kind) or kind is parse_time]
    csv_output = partial(CsvOutput, plain=plain, comma_columns=comma_columns)
    if not isinstance(target, Path):
        return csv_output(target, separator), lambda: None
    atomic, suffix = opened.enter_context(closing(AtomicFile(target, overwrite=overwrite))), target.suffix.lower()
    if suffix != ".xlsx":
        with_bom = reader.table.sheet.encoding != "ascii"
        separator = "\t" if suffix == ".tsv" else separator
        return csv_output(atomic.file, separator, with_bom=with_bom), atomic.publish
    check_fit(reader.last_row)
    types: list[CellType] = [*native_types(reader), *added.values()]
    for column in (*reader.layout.amounts, *(each.column for each in reader.extra.sums.values())):
        types[column] = partial(_quantity, types[column])
    return opened.enter_context(closing(XlsxOutput(atomic.file, types, native, minor_units))), atomic.publish


def _format_of_input(reader: EntryReader, added: Mapping[str, CellType]) -> tuple[str, list[int]]:
    """The input's separator, and the added columns that need its decimal comma. A workbook has neither."""
    separator = reader.table.sheet.separator
    if separator is None or reader.amounts.mark != COMMA:
        return separator or ",", []
    return separator, [column for column, kind in enumerate(added.values(), reader.width) if _is_figure(kind)]


def _is_figure(kind: CellType) -> bool:
    return isinstance(kind, type) and issubclass(kind, Decimal)


def _quantity(kind: CellType, text: str) -> Cell:
    return Quantity(cell) if isinstance(cell := kind(text), Decimal) else cell
