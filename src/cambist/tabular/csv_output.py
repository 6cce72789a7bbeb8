"""The valued rows as CSV or TSV: into a file, or into pages."""

import csv
import io
from collections.abc import Sequence
from typing import BinaryIO, Protocol

from cambist.model.valuation import FileValuation, Subtotal
from cambist.tabular.cells import csv_cell, csv_column, is_harmless
from cambist.tabular.sheet import Row
from cambist.tabular.valuer import Valued

# Figures take a token for every two or three bytes, and a page must stay under 10,000.
_PAGE_BYTES = 16_000
MOST_PAGES = 2000


class Output(Protocol):
    def start(self, top: Sequence[Row]) -> None:
        """The rows down to the header, which is the last."""

    def write(self, block: Valued) -> None: ...

    def finish(self, answer: FileValuation, by_asset_and_month: Sequence[Subtotal]) -> None: ...


def csv_line(row: Sequence[str]) -> str:
    return ",".join(map(csv_cell, row))


def _lines(block: Valued) -> list[str]:
    slab = block.slab
    # Rows that need neither quotes nor a guard are written as they were read.
    originals = [slab.lines] if slab.text and is_harmless(slab.text) else map(csv_column, slab.columns)
    return list(map(",".join, zip(*originals, block.values, block.line_ends, strict=True)))


class CsvOutput:
    def __init__(self, file: BinaryIO, *, tabs: bool = False, signed: bool = False) -> None:
        """`signed` starts the file with the mark without which Excel takes UTF-8 for the local code page."""
        self._file, self._tabs, self._signed = file, tabs, signed

    def start(self, top: Sequence[Row]) -> None:
        self._file.write("\ufeff".encode() * self._signed)
        self.write_lines(list(map(csv_line, top)))

    def write(self, block: Valued) -> None:
        self.write_lines(_lines(block))

    def write_lines(self, lines: Sequence[str]) -> None:
        if self._tabs:
            text = io.StringIO()
            csv.writer(text, "excel-tab").writerows(csv.reader(lines))
            self._file.write(text.getvalue().encode())
        else:
            self._file.write(("\r\n".join(lines) + "\r\n").encode())

    def finish(self, answer: FileValuation, by_asset_and_month: Sequence[Subtotal]) -> None:
        self._file.flush()


class Pages:
    """Each page has the header, and the rows above that are dropped."""

    def __init__(self) -> None:
        self.is_cut = False
        self._header = ""
        self._pages: list[list[str]] = []
        self._room = 0

    def start(self, top: Sequence[Row]) -> None:
        self._header = csv_line(top[-1])

    def write(self, block: Valued) -> None:
        if not self.is_cut:
            self.write_lines(_lines(block))

    def write_lines(self, lines: Sequence[str]) -> None:
        for line in lines:
            if (size := len(line.encode()) + 1) > self._room:
                if len(self._pages) == MOST_PAGES:
                    self.is_cut = True
                    return
                self._pages.append([self._header])
                self._room = _PAGE_BYTES - len(self._header.encode())
            self._pages[-1].append(line)
            self._room -= size

    def finish(self, answer: FileValuation, by_asset_and_month: Sequence[Subtotal]) -> None:
        pass

    def texts(self) -> list[str]:
        return ["\n".join(lines) + "\n" for lines in self._pages]
