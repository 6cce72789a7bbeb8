"""Telling what was chosen in reading a file, and what its reader should know."""

from collections.abc import Iterable, Iterator
from typing import Any

from cambist.model.errors import BadFile, CambistError, quoted
from cambist.model.legs import Notice
from cambist.model.moments import Moment
from cambist.model.valuation import Reading
from cambist.tabular.amount_column import POINT
from cambist.tabular.date_column import DateColumn
from cambist.tabular.entries import MOST_DOUBTS, Ledger
from cambist.tabular.valuer import Valuer

_FEW = 10


def reading_of(ledger: Ledger, stamps: DateColumn, *, dated: bool) -> Reading:
    table, layout, grid = ledger.table, ledger.layout, ledger.table.sheet

    def name(column: int | None) -> str | None:
        return None if column is None else table.handle(column)

    return Reading(
        sheet=grid.name,
        encoding=grid.encoding and {"cp950": "big5"}.get(grid.encoding, grid.encoding.replace("_", "-")),
        separator=grid.separator,
        header_row=len(table.top) if table.header else None,
        date_column=name(layout.date) if dated else None,
        time_column=name(layout.time),
        zone_column=name(layout.zone),
        amount_column=table.handle(layout.amount),
        debit_column=name(layout.debit),
        asset_column=name(layout.asset),
        header_unit=layout.header_unit or None,
        sign_column=name(layout.sign),
        date_order=stamps.order if dated else None,
        decimal_mark=ledger.mark or POINT,
    )


def timezone_of(moments: Iterable[Moment | CambistError]) -> str | None:
    """The zones that the rows are read in. A day ends in UTC unless its zone was given."""
    valid = (each for each in moments if isinstance(each, Moment))
    zones = {"UTC" if each.is_day and not each.zone_given else each.zone_name for each in valid}
    return ", ".join(sorted(zones)[:_FEW]) or None


def totals_of(valuer: Valuer) -> dict[str, Any]:
    """An answer's fields that count and sum the rows."""
    total, unpriced = valuer.total(), valuer.unpriced_assets.total()
    priced = total.rows + valuer.neutral_count
    if not priced + unpriced:
        raise BadFile("No row below the header has an amount. Check the file, or pass amount_column.")
    return {
        "total": total.value,
        "rows": priced + unpriced,
        "priced": priced,
        "complete": not unpriced,
        "unpriced": tuple(valuer.unpriced),
        "left_out": tuple(valuer.left_out),
        "left_out_count": valuer.left_out_count,
        "by_asset": valuer.subtotals(lambda asset, _: asset, one_asset=True),
        "by_month": valuer.subtotals(lambda _, month: month, one_asset=False),
        "by_type": valuer.by_kind(),
        "first_rows": tuple(valuer.first_rows),
    }


def reading_notices(ledger: Ledger, valuer: Valuer) -> Iterator[Notice]:
    table, layout = ledger.table, ledger.layout
    yield from layout.notices
    if table.other_sheets:
        others = ", ".join(map(quoted, table.other_sheets[:10]))
        yield Notice("sheet_chosen", f"Only the sheet {table.sheet.name!r} is valued. For {others}, pass sheet.")
    if layout.kinds:
        yield Notice(
            "all_types_included",
            f"The total includes the rows of every {table.names(layout.kinds)}, with their signs as the file has "
            "them: transfers, sales and cancelled payments too. See by_type for each one's subtotal.",
        )
    if valuer.unpriced_assets.total() > _FEW:
        counts = ", ".join(f"{quoted(name, 20)} {rows}" for name, rows in valuer.unpriced_assets.most_common(_FEW))
        yield Notice("unpriced_rows", f"The assets with the most unpriced rows: {counts}.")
    if valuer.neutral_count:
        message = f"Rows marked as neither income nor expense are valued, but not in the total: {valuer.neutral_count}."
        yield Notice("neutral_rows", message)
    yield from ledger.signs.notices()
    if rows := ledger.doubts.get("total_assumed"):
        message = "These rows mention a total and equal the sum of those above, so they are left out"
        yield Notice("total_assumed", f"{message}: {_listed(rows)}. Reword any that is a transaction.")
    if rows := ledger.doubts.get("total_suspected"):
        message = "These rows mention a total or a balance, but are counted as transactions"
        yield Notice("total_suspected", f"{message}: {_listed(rows)}. Remove any that is none.")
    if ledger.marks_only_credits:
        yield Notice("debits_assumed", "Only credits are marked, so every other amount is taken as a debit.")


def _listed(rows: list[int]) -> str:
    return ", ".join(map(str, rows[:MOST_DOUBTS])) + " and more" * (len(rows) > MOST_DOUBTS)
