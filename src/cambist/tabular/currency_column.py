"""Decides what a file's amounts are in. A header, a column, a title and `base` may each say so, and may disagree."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from cambist.catalog.coins import BY_CODE
from cambist.catalog.currencies import CURRENT
from cambist.catalog.units import is_weight
from cambist.model.arguments import argument
from cambist.model.errors import BadFile, quoted
from cambist.model.legs import Notice
from cambist.parse.labels import is_currency, is_known, same_asset
from cambist.tabular import vocabulary as terms
from cambist.tabular.amount_column import read_cell
from cambist.tabular.date_column import is_date
from cambist.tabular.measures import is_part, same_whole, unit_column, weight_in, with_crores
from cambist.tabular.table import Table
from cambist.tabular.units import is_shared, unit_above, unit_in, unread_in_brackets
from cambist.tabular.vocabulary import words

_CENTS = -2
# These name assets, but in a column without a telling header they are likelier a code, a weekday or a person.
_NO_LABELS = frozenset({"S", "s", "U", "u", "Sat", "SAT", "Ila", "Lei", "Rand", "Satoshi", "Wei", "Zac"})


class CurrencyColumn:
    """Finds the `column` that names each row's asset, or else one `unit` for all, and the amounts' `scale`."""

    def __init__(
        self, table: Table, base: str | None, amounts: Sequence[int], when: int | None, given: str | None
    ) -> None:
        self._table, self._base, self._amount = table, (base or "").strip(), amounts[0]
        self._others = [n for n in range(table.width) if n != when and n not in amounts]
        self._filled = [n for n in self._others if table.examples(n)]
        self._said_by = table.names(amounts[:1])
        self.notices: list[Notice] = []

        units = [unit_in(with_crores(table, n)) for n in amounts]
        if len({each.asset for each in units} - {""}) > 1 or len({each.scale for each in units} - {0}) > 1:
            advice = f"Pass one of them as {argument('amount_column')}."
            raise BadFile(f"{table.names(amounts)} are in different units. {advice}")
        self.unit = max(each.asset for each in units)
        self.scale = max((each.scale for each in units), key=abs)
        self._is_given = bool(given)
        if given and given.strip().lower() == "none":
            self.column = None
        else:
            self.column = table.column(given, "asset") if given else self._find_column()
        self.pair_side = self._side_of_pair()
        self.unit_column: int | None = None
        """A column that says what part of its asset each amount counts."""
        self._weight = ""
        self._read_title()
        if self.column is None and not (self._base or self.unit or any(map(_unit_of, table.examples(self._amount)))):
            known = self._known(self._filled)
            other = (f"one of {table.names(known)} as " if known else "") + argument("asset_column")
            advice = f"Pass {argument('base')}, such as {argument('base', 'CNY')}, or {other}."
            raise BadFile(f"The file does not say what its amounts are in. {advice}")
        self._warn_of_other_currencies()
        self._read_measures(units[0].maybe)
        if not self._weight:
            self._warn_of_header(units[0].maybe)

    def _read_measures(self, maybe: str) -> None:
        table = self._table
        assets = {self.unit, maybe, self._base, *(() if self.column is None else table.cells(self.column))}
        self.unit_column = unit_column(table, (n for n in self._filled if n != self.column), assets)
        if weight := weight_in(table.heading(self._amount), assets):
            self._weight, self.unit = weight, f"{weight} {self.unit or maybe}".strip()

    def _find_column(self) -> int | None:
        table, filled, amount = self._table, self._filled, self._table.heading(self._amount)
        # A header that says currency is believed, whatever blanks and unknown labels it has below it.
        labels = [n for n in filled if not table.mostly(n, lambda cell: is_date(cell, or_count=True))]
        # What is counted in a column of quantities is not what the row's other sums are in.
        counted = bool(quantity_columns(table)) and amount not in terms.QUANTITY
        pairs = [n for n in labels if table.mostly(n, pair_in)]
        labels = [n for n in labels if not (_has_shares(table, n) or (counted and table.heading(n) in terms.HOLDING))]
        labels = [n for n in labels if n not in pairs and not self._is_another_sums(n)]
        named = [n for n in labels if terms.ASSET.rank(table.heading(n)) == 0]
        headed = [n for n in labels if table.heading(n) in terms.ANY_CURRENCY and not table.mostly(n, read_cell)]
        loose = [n for n in headed if table.heading(n) in terms.ASSET]
        held = [n for n in named if table.heading(n) in terms.HOLDING]
        partners = [
            n for n in filled if _belong_together(amount, table.heading(n)) and (n in headed or self._known([n]))
        ]
        if table.mostly(self._amount, lambda cell: (unit := _unit_of(cell)) and not is_shared(unit)):
            best = partners or [n for n in named if n not in held and not table.mostly(n, is_coin)]
        elif self.unit and not is_shared(self.unit):
            return None
        else:
            unnamed = (n for n in labels if not (counted or terms.ASSET.rules_out(table.heading(n))))
            if table.mostly(self._amount, _unit_of):  # A column of coins cannot say which dollar is meant.
                named, held = [n for n in named if n not in held and not table.mostly(n, is_coin)], []
                unnamed, pairs = (n for n in unnamed if table.mostly(n, is_currency)), []
            best = (
                partners
                or (held or pairs if amount in terms.QUANTITY else [])
                or named
                or [n for n in loose if any(map(_is_asset, table.examples(n)))]
                or pairs
                or self._known(n for n in unnamed if table.is_full(n, self._amount))
                or loose
                or self._foreign(headed)
                or self._empty_so_far()
            )
        if len({words(table.heading(n)) for n in best}) == 1 and table.header:
            best = [min(best, key=lambda n: (abs(n - self._amount), -n))]  # Each sum has its own currency beside it.
        if not table.agree(best, str.strip):
            raise table.open_choice("asset", best)
        if best and not partners:
            self._warn_of_doubtful_column(best[0])
        return best[0] if best else None

    def _warn_of_doubtful_column(self, column: int) -> None:
        """Warn where the assets may be shares, or those of a sum that has a better name or stands nearer."""
        table, heading = self._table, self._table.heading(self._amount)
        taken = f"The assets are read from {table.shown([column])}"
        if table.heading(column) in terms.TICKER and heading in terms.QUANTITY and table.mostly(column, is_currency):
            self._warn(
                f"{taken}, as currencies. If they are shares, pass a sum of money as {argument('amount_column')}."
            )
        sums = [n for n in self._filled if n in table.figures and not terms.AMOUNT.rules_out(table.heading(n))]
        rivals = [n for n in sums if terms.AMOUNT.rank(table.heading(n)) == 0 != terms.AMOUNT.rank(heading)]
        if column - 1 in sums and abs(column - self._amount) > 1 and table.heading(column) not in terms.HOLDING:
            rivals.append(column - 1)
        if rivals and (len(set(table.examples(column))) > 1 or not table.is_full(column, self._amount)):
            advice = f"If so, pass {_no_column()} and {argument('base')}."
            self._warn(f"{taken}, which may belong to {table.shown(sorted(set(rivals)))}. {advice}")

    def _is_another_sums(self, column: int) -> bool:
        """As "Billing Currency" is that of "Billing Amount", unless that is the amount."""
        table, heading = self._table, self._table.heading(column)
        if terms.ASSET.rank(heading) == 0 or _belong_together(table.heading(self._amount), heading):
            return False
        sums = (table.heading(n) for n in self._filled if n in table.figures)
        return any((name in terms.AMOUNT or name in terms.FEE) and _belong_together(name, heading) for name in sums)

    def _side_of_pair(self) -> int | None:
        """A size is in a pair's first asset, and a price or a total in its second."""
        table, heading = self._table, self._table.heading(self._amount)
        if self.column is None or not table.mostly(self.column, pair_in):
            return None
        if heading in terms.QUANTITY:
            return 0
        side = 0 if terms.AMOUNT.rank(heading) == 0 and not quantity_columns(table) else 1
        message = f"{table.shown([self._amount])} is taken to be in the {('first', 'second')[side]} asset of "
        self._warn(f"{message}{table.shown([self.column])}. If not, pass another {argument('amount_column')}.")
        return side

    def _foreign(self, headed: Sequence[int]) -> list[int]:
        """A foreign currency is the amount's own only where there is no other sum for it to belong to."""
        table = self._table
        sums = [n for n in self._filled if table.mostly(n, read_cell) and table.heading(n) not in terms.BALANCE]
        if any(table.heading(n) in terms.AMOUNT or table.heading(n) in terms.FOREIGN for n in sums):
            return []
        if found := [n for n in headed if table.heading(n) in terms.FOREIGN]:
            self._warn(f"The amounts are taken to be in {table.shown(found)}. If not, pass {_no_column()}.")
        return found

    def _empty_so_far(self) -> list[int]:
        """It may be filled in further down, and `base` serves until then."""
        empty = (n for n in self._others if n not in self._filled and self._table.heading(n) in terms.ASSET)
        return list(empty)[:1] if self._base and self._table.sheet.length > len(self._table.sample) else []

    def _read_title(self) -> None:
        table, scaled_by = self._table, self._said_by
        # Units may also have a row of their own below the header.
        below = [] if read_cell(cell := table.cells(self._amount)[0]) else [[f"unit:{cell.strip('(（')}"]]
        title, said = unit_above(table.titles + below)
        if title.scale and not self.scale and self.unit != "元":  # 金额(元) states a scale of its own.
            self.scale, scaled_by = title.scale, quoted(said)
        if self.scale == _CENTS and self._names_a_part():
            self.scale = 0  # "Amount (pence)" beside GBX says one thing twice.
        if self.scale:
            message = f"The amounts are multiplied by {Decimal(10) ** self.scale:,f}, as {scaled_by} says."
            self.notices.append(Notice("amounts_scaled", message))
        if not title.asset or (self.unit and not is_shared(self.unit)):
            return
        if self.column is None:
            self.unit, self._said_by = title.asset, quoted(said)
        elif not is_shared(title.asset) and self._differs(self.column, title.asset):
            message = f"The assets are read from {table.shown([self.column])}, though the file says {quoted(said)}."
            self._warn(f"{message} For that, pass {_no_column()}.")

    def _names_a_part(self) -> bool:
        table = self._table
        if table.mostly(self._amount, lambda cell: is_part(_unit_of(cell))):
            return True
        return is_part(self.unit or self._base) if self.column is None else table.mostly(self.column, is_part)

    def _warn_of_other_currencies(self) -> None:
        table, taken = self._table, self.unit if self.unit and not is_shared(self.unit) else ""
        if self.column is not None or all(map(_unit_of, table.examples(self._amount))):
            return
        columns = (n for n in self._filled if self._known([n]) or self._is_currency_column(n))
        # Neither the shares that are counted nor another sum's currency can be meant.
        columns = (n for n in columns if table.heading(n) in terms.ANY_CURRENCY or not quantity_columns(table))
        columns = (n for n in columns if not self._is_another_sums(n))
        others = [n for n in columns if not self._is_given and self._differs(n, taken or self._base)]
        if taken:
            overruled = [table.shown(others)] if others else []
            if self._base and not same_whole(taken, self._base):
                overruled.append(argument("base"))
            if overruled:
                message = f"The amounts are taken as {taken}, as {self._said_by} says, whatever is in "
                advice = f". If that is wrong, pass another {argument('amount_column')}, or correct those words."
                self.notices.append(Notice("unit_in_header", message + " or ".join(overruled) + advice))
        elif others and self._base:
            advice = f"If they are in {table.shown(others)}, pass {argument('asset_column')}."
            self._warn(f"The amounts are taken as {self._base}. {advice}")

    def _warn_of_header(self, maybe: str) -> None:
        heading = self._table.heading(self._amount)
        is_borne_out = same_asset(maybe, self._base) if self.column is None else not self._differs(self.column, maybe)
        if word := maybe if maybe and not (self.unit or is_borne_out) else unread_in_brackets(heading):
            message = f"{quoted(word)} in {quoted(heading)} is not taken for a unit or a scale. If it is one, "
            self.notices.append(Notice("header_unread", message + 'write it like "Amount (KRW thousands)".'))

    def _warn(self, message: str) -> None:
        self.notices.append(Notice("asset_assumed", message))

    def _known(self, columns: Iterable[int]) -> list[int]:
        return [n for n in columns if self._table.mostly(n, _is_asset)]

    def _is_currency_column(self, column: int) -> bool:
        heading = self._table.heading(column)
        return (heading in terms.ASSET or heading in terms.ANY_CURRENCY) and not self._table.mostly(column, is_date)

    def _differs(self, column: int, asset: str) -> bool:
        return any(not same_whole(asset, cell) for cell in set(self._table.cells(column)) if cell.strip())


def is_coin(cell: str) -> bool:
    """Tell whether a cell is a major coin's ticker, and no currency's code."""
    return (code := cell.strip().upper()) in BY_CODE and code not in CURRENT and len(code) > 1


@lru_cache(4096)
def pair_in(cell: str) -> tuple[str, str] | None:
    """Return the two assets of a trading pair such as `BTC-EUR`, `ETH/BTC` or `SOLUSDT`."""
    if not (parts := re.fullmatch(r"([A-Z0-9]{2,10})[-/_]([A-Z]{3,5})|[A-Z]{6,12}", text := cell.strip())):
        return None
    if parts[1]:
        return (parts[1], parts[2]) if is_known(parts[2]) and not parts[1].isdigit() else None
    halves = ((text[:n], text[n:]) for n in range(3, len(text) - 2))
    return None if is_known(text) else next((pair for pair in halves if all(map(is_known, pair))), None)


def holding_columns(table: Table) -> list[int]:
    """Return the columns that name coins or pairs, of which a quantity is an amount."""
    named = [n for n in range(table.width) if table.heading(n) in terms.HOLDING and not _has_shares(table, n)]
    return named or [n for n in range(table.width) if table.mostly(n, _is_traded)]


def own_currency(table: Table, column: int) -> int | None:
    """Return the column that goes with a sum by its header, as "Fee Coin" does with "Fee"."""
    named = (n for n in range(table.width) if n != column and _belong_together(table.heading(column), table.heading(n)))
    return next((n for n in named if table.mostly(n, _is_asset) or table.heading(n) in terms.ANY_CURRENCY), None)


def _no_column() -> str:
    return argument("asset_column", "none")


def quantity_columns(table: Table) -> list[int]:
    """Return the columns that count coins, shares or goods."""
    return [n for n in table.figures if table.heading(n) in terms.QUANTITY]


def _has_shares(table: Table, column: int) -> bool:
    """AMD among tickers is a share, and not the dram."""
    if table.heading(column) not in terms.TICKER or table.mostly(column, _is_traded):
        return False
    has_currency = any(table.heading(n) in terms.ANY_CURRENCY for n in range(table.width))
    return has_currency or len(table.figures) > 1 or not all(map(_is_asset, table.examples(column)))


def _is_traded(cell: str) -> bool:
    return is_coin(cell) or bool(pair_in(cell))


def _belong_together(amount: str, other: str) -> bool:
    """As "Original Amount" goes with "Original Currency", and Originalbetrag with Originalwährung."""
    first, second = words(amount), words(other)
    stem = 2 if first[:1] >= "一" else 5
    is_alike = len(first) > stem and first[:stem] == second[:stem] and other in terms.ANY_CURRENCY
    return is_alike or bool(set(first.split()) & set(second.split()))


def _unit_of(cell: str) -> str:
    """A weight names no asset."""
    return written.unit if (written := read_cell(cell)) and not is_weight(written.unit) else ""


def _is_asset(cell: str) -> bool:
    return cell.strip() not in _NO_LABELS and len(cell) < 60 and is_known(cell.strip())
