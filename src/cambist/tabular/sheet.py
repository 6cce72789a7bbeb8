"""A table as rows of text, whatever file it came from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from datetime import date, time
from functools import cached_property
from itertools import zip_longest

from cambist.model.errors import TooLarge

MOST_BYTES = 512 * 2**20
MOST_ROWS = 5_000_000
MOST_COLUMNS = 1024
SAMPLE_ROWS = 1024

Row = list[str]
Column = Sequence[str]


class WorkbookCell(str):
    """A workbook's number, date or truth value. Its text needs no guess at a decimal mark or a day order."""

    native: float | date | time


class Slab:
    """Some rows, by column: work on a whole column stays in C."""

    text: str | None = None
    """The same rows as CSV, each ending in a line feed, where the file has them so and without any quotes."""

    def __init__(self, columns: list[Column]) -> None:
        self.columns, self.height, self.width = columns, len(columns[0]), len(columns)

    @staticmethod
    def of(rows: Sequence[Row]) -> "Slab":
        return Slab(list(zip_longest(*rows, fillvalue="")) or [("",) * len(rows)])

    @cached_property
    def lines(self) -> list[str]:
        """Of `text`."""
        return (self.text or "").split("\n")[:-1]

    def row(self, place: int) -> Row:
        return [cells[place] for cells in self.columns]

    def widened(self, width: int) -> "Slab":
        return Slab(self.columns + [("",) * self.height] * (width - self.width)) if width > self.width else self


class TextSlab(Slab):
    """Rows that are known to have `width` cells each. They are split only if their cells are asked for."""

    text: str

    def __init__(self, text: str, width: int) -> None:
        self.text, self.height, self.width = text, text.count("\n"), width

    @cached_property
    def columns(self) -> list[Column]:  # type: ignore[override]
        cells = self.text.replace("\n", ",").split(",")
        return [cells[n : -1 : self.width] for n in range(self.width)]

    def row(self, place: int) -> Row:
        return self.lines[place].split(",")


class Sheet(ABC):
    name: str | None = None
    encoding: str | None = None
    separator: str | None = None
    length = 0
    """About how many rows it has."""

    @abstractmethod
    def head(self) -> list[Row]:
        """The first rows, up to `SAMPLE_ROWS`."""

    @abstractmethod
    def _slabs(self, skip: int) -> Iterator[Slab]: ...

    def slabs(self, skip: int) -> Iterator[tuple[int, Slab]]:
        """The rows after the first `skip`, each slab with the number of its first. They are cut alike each time."""
        number = skip + 1
        for slab in self._slabs(skip):
            yield number, slab
            if (number := number + slab.height) > MOST_ROWS + skip + 1:
                raise too_many_rows()


def too_many_rows() -> TooLarge:
    return TooLarge(f"The file has over {MOST_ROWS:,} rows. Split it, by year for instance.")


def too_many_bytes() -> TooLarge:
    return TooLarge(f"The file holds over {MOST_BYTES >> 20} MiB. Split it, by year for instance.")


def too_many_columns() -> TooLarge:
    return TooLarge(f"The file has over {MOST_COLUMNS:,} columns. Keep only those that you need.")


def letters(index: int) -> str:
    """A column's name in a spreadsheet."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
