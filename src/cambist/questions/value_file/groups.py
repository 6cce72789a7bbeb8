"""Keeps the subtotals by `group_by`, and by each column of types or statuses."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext

from cambist.calc.rounding import EXACT
from cambist.model.formatting import one_line
from cambist.model.valuation import Subtotal
from cambist.questions.value_file.more_columns import MoreColumns
from cambist.tabular.entry import Entry
from cambist.tabular.grouping import BY_ASSET, Grouping
from cambist.tabular.table import Table
from cambist.valuation.files.row_rates import RowRate

_MOST_GROUPS = 1000


@dataclass(slots=True)
class _Group:
    rows: int
    values: list[Decimal]
    """One for each column that is valued."""


class Groups:
    """The subtotals of one file. Several columns in `group_by` give those of each, and of their combinations."""

    def __init__(self, table: Table, asked: Grouping, others: Sequence[int], more: MoreColumns | None) -> None:
        singles = [(each,) for each in (*asked, *others) if isinstance(each, int)]
        combined = [asked] if len(asked) > 1 else []
        self._groups: dict[Grouping, dict[tuple[str, ...], _Group]] = {each: {} for each in (*combined, *singles)}
        self._table, self._more = table, more

    def add(self, entries: Sequence[Entry], rates: Sequence[RowRate], values: Sequence[Decimal]) -> None:
        """Add some movements, each to its group of each grouping."""
        more = zip(*(self._more.values[entry.number] for entry in entries), strict=True) if self._more else ()
        columns = [values, *more]
        for grouping, groups in self._groups.items():
            members: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
            for index, key in enumerate(zip(*(_names(part, entries, rates) for part in grouping), strict=True)):
                members[key].append(index)
            for key, indexes in members.items():
                if key not in groups and len(groups) >= _MOST_GROUPS:
                    key = ("(others)",)
                group = groups.setdefault(key, _Group(0, [Decimal(0)] * len(columns)))
                group.rows += len(indexes)
                with localcontext(EXACT):
                    for place, column in enumerate(columns):
                        group.values[place] += sum(map(column.__getitem__, indexes))

    def subtotals(self) -> tuple[Subtotal, ...]:
        """Return each group's sums. Cells that differ only in their padding are one group."""
        found = []
        for grouping, groups in self._groups.items():
            column = ", ".join(self._table.name(part) if isinstance(part, int) else part for part in grouping)
            named: dict[str, _Group] = {}
            for key, group in groups.items():
                name = ", ".join(one_line(cell, 60) or "(empty)" for cell in key)
                same = named.get(name) or _Group(0, [Decimal(0)] * len(group.values))
                named[name] = _Group(same.rows + group.rows, list(map(EXACT.add, same.values, group.values)))
            for name in sorted(named) if len(grouping) > 1 else named:
                rows, (value, *others) = named[name].rows, named[name].values
                by_column = self._more.by_column(value, others) if self._more else None
                found.append(Subtotal(name=name, column=column, rows=rows, value=value, by_column=by_column))
        return tuple(found)


def _names(part: int | str, entries: Sequence[Entry], rates: Sequence[RowRate]) -> list[str]:
    """Return each movement's cell in a column, its asset or its month."""
    if isinstance(part, int):
        return [each.chunk.columns[part][each.number - each.chunk.first] for each in entries]
    if part == BY_ASSET:
        return [rate.asset for rate in rates]
    return [str(entry.dated_asset.day or "")[:7] for entry in entries]
