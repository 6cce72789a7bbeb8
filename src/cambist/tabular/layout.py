"""Decides which column is which. A header proposes a column, and its cells must bear it out."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from cambist.model.arguments import EntryOptions, argument
from cambist.model.errors import BadFile, InvalidArgument
from cambist.model.legs import Notice
from cambist.parse.dates import read_month
from cambist.parse.labels import is_known
from cambist.tabular import vocabulary as terms
from cambist.tabular.amount_column import read_cell
from cambist.tabular.balance_column import Balance, find_balance
from cambist.tabular.currency_column import CurrencyColumn, holding_columns, quantity_columns
from cambist.tabular.date_column import is_date, time_in, without_time
from cambist.tabular.header_zone import zone_in
from cambist.tabular.selection import Values
from cambist.tabular.signs import find_direction, stated_direction
from cambist.tabular.table import Table, is_written_date
from cambist.tabular.units import unit_in
from cambist.tabular.vocabulary import Headers, bracketed, words

_MOST_TYPE_COLUMNS = 3
_COINS = Headers("coin|token|crypto|cryptocurrency|代币|代幣")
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
    lists_coins: bool = False
    """Whether the header of `asset` says that it has coins."""
    unit: int | None = None
    """A column that says what part of its asset each amount counts, such as grams."""
    pair_side: int | None = None
    """Where `asset` has pairs such as BTC-EUR, the index of the one that the amounts are in."""
    sign: int | None = None
    negative: Values | None = None
    fees: list[int] = field(default_factory=list)
    taken_fees: list[int] = field(default_factory=list)
    """Those that the caller asked to have taken off."""
    balance: Balance | None = None
    balance_spans_assets: bool = False
    group: int | None = None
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
    amount = options.amount_column or options.debit_column or options.credit_column
    roles = ((options.date_column, (terms.DATE,), 2), (amount, amounts, 2))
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
    layout.date = max(best, key=table.filled_count, default=None)
    if dated:
        _find_time(table, layout, best, others)
    layout.taken_fees = table.columns(options.fee_column or "", "fee")
    layout.fees = sorted({*layout.taken_fees, *(n for group in ranked(table, terms.FEE, read_cell) for n in group)})
    layout.balance = find_balance(table, layout.date, layout.taken_fees or layout.fees)
    if options.debit_column or options.credit_column:
        _take_sides(table, options, layout)
    elif options.amount_column:
        layout.amount = table.column(options.amount_column, "amount")
    else:
        _find_amount(table, layout, dated=dated)
    _check_amount(table, layout)
    found = CurrencyColumn(table, options.base, layout.amounts, layout.date, options.asset_column)
    layout.asset, layout.header_unit, layout.scale = found.column, found.unit, found.scale
    layout.pair_side, layout.unit = found.pair_side, found.unit_column
    layout.lists_coins = layout.asset is not None and table.heading(layout.asset) in _COINS
    layout.notices += found.notices
    _check_assets(table, layout)
    if layout.debit is not None and not options.asset_column:
        _check_sides_share_asset(table, layout, options.base)
    if options.sign_column or options.negative:
        if layout.debit is not None:
            raise InvalidArgument(f"A column of signs goes with one of amounts. Pass {argument('amount_column')} only.")
        layout.sign, layout.negative = stated_direction(table, options)
    elif layout.debit is None:
        taken = (layout.asset, layout.date, layout.time, layout.zone, layout.balance.column if layout.balance else None)
        layout.sign, layout.negative = find_direction(table, layout.amount, taken, layout.balance, layout.notices)
    layout.group = table.column(options.group_by, "group_by", suffix="") if options.group_by else None
    layout.types = _type_columns(table)[:_MOST_TYPE_COLUMNS]
    return layout


def _type_columns(table: Table) -> list[int]:
    """A header that only ends in "type" or "status" counts where there is no better one, and its cells differ."""
    found = [n for n in range(table.width) if table.heading(n) in terms.TYPE and table.examples(n)]
    known = [n for n in found if terms.TYPE.rank(table.heading(n)) != terms.TYPE.loose]
    return known or [n for n in found if len(table.distinct(n)) > 1]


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
    by_cells = ([n for n in everything if table.mostly(n, test)] for test in (is_date, is_written_date))
    # 202403 is a month only under such a header, and only where no column has dates.
    months = [n for group in ranked(table, terms.DATE, read_month) for n in group]
    return next(filter(None, by_cells), (by_name or months)[:1]), []


def _find_time(table: Table, layout: Layout, best: list[int], others: list[int]) -> None:
    if layout.date is None:
        raise BadFile(
            "No column has dates. "
            f'Pass {argument("date_column")}, or {argument("on")} (such as "now") to value all rows at one moment.'
        )
    rivals = [n for n in best if n != layout.date]
    if not table.agree([layout.date, *rivals, *others], without_time):
        layout.notices.append(_chosen(table, "date", layout.date, rivals + others))
    if not table.mostly(layout.date, time_in):
        named = [n for group in ranked(table, terms.TIME, time_in) for n in group if not table.mostly(n, is_date)]
        layout.time = next((n for n in (*rivals, *named) if table.mostly(n, time_in)), None)
    layout.zone = next((n for group in ranked(table, terms.ZONE, str.strip) for n in group), None)
    zones = (zone_in(table.heading(n)) for n in (layout.time, layout.date) if n is not None)
    layout.header_zone = next(filter(None, zones), None)


def _take_sides(table: Table, options: EntryOptions, layout: Layout) -> None:
    """A result calls the column of money in `amount_column`, so that name is taken for it too."""
    sides = []
    given = {"credit": options.credit_column or options.amount_column, "debit": options.debit_column}
    for (role, name), found in zip(given.items(), _sides(table), strict=True):
        if not name and len(found) != 1:
            raise InvalidArgument(
                f"Pass {argument(role + '_column')} too, or one column as {argument('amount_column')}."
            )
        sides.append(table.column(name, role) if name else found[0])
    if sides[0] == sides[1]:
        raise InvalidArgument(f"Money in and out are in one column. Pass it as {argument('amount_column')} alone.")
    layout.amount, layout.debit = sides


def _find_amount(table: Table, layout: Layout, *, dated: bool) -> None:
    balance = layout.balance if layout.balance and layout.balance.is_evident else None
    taken = (layout.date, balance and balance.column, *_in_words(table))

    def numeric(names: Headers) -> list[list[int]]:
        return list(filter(None, ([n for n in group if n not in taken] for group in ranked(table, names, read_cell))))

    groups, (ins, outs) = numeric(terms.AMOUNT), _sides(table)
    plain = [n for group in groups for n in group if terms.AMOUNT.rank(table.heading(n)) == 0 and n not in ins + outs]
    # A quantity is of coins, or else a count of shares or of the items on an invoice.
    quantities = numeric(terms.QUANTITY) if holding_columns(table) else []
    if ins and outs and ins != outs and not (plain or quantities):
        if len(ins) == len(outs) == 1:
            layout.amount, layout.debit = ins[0], outs[0]
            return
        groups = [sorted({*ins, *outs})]
    groups = quantities + groups or ([] if dated else numeric(terms.BALANCE))
    is_named = bool(groups)
    groups = groups or [[n for n in _unnamed_amounts(table, layout) if n not in taken]]
    # Beside "Amount", "Amount (EUR)" is somebody's conversion. Beside that, "Amount (foreign)" is only some rows'.
    best = groups[0]
    if is_named and not any(_complement(table, layout, n) in best for n in best):
        best = [n for n in best if 2 * table.filled_count(n) > max(map(table.filled_count, best))]
    with_unit = [n for n in best if unit_in(table.heading(n)).asset]
    best = [n for n in best if n not in with_unit and not bracketed(table.heading(n))] or with_unit or best
    is_clear = len({tuple(map(str.strip, table.cells(n))) for n in best}) == 1
    if balance and not (is_clear and (plain or quantities or balance.explained[best[0]] == balance.hits)):
        _follow_balance(table, layout, balance)
        return
    if not is_clear:
        where = f"The amount can be in {table.names(best)}" if best else "No column is known to have amounts of money"
        raise BadFile(f"{where}. Pass {argument('amount_column')}, or {_both_sides()} for money out and money in.")
    layout.amount = best[0]
    others = [n for group in groups for n in group if n not in best]
    if others or (table.header and not is_named and not balance):
        layout.notices.append(_chosen(table, "amount", layout.amount, others))


def _in_words(table: Table) -> list[int]:
    """The columns that spell out in Chinese numerals what another has in digits, as 大写金额 does on a voucher."""
    columns = [n for n in range(table.width) if table.mostly(n, read_cell)]
    spelt = [n for n in columns if not any(re.search(r"\d", cell) for cell in table.examples(n))]
    return spelt if any(table.heading(n) in terms.AMOUNT for n in columns if n not in spelt) else []


def _follow_balance(table: Table, layout: Layout, balance: Balance) -> None:
    """Take the columns that move the balance. A card's balance is a debt, which only the headers can show."""
    columns = balance.amounts
    # The other side may be only in the first row, which makes no change that can be seen.
    moves = Counter(change > 0 for row, change in balance.changes.items() if table.figures[columns[0]][row])
    rises, falls = moves[True], moves[False]
    is_one_side = len(columns) == 1 and max(rises, falls) >= 2 * min(rises, falls)
    if is_one_side and (other := _complement(table, layout, columns[0])) is not None:
        columns = [columns[0], other] if rises > falls else [other, columns[0]]
    if len(columns) == 2:
        ins, outs = _sides(table)
        layout.debit = columns[0] if columns[0] in outs or columns[1] in ins else columns[1]
    layout.amount = next(n for n in columns if n != layout.debit)
    read = " less ".join(table.shown([n]) for n in layout.amounts)
    message = f"The amount is read as {read}, which moves the balance {table.shown([balance.column])}."
    layout.notices.append(
        Notice("column_chosen", f"{message} If not, pass {argument('amount_column')}, or {_both_sides()}.")
    )


def _check_amount(table: Table, layout: Layout) -> None:
    """Warn where the amount is a running balance, a unit's price, or only one of money in and money out."""
    balance, amount = layout.balance, table.shown([layout.amount])
    if any(n in layout.amounts for n in layout.taken_fees):
        raise InvalidArgument(f"The fee is the amount itself. Pass another {argument('fee_column')}, or none.")
    if any(n in layout.amounts for n in layout.fees):
        layout.fees, layout.balance = layout.taken_fees, None
    if balance and balance.column in layout.amounts:
        layout.balance = None
        if balance.is_evident:
            message = (
                f"{amount} is a running balance, whose sum means nothing. It moves by {table.shown(balance.amounts)}."
            )
            layout.notices.append(Notice("column_chosen", f"{message} Omit {argument('amount_column')}."))
    if layout.debit is None and (other := _complement(table, layout, layout.amount)) is not None:
        message = f"Only {amount} is valued, but other rows have {table.shown([other])} instead."
        layout.notices.append(Notice("column_chosen", f"{message} To net the two, pass {_both_sides()}."))
    if table.heading(layout.amount) in terms.PRICE and (counts := quantity_columns(table)):
        message = f"{amount} is added up as it stands. If it is the price of one of {table.shown(counts)}, pass a "
        layout.notices.append(Notice("column_chosen", f"{message}column of totals as {argument('amount_column')}."))


def _complement(table: Table, layout: Layout, column: int) -> int | None:
    """The nearest column that has a figure only in rows where this one has none."""
    taken = (*layout.fees, layout.balance and layout.balance.column)
    for n in sorted(table.figures, key=lambda n: abs(n - column)) if column in table.figures else ():
        rows = set(zip(map(bool, table.figures[column]), map(bool, table.figures[n]), strict=True))
        if (False, True) in rows and (True, True) not in rows and n not in taken:
            return n
    return None


def _check_assets(table: Table, layout: Layout) -> None:
    """One balance that runs through the rows of several assets shows that those are not the amounts' own."""
    balance, asset = layout.balance, layout.asset
    if not balance or not balance.is_evident or balance.account is not None or asset is None:
        return
    cells = table.cells(asset)
    layout.balance_spans_assets = len({cells[row].strip() for row in balance.changes} - {""}) > 1
    if layout.balance_spans_assets and set(balance.amounts) == set(layout.amounts):
        message = f"The assets are read from {table.shown([asset])}, but all the amounts move one balance. If they are "
        advice = f"in one currency, pass {argument('asset_column', 'none')} and {argument('base')}."
        layout.notices.append(Notice("asset_assumed", message + advice))


def _check_sides_share_asset(table: Table, layout: Layout, base: str | None) -> None:
    """A trade's two sides each have an asset, and a row can have only one."""
    own = CurrencyColumn(table, base, layout.amounts[::-1], layout.date, None).column
    if own is None or layout.asset is None or layout.debit is None:
        return
    rows = zip(*map(table.cells, (layout.debit, own, layout.asset)), strict=True)
    if any(read_cell(paid) and asset.strip() not in ("", taken.strip()) for paid, asset, taken in rows):
        raise BadFile(
            f"Money in and money out have different assets, in {table.names([layout.asset, own])}. "
            f"Value each of {table.names(layout.amounts)} by itself, as {argument('amount_column')}."
        )


def _both_sides() -> str:
    return f"{argument('debit_column')} and {argument('credit_column')}"


def _unnamed_amounts(table: Table, layout: Layout) -> list[int]:
    def is_amount(cell: str) -> bool:
        """A memo such as CHECK 101 reads like 101 of some coin, and an account's number like a fortune."""
        written = None if re.fullmatch(r"[0-9]{11,}", cell.strip()) else read_cell(cell)
        return bool(written and (not written.unit or is_known(written.unit)))

    others = (n for n in range(table.width) if n != layout.date and table.heading(n) not in terms.QUANTITY)
    columns = [n for n in others if not terms.AMOUNT.rules_out(table.heading(n))]
    by_name = [n for n in columns if terms.AMOUNT.rank(table.heading(n)) == 0]
    return by_name or [n for n in columns if table.mostly(n, is_amount)]


def _sides(table: Table) -> tuple[list[int], list[int]]:
    """The columns that are headed as those of money in and of money out. One of them may be empty throughout."""
    numeric = [n for n in range(table.width) if table.mostly(n, read_cell) or not table.examples(n)]
    # The side may be in brackets, as in 金额(支出).
    headers = {n: re.sub(r"[()（）]", " ", _without_unit(table.heading(n))) for n in numeric}
    ins, outs = ([n for n in numeric if headers[n] in names] for names in (terms.CREDIT, terms.DEBIT))
    return (ins, outs) if any(map(table.examples, ins + outs)) else ([], [])


def _without_unit(header: str) -> str:
    return header.replace(unit, "") if (unit := unit_in(header).asset) else header


def _chosen(table: Table, role: str, column: int, others: Sequence[int]) -> Notice:
    advice = f"For {table.shown(others[:5]) or 'another'}, pass {argument(role + '_column')}."
    return Notice("column_chosen", f"The {role} is read from {table.shown([column])}. {advice}")
