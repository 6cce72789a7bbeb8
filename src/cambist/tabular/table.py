"""A sheet with its header and a sample of its rows, and the ways to name and show its columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice

from cambist.model.arguments import argument
from cambist.model.errors import BadFile, InvalidArgument, quoted
from cambist.model.formatting import one_line
from cambist.parse.amounts import COMMA
from cambist.parse.labels import is_known
from cambist.tabular.amount_column import BLANKS, DecimalMarkEvidence, read_cell
from cambist.tabular.date_column import is_date
from cambist.tabular.formats.sheet import Chunk, Row, Sheet, letters
from cambist.tabular.vocabulary import Headers, words

_EXAMPLES = 40
_FIGURE_ROWS, _FIGURE_COLUMNS = 100, 24
_SHORT = 24
# More digits in a row are an account's or a card's number.
_FIGURE = re.compile(r"(?!(?:.*[^.,0-9])?[0-9]{11})\W{0,3}[0-9][0-9\W]{0,30}[A-Za-z]?")


@dataclass(frozen=True)
class Table:
    """A sheet with its header and a sample of its rows, from which its columns are judged."""

    sheet: Sheet
    top: list[Row]
    """The rows down to the header. A file without a header has none of it, but may have a title."""
    header: Row | None
    sample: list[Row]

    @cached_property
    def width(self) -> int:
        """The number of columns."""
        return len(self.header) if self.header else max(map(len, self.sample))

    @property
    def titles(self) -> list[Row]:
        """The rows above the header."""
        return self.top[:-1] if self.header else self.top

    def heading(self, column: int) -> str:
        """Return a column's header, which may be empty."""
        return self.header[column].replace("\ufeff", "").strip() if self.header else ""

    def name(self, column: int) -> str:
        """Return a column's header, or else its letter."""
        return one_line(self.heading(column), 60) or letters(column)

    def names(self, columns: Sequence[int] | None = None) -> str:
        """List some columns, or all, for a message."""
        columns = range(self.width) if columns is None else columns
        names = (quoted(self.name(n), 40) + f" ({letters(n)})" * self._has_namesake(n) for n in columns[:45])
        return ", ".join(names) + ", …" * (len(columns) > 45)

    def shown(self, columns: Sequence[int] | None = None) -> str:
        """List some columns, or all, each with a few of the cells that say nothing private."""
        parts = []
        for n in (range(self.width) if columns is None else columns)[:45]:
            counts = Counter(filter(None, map(str.strip, self.cells(n))))
            public = (cell for cell, count in counts.items() if (count > 1 and len(cell) <= _SHORT) or is_public(cell))
            cells = [quoted(cell, _SHORT) for cell in islice(public, 3)]
            more = ", …" if len(counts) > len(cells) else ""
            parts.append(f"{self.names([n])} [{', '.join(cells)}{more}]" if cells else self.names([n]))
        return ", ".join(parts)

    def as_argument(self, column: int) -> str:
        """Return what to pass as an argument to get this column."""
        name = self.name(column)
        is_usable = name == self.heading(column) and name.casefold() not in ("none", "*")
        return name if is_usable and not self._has_namesake(column) else letters(column)

    def _has_namesake(self, column: int) -> bool:
        name = self.heading(column).casefold()
        return bool(name) and sum(self.heading(n).casefold() == name for n in range(self.width)) > 1

    def cells(self, column: int) -> list[str]:
        """Return a column's cells in the sample."""
        return [row[column] if column < len(row) else "" for row in self.sample]

    @cached_property
    def first_rows(self) -> Chunk:
        """The sample as a chunk."""
        return Chunk.of_rows(len(self.top) + 1, self.sample, self.width)

    def distinct(self, column: int) -> set[str]:
        """Return the different texts that a column has in the sample, without padding or empty cells."""
        return {cell.strip() for cell in self.cells(column)} - {""}

    def examples(self, column: int) -> list[str]:
        """Return a column's first few cells that are not blank."""
        cells = (row[column] for row in self._rows_without_remarks if column < len(row))
        return list(islice((cell for cell in cells if cell.strip() not in BLANKS), _EXAMPLES))

    def few_cells(self, names: Container[str | None]) -> dict[str, list[str]]:
        """Return a few different cells of each named column, to show. A name that two columns share gets none."""
        shown = (n for n in range(self.width) if self.name(n) in names and not self._has_namesake(n))
        return {self.name(n): [one_line(cell, 60) for cell in dict.fromkeys(self.examples(n))][:5] for n in shown}

    @cached_property
    def _rows_without_remarks(self) -> list[Row]:
        """The small print below a short statement has more lines than the statement, each of one cell."""
        return [row for row in self.sample if any(map(str.strip, row[1:])) or is_value("".join(row))] or self.sample

    def mostly(self, column: int, test: Callable[[str], object]) -> bool:
        """Tell whether at least half of a column's examples pass a test."""
        examples = self.examples(column)
        return bool(examples) and 2 * sum(bool(test(cell)) for cell in examples) >= len(examples)

    def is_full(self, column: int, amount: int) -> bool:
        """Tell whether a column is filled in wherever the amount is, but for a total or two."""
        cells = [cell for cell, beside in zip(self.cells(column), self.cells(amount), strict=True) if beside]
        return 4 * sum(not cell.strip() for cell in cells) <= len(cells) + 1

    def agree(self, columns: Sequence[int], key: Callable[[str], str]) -> bool:
        """Tell whether columns say the same in every row of the sample, blanks apart."""
        rows = zip(*map(self.cells, columns), strict=True)
        return all(len({key(cell) for cell in row if cell.strip()}) < 2 for row in rows)

    def open_choice(self, role: str, columns: Sequence[int]) -> BadFile:
        """Make the error for a role that several columns could have."""
        return BadFile(f"The {role} can be in {self.names(columns)}. Pass one of them as {argument(role + '_column')}.")

    def filled_count(self, column: int) -> int:
        """Count the sample's rows that have something in a column."""
        return sum(cell.strip() not in BLANKS for cell in self.cells(column))

    def ranked(self, names: Headers, test: Callable[[str], object]) -> list[list[int]]:
        """Return the columns that have such a header and such cells, in groups of equal rank, the best first."""
        ranks = {n: rank for n in range(self.width) if (rank := names.rank(self.heading(n))) is not None}
        ranks = {n: rank for n, rank in ranks.items() if self.mostly(n, test)}
        return [[n for n in ranks if ranks[n] == rank] for rank in sorted(set(ranks.values()))]

    def find(self, wanted: str) -> list[int]:
        """Return the columns that a caller's header, letter or number can mean."""
        everything, name = range(self.width), wanted.strip()
        by_header = [n for n in everything if self.heading(n).casefold() == name.casefold()]
        by_letter = [n for n in everything if name.upper() in (letters(n), str(n + 1))]
        by_words = [n for n in everything if words(name) and words(self.heading(n)) == words(name)]
        return by_header or by_words or by_letter

    def matching(self, pattern: str) -> list[int]:
        """Return the columns whose headers fit a pattern. `*` stands for any text, and `|` parts alternatives."""
        headings = [plain(self.heading(n)) for n in range(self.width)]
        found = ([n for n, each in enumerate(headings) if matches(plain(one), each)] for one in pattern.split("|"))
        return next(filter(None, found), [])

    def column(self, wanted: str, role: str, suffix: str = "_column") -> int:
        """Find the column that the caller gave for a role, by its header, its letter or its number."""
        found, name = self.find(wanted), argument(role + suffix)
        if len(found) > 1:
            places = " or ".join(map(letters, found))
            raise InvalidArgument(f"Several columns are called {quoted(wanted)}. Pass {places} as {name}.")
        if not found:
            raise InvalidArgument(f"There is no column {quoted(wanted)}. As {name}, pass one of {self.names()}.")
        return found[0]

    def columns(self, wanted: str, role: str, suffix: str = "_column") -> list[int]:
        """Find the columns that the caller listed with commas. A header may have a comma of its own."""
        names = [wanted] if self.find(wanted) else wanted.split(",")
        return sorted({self.column(name, role, suffix) for name in names if name})

    @cached_property
    def figures(self) -> dict[int, list[Decimal | None]]:
        """The first rows of each column of numbers, for checks by arithmetic."""
        columns = [n for n in range(self.width) if self.mostly(n, read_cell)][:_FIGURE_COLUMNS]
        return {n: list(map(self.number, self.cells(n)[:_FIGURE_ROWS])) for n in columns}

    def number(self, cell: str) -> Decimal | None:
        """Read a cell's number with the decimal mark that the sample shows."""
        if not (written := read_cell(cell)):
            return None
        has_comma = self.decimal_marks.shown == COMMA
        readings = (written.by_comma, written.by_point) if has_comma else (written.by_point, written.by_comma)
        return readings[1] if readings[0] is None else readings[0]

    def has_minus(self, column: int) -> bool:
        """Tell whether any of a column's numbers is negative."""
        return any(written and written.minus for written in map(read_cell, self.distinct(column)))

    def has_minus_as_a_rule(self, column: int) -> bool:
        """Tell whether most of a column's numbers, zeros apart, are negative."""
        numbers = (each.by_point or each.by_comma for each in filter(None, map(read_cell, self.cells(column))))
        return sum(1 if number < 0 else -1 for number in numbers if number) > 0

    @cached_property
    def decimal_marks(self) -> DecimalMarkEvidence:
        """What all the sample's numbers show of the decimal mark."""
        marks = DecimalMarkEvidence()
        for column in range(self.width):
            if self.mostly(column, read_cell):
                marks.see_all(self.examples(column))
        return marks


def is_value(cell: str) -> bool:
    """Tell whether a cell is a date or a bare number, which no header is."""
    written = read_cell(cell)
    return is_date(cell) or bool(written and not written.unit)


def is_public(cell: str) -> bool:
    """Tell whether a message may repeat a cell wherever it stands: a number, a date or an asset's name."""
    if len(cell) > 40:
        return False
    is_sum = bool((written := read_cell(cell)) and written.unit and is_known(written.unit))
    return bool(_FIGURE.fullmatch(cell)) or is_sum or is_date(cell) or is_known(cell)


@lru_cache(4096)
def plain(header: str) -> str:
    """Reduce a header to what is compared with a pattern: without letter case, spaces and underscores."""
    return re.sub(r"[\s_\ufeff]", "", unicodedata.normalize("NFKC", header[:200]).casefold())


def matches(pattern: str, text: str) -> bool:
    """Tell whether a text fits a pattern in which `*` stands for any text."""
    if "*" not in pattern:
        return pattern == text
    first, *middle, last = pattern.split("*")
    place = len(first)
    for part in middle:
        if (place := text.find(part, place)) < 0:
            return False
        place += len(part)
    return text.startswith(first) and text.endswith(last) and place <= len(text) - len(last)
