"""Follows each account through a file: its movements by day, and what its running balance shows of its start."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from cambist.calc.rounding import EXACT
from cambist.tabular.apply import Rows
from cambist.tabular.audit.reconciliation import Reconciliation
from cambist.tabular.entry import DatedAsset, Entry, Status
from cambist.tabular.formats.sheet import Chunk
from cambist.tabular.layout import Layout
from cambist.tabular.propose.balance import Balance
from cambist.tabular.units import is_shared
from cambist.tabular.vocabulary import says_opening

_ZERO = Decimal(0)


class _Shown(NamedTuple):
    """A row that shows a balance."""

    balance: Decimal
    amount: Decimal
    above: Decimal
    """The net of that day's rows that stand above it."""


class _Stated(NamedTuple):
    """A row that is labelled as an opening balance."""

    row: Entry
    day: date | None
    is_first: bool
    """Whether it stands above all its account's movements."""


@dataclass(slots=True)
class AccountDay:
    """The rows of one account on one day."""

    dated_asset: DatedAsset
    net: Decimal = _ZERO
    first: _Shown | None = None
    """With `last`, in the order of the file."""
    last: _Shown | None = None
    highest: Decimal | None = None
    """The highest balance that any of them shows."""


@dataclass
class Account:
    """What a file moves in one asset, within one account if its running balance keeps several apart."""

    name: str
    days: dict[date | None, AccountDay] = field(default_factory=dict)
    """None has the rows whose dates were not read."""
    opening: Decimal | None = None
    """What it held before its earliest row, where the file shows that."""
    is_filtered: bool = False
    """Whether `where` drops some of its rows, so that the rest do not lead to its balance."""
    stated: _Stated | None = None


class Accounts:
    """Gathers a file's accounts. Give it every chunk, with the rows that `period` drops, and then call `finish`.

    Args:
        identity: Gives one text for all the labels of an asset, and for a currency its code.
    """

    def __init__(self, layout: Layout, balance: Balance | None, identity: Callable[[str], str]) -> None:
        self.unread: list[tuple[int, date | None]] = []
        """The number and the day of each wanted row that moved something, but cannot be read."""
        self.has_money_out = False
        self._balance, self._identity = balance, cache(identity)
        self._column = balance.account if balance and balance.account != layout.asset else None
        self._accounts: dict[tuple[str, str], Account] = {}

    def __iter__(self) -> Iterator[Account]:
        return (account for account in self._accounts.values() if account.days)

    def see(self, chunk: Chunk, rows: Rows, balances: Sequence[Decimal | None]) -> None:
        """Take in a chunk's rows, with the running balance of each if there is one."""
        names = chunk.column(self._column)
        for index, row in enumerate(rows.entries):
            balance = balances[index] if balances else None
            is_wanted = not row.dated_asset.skipped or row.dated_asset.is_outside_period
            if row.status is Status.UNREADABLE and is_wanted:
                self.unread.append((row.number, row.dated_asset.day))
            if row.status is Status.LEFT_OUT and is_wanted and any(map(says_opening, row.cells)):
                self._note_opening(self._account(names[index], row.dated_asset), row)
            # A row that is neither income nor expense has no direction, unless it is a step of the balance.
            if not (row.status is Status.TRANSACTION or (row.status is Status.NEUTRAL and balance is not None)):
                continue
            own = self._account(names[index], row.dated_asset)
            if not is_wanted:
                own.is_filtered |= bool(row.amount)
                continue
            if balance is not None:
                day = _day(own, row.dated_asset)
                day.last = _Shown(balance, row.amount, day.net)
                day.first, day.highest = day.first or day.last, max(balance, day.highest or balance)
            for each in rows.movements.get(index) or (row,):
                _day(self._account(names[index], each.dated_asset), each.dated_asset).net += each.amount
                self.has_money_out |= each.amount < 0

    def finish(self, check: Reconciliation | None, openings: Mapping[str, Decimal]) -> None:
        """Work out the openings: from the running balance, a bank format's own by currency, or a labelled row."""
        by_label: defaultdict[str, list[Account]] = defaultdict(list)
        for (_, label), account in self._accounts.items():
            by_label[label].append(account)
            if check and self._balance and check.is_borne_out and not account.is_filtered:
                account.opening = _opening(account, self._balance, check.findings.direction)
            else:
                for day in account.days.values():
                    day.highest = None
        for label, (account, *others) in by_label.items():
            if account.opening is None and not (others or account.is_filtered):
                account.opening = openings.get(label)
        moving = list(self)
        for (_, label), account in self._accounts.items():
            # The row of an opening balance often leaves the currency blank.
            owner = moving[0] if len(moving) == 1 and not (label or account.days) else account
            if account.stated and owner.opening is None and not owner.is_filtered:
                _open_as_stated(owner, account.stated)

    def _note_opening(self, account: Account, row: Entry) -> None:
        """Keep the earliest row that is labelled as an opening balance. Each page or month may have one."""
        day = row.dated_asset.when and row.dated_asset.when.day
        earlier = account.stated
        if row.amount and (not earlier or (day and earlier.day and day < earlier.day)):
            account.stated = _Stated(row, day or None, is_first=not account.days)

    def _account(self, name: str, dated_asset: DatedAsset) -> Account:
        unit = "" if is_shared(dated_asset.unit) else dated_asset.unit
        label = unit or dated_asset.asset
        # What is staked, such as Kraken's DOT.S, has a running balance apart from the coin's own.
        name = f"{name} {label}" if self._balance and "." in label else name
        key = name.strip().casefold(), self._identity(label)
        return self._accounts.get(key) or self._accounts.setdefault(key, Account(name.strip()))


def _day(account: Account, dated_asset: DatedAsset) -> AccountDay:
    day = dated_asset.day
    return account.days.get(day) or account.days.setdefault(day, AccountDay(dated_asset))


def _open_as_stated(account: Account, stated: _Stated) -> None:
    """Take a labelled row as the opening, if no movement comes before it."""
    dates = [day for day in account.days if day]
    if all(stated.day <= day for day in dates) if stated.day else stated.is_first and dates == sorted(dates):
        account.opening = stated.row.amount
        if stated.day and not account.days:
            _day(account, stated.row.dated_asset)


def _opening(account: Account, balance: Balance, direction: int) -> Decimal | None:
    """Count back from the earliest row that shows a balance. A debt that is shown as positive becomes negative."""
    # By arithmetic, a balance from before each row is a debt in the opposite order of rows. The dates tell them apart.
    dates, is_before = [day for day in account.days if day], balance.is_before
    if direction < 0 and dates[1:]:
        is_before = balance.newest_first != (dates[0] > dates[-1])
    newest_first, sign = balance.newest_first != is_before, -direction if is_before else direction
    moved = _ZERO
    for _, day in sorted(account.days.items(), key=lambda item: item[0] or date.min):
        if not (shown := day.last if newest_first else day.first):
            moved = EXACT.add(moved, day.net)
            continue
        through = EXACT.subtract(day.net, shown.above) if newest_first else EXACT.add(shown.above, shown.amount)
        moved = EXACT.add(moved, EXACT.subtract(through, shown.amount) if is_before else through)
        return EXACT.subtract(EXACT.multiply(sign, shown.balance), moved)
    return None
