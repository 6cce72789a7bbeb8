"""Detects trades that name the asset of a side but lack its amount, and so would count as a deposit or a withdrawal."""

from collections.abc import Sequence

from cambist.model.errors import InvalidArgument
from cambist.tabular import vocabulary as terms
from cambist.tabular.amount_column import NOT_GIVEN, read_cell
from cambist.tabular.entry import DatedAsset
from cambist.tabular.formats.sheet import Chunk, Row
from cambist.tabular.layout import Layout, Term
from cambist.tabular.table import Table
from cambist.tabular.term_amounts import Problems


class MissingSides:
    """Finds such rows in a file whose sides each have an asset of their own.

    Some exports name a currency on every row, deposits too. So a row must also be of a type that has two sides.
    """

    def __init__(self, table: Table, layout: Layout) -> None:
        sides = {n: term for n, term in enumerate(layout.terms) if term.role != "also" and _is_side(term)}
        self._table, self._sides = table, sides if len({term.source for term in sides.values()}) > 1 else {}
        typed = (n for n in range(table.width) if terms.TYPE.rank(table.heading(n)) == 0)
        self._type_columns = sorted({*typed, *layout.rules.direction_columns})
        rows = table.first_rows.rows if self._sides else ()
        self._types_of_trades = {self._type_of(row) for row in rows if len(self._filled(row)) > 1}

    def problems(self, chunk: Chunk, assets: Sequence[Sequence[DatedAsset]]) -> Problems:
        """Return an error for each such row, by its index in the chunk. `assets` has each term's labels."""
        found = Problems()
        for number, term in self._sides.items():
            cells = chunk.column(term.column)
            if not (lacking := {cell for cell in set(cells) if cell.strip() in NOT_GIVEN}):
                continue
            for index in term.rows.passing(chunk) if term.rows else range(chunk.height):
                if cells[index] not in lacking or not (asset := assets[number][index].asset).strip("-/ "):
                    continue
                others = {assets[other][index].asset for other in self._filled(chunk.rows[index])}
                if others and asset not in {*others, *NOT_GIVEN} and self._is_trade(term, chunk.rows[index]):
                    name = self._table.names([term.column])
                    found[index] = InvalidArgument(f"The trade has no amount in {name}. Fill it in, or write 0.")
        return found

    def _filled(self, row: Row) -> list[int]:
        """Return the numbers of the sides that have an amount."""
        return [number for number, term in self._sides.items() if read_cell(row[term.column])]

    def _type_of(self, row: Row) -> tuple[str, ...]:
        return tuple(row[n].strip().casefold() for n in self._type_columns)

    def _is_trade(self, term: Term, row: Row) -> bool:
        row_type = self._type_of(row)
        if term.source.side is not None or term.rows or not any(row_type) or row_type in self._types_of_trades:
            return True
        return any(terms.trade_direction(cell) or cell in terms.TRADE for cell in row_type)


def _is_side(term: Term) -> bool:
    return not term.is_fee and not term.setting.after and term.source.column is not None
