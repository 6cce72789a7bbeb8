"""Reads CSV and TSV files through the `csv` module."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO

from cambist.model.errors import BadFile, TooLarge
from cambist.tabular.sheet import MOST_COLUMNS, MOST_ROWS, SAMPLE_ROWS, Row, Sheet, too_large

_SEPARATORS = ",;\t|"
_MIB, _BATCH_CHARACTERS = 2**20, 2**14
# With more to choose from, short files are misread: £ as Ł, and GBK as Korean.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "gb18030", "cp950", "cp1252"]
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d")


def csv_sheets(file: BinaryIO) -> list[Sheet]:
    """Return the file as each separator would split it. Its header will show which is meant."""
    sample, lines = _scan(file)
    encoding = _encoding(sample)
    text = io.TextIOWrapper(file, "utf_8_sig" if encoding == "utf_8" else encoding, newline="")
    return [_CsvSheet(text, encoding, separator, lines) for separator in _SEPARATORS]


def _scan(file: BinaryIO) -> tuple[bytes, int]:
    """The first part that is not ASCII, and the number of lines."""
    sample, lines, has_quotes = b"", 0, False
    while chunk := file.read(_MIB):
        ends = chunk.count(b"\n") or chunk.count(b"\r")
        if len(chunk) == _MIB and not ends:
            raise TooLarge("The file has a line of over 1 MiB. Check that it is a table, saved as CSV.")
        if not sample and (not chunk.isascii() or b"\0" in chunk[:4]):
            # It must end with a whole character, which in UTF-16 has two bytes.
            sample = chunk + file.readline(_MIB)
            sample += file.read(len(sample) % 2 if b"\0" in chunk else 0)
        lines, has_quotes = lines + ends, has_quotes or b'"' in chunk
    if lines > MOST_ROWS + SAMPLE_ROWS and not has_quotes:
        raise too_large(MOST_ROWS, "rows")
    return sample, lines


def _encoding(sample: bytes) -> str:
    if not sample:
        return "ascii"
    from charset_normalizer import from_bytes

    # A table looks messy beside prose, so no encoding is dropped for that.
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    # It ranks Â£ above £, but no other encoding is valid UTF-8 by chance.
    best = min(matches, key=lambda match: match.encoding != "utf_8" or b"\0" in sample[:4], default=None)
    if best is None:
        raise BadFile("The file is not text, or not in a known encoding. Save it as XLSX, or as CSV in UTF-8.")
    return best.encoding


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
            while lines := self._text.readlines(_BATCH_CHARACTERS):
                reader = csv.reader(chain(lines, self._text), delimiter=self.separator, skipinitialspace=True)
                rows = []
                rows.extend(islice(reader, len(lines)))
                if reader.line_num > len(rows):
                    self._check_quotes(rows, done + 1, width)
                if (width := max(width, *map(len, rows))) > MOST_COLUMNS:
                    raise too_large(MOST_COLUMNS, "columns")
                if wanted := rows[max(skip - done, 0) :]:
                    yield wanted
                done += len(rows)
        except UnicodeError:
            raise BadFile(f"Part of the file is not {self.encoding} text. Save it as XLSX, or as UTF-8.") from None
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
