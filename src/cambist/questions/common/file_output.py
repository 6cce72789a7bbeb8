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
from cambist.tabular.entries import EntryReader
from cambist.tabular.native_cells import native, native_types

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
) -> tuple[Output, Callable[[], None]]:
    """Return the output that suits a target, and the function that gives a finished file its name.

    Args:
        opened: Closes the output, and removes a file that was not finished.
        added: Each added column's name, and how a workbook holds its cells.
    """
    if not isinstance(target, Path):
        return target if isinstance(target, Pages | KeptColumns) else CsvOutput(target), lambda: None
    atomic, suffix = opened.enter_context(closing(AtomicFile(target, overwrite=overwrite))), target.suffix.lower()
    if suffix != ".xlsx":
        with_bom = reader.table.sheet.encoding != "ascii"
        return CsvOutput(atomic.file, "\t" if suffix == ".tsv" else ",", with_bom=with_bom), atomic.publish
    check_fit(reader.last_row)
    types: list[CellType] = [*native_types(reader), *added.values()]
    for column in (*reader.layout.amounts, *(each.column for each in reader.extra.sums.values())):
        types[column] = partial(_quantity, types[column])
    return opened.enter_context(closing(XlsxOutput(atomic.file, types, native, minor_units))), atomic.publish


def _quantity(kind: CellType, text: str) -> Cell:
    return Quantity(cell) if isinstance(cell := kind(text), Decimal) else cell
