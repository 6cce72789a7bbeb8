"""The resource behind a history's link. A page is worked out from its URI alone, so any process can serve it."""

import re
from typing import Any

from cambist.api import Cambist
from cambist.charts.table import point_columns
from cambist.export.delimited import as_csv
from cambist.model.errors import InvalidArgument, quoted
from cambist.model.formatting import one_line, to_json
from cambist.model.history import History, HistoryPoint
from cambist.transport.server import ToolServer

CSV = "text/csv"

_TEMPLATE = "cambist://history/{base}/{quote}/{start}/{end}{?interval,source,timezone,page}"
# A page is so many days, not so many rows: no row moves to another page when a gap is filled between two reads.
_PAGE_DAYS = {"hour": 10, "day": 300, "week": 1200, "month": 5000, "quarter": 15_000, "year": 60_000}
_LONGEST_NOTE = 1500


def add_history_pages(server: ToolServer, cambist: Cambist) -> None:
    @server.resource(_TEMPLATE, name="history", title="Rate history", mime_type=CSV)
    async def history_page(
        base: str,
        quote: str,
        start: str,
        end: str,
        interval: str = "",
        source: str = "",
        timezone: str = "",
        page: str = "",
    ) -> str:
        """A pair's rates as CSV, daily by default. A page's last row has the next page's URI in the column `next`."""
        if not re.fullmatch("[0-9]{0,9}", page):
            raise InvalidArgument(f"page {quoted(page)} is not a number. Leave it out for the first page.")
        history = await cambist.history(
            base, quote, start=start, end=end, interval=interval or "day", source=source, timezone=timezone
        )
        return _page(history, int(page) if page else None)


def _page(history: History, number: int | None) -> str:
    pages: dict[int, list[HistoryPoint]] = {}
    for point in history.points:
        # An hour is dated in UTC, where it may belong to the day before the start.
        days = max(0, point.date.toordinal() - history.start.toordinal())
        pages.setdefault(days // _PAGE_DAYS[history.interval] + 1, []).append(point)
    number = min(pages) if number is None else number
    following = next((f"{history.link}&page={later}" for later in pages if later > number), "")
    if number not in pages:
        advice = f"The next is {following}." if following else f"The last is page {max(pages)}."
        raise InvalidArgument(f"Page {number} has no rates. {advice}")

    rows: list[dict[str, Any]] = to_json(pages[number])
    notes = [*(history.credits or ()), *(notice.message for notice in history.warnings)]
    rows[0]["note"] = one_line(" ".join(notes), _LONGEST_NOTE)
    rows[-1]["next"] = following
    return as_csv([*point_columns(history), "note", "next"], rows)
