"""A file's rows as text, in chunks, and the limits on their size."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from functools import cached_property
from itertools import zip_longest
from types import MappingProxyType

from cambist.model.errors import TooLarge
from cambist.model.legs import Notice

MOST_BYTES = 512 * 2**20
MOST_ROWS = 5_000_000
MOST_COLUMNS = 1024
SAMPLE_ROWS = 1024
_SAMPLE_CHARACTERS = 4 * 2**20
_CHARACTERS_A_CELL = 16  # for the room that even a short cell takes

Row = list[str]


class WorkbookCell(str):
    """A workbook's number, date or truth value. Its text needs no guess at a decimal mark or a day order."""

    native: Decimal | float | date | time


def float_text(value: float) -> str:
    """Write a binary float as a spreadsheet shows it: its 15 digits are what was typed, or what a formula meant."""
    text = f"{value:.15g}"
    if "e" not in text:
        return "0" if text == "-0" else text
    return str(int(value)) if 1 < abs(value) < 2**53 and value == int(value) else format(Decimal(text), "f")


class Chunk:
    """Consecutive rows, column by column. Whole columns are checked at once, which is what makes files fast.

    Args:
        first: The number of its first row, from 1.
        columns: At least one.
    """

    def __init__(self, first: int, columns: Sequence[Sequence[str]]) -> None:
        self.first, self.columns, self.height = first, columns, len(columns[0])

    @classmethod
    def of_rows(cls, first: int, rows: Sequence[Row], width: int = 1) -> "Chunk":
        """Make a chunk of rows, filled out to the longest of them and to at least `width` cells."""
        return cls(first, list(zip_longest(*rows, fillvalue="")) or [("",) * len(rows)]).widened(width)

    @cached_property
    def rows(self) -> list[Row]:
        """The same cells, row by row."""
        return list(map(list, zip(*self.columns, strict=True)))

    def column(self, index: int | None) -> Sequence[str]:
        """Return a column's cells, or empty ones for a column that the file lacks."""
        return ("",) * self.height if index is None else self.columns[index]

    def widened(self, width: int) -> "Chunk":
        """Return the chunk with at least so many columns."""
        lacking = width - len(self.columns)
        return Chunk(self.first, [*self.columns, *[self.column(None)] * lacking]) if lacking > 0 else self


class Sheet(ABC):
    """A worksheet, a bank statement, or a CSV file as one separator splits it. It can be read several times."""

    name: str | None = None
    encoding: str | None = None
    separator: str | None = None
    length = 0
    """About how many rows it has."""
    format: str | None = None
    """The bank statement's format that it was made from. Its header is then its first row."""
    notices: tuple[Notice, ...] = ()
    """What the format itself shows, such as entries that are not booked."""
    reconciles: bool | None = None
    """Whether the entries lead from the opening to the closing balance, where the format has both."""
    openings: Mapping[str, Decimal] = MappingProxyType({})
    """The balance before the first row, by currency, where the format gives or implies that of every account."""

    @abstractmethod
    def _batches(self, skip: int) -> Iterator[list[Row]]:
        """The rows after the first `skip`, a few hundred at a time, and cut alike each time."""

    def sample(self) -> list[Row]:
        """Return the first rows, in which the header and the columns are sought."""
        rows: list[Row] = []
        size = 0
        for batch in self._batches(0):
            rows += batch
            size += sum(len(cell) + _CHARACTERS_A_CELL for row in batch for cell in row)
            if len(rows) >= SAMPLE_ROWS or size > _SAMPLE_CHARACTERS:
                break
        return rows[:SAMPLE_ROWS]

    def chunks(self, skip: int, width: int) -> Iterator[Chunk]:
        """Yield the rows after the first `skip`, filled out to at least `width` cells."""
        number = skip + 1
        for rows in self._batches(skip):
            yield Chunk.of_rows(number, rows, width)
            number += len(rows)
            if number > MOST_ROWS + skip + 1:
                raise too_large(MOST_ROWS, "rows")


def too_large(limit: int, unit: str) -> TooLarge:
    """Make the error for a file that is past a limit."""
    advice = "Keep only those that you need" if unit == "columns" else "Split it, by year for instance"
    return TooLarge(f"The file has over {limit:,} {unit}. {advice}.")


def letters(index: int) -> str:
    """Return a column's name in a spreadsheet: A, B, … AA."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
