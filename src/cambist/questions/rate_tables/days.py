"""Finds the columns of a rate table that say from when and until when a rate holds."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date

from cambist.model.arguments import argument
from cambist.model.errors import BadFile, CambistError, quoted
from cambist.parse.dates import read_month
from cambist.tabular import vocabulary as terms
from cambist.tabular.date_column import is_date
from cambist.tabular.layout import date_columns
from cambist.tabular.table import Table
from cambist.tabular.vocabulary import Headers

MOST_DAYS = 36_500
"""The longest that a rate may hold."""
MONTH = Headers("年月|月度|年度月份|会计期间|會計期間|所属期|期别|期別|year month|yyyymm|Periode|fiscal period")
_EXPIRY = Headers(
    "to|until|till|through|end|bis|迄|止",
    inside=r"\bexpir|\b(valid|effective|date) (to|until|till|thru|through|end)\b|\b(end|to) date\b|\bgultig bis\b|"
    r"ablauf|enddatum|\b(fin|hasta|scadenza)\b|失效|到期|截止|[终終]止|[结結]束|有效期[至限]?$|迄日|止日",
)


def day_columns(table: Table, given: str | None) -> tuple[int, list[int]]:
    """Return the column of the days from which the rates hold, and any that say until when."""
    everything = range(table.width)
    ends = [n for n in everything if table.heading(n) in _EXPIRY and _has_ends(table, n)]
    best, others = date_columns(table, given)
    if not given:
        named = [n for n in everything if table.heading(n) in terms.DATE or table.heading(n) in MONTH]
        months = [n for n in named if table.mostly(n, read_month)]
        dated = [n for n in everything if table.mostly(n, is_date)]
        # A month beside a date may be the period, and the date only that of the entry.
        exact = [n for n in best if terms.DATE.rank(table.heading(n)) == 0]
        groups = (exact, sorted({*best, *months}), others, dated)
        best = next(filter(None, ([n for n in group if n not in ends] for group in groups)), [])
    if len(best) != 1:
        raise BadFile(
            f"The days from which the rates hold can be in {table.names(best or None)}. "
            f"Pass one as {argument('date_column')}."
        )
    return best[0], [n for n in ends if n != best[0]]


def expiry_warning(name: str, spans: Iterable[tuple[str, str]], day_of: Callable[[str], date]) -> str:
    """Write the warning that a column of expiry dates is unused. `spans` has each row's two days."""
    lengths = []
    for first, last in set(spans):
        with suppress(CambistError):
            lengths.append((day_of(last) - day_of(first)).days)
    shortest = min((length for length in lengths if 0 <= length <= MOST_DAYS), default=None)
    advice = (
        ""
        if shortest is None
        else f" With {argument('max_age', shortest)}, none outlasts its row, but longer ones end early."
    )
    return (
        f"The column {quoted(name)} is not used: a rate holds until the pair's next one, "
        f"for up to {argument('max_age')} days, even past its expiry.{advice}"
    )


def _has_ends(table: Table, column: int) -> bool:
    """`To` may be a currency's column. No day at all may be filled in."""
    return not table.examples(column) or any(read_month(c) or is_date(c, or_count=True) for c in table.examples(column))
