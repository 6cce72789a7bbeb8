"""Finds what says that amounts count a part of their asset: a column of units, or a weight in the header."""

import re
from collections.abc import Iterable

from cambist.catalog import units
from cambist.parse.labels import known_asset
from cambist.tabular.table import Table
from cambist.tabular.vocabulary import Headers

_UNIT = Headers("unit|units|uom|unit of measure|denomination|einheit|unité|unidad|单位|單位|计量单位|計量單位")
_WORD = re.compile(r"(?<![^\W_])[A-Za-z]+(?![^\W_])|公克|千克|公斤|盎司|克")
_CRORES = re.compile(r"(?i)(INR|₹|\bRs\.?)( in | ?)Crs?\b")


def is_part(label: str) -> bool:
    """Tell whether a label names a sub-unit, such as `GBp` or `sats`."""
    return known_asset(label) in units.PARTS


def same_whole(first: str, second: str) -> bool:
    """Tell whether the first label names the second's asset, or a part of it."""
    one, other = known_asset(first), known_asset(second)
    return one is not None and other in (one, units.whole_of(one))


def unit_column(table: Table, candidates: Iterable[int], assets: Iterable[str]) -> int | None:
    """Return the column that gives each amount's unit, such as `g` or `sats`, beside these labels of assets."""
    has_metal = any(map(_is_metal, assets))

    def is_weight(cell: str) -> bool:
        return has_metal and units.is_weight(cell.strip())

    for column in candidates:
        is_named = table.heading(column) in _UNIT
        if is_named and any(is_part(cell) or is_weight(cell) for cell in set(table.cells(column))):
            return column
        if has_metal and table.mostly(column, is_weight):
            return column
    return None


def weight_in(header: str, assets: Iterable[str]) -> str:
    """Return the weight in a header such as `Quantity (g)`, if any of the assets is a metal."""
    weight = next((word for word in _WORD.findall(header) if units.is_weight(word)), "")
    return weight.lower() if weight and any(map(_is_metal, assets)) else ""


def with_crores(table: Table, column: int) -> str:
    """Return a header with the Cr of `INR Cr` spelt out, unless a Dr elsewhere shows that it means credit."""
    has_debits = any(re.search(r"(?i)\bDr\b", table.heading(n)) for n in range(table.width))
    return table.heading(column) if has_debits else _CRORES.sub(r"\1 crore", table.heading(column))


def _is_metal(label: str) -> bool:
    return (asset := known_asset(label)) is not None and asset.id in units.METALS
