"""One pass over a table's rows: their movements, less the totals, the remarks and the rows that are not wanted."""

from collections.abc import Sequence, Set
from decimal import Decimal

from cambist.model.errors import InvalidArgument, quoted
from cambist.tabular.accounts import Accounts
from cambist.tabular.apply import Movements, NoAmount, Rows
from cambist.tabular.audit.missing_sides import MissingSides
from cambist.tabular.audit.reconciliation import Reconciliation
from cambist.tabular.audit.split_amounts import SplitAmounts
from cambist.tabular.audit.total_rows import NO_AMOUNT, TotalRows
from cambist.tabular.entry import DatedAsset, Entry, Status
from cambist.tabular.formats.sheet import Chunk
from cambist.tabular.layout import Layout
from cambist.tabular.propose.balance import Balance
from cambist.tabular.table import Table, is_public
from cambist.tabular.vocabulary import NOT_DONE

_NEUTRAL = "It is marked as neither income nor expense, so it is not in the total."
_NOT_MOVED = "The reading says that it moved no money."
_SHIFTED = "The row has more cells than the header, so they may have shifted. Quote any that has a separator."


class RowPass:
    """Reads the chunks of a table once, in file order.

    Args:
        doubtful: The dates and assets that cannot be read, whose rows may be totals or remarks.
        skips_rows: Whether `where` or `period` drops any rows.
        accounts: Is shown every row, if the question follows the file's accounts.
    """

    def __init__(
        self,
        table: Table,
        layout: Layout,
        movements: Movements,
        missing_sides: MissingSides,
        balance: Balance | None,
        doubtful: Set[DatedAsset],
        *,
        dated: bool,
        skips_rows: bool,
        accounts: Accounts | None,
    ) -> None:
        self.totals = TotalRows(table, layout, dated=dated)
        self.reconciliation = Reconciliation(table, layout, balance) if balance else None
        self._accounts = accounts
        self.has_garbled_cells = False
        self._table, self._layout, self._movements = table, layout, movements
        self._doubtful, self._skips_rows = doubtful, skips_rows
        self._split_amounts, self._missing_sides = SplitAmounts(table, layout, balance), missing_sides

    def entries(self, chunk: Chunk, assets: Sequence[Sequence[DatedAsset]]) -> list[Entry]:
        """Return an entry for each of a chunk's movements, and for each row that has none."""
        rows = self._movements.read(chunk, assets)
        entries = rows.entries
        rows.problems |= self._split_amounts.problems(chunk)
        rows.problems = self._missing_sides.problems(chunk, assets) | rows.problems
        for extra in chunk.columns[self._table.width :]:
            rows.problems |= {index: InvalidArgument(_SHIFTED) for index, cell in enumerate(extra) if cell.strip()}
        for index in rows.problems:
            entries[index].amount = entries[index].fee = Decimal(0)
            rows.movements.pop(index, None)
        for index in rows.neutral:
            entries[index].status, entries[index].reason = Status.NEUTRAL, _NEUTRAL
        skipped, moved = self._layout.rules.statuses(chunk)
        self._find_non_transactions(chunk, rows, skipped, moved)
        balances: Sequence[Decimal | None] = ()
        if self.reconciliation:
            balances = self._movements.terms[0].figures(chunk.column(self._layout.balance), self._movements.mark)
            self.reconciliation.check(chunk, entries, balances)
        if self._accounts:
            self._accounts.see(chunk, rows, balances)
        for entry in entries if self._skips_rows else ():
            if entry.dated_asset.skipped and entry.status is not Status.BLANK:
                entry.status, entry.reason = Status.LEFT_OUT, entry.dated_asset.skipped
        return _each_movement(rows) if rows.movements else entries

    def _find_non_transactions(self, chunk: Chunk, rows: Rows, skipped: set[int], moved: set[int]) -> None:
        entries, problems = rows.entries, rows.problems
        not_moved = {index: entries[index].amount for index in skipped}
        for index in skipped:
            entries[index].amount = Decimal(0)
        amounts = [each.amount for each in entries]
        kept = [Decimal(0) if each.dated_asset.skipped else each.amount for each in entries] if self._skips_rows else []
        suspects = {*problems, *skipped, *self.totals.start(chunk, amounts, self._movements.last_row, kept, not_moved)}
        if self._doubtful:
            suspects.update(index for index, each in enumerate(entries) if each.dated_asset in self._doubtful)
        for index in sorted(suspects):
            entry, problem = entries[index], problems.get(index) or entries[index].dated_asset.problem
            if not "".join(entry.cells).strip():
                entry.status, entry.reason = Status.BLANK, ""
            elif index in skipped:
                entry.status, entry.reason = Status.LEFT_OUT, _NOT_MOVED
            elif reason := self.totals.reason(entry, has_amount=index not in problems, has_moved=index in moved):
                entry.status, entry.reason = Status.LEFT_OUT, reason
            elif isinstance(problem, NoAmount):
                entry.status, entry.reason = Status.LEFT_OUT, NO_AMOUNT
            elif problem:
                entry.status, entry.reason = Status.UNREADABLE, _without_private_cells(str(problem), entry.cells)
                if self._layout.date is not None and entry.cells[self._layout.date] in NOT_DONE:
                    entry.amount = Decimal(0)  # With "Pending" for a date, it is in no asset's net yet.
                self.has_garbled_cells |= not str(problem).isascii()
            if entry.status in (Status.BLANK, Status.LEFT_OUT):
                self.totals.set_aside(entry)


def _each_movement(rows: Rows) -> list[Entry]:
    """Put a row's movements in its place, unless it is left out."""
    entries = []
    for index, row in enumerate(rows.entries):
        if row.status in (Status.LEFT_OUT, Status.BLANK) or index not in rows.movements:
            entries.append(row)
            continue
        for each in rows.movements[index]:
            each.status, each.reason = row.status, row.reason
            if row.status is Status.TRANSACTION and each.dated_asset.problem:
                each.status, each.reason = Status.UNREADABLE, str(each.dated_asset.problem)
            entries.append(each)
    return entries


def _without_private_cells(reason: str, cells: Sequence[str]) -> str:
    """Keep a column of names or notes from being read out through the reasons why its cells are no amounts."""
    for cell in map(str.strip, cells):
        if cell and (shown := quoted(cell)) in reason and not is_public(cell):
            reason = reason.replace(f"amount {shown}", "amount").replace(f"fee {shown}", "fee")
            reason = reason.replace(shown, "The cell")
    return reason
