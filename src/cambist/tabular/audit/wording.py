"""Puts parts of a reading into words, for the meanings of choices."""

from collections.abc import Iterable, Sequence

from cambist.model.errors import quoted
from cambist.model.formatting import first_named
from cambist.tabular.layout import AssetSource
from cambist.tabular.reading import Setting
from cambist.tabular.table import Table

_ROLES = {"amount": "the amount", "credit": "money in", "debit": "money out"}
_MOST_VALUES = 8


def asset_name(table: Table, source: AssetSource, column: int) -> str:
    """Say what a column's sums are in, starting with a space. It is empty where they say so themselves."""
    if source.column is None:
        return f" in {source.label}" if source.label else ""
    if source.side is None:
        return f" in the asset of {table.shown([source.column])}"
    return f" in the {('first', 'second')[source.side]} asset of {table.shown([source.column])}"


def amounts_meaning(table: Table, settings: Sequence[Setting]) -> str:
    """Say which columns some settings take as amounts."""
    moving = [each for each in settings if each.role in _ROLES]
    return ", and ".join(f"{table.shown(table.find(each.value))} is {_ROLES[each.role]}" for each in moving)


def listed(values: Iterable[str]) -> str:
    """Name a column's values, or the first of many."""
    return first_named([quoted(value, 40) if value else "an empty cell" for value in values], _MOST_VALUES)
