"""Keeps the rows below the sample that show something new, such as a first fee or a first cancelled payment."""

from collections.abc import Set

from cambist.tabular.formats.sheet import Chunk, Row
from cambist.tabular.table import Table

_MOST_VALUES = 64
_MOST_ROWS = 1024


class LateRows:
    """The first row with each new value, in the columns that have only a few. `see` every chunk."""

    def __init__(self, table: Table) -> None:
        self.rows: list[Row] = []
        self._sampled = len(table.top) + len(table.sample)
        self._seen: dict[int, set[str]] = {n: set() for n in range(table.width)}

    def see(self, chunk: Chunk, unwanted: Set[int]) -> None:
        """Look through a chunk's rows, other than those at the `unwanted` indexes."""
        wanted = [index for index in range(chunk.height) if index not in unwanted] if unwanted else range(chunk.height)
        new_rows = set[int]()
        for column, seen in list(self._seen.items()):
            cells = list(map(chunk.column(column).__getitem__, wanted)) if unwanted else chunk.column(column)
            if new := set(cells) - seen:
                seen |= new
                new_rows.update(wanted[cells.index(cell)] for cell in sorted(new)[:_MOST_VALUES])
                if len(seen) > _MOST_VALUES:
                    del self._seen[column]
        for index in sorted(new_rows):
            if chunk.first + index > self._sampled and len(self.rows) < _MOST_ROWS:
                self.rows.append(chunk.rows[index])
