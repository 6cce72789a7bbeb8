"""A rate sheet as a flat table, with one line for each pair or for each of its intervals."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from cambist.export.cells import Cell, CellType, Quantity
from cambist.export.delimited import Columns, in_batches
from cambist.export.pages import Pages
from cambist.model.formatting import format_decimal, format_time, parse_time
from cambist.model.rate_sheet import PERIOD_FIGURES, RateSheet, SheetLine, SheetRow
from cambist.model.spans import Span

_COLUMNS: dict[str, CellType] = {
    **dict.fromkeys(("base", "quote", "period", "source", "note", "change_unit"), str),
    **dict.fromkeys(("rate", *PERIOD_FIGURES, "change_pct", "change_24h_pct", "days"), Decimal),
    **dict.fromkeys(("amount", "result"), Quantity),
    **dict.fromkeys(("start", "end", "rate_date", "quoted_at", "previous_date", "closing_date"), parse_time),
}
_WRITERS: dict[CellType, Callable[[Any], str]] = {
    str: str,
    Decimal: format_decimal,
    Quantity: format_decimal,
    parse_time: format_time,
}
_FIELDS = {"rate_date": "as_of", "days": "count"}


def sheet_columns(sheet: RateSheet) -> dict[str, CellType]:
    """Return the table's columns, each with how a workbook holds it."""
    return {name: _COLUMNS[name] for name in _column_names(sheet)}


def sheet_texts(sheet: RateSheet) -> Iterator[Columns]:
    """Yield the table's lines as text, some at a time."""
    names = _column_names(sheet)
    for batch in in_batches(sheet.lines()):
        rows, lines = zip(*batch, strict=True)
        yield [_column(name, sheet, rows, lines) for name in names]


def _column(name: str, sheet: RateSheet, rows: Sequence[SheetRow], lines: Sequence[SheetLine]) -> list[str]:
    if name == "note":
        return list(map(note_of, lines))
    holders: Sequence[object] = rows if name in ("base", "quote") else lines
    if name in ("start", "end", "amount"):
        holders = [sheet] * len(lines)
    field, write = _FIELDS.get(name, name), str if name == "days" else _WRITERS[_COLUMNS[name]]
    return ["" if (value := getattr(holder, field, None)) is None else write(value) for holder in holders]


def sheet_pages(sheet: RateSheet) -> Pages:
    """Write the table as pages of CSV."""
    pages = Pages()
    pages.start([_column_names(sheet)])
    for columns in sheet_texts(sheet):
        pages.write(columns)
    return pages


def note_of(line: SheetLine) -> str:
    """Say why a line has no figures, or why they cannot be booked yet."""
    if line.reason or line.count == 0:
        return line.reason or "Nothing was published."
    flags = {"Some days are missing.": line.complete is False, "Stale.": line.stale, "Provisional.": line.provisional}
    notes = [words for words, is_set in flags.items() if is_set]
    return " ".join(notes if line.unrounded is None else [*notes, f"Before rounding: {line.unrounded:f}."])


def sheet_summary(sheet: RateSheet) -> Iterator[Sequence[Cell]]:
    """Yield the rows of a workbook's second sheet."""
    yield ("Period", str(Span(sheet.start, sheet.end))) if sheet.start and sheet.end else ("On", sheet.on or "")
    yield "Time zone", sheet.timezone
    yield "Method", sheet.method or ("rule" if sheet.rule else "spot")
    if sheet.rule:
        yield "Rule", sheet.rule, sheet.legal_source or ""
    if sheet.explanation:
        yield "Rate", sheet.explanation
    if _has_statistics(sheet):
        yield (
            "Figures",
            (
                "average is the mean of the days' rates, as quote for 1 base. previous is the close before the period, "
                "and change_pct runs from it to closing. low and high are of daily rates."
            ),
        )
    yield "Sources", ", ".join(sheet.sources)
    yield from (("Credit", credit) for credit in sheet.credits or ())
    yield from (("Note", notice.message) for notice in sheet.notes or ())
    yield from (("Warning", notice.message) for notice in sheet.warnings)


def _column_names(sheet: RateSheet) -> list[str]:
    """Choose the table's columns.

    The columns follow from the question, never from its figures, so that an import can rely on them.
    """
    if not isinstance(sheet.start, date):
        converted = [] if sheet.amount is None else ["amount", "result"]
        has_coin = any(row.id for row in sheet.rows)
        coins = ["change_24h_pct", "change_unit"] if has_coin and sheet.on == "now" else []
        figures = ["rate", *converted, "rate_date", *(["quoted_at"] if has_coin else []), *coins]
        return ["base", "quote", *figures, "source", "note"]
    figures = [*PERIOD_FIGURES, "change_pct", "previous_date", "closing_date", "days"]
    when = ["period"] if sheet.interval else ["start", "end"]
    return ["base", "quote", *when, *(figures if _has_statistics(sheet) else ["rate", "rate_date"]), "source", "note"]


def _has_statistics(sheet: RateSheet) -> bool:
    return any(row.count is not None for row in sheet.rows)
