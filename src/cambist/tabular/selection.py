"""Tells which rows meet conditions: those of the argument `where`, and those in a reading."""

import re
from collections.abc import Iterable, Iterator

from cambist.model.arguments import argument
from cambist.model.errors import InvalidArgument, quoted
from cambist.model.legs import Notice
from cambist.tabular.formats.sheet import MOST_ROWS, Chunk
from cambist.tabular.reading import Condition, parse_condition, split, unquoted
from cambist.tabular.table import Table, matches

ROW = "row"
_ROW_RANGE = re.compile(r"\s*([0-9]{1,9})(\.\.([0-9]{1,9})?)?\s*")


class Values:
    """The values of one column that an argument lists, as in `Sell,Send`. Letter case and padding do not count.

    A `*` in one stands for any text, unless the column has that very value.
    """

    def __init__(self, table: Table, column: int, text: str, name: str) -> None:
        self.column, self.text = column, text
        self._table, self._name = table, name
        # A value may have a comma of its own.
        self._whole = _folded(text)
        cells = {cell.strip().casefold() for cell in table.cells(column)}
        self._unseen = set(map(_folded, [text] if self._whole in cells else split(text, "[,，]")))
        self._wanted = {self._whole, *self._unseen}
        self._patterns = [each for each in self._unseen - cells if "*" in each and each.strip("*")]

    def has(self, cell: str) -> bool:
        """Tell whether a cell is one of the values."""
        value = cell.strip().casefold()
        if self._patterns and (fitting := [each for each in self._patterns if matches(each, value)]):
            self._unseen -= {value, *fitting}
            return True
        if value not in self._wanted:
            return False
        self._unseen -= self._wanted if value == self._whole else {value}
        return True

    def notices(self) -> Iterator[Notice]:
        """Yield a warning of the values that no row had, which may be slips."""
        if unseen := ", ".join(map(quoted, sorted(self._unseen - {""})[:10])):
            column = self._table.shown([self.column])
            yield Notice("no_match", f"No row has {unseen} in {column}. Check {argument(self._name)}.")


class RowTest:
    """Conditions that a row must all meet."""

    def __init__(self, table: Table, conditions: Iterable[Condition], name: str) -> None:
        self.values: list[tuple[Values, bool]] = []
        self._numbers: list[tuple[list[range], bool]] = []
        has_row_column = any(table.heading(n).casefold() == ROW for n in range(table.width))
        for each in conditions:
            ranges = _row_ranges(each.values) if each.column.casefold() == ROW else None
            # Our own choices name rows in a reading, whatever columns the file has.
            if ranges and (name == "reading" or not has_row_column):
                self._numbers.append((ranges, each.is_equal))
            else:
                column = table.column(each.column, name, suffix="")
                self.values.append((Values(table, column, each.values, name), each.is_equal))

    @property
    def columns(self) -> list[int]:
        """The columns that it looks at."""
        return [values.column for values, _ in self.values]

    def passing(self, chunk: Chunk) -> set[int]:
        """Return the indexes of the rows that meet every condition."""
        indexes = set(everything := range(chunk.height))
        for ranges, is_equal in self._numbers:
            listed = (range(max(each.start - chunk.first, 0), each.stop - chunk.first) for each in ranges)
            named = {index for each in listed for index in everything[each.start : max(each.stop, 0)]}
            indexes = indexes & named if is_equal else indexes - named
        for values, is_equal in self.values:
            cells = chunk.column(values.column)
            if failing := {cell for cell in set(cells) if values.has(cell) != is_equal}:
                indexes = {index for index in indexes if cells[index] not in failing}
        return indexes


class Selection:
    """The argument `where`, such as `Type=Staking,Reward; txid!=; row!=7`. A row is kept if it meets all of it."""

    def __init__(self, table: Table, where: str | None) -> None:
        self._conditions = [_where_condition(text) for text in split(where or "", "[;；\n]") if text.strip()]
        self._test = RowTest(table, self._conditions, "where")
        self.columns = self._test.columns

    def dropped(self, chunk: Chunk) -> set[int]:
        """Return the indexes of the rows that fail a condition."""
        return set(range(chunk.height)) - self._test.passing(chunk) if self._conditions else set()

    def notices(self) -> Iterator[Notice]:
        """Yield a warning of the values that no row had."""
        for values, _ in self._test.values:
            yield from values.notices()


def _where_condition(text: str) -> Condition:
    if not (condition := parse_condition(text)):
        example = argument("where", '"Type=Staking,Reward; txid!="')
        raise InvalidArgument(f"{quoted(text.strip())} is no condition. Write it like {example}.")
    return condition


def _row_ranges(text: str) -> list[range] | None:
    """Read `7,12` or `20..`, or return None if the text lists something other than rows."""
    ranges = []
    for part in text.split(","):
        if not (found := _ROW_RANGE.fullmatch(part)):
            return None
        last = int(found[3] or 2 * MOST_ROWS) if found[2] else int(found[1])
        ranges.append(range(int(found[1]), last + 1))
    return ranges


def _folded(value: str) -> str:
    return unquoted(value).strip("'").strip().casefold()
