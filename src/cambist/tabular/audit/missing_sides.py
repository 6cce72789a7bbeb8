"""Detects trades that name the asset of a side but lack its amount, and so would count as a deposit or a withdrawal."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from cambist.model.errors import InvalidArgument
from cambist.tabular import vocabulary as terms
from cambist.tabular.amount_column import BLANKS, NOT_GIVEN
from cambist.tabular.entry import DatedAsset
from cambist.tabular.formats.sheet import Chunk
from cambist.tabular.layout import Layout, Term
from cambist.tabular.table import Table
from cambist.tabular.term_amounts import Problems

RowType = tuple[str, ...]
"""A row's cells in the columns of types and directions."""

_NOT_ZERO = re.compile("[1-9]")
_MOST_TYPES = 1000


class MissingSides:
    """Finds such rows in a file whose sides each have an asset of their own. `scan` every chunk first.

    Some exports name two assets on every row, deposits too. So the row's type, or else the file's habit, must show
    that it has two sides.
    """

    def __init__(self, table: Table, layout: Layout) -> None:
        sides = {n: term for n, term in enumerate(layout.terms) if _is_side(term)}
        self._table, self._sides = table, sides if len({term.source for term in sides.values()}) > 1 else {}
        typed = (n for n in range(table.width) if any(table.heading(n) in names for names in (terms.TYPE, terms.TAG)))
        self._type_columns = sorted({*typed, *layout.rules.direction_columns})
        self._two_sided: set[RowType] = set()
        self._omits_assets = False
        """Whether the file leaves out the asset of a side that has no amount."""

    def scan(self, chunk: Chunk) -> None:
        """Note which types of row have two sides."""
        if not self._sides or len(self._two_sided) > _MOST_TYPES:
            return
        for index, row_type in enumerate(self._types(chunk)):
            if row_type not in self._two_sided and len(self._moving(chunk, index)) > 1:
                self._two_sided.add(row_type)
        self._omits_assets |= any("" in chunk.column(term.source.column) for term in self._sides.values())

    def problems(self, chunk: Chunk, assets: Sequence[Sequence[DatedAsset]]) -> Problems:
        """Return an error for each such row, by its index in the chunk. `assets` has each term's labels."""
        found, types = Problems(), self._types(chunk) if self._sides else []
        is_trade = cache(self._is_trade)
        for number, term in self._sides.items():
            for index in _without_amount(chunk, term):
                asset = assets[number][index].asset
                if asset in BLANKS or asset in NOT_GIVEN or not is_trade(types[index]):
                    continue
                if (others := {assets[n][index].asset for n in self._moving(chunk, index)}) and asset not in others:
                    name = self._table.names([term.column])
                    found[index] = InvalidArgument(f"The trade has no amount in {name}. Fill it in, or write 0.")
        return found

    def _types(self, chunk: Chunk) -> list[RowType]:
        return list(zip(*map(chunk.column, self._type_columns), strict=True)) or [()] * chunk.height

    def _moving(self, chunk: Chunk, index: int) -> list[int]:
        """Return the numbers of a row's sides that have an amount other than zero."""
        return [number for number, term in self._sides.items() if _NOT_ZERO.search(chunk.column(term.column)[index])]

    def _is_trade(self, row_type: RowType) -> bool:
        if any(map(terms.trade_direction, row_type)):
            return True
        if any(map(terms.is_one_way, row_type)):
            return False
        if row_type in self._two_sided or any(cell in terms.TRADE for cell in row_type):
            return True
        has_pairs = any(term.source.side is not None for term in self._sides.values())
        return not "".join(row_type).strip() and (has_pairs or self._omits_assets)


def _is_side(term: Term) -> bool:
    return not term.is_fee and not term.setting.after and term.source.column is not None


def _without_amount(chunk: Chunk, term: Term) -> Iterator[int]:
    """Yield the indexes of the rows in which a side counts, but has no figure."""
    cells = chunk.column(term.column)
    if lacking := {cell for cell in set(cells) if cell.strip() in NOT_GIVEN}:
        indexes = term.rows.passing(chunk) if term.rows else range(chunk.height)
        yield from (index for index in indexes if cells[index] in lacking)
