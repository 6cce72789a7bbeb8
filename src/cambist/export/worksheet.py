"""Writes one sheet of a workbook row by row, and lays it out for the screen and for print."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time
from functools import lru_cache
from itertools import repeat
from math import ceil
from typing import Any, NamedTuple

from cambist.export.cells import Cell, CellType, Heading, number_format, shown_width, storable
from cambist.export.delimited import Columns
from cambist.export.sheet_xml import SheetXml, cell_xml, style_number
from cambist.model.errors import TooLarge, quoted

MOST_ROWS = 1_048_576

_LONGEST_TEXT = 32_767
# Widths are in characters. Longer text wraps.
_WIDEST_TEXT, _PADDING = 36, 2
_PORTRAIT_WIDTH = 100
# More on one page would be printed too small to read.
_WIDEST_PAGE = 230
_SUMMARY_COLUMNS, _SUMMARY_WIDTH = 4, 21
_LINE_POINTS, _TALLEST_ROW = 15, 409
_MOST_FROZEN = 5
_A4 = 9
# Enough for every day of a long series, and for its rates.
_REMEMBERED_CELLS = 2**15
_LOOKS: Mapping[str, Mapping[str, object]] = {
    "plain": {},
    "title": {},
    "heading": {"bold": True, "bg_color": "#E7E9EE", "bottom": 1},
    "total": {"bold": True, "top": 1},
}


class Styles(dict[tuple[str, str, bool, str], int]):
    """The numbers of cell formats, by look, number format, wrapping and alignment. Each is made when first needed."""

    def __init__(self, book: Any) -> None:
        self._book = book

    def __missing__(self, key: tuple[str, str, bool, str]) -> int:
        look, code, wraps, align = key
        properties = {"num_format": code or "General", "text_wrap": wraps, "valign": "top", **_LOOKS[look]}
        if align:
            # The indent keeps text clear of a figure that ends just before it.
            properties |= {"align": align, "indent": int(align == "left")}
        return self.setdefault(key, style_number(self._book.add_format(properties)))


class _Written(NamedTuple):
    """A cell's XML, with the characters across and the lines of text that it takes."""

    xml: str
    width: int = 0
    lines: int = 1


_NO_CELL = _Written("")


class Worksheet:
    """One sheet. Text is written as text, so none is a formula."""

    def __init__(self, sheet: Any, styles: Styles, minor_units: int) -> None:
        self.rows = 0
        """How many rows are written."""
        self._sheet, self._xml, self._styles, self._minor_units = sheet, SheetXml(sheet), styles, minor_units
        self._widths: defaultdict[int, int] = defaultdict(int)
        self._header_row: int | None = None
        self._remembered = lru_cache(_REMEMBERED_CELLS)(self._from_text)

    def write(self, cells: Iterable[Cell], look: str = "plain") -> None:
        """Write the next row, in one of the looks `plain`, `title` and `total`."""
        self._add_row([self._cell(cell, look) if cell != "" or look == "total" else _NO_CELL for cell in cells])

    def write_texts(self, columns: Columns, types: Sequence[CellType]) -> None:
        """Write the next plain rows, whose texts become cells by their columns' types."""
        written = []
        for kind, texts in zip(types, columns, strict=True):
            # A text from a workbook carries its own value, which another of the same letters may not share.
            convert = self._remembered if set(map(type, texts)) == {str} else self._from_text
            written.append(list(map(convert, repeat(kind), texts)))
        self._add_rows(len(columns[0]), written)

    def write_header(self, cells: Sequence[Cell]) -> None:
        """Write a table's header, which stays in view and is printed on every page."""
        written = [self._cell(cell, "heading", "center") for cell in cells]
        self._header_row = self.rows
        self._sheet.repeat_rows(self.rows)
        # The filters' buttons go on a line below the names, which keeps the columns narrow.
        self._add_row([cell._replace(lines=cell.lines + 1) for cell in written])
        if self.rows <= _MOST_FROZEN:  # More would leave no room to scroll.
            self._sheet.freeze_panes(self.rows, 0)

    def end_table(self) -> None:
        """Put filters on the rows since the header."""
        self._sheet.autofilter(self._header_row, 0, self.rows - 1, max(self._widths))

    def write_summary(self, rows: Iterable[Sequence[Cell]]) -> None:
        """Write labelled facts and small tables. A text that ends a row runs on across the other columns."""
        self._widths.update(dict.fromkeys(range(1, _SUMMARY_COLUMNS), _SUMMARY_WIDTH))
        for row in rows:
            is_fact = 1 < len(row) < _SUMMARY_COLUMNS and not isinstance(row[-1], Heading)
            written = []
            for column, cell in enumerate(row):
                if isinstance(cell, Heading):
                    written.append(self._cell(cell, "heading", "right" if column else "left"))
                elif is_fact and column == len(row) - 1 and isinstance(cell, str):
                    written.append(self._paragraph(column, cell))
                else:
                    written.append(_NO_CELL if cell == "" else self._cell(cell, "plain", "left" if is_fact else ""))
            self._add_row(written)

    def lay_out(self, title: str) -> None:
        """Fit the columns to what was written, and the sheet to the width of one page if it stays legible."""
        sheet, widths = self._sheet, {column: width + _PADDING for column, width in self._widths.items()}
        for column, width in widths.items():
            sheet.set_column(column, column, width)
        sheet.set_paper(_A4)
        if sum(widths.values()) > _PORTRAIT_WIDTH:
            sheet.set_landscape()
        pages = ceil(sum(widths.values()) / _WIDEST_PAGE) or 1
        sheet.fit_to_pages(pages, 0)
        if pages > 1:
            sheet.repeat_columns(0)
        sheet.set_margins(left=0.4, right=0.4)
        # An ampersand starts a code there, and Excel takes 255 characters in all.
        sheet.set_header(f"&L{title[:120].replace('&', '&&')}&R&A")
        sheet.set_footer("&CPage &P of &N")

    def _add_row(self, cells: Sequence[_Written]) -> None:
        self._add_rows(1, [[cell] for cell in cells])

    def _add_rows(self, count: int, columns: Sequence[Sequence[_Written]]) -> None:
        xml, lines = [], [1] * count
        for index, cells in enumerate(columns):
            own_xml, widths, own_lines = zip(*cells, strict=True)
            xml.append(own_xml)
            if any(own_xml):
                self._widths[index] = max(self._widths[index], *widths)
            if max(own_lines) > 1:
                lines = list(map(max, lines, own_lines))
        # LibreOffice prints wrapped text over the next row unless the height is given.
        heights = [min(each * _LINE_POINTS, _TALLEST_ROW) if each > 1 else None for each in lines]
        self._xml.add_rows(self.rows, heights, xml)
        self.rows += count

    def _paragraph(self, column: int, text: str) -> _Written:
        self._xml.merge(self.rows, column, _SUMMARY_COLUMNS - 1)
        lines = _lines(text, (_SUMMARY_WIDTH + _PADDING) * (_SUMMARY_COLUMNS - column))
        return _Written(cell_xml(_checked(text), self._styles["plain", "", True, "left"]), lines=lines)

    def _from_text(self, kind: CellType, text: str) -> _Written:
        return self._cell(kind(text), "plain") if text else _NO_CELL

    def _cell(self, cell: Cell, look: str, align: str = "") -> _Written:
        code, cell = number_format(cell, self._minor_units), storable(cell)
        width = 0 if look == "title" else shown_width(cell, code)  # A title runs on over the empty cells beside it.
        if not isinstance(cell, str):
            align = align or ("left" if isinstance(cell, (date, time)) else "")
            return _Written(cell_xml(cell, self._styles[look, code, False, align]), width)
        wraps = look != "title" and (width > _WIDEST_TEXT or "\n" in cell)
        xml = cell_xml(_checked(cell), self._styles[look, "", wraps, align or ("right" if code else "left")])
        return _Written(xml, min(width, _WIDEST_TEXT), _lines(cell, _WIDEST_TEXT + _PADDING) if wraps else 1)


def _lines(text: str, width: int) -> int:
    # A tenth of each line is allowed for the word that no longer fits on it.
    return sum(ceil(shown_width(line or " ", "") / (0.9 * width)) for line in text.split("\n"))


def _checked(text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        raise TooLarge(f"The cell {quoted(text)} is too long for a workbook. Write a .csv instead.")
    return text
