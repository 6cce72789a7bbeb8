"""Writes CSV and TSV. All text passes `guard_formula`, so that it stays text when a spreadsheet opens it."""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import BinaryIO, TypeVar

from cambist.export.terminal import encoded_for

T = TypeVar("T")
Rows = Sequence[Sequence[str]]
Columns = Sequence[Sequence[str]]
"""Some rows of a table, column by column. Every output is written so, as a column's cells are checked together."""

_FORMULA = re.compile(r"\s*[-+=@＝＋－＠]|[\t\r]")
# No letters stand before the digits, as in -A1, and none but a unit's after them.
_SIGNED_NUMBER = re.compile(
    r"\s*[-+](?:[A-Z]{0,2}[$€£¥￥₹₩₽₺₫฿]|[A-Z]{3} )? ?[0-9.,][0-9.,'’ \xa0\u202f]*(?:[eE][-+]?[0-9]+)?"
    r"(?: ?(?:[^\W\d_]{1,5}|[$€£¥￥%]))?\s*|\s*-+\s*"
)
# A line that starts like a formula or with a space, and is not just a negative number.
_MAY_BE_FORMULA = re.compile(r"\n(?:[+=@＝＋－＠]|[^\S\n]|-(?![0-9.,]*+\n))")
# A spreadsheet may split at another separator than ours, as Excel does at ; in much of Europe.
_FORMULA_AFTER = {each: re.compile(rf"{re.escape(each)}[^\S\n]*[-+=@＝＋－＠]") for each in ",;\t|"}


def in_batches(rows: Iterable[T]) -> Iterator[list[T]]:
    """Yield the rows a thousand at a time, which is how the outputs are quickest without holding them all."""
    rest = iter(rows)
    while batch := list(islice(rest, 1000)):
        yield batch


def columns_of(rows: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    """Turn rows of equal width into columns."""
    return list(zip(*rows, strict=True))


def guard_formula(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. A negative number stays a number."""
    return f"'{cell}" if _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell) else cell


def csv_line(row: Sequence[str], separator: str = ",") -> str:
    """Write one row, without a line end."""
    return separator.join(_quoted(guard_formula(cell), separator) for cell in row)


def csv_lines(columns: Columns, separator: str = ",", plain: Container[int] = ()) -> list[str]:
    """Write each row as `csv_line` does. Checking by column takes a third of `csv.writer`'s time.

    Args:
        plain: The indexes of the columns that hold only figures or dates of our own, and so need no check.
    """
    written = (cells if n in plain else _written_column(cells, separator) for n, cells in enumerate(columns))
    return list(map(separator.join, zip(*written, strict=True)))


def as_csv(columns: Sequence[str], records: Iterable[Mapping[str, object]]) -> str:
    """Write records under a header. A field that one lacks is empty."""
    rows = [columns, *([str(record.get(name, "")) for name in columns] for record in records)]
    return "\n".join([*csv_lines(columns_of(rows)), ""])


class CsvOutput:
    """Writes a table into a file or a stream, in UTF-8.

    Args:
        with_bom: Start with the mark without which Excel takes UTF-8 for the local code page.
        plain: As for `csv_lines`.
        comma_columns: The indexes of the columns whose figures get a decimal comma for their point.
    """

    def __init__(
        self,
        file: BinaryIO,
        separator: str = ",",
        *,
        with_bom: bool = False,
        plain: Collection[int] = (),
        comma_columns: Collection[int] = (),
    ) -> None:
        self._file, self._separator, self._with_bom = file, separator, with_bom
        self._comma_columns = frozenset(comma_columns)
        self._plain = frozenset(plain) - self._comma_columns

    def start(self, top: Rows) -> None:
        """Write any titles, and the header."""
        if self._with_bom:
            self._file.write("\ufeff".encode())
        self._write([csv_line(row, self._separator) for row in top])

    def write(self, columns: Columns) -> None:
        """Write the next rows."""
        columns = [
            [cell.replace(".", ",") for cell in cells] if n in self._comma_columns else cells
            for n, cells in enumerate(columns)
        ]
        self._write(csv_lines(columns, self._separator, self._plain))

    def finish(self, summary: object) -> None:
        """Flush the rows. CSV has no place for the summary."""
        self._file.flush()

    def _write(self, lines: list[str]) -> None:
        self._file.write(encoded_for(self._file, "\r\n".join([*lines, ""])))


def _written_column(cells: Sequence[str], separator: str) -> Sequence[str]:
    if not any(cells):
        return cells
    text = "\n".join(cells)
    needs_quotes = '"' in text or "\r" in text or text.count("\n") >= len(cells) or _hides_formula(text)
    if needs_quotes or _MAY_BE_FORMULA.search(f"\n{text}\n"):
        return [_quoted(guard_formula(cell), separator) for cell in cells]
    return [f'"{cell}"' if separator in cell else cell for cell in cells] if separator in text else cells


def _hides_formula(text: str) -> bool:
    # Looking for one character at a time is many times faster than a search for any of them.
    for separator, formula in _FORMULA_AFTER.items():  # noqa: SIM110 (a generator is slower, and this runs per cell)
        if separator in text and formula.search(text):
            return True
    return False


def _quoted(cell: str, separator: str) -> str:
    if separator in cell or '"' in cell or "\n" in cell or "\r" in cell or _hides_formula(cell):
        return '"' + cell.replace('"', '""') + '"'
    return cell
