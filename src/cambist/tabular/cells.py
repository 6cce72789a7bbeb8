"""Cells as CSV. Text stays text when a spreadsheet opens it, and a negative number stays a number."""

import re

from cambist.tabular.sheet import Column

_FORMULA = re.compile(r"\s*[-+=@＝＋－＠]|[\t\r]")
# No letters stand before the digits, as in -A1, and none but a unit's after them.
_SIGNED_NUMBER = re.compile(
    r"\s*[-+](?:[A-Z]{0,2}[$€£¥￥₹₩₽₺₫฿]|[A-Z]{3} )? ?[0-9.,][0-9.,'’ \xa0\u202f]*(?:[eE][-+]?[0-9]+)?"
    r"(?: ?(?:[^\W\d_]{1,5}|[$€£¥￥%]))?\s*|\s*-+\s*"
)
_ODD_MINUS = re.compile(r",-(?![0-9.]*+,)")
_DOUBTFUL_LINE = re.compile(r"\n(?:[+=@＝＋－＠]|[^\S\n]|-(?![0-9.]*+\n))")


def csv_cell(cell: str) -> str:
    if _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell):
        cell = "'" + cell
    if "," in cell or '"' in cell or "\n" in cell or "\r" in cell:
        return '"' + cell.replace('"', '""') + '"'
    return cell


def is_harmless(text: str) -> bool:
    """Whether lines of CSV without quotes can hold no formula."""
    return not (any(map(text.__contains__, "=+@\t＝＋－＠")) or _ODD_MINUS.search("," + text.replace("\n", ",")))


def csv_column(cells: Column) -> Column:
    """One look at a whole column spares most cells their own."""
    text = "\n" + "\n".join(cells) + "\n"
    is_plain = text.count("\n") == len(cells) + 1 and not ("," in text or '"' in text or "\r" in text)
    return cells if is_plain and not _DOUBTFUL_LINE.search(text) else list(map(csv_cell, cells))
