"""Cuts a table into pages of CSV, each small enough for a model to read."""

import csv
import io
import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice

from cambist.export.delimited import Columns, Rows, columns_of, csv_line, csv_lines
from cambist.model.formatting import to_json
from cambist.model.valuation import Portfolio

MOST_PAGES = 2000
MOST_BYTES = 48 * 2**20
# Figures take a token for every two or three bytes, and a page must stay under 10,000.
_PAGE_BYTES = 16_000
_MOST_WITH_NOTES = 200
_HOLDING_COLUMNS = ("row", "asset", "amount", "value", "weight_pct", "rate", "as_of", "source", "note")


class Pages:
    """An output that keeps its rows in memory, as pages that each start with the header.

    It takes up to `MOST_PAGES` pages, and `MOST_BYTES` as they are stored.
    """

    def __init__(self) -> None:
        self.is_cut = False
        """Whether rows were dropped for lack of room."""
        self.added_count = 0
        """How many of the last columns a question added to the file's own."""
        self._header = ""
        self._full: list[str] = []
        self._size = 0
        self._lines: list[str] = []
        self._room = 0

    def start(self, top: Rows) -> None:
        """Take the header, and drop any titles above it."""
        self._header = csv_line(top[-1])

    def write(self, columns: Columns) -> None:
        """Add the next rows."""
        for line in () if self.is_cut else csv_lines(columns):
            if (size := len(line.encode()) + 1) > self._room:
                self._close_page()
                if self.is_cut or len(self._full) == MOST_PAGES:
                    self.is_cut = True
                    return
                # The rows get at least the room of the header, or a huge one would be repeated for every row.
                header_bytes = len(self._header.encode())
                self._room = max(_PAGE_BYTES - header_bytes, header_bytes)
            self._lines.append(line)
            self._room -= size

    def finish(self, summary: object) -> None:
        """Do nothing: the tool's result is the summary."""

    def texts(self) -> list[str]:
        """Return the pages. No row can be added after this."""
        self._close_page()
        return self._full

    def _close_page(self) -> None:
        if self._lines:
            page, self._lines = "\n".join([self._header, *self._lines, ""]), []
            self._size += stored_size(page)
            self.is_cut = self._size > MOST_BYTES
            if not self.is_cut:
                self._full.append(page)


def stored_size(page: str) -> int:
    """Return the bytes that a page takes in the store, where a character beyond ASCII has six."""
    return len(json.dumps(page))


def page_with_notes(pages: Sequence[str], notes: Collection[str]) -> str | None:
    """Gather in one page the first rows whose last cell is among these notes, or return None if there are none."""
    if not (notes and pages):
        return None
    tables = (csv.reader(io.StringIO(page)) for page in pages)
    rows = (row for table in tables for row in islice(table, 1, None) if row[-1] in notes)
    gathered = Pages()
    with suppress(csv.Error):  # a cell that is too long for the `csv` module
        gathered.start([next(csv.reader(io.StringIO(pages[0])))])
        gathered.write(columns_of(islice(rows, _MOST_WITH_NOTES)))
    return next(iter(gathered.texts()), None)


def holding_pages(portfolio: Portfolio) -> list[str]:
    """Write a portfolio's holdings as pages, with the unpriced ones in their places."""
    records = to_json(portfolio.holdings) + [{"row": each.row, "note": each.reason} for each in portfolio.unpriced]
    records.sort(key=lambda record: record["row"])
    pages = Pages()
    pages.start([_HOLDING_COLUMNS])
    pages.write([[str(record.get(name, "")) for record in records] for name in _HOLDING_COLUMNS])
    return pages.texts()
