"""Reads CSV and TSV files through the `csv` module."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO

from cambist.model.errors import BadFile
from cambist.tabular.formats.csv_size import count_lines
from cambist.tabular.formats.sheet import MOST_COLUMNS, Row, Sheet, too_large
from cambist.tabular.formats.text import not_in_encoding, open_text

_SEPARATORS = ",;\t|"
_BATCH_CHARACTERS = 2**14
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# Banks write ="00123" so that Excel keeps the zeros.
_AS_TEXT = re.compile(r'^="([^"]*)"\s*$')
_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d")


def csv_sheets(file: BinaryIO, encoding: str | None) -> list[Sheet]:
    """Return the file as each separator would split it. Its header will show which is meant."""
    lines = count_lines(file)
    text, encoding = open_text(file, encoding)
    return [_CsvSheet(text, encoding, separator, lines) for separator in _SEPARATORS]


class _CsvSheet(Sheet):
    """A CSV file as one separator splits it."""

    separator: str

    def __init__(self, text: io.TextIOWrapper, encoding: str, separator: str, length: int) -> None:
        self.encoding, self.separator, self.length = encoding, separator, length
        self._text = text

    def _batches(self, skip: int) -> Iterator[list[Row]]:
        done = width = 0
        rows: list[Row] = []
        try:
            self._text.seek(0)
            if not _EXCEL_HINT.fullmatch(self._text.readline()):
                self._text.seek(0)
            # Taking lines by their size keeps a batch small, however wide its rows are.
            while batch := self._text.read(_BATCH_CHARACTERS) + self._text.readline():
                lines = io.StringIO(batch, newline="").readlines()
                reader = csv.reader(chain(lines, self._text), delimiter=self.separator, skipinitialspace=True)
                rows = []
                rows.extend(islice(reader, len(lines)))
                if reader.line_num > len(rows):
                    self._check_quotes(rows, done + 1, width)
                if (width := max(width, *map(len, rows))) > MOST_COLUMNS:
                    raise too_large(MOST_COLUMNS, "columns")
                if "=" in batch:
                    rows = [[_AS_TEXT.sub(r"\1", cell) if "=" in cell else cell for cell in row] for row in rows]
                if wanted := rows[max(skip - done, 0) :]:
                    yield wanted
                done += len(rows)
        except UnicodeError:
            raise not_in_encoding(self.encoding) from None
        except csv.Error:
            number = done + len(rows) + 1
            raise BadFile(f"Row {number} has a cell that is too long, or an open quote. Correct it.") from None

    def _check_quotes(self, rows: list[Row], first: int, width: int) -> None:
        """A quote that is left open would swallow the rows after it without a sign."""
        for number, row in enumerate(rows, first):
            width = max(width, len(row))
            for line in (line for cell in row if "\n" in cell or "\r" in cell for line in cell.splitlines()[1:]):
                if line.count(self.separator) >= max(width - 1, 1) and (len(row) < width or _DATE.search(line)):
                    raise BadFile(f'Row {number} opens a quote that runs on into the next rows. Close it, or write "".')
