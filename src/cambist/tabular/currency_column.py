"""Decides what a file's amounts are in. A header, a column, a title and `base` may each say so, and may disagree."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal

from cambist.catalog.coins import BY_CODE
from cambist.catalog.currencies import CURRENT
from cambist.model.arguments import argument
from cambist.model.errors import BadFile, CambistError, quoted
from cambist.model.legs import Notice
from cambist.parse.assets import resolve_asset
from cambist.parse.labels import is_known
from cambist.tabular import vocabulary as terms
from cambist.tabular.amount_column import read_cell
from cambist.tabular.date_column import is_date
from cambist.tabular.table import Table
from cambist.tabular.units import is_shared, unit_above, unit_in, unread_in_brackets
from cambist.tabular.vocabulary import words


class CurrencyColumn:
    """Finds the `column` that names each row's asset, or else one `unit` for all, and the amounts' `scale`."""

    def __init__(
        self, table: Table, base: str | None, amounts: Sequence[int], when: int | None, given: int | None
    ) -> None:
        self._table, self._base, self._amount = table, (base or "").strip(), amounts[0]
        self._others = [n for n in range(table.width) if n != when and n not in amounts]
        self._filled = [n for n in self._others if table.examples(n)]
        self._said_by = table.names(amounts[:1])
        self.notices: list[Notice] = []

        units = [unit_in(table.heading(n)) for n in amounts]
        if len({each.asset for each in units} - {""}) > 1 or len({each.scale for each in units} - {0}) > 1:
            advice = f"Pass one of them as {argument('amount_column')}."
            raise BadFile(f"{table.names(amounts)} are in different units. {advice}")
        self.unit = max(each.asset for each in units)
        self.scale = max((each.scale for each in units), key=abs)
        self.column = self._find_column() if given is None else given
        self._read_title()
        if self.column is None and not (self._base or self.unit or any(map(_unit_of, table.examples(self._amount)))):
            known = self._known(self._filled)
            other = (f"one of {table.names(known)} as " if known else "") + argument("asset_column")
            advice = f"Pass {argument('base')}, such as {argument('base', 'CNY')}, or {other}."
            raise BadFile(f"The file does not say what its amounts are in. {advice}")
        self._warn_of_other_currencies()
        self._warn_of_header(units[0].maybe)

    def _find_column(self) -> int | None:
        table, filled, amount = self._table, self._filled, self._table.heading(self._amount)
        # A header that says currency is believed, whatever blanks and unknown labels it has below it.
        labels = [n for n in filled if not table.mostly(n, lambda cell: is_date(cell, or_count=True))]
        named = [n for n in labels if terms.ASSET.rank(table.heading(n)) == 0]
        headed = [n for n in labels if table.heading(n) in terms.ANY_CURRENCY and not table.mostly(n, read_cell)]
        loose = [n for n in headed if table.heading(n) in terms.ASSET]
        held = [n for n in named if table.heading(n) in terms.HOLDING]
        partners = [
            n for n in filled if _belong_together(amount, table.heading(n)) and (n in headed or self._known([n]))
        ]
        if table.mostly(self._amount, _unit_of):
            best = partners or [n for n in named if n not in held and not table.mostly(n, is_coin)]
        elif self.unit and not is_shared(self.unit):
            return None
        else:
            unnamed = (n for n in filled if not terms.ASSET.rules_out(table.heading(n)))
            best = (
                partners
                or (held if amount in terms.QUANTITY else [])
                or named
                or [n for n in loose if any(map(_is_asset, table.examples(n)))]
                or self._known(n for n in unnamed if table.is_full(n, self._amount))
                or loose
                or self._foreign(headed)
                or self._empty_so_far()
            )
        if len({words(table.heading(n)) for n in best}) == 1 and table.header:
            best = [min(best, key=lambda n: (abs(n - self._amount), -n))]  # Each sum has its own currency beside it.
        if not table.agree(best, str.strip):
            raise table.open_choice("asset", best)
        return best[0] if best else None

    def _foreign(self, headed: Sequence[int]) -> list[int]:
        """A foreign currency is the amount's own only where there is no other sum for it to belong to."""
        table = self._table
        sums = [n for n in self._filled if table.mostly(n, read_cell) and table.heading(n) not in terms.BALANCE]
        if any(table.heading(n) in terms.AMOUNT or table.heading(n) in terms.FOREIGN for n in sums):
            return []
        if found := [n for n in headed if table.heading(n) in terms.FOREIGN]:
            self._warn(f"The amounts are taken to be in {table.names(found)}. If not, remove that column.")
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
        if self.scale:
            message = f"The amounts are multiplied by {Decimal(10) ** self.scale:,f}, as {scaled_by} says."
            self.notices.append(Notice("amounts_scaled", message))
        if not title.asset or (self.unit and not is_shared(self.unit)):
            return
        if self.column is None:
            self.unit, self._said_by = title.asset, quoted(said)
        elif not is_shared(title.asset) and self._differs(self.column, title.asset):
            self._warn(f"The assets are read from {table.names([self.column])}, though the file says {quoted(said)}.")

    def _warn_of_other_currencies(self) -> None:
        table, taken = self._table, self.unit if self.unit and not is_shared(self.unit) else ""
        if self.column is not None or all(map(_unit_of, table.examples(self._amount))):
            return
        columns = (n for n in self._filled if self._known([n]) or self._is_currency_column(n))
        others = [n for n in columns if self._differs(n, taken or self._base)]
        if taken:
            overruled = [table.names(others)] if others else []
            if self._base and not _same(self._base, taken):
                overruled.append(argument("base"))
            if overruled:
                message = f"The amounts are taken as {taken}, as {self._said_by} says, whatever is in "
                advice = f". If that is wrong, pass another {argument('amount_column')}, or correct those words."
                self.notices.append(Notice("unit_in_header", message + " or ".join(overruled) + advice))
        elif others and self._base:
            advice = f"If they are in {table.names(others)}, pass {argument('asset_column')}."
            self._warn(f"The amounts are taken as {self._base}. {advice}")

    def _warn_of_header(self, maybe: str) -> None:
        heading = self._table.heading(self._amount)
        is_borne_out = _same(maybe, self._base) if self.column is None else not self._differs(self.column, maybe)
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
        return any(not _same(cell, asset) for cell in set(self._table.cells(column)) if cell.strip())


def is_coin(cell: str) -> bool:
    """Tell whether a cell is a major coin's ticker, and no currency's code."""
    return (code := cell.strip().upper()) in BY_CODE and code not in CURRENT and len(code) > 1


def _belong_together(amount: str, other: str) -> bool:
    """As "Original Amount" goes with "Original Currency", and 入账金额 with 入账币种."""
    first, second = words(amount), words(other)
    is_alike = len(first) > 2 and first[:2] == second[:2] and first[0] >= "一" and other in terms.ANY_CURRENCY
    return is_alike or bool(set(first.split()) & set(second.split()))


def _same(first: str, second: str) -> bool:
    try:
        one, other = (resolve_asset(name.strip(), date.max) for name in (first, second))
    except CambistError:
        return False
    return bool(one and other and one.asset == other.asset)


def _unit_of(cell: str) -> str:
    return written.unit if (written := read_cell(cell)) else ""


def _is_asset(cell: str) -> bool:
    """A lone letter may be any kind of code, though S is a coin."""
    return cell.strip() not in ("S", "s") and len(cell) < 60 and is_known(cell.strip())
