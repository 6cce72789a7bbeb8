"""Cuts a table into pages of CSV, each small enough for a model to read."""

from cambist.export.delimited import Rows, csv_line, csv_lines
from cambist.model.formatting import to_json
from cambist.model.valuation import Portfolio

MOST_PAGES = 2000
# Figures take a token for every two or three bytes, and a page must stay under 10,000.
_PAGE_BYTES = 16_000
_HOLDING_COLUMNS = ("row", "asset", "amount", "value", "weight_pct", "rate", "as_of", "source", "note")


class Pages:
    """An output that keeps its rows in memory, as up to `MOST_PAGES` pages that each start with the header."""

    def __init__(self) -> None:
        self.is_cut = False
        """Whether rows were dropped for lack of pages."""
        self._header = ""
        self._pages: list[list[str]] = []
        self._room = 0

    def start(self, top: Rows) -> None:
        """Take the header, and drop any titles above it."""
        self._header = csv_line(top[-1])

    def write(self, rows: Rows) -> None:
        """Add the next rows."""
        for line in () if self.is_cut else csv_lines(rows):
            if (size := len(line.encode()) + 1) > self._room:
                if len(self._pages) == MOST_PAGES:
                    self.is_cut = True
                    return
                self._pages.append([self._header])
                self._room = _PAGE_BYTES - len(self._header.encode())
            self._pages[-1].append(line)
            self._room -= size

    def finish(self, summary: object) -> None:
        """Do nothing: the tool's result is the summary."""

    def texts(self) -> list[str]:
        """Return the pages."""
        return ["\n".join(lines) + "\n" for lines in self._pages]


def holding_pages(portfolio: Portfolio) -> list[str]:
    """Write a portfolio's holdings as pages, with the unpriced ones in their places."""
    records = to_json(portfolio.holdings) + [{"row": each.row, "note": each.reason} for each in portfolio.unpriced]
    records.sort(key=lambda record: record["row"])
    pages = Pages()
    pages.start([_HOLDING_COLUMNS])
    pages.write([[str(record.get(name, "")) for name in _HOLDING_COLUMNS] for record in records])
    return pages.texts()
