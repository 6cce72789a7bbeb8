"""CSV and TSV files."""

import csv
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import BinaryIO

from cambist.model.errors import BadFile, TooLarge
from cambist.tabular.sheet import (
    MOST_COLUMNS,
    MOST_ROWS,
    SAMPLE_ROWS,
    Row,
    Sheet,
    Slab,
    TextSlab,
    too_many_columns,
    too_many_rows,
)

_SEPARATORS = ",;\t|"
_CHUNK, _SLAB = 2**20, 2**15
# With more to choose from, short files are misread: £ as Ł, and GBK as Korean.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "gb18030", "cp950", "cp1252"]
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d")


def csv_sheets(file: BinaryIO) -> list[Sheet]:
    """The file as each separator would split it. Its header shows which is meant."""
    sample, lines = _scan(file)
    encoding = _encoding(sample)
    text = io.TextIOWrapper(file, "utf_8_sig" if encoding == "utf_8" else encoding, newline="")
    return [_Delimited(text, encoding, separator, lines) for separator in _SEPARATORS]


def _scan(file: BinaryIO) -> tuple[bytes, int]:
    """The first part that is not ASCII, and the number of lines."""
    sample, lines, has_quotes = b"", 0, False
    while chunk := file.read(_CHUNK):
        ends = chunk.count(b"\n") or chunk.count(b"\r")
        if len(chunk) == _CHUNK and not ends:
            raise TooLarge("The file has a line of over 1 MiB. Check that it is a table, saved as CSV.")
        if not sample and (not chunk.isascii() or b"\0" in chunk[:4]):
            # It must end with a whole character, which in UTF-16 has two bytes.
            sample = chunk + file.readline(_CHUNK)
            sample += file.read(len(sample) % 2 if b"\0" in chunk else 0)
        lines, has_quotes = lines + ends, has_quotes or b'"' in chunk
    if lines > MOST_ROWS + SAMPLE_ROWS and not has_quotes:
        raise too_many_rows()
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


class _Delimited(Sheet):
    separator: str

    def __init__(self, text: io.TextIOWrapper, encoding: str, separator: str, length: int) -> None:
        self.encoding, self.separator, self.length = encoding, separator, length
        self._text = text
        self._done = self._width = 0
        self._even: dict[tuple[int, int], int] = {}
        """The width of each part that an earlier reading could split, by its first row and its length."""

    def head(self) -> list[Row]:
        with self._reading():
            rows, size = [], 0
            for row in islice(self._rows(self._lines()), SAMPLE_ROWS):
                rows.append(row)
                if (size := size + sum(map(len, row))) > 4 * _CHUNK:
                    break
            return rows

    def _slabs(self, skip: int) -> Iterator[Slab]:
        with self._reading():
            lines = self._lines()
            list(islice(self._rows(lines), skip))
            rest = "" if skip else next(lines, "")
            while part := rest + self._text.read(_SLAB) + self._text.readline():
                rest = ""
                if slab := self._split(part):
                    self._done += slab.height
                    yield slab
                    continue
                # The last row may have a quoted line break, and so go on in the file.
                own = io.StringIO(part, newline="").readlines()
                rows = self._rows(chain(own, self._text), len(own))
                while some := list(islice(rows, 2 * SAMPLE_ROWS)):
                    yield Slab.of(some)

    def _split(self, part: str) -> Slab | None:
        """Most rows have no quotes and equally many cells. Splitting those is three times as fast as parsing them."""
        separator, part = self.separator, part.replace("\r\n", "\n") if "\r" in part else part
        if width := self._even.get((self._done, len(part))):
            return TextSlab(part, width)
        if '"' in part or "\r" in part or not part.endswith("\n"):
            return None
        height, width = part.count("\n"), part.count(separator, 0, part.index("\n")) + 1
        flat = part.replace("\n", f"{separator}\n{separator}")
        if flat.startswith(" ") or f"{separator} " in flat:  # The parser drops that space.
            return None
        cells, step = flat.split(separator), width + 1
        if width > MOST_COLUMNS or len(cells) != height * step + 1 or cells[width::step].count("\n") != height:
            return None
        if separator == ",":
            self._even[self._done, len(part)] = width
        return Slab([cells[n:-1:step] for n in range(width)])

    def _lines(self) -> Iterator[str]:
        first = self._text.readline()
        return iter(self._text) if _EXCEL_HINT.fullmatch(first) else chain([first], self._text)

    def _rows(self, lines: Iterator[str], last_line: int = sys.maxsize) -> Iterator[Row]:
        reader, line = csv.reader(lines, delimiter=self.separator, skipinitialspace=True), 0
        for row in reader:
            self._done += 1
            if len(row) > self._width:
                self._width = len(row)
                if len(row) > MOST_COLUMNS:
                    raise too_many_columns()
            if (line := line + 1) != reader.line_num:
                line = reader.line_num
                self._check_quotes(row)
            yield row
            if line >= last_line:
                return

    def _check_quotes(self, row: Row) -> None:
        """A quote that is left open would swallow the rows after it without a sign."""
        for line in (line for cell in row for line in cell.splitlines()[1:]):
            is_row = line.count(self.separator) >= max(self._width - 1, 1)
            if is_row and (len(row) < self._width or _DATE.search(line)):
                raise BadFile(f'Row {self._done} opens a quote that runs on into the next rows. Close it, or write "".')

    @contextmanager
    def _reading(self) -> Iterator[None]:
        self._done = self._width = 0
        try:
            self._text.seek(0)
            yield
        except UnicodeError:
            raise BadFile(f"Part of the file is not {self.encoding} text. Save it as XLSX, or as UTF-8.") from None
        except csv.Error:
            raise BadFile(f"Row {self._done + 1} has a cell that is too long, or an open quote. Correct it.") from None
