"""Decides which column is which. A header proposes a column, and its cells must bear it out."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from cambist.model.arguments import EntryOptions, argument
from cambist.model.errors import BadFile
from cambist.model.legs import Notice
from cambist.parse.labels import is_known
from cambist.tabular import vocabulary as terms
from cambist.tabular.amount_column import read_cell
from cambist.tabular.currency_column import CurrencyColumn, is_coin
from cambist.tabular.date_column import is_date, time_in, without_time, zone_in
from cambist.tabular.signs import sign_column
from cambist.tabular.table import Table
from cambist.tabular.units import unit_in
from cambist.tabular.vocabulary import Headers, bracketed, words

_MOST_TYPE_COLUMNS = 3
_is_dated = partial(is_date, or_count=True)


@dataclass(kw_only=True)
class Layout:
    """The index of each column that has a role, and what the headers say of the amounts and times."""

    amount: int
    debit: int | None = None
    """Where money out has a column of its own, and `amount` is money in."""
    date: int | None = None
    time: int | None = None
    zone: int | None = None
    asset: int | None = None
    sign: int | None = None
    types: list[int] = field(default_factory=list)
    header_unit: str = ""
    scale: int = 0
    """The power of ten that the header, or a line above it, gives the amounts."""
    header_zone: str | None = None
    notices: list[Notice] = field(default_factory=list)

    @property
    def amounts(self) -> list[int]:
        """The one or two columns that hold amounts."""
        return [self.amount] if self.debit is None else [self.amount, self.debit]


def header_score(options: EntryOptions, row: Sequence[str]) -> int:
    """Score a row as the header of transactions. A date and an amount count double; a cell fills one role."""
    amounts = (terms.AMOUNT, terms.QUANTITY, terms.DEBIT, terms.CREDIT)
    roles = ((options.date_column, (terms.DATE,), 2), (options.amount_column, amounts, 2))
    cells, score = [cell for cell in row if cell.strip()], 0
    for given, kinds, weight in (*roles, (options.asset_column, (terms.ASSET,), 1)):
        named = [cell for cell in cells if given and words(given) and words(cell) == words(given)]
        if found := named or [cell for cell in cells if any(cell in names for names in kinds)]:
            cells.remove(found[0])
            score += weight
    return score


def find_layout(table: Table, options: EntryOptions, *, dated: bool) -> Layout:
    """Find each role's column, or fail with the argument that settles an open choice."""
    layout = Layout(amount=-1)
    best, others = date_columns(table, options.date_column)
    layout.date = best[0] if best else None
    if dated:
        _find_time(table, layout, best, others)
    if options.asset_column:
        layout.asset = table.column(options.asset_column, "asset")
    if options.amount_column:
        _take_amount(table, options.amount_column, layout)
    else:
        _find_amount(table, layout, dated=dated)
    found = CurrencyColumn(table, options.base, layout.amounts, layout.date, layout.asset)
    layout.asset, layout.header_unit, layout.scale = found.column, found.unit, found.scale
    layout.notices += found.notices
    if layout.debit is None:
        layout.sign = sign_column(table, layout.amount, layout.asset, layout.notices)
    types = [n for n in range(table.width) if table.heading(n) in terms.TYPE and table.examples(n)]
    layout.types = types[:_MOST_TYPE_COLUMNS]
    return layout


def ranked(table: Table, names: Headers, test: Callable[[str], object]) -> list[list[int]]:
    """Return the columns that have such a header and such cells, in groups of equal rank, the best first."""
    ranks = {n: rank for n in range(table.width) if (rank := names.rank(table.heading(n))) is not None}
    ranks = {n: rank for n, rank in ranks.items() if table.mostly(n, test)}
    return [[n for n in ranks if ranks[n] == rank] for rank in sorted(set(ranks.values()))]


def date_columns(table: Table, given: str | None) -> tuple[list[int], list[int]]:
    """Return the best columns of dates, and those that could be meant instead."""
    if given:
        return [table.column(given, "date")], []
    if groups := ranked(table, terms.DATE, _is_dated):
        return groups[0], [n for group in groups[1:] for n in group]
    everything = range(table.width)
    by_name = [n for n in everything if terms.DATE.rank(table.heading(n)) == 0 and not table.mostly(n, time_in)]
    return [n for n in everything if table.mostly(n, is_date)] or by_name[:1], []


def _find_time(table: Table, layout: Layout, best: list[int], others: list[int]) -> None:
    if layout.date is None:
        raise BadFile(
            f"None of the columns has dates: {table.names()}. "
            f'Pass {argument("date_column")}, or {argument("on")} (such as "now") to value all rows at one moment.'
        )
    if not table.agree(best, without_time):
        raise table.open_choice("date", best)
    if not table.agree([layout.date, *others], without_time):
        layout.notices.append(_chosen(table, "date", layout.date, others))
    if not table.mostly(layout.date, time_in):
        named = [n for group in ranked(table, terms.TIME, time_in) for n in group if not table.mostly(n, is_date)]
        layout.time = next((n for n in (*best[1:], *named) if table.mostly(n, time_in)), None)
    layout.zone = next((n for group in ranked(table, terms.ZONE, str.strip) for n in group), None)
    zones = (zone_in(table.heading(n)) for n in (layout.time, layout.date) if n is not None)
    layout.header_zone = next(filter(None, zones), None)


def _take_amount(table: Table, given: str, layout: Layout) -> None:
    layout.amount = table.column(given, "amount")
    with suppress(BadFile):
        if (sides := _sides(table)) and layout.amount in sides:
            advice = f"For the first less the second, omit {argument('amount_column')}."
            layout.notices.append(Notice("column_chosen", f"Only one of {table.names(sides)} is valued. {advice}"))


def _find_amount(table: Table, layout: Layout, *, dated: bool) -> None:
    def numeric(names: Headers) -> list[list[int]]:
        groups = ([n for n in group if n != layout.date] for group in ranked(table, names, read_cell))
        return list(filter(None, groups))

    groups, quantities, sides = numeric(terms.AMOUNT), numeric(terms.QUANTITY), _sides(table)
    assets = range(table.width) if layout.asset is None else [layout.asset]
    if quantities and any(table.heading(n) in terms.HOLDING or table.mostly(n, is_coin) for n in assets):
        groups = quantities + groups  # Of coins, and not of the items on an invoice.
    elif sides and not any(terms.AMOUNT.rank(table.heading(n)) == 0 and n not in sides for g in groups for n in g):
        layout.amount, layout.debit = sides
        return
    groups = groups or quantities or ([] if dated else numeric(terms.BALANCE)) or [_unnamed_amounts(table, layout)]
    if not (best := groups[0]):
        raise BadFile(f"None of the columns has amounts: {table.names()}. Pass {argument('amount_column')}.")
    # Beside "Amount", "Amount (EUR)" is somebody's conversion. Beside that, "Amount (foreign)" is only some rows'.
    with_unit = [n for n in best if unit_in(table.heading(n)).asset]
    best = [n for n in best if n not in with_unit and not bracketed(table.heading(n))] or with_unit or best
    if len({tuple(map(str.strip, table.cells(n))) for n in best}) > 1:
        raise table.open_choice("amount", best)
    layout.amount = best[0]
    if others := [n for group in groups for n in group if n not in best]:
        layout.notices.append(_chosen(table, "amount", layout.amount, others))


def _unnamed_amounts(table: Table, layout: Layout) -> list[int]:
    def is_amount(cell: str) -> bool:
        """A memo such as CHECK 101 reads like 101 of some coin."""
        return bool((written := read_cell(cell)) and (not written.unit or is_known(written.unit)))

    columns = [n for n in range(table.width) if n != layout.date and not terms.AMOUNT.rules_out(table.heading(n))]
    by_name = [n for n in columns if terms.AMOUNT.rank(table.heading(n)) == 0]
    return by_name or [n for n in columns if table.mostly(n, is_amount)]


def _sides(table: Table) -> tuple[int, int] | None:
    """The columns of money in and of money out. One of them may be empty throughout."""
    numeric = [n for n in range(table.width) if table.mostly(n, read_cell) or not table.examples(n)]
    # The side may be in brackets, as in 金额(支出).
    headers = {n: re.sub(r"[()（）]", " ", _without_unit(table.heading(n))) for n in numeric}
    ins, outs = ([n for n in numeric if headers[n] in names] for names in (terms.CREDIT, terms.DEBIT))
    if len(ins) == len(outs) == 1 and ins != outs and (table.examples(ins[0]) or table.examples(outs[0])):
        return ins[0], outs[0]
    if ins and outs and ins != outs and not any(terms.AMOUNT.rank(header) == 0 for header in headers.values()):
        raise table.open_choice("amount", sorted({*ins, *outs}))
    return None


def _without_unit(header: str) -> str:
    return header.replace(unit, "") if (unit := unit_in(header).asset) else header


def _chosen(table: Table, role: str, column: int, others: Sequence[int]) -> Notice:
    advice = f"For {table.names(others[:5])}, pass {argument(role + '_column')}."
    return Notice("column_chosen", f"The {role} is read from {table.names([column])}. {advice}")
