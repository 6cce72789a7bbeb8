"""Amounts as files have them. Which mark is the decimal one is decided for a whole column."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from cambist.model.errors import BadFile, InvalidArgument, TooLarge, quoted
from cambist.model.formatting import MAX_DIGITS, digit_count
from cambist.questions.common.labels import is_known
from cambist.tabular.sheet import Column, WorkbookCell

POINT, COMMA = ".", ","
BLANKS = frozenset({"", "/", "-", "--", "–", "—"})

_PLAIN = r"-?+[0-9]{1,25}+(?:M[0-9]{1,25}+)?+"
_PLAIN_COLUMN = {mark: re.compile(rf"(?:{_PLAIN}\n)*+".replace("M", f"[{mark}]")) for mark in (POINT, COMMA)}
_CLEAR_MARK = re.compile(r"[.,](?![0-9]{3}\n)")

_FOLDED = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–‐’‘\t\xa0\u202f\u2009\u3000", "---''     ", "\u200e\u200f\ufeff"
)
_SCALES = {"千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_PARTS = re.compile(
    r"(?P<before>[^0-9]*?)(?P<body>(?:(?<![^\W\d])[.,])?[0-9](?:[0-9.,' ]*[0-9])?)"
    r"(?:[.,]-*)?(?:[eE](?P<exponent>[-+]?[0-9]{1,4}))?(?P<scale>[千万萬亿億])?(?P<after>(?:[^0-9].*)?)"
)
_SPELLINGS = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}})+|[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}})"
        rf"(?:[{mark}]([0-9]+))?"
    )
    for mark, group in ((POINT, COMMA), (COMMA, POINT))
}
_SIDES = {"dr": -1, "cr": 1}
# S is also a coin, so Soll and Haben count only beside a German number.
_GERMAN_SIDES = {"s": -1, "h": 1}
_LOCAL_UNITS = {"kč": "CZK", "ft": "HUF", "lei": "currency:RON", "fr": "franc", "sfr": "CHF", "tl": "TRY"}
_TICKER = re.compile(r"[A-Z][A-Z0-9]{2,9}")


class Figure(NamedTuple):
    """A cell's number under each decimal mark that makes sense of it."""

    by_point: Decimal | None
    by_comma: Decimal | None
    unit: str = ""
    side: int = 0
    """1 or -1, where the cell says credit or debit."""
    minus: bool = False
    """Whether it has a minus or brackets. Where it has a side too, the numbers have the side's sign."""


class Bare(NamedTuple):
    """A column of nothing but numbers."""

    mark: str
    lines: str
    """The numbers, with a point."""


def read_cell(cell: str) -> Figure | None:
    """None if the cell holds no amount."""
    if len(cell) > 4 * MAX_DIGITS:
        return None
    if not (parts := _PARTS.fullmatch(cell.translate(_FOLDED).strip().lstrip("='").strip('"'))):
        return None
    before, body, exponent, scale, after = parts.groups()
    minus, unit, side = before == "-", "", 0
    if after or before not in ("", "-"):
        if not (around := _around(before, after, COMMA in body[-3:])):
            return None
        minus, unit, side = around
    negative = side < 0 if side else minus
    power = int(exponent or 0) + _SCALES.get(scale, 0)
    by_point, by_comma = (_number(spelling.fullmatch(body), negative, power) for spelling in _SPELLINGS.values())
    if isinstance(cell, WorkbookCell):
        by_comma = by_point
    elif exponent and None not in (by_point, by_comma):  # A mantissa has no thousands.
        by_point = by_comma = by_comma if COMMA in body else by_point
    return None if by_point is None and by_comma is None else Figure(by_point, by_comma, unit, side, minus)


def _number(parts: re.Match[str] | None, negative: bool, power: int) -> Decimal | None:
    if not parts:
        return None
    whole = parts[1] if parts[1].isdigit() else re.sub(r"\D", "", parts[1])
    return Decimal(f"{'-' * negative}{whole}.{parts[2] or ''}e{power}")


def _around(before: str, after: str, is_german: bool) -> tuple[bool, str, int] | None:
    """The minus, the unit and the side that stand around the digits."""
    minuses = (before + after).count("-") + ("(" in before and ")" in after)
    units, side = [], 0
    for word in re.findall(r"[^-+() ]+", f"{before} {after}"):
        name = word.rstrip(".").lower()
        if name in _SIDES or (is_german and name in _GERMAN_SIDES):
            side = (_SIDES | _GERMAN_SIDES)[name]
        elif unit := as_unit(word):
            units.append(unit)
        else:
            return None
    codes = [unit for unit in units if unit.isascii() and unit.isalnum()]
    if minuses > 1 or len(codes) > 1 or len(units) > 2:
        return None
    return bool(minuses), next(iter(codes or units), ""), side


def as_unit(word: str) -> str | None:
    """The asset that a word beside a number names. The k of 10k and the ca. of ca. 10 name none."""
    word = word.rstrip(".")
    if len(word) == 1 and word.isascii() and word.isalpha():
        return None
    return _LOCAL_UNITS.get(word.lower()) or (word if is_known(word) or _TICKER.fullmatch(word) else None)


def _plain_text(cells: Column, mark: str) -> str | None:
    """The cells, a line each, if all are bare numbers with that mark. Most columns are, and need no more reading."""
    text = "\n".join(cells) + "\n"
    return text if _PLAIN_COLUMN[mark].fullmatch(text) and text.count("\n") == len(cells) else None


@dataclass
class DecimalMarkEvidence:
    """What a column's cells show of its decimal mark, with an example of each kind."""

    point: str | None = None
    comma: str | None = None
    open: str | None = None
    """Such as 1,234, which either mark makes sense of."""

    def see(self, cell: str, written: Figure | None) -> None:
        if written is None or written.by_point == written.by_comma:
            return
        if written.by_comma is None:
            self.point = self.point or cell
        elif written.by_point is None:
            self.comma = self.comma or cell
        else:
            self.open = self.open or cell

    def see_all(self, cells: Iterable[str]) -> None:
        for cell in cells:
            self.see(cell, read_cell(cell))

    def see_plain(self, cells: Column) -> Bare | None:
        """None unless the cells are all bare numbers. Others must be seen one by one."""
        for mark, known in ((POINT, self.point), (COMMA, self.comma)):
            if text := _plain_text(cells, mark):
                if not known:
                    clear = _CLEAR_MARK.search(text)
                    start = text.count("\n", 0, clear.start()) if clear else 0
                    self.see_all(cells[start : start + 1] if clear else cells)
                return Bare(mark, text.replace(COMMA, POINT))
        return None

    @property
    def shown(self) -> str | None:
        """The mark, if the cells agree on one."""
        return None if bool(self.point) == bool(self.comma) else POINT if self.point else COMMA

    def undecided(self) -> BadFile:
        written = read_cell(self.open or "")
        assert written is not None
        return BadFile(
            f"{quoted(self.open or '')} can be {written.by_point:f} or {written.by_comma:f}, and no other cell shows "
            'which. Pass decimal_mark="." for the first, or decimal_mark="," for the second.'
        )


def parse_mark(text: str | None) -> str | None:
    marks = {POINT: POINT, "point": POINT, "dot": POINT, COMMA: COMMA, "comma": COMMA, "": None}
    if (name := (text or "").strip().lower()) not in marks:
        raise InvalidArgument(f'decimal_mark {quoted(name)} is unknown. Use "." or ",".')
    return marks[name]


def number_in(cell: str, written: Figure | None, mark: str | None, name: str = "amount") -> Decimal:
    """With no `mark` the column has both, so that a cell must show its own."""
    if written is None:
        if cell.strip() in BLANKS:
            raise InvalidArgument(f"The row has no {name}. Fill it in.")
        raise InvalidArgument(f"The {name} {quoted(cell.strip())} is not a number. Write it like 1250.50.")
    readings = {written.by_point, written.by_comma} - {None}
    number = {POINT: written.by_point, COMMA: written.by_comma}[mark] if mark else readings.pop()
    if number is None or (readings and not mark):
        why = f"does not have {mark!r} as its decimal mark" if mark else "is unclear in a column with both marks"
        raise InvalidArgument(f"The {name} {quoted(cell.strip())} {why}. Correct it, or pass decimal_mark.")
    if digit_count(number) > MAX_DIGITS:
        raise TooLarge(f"The {name} has over {MAX_DIGITS} digits when written out. Shorten it.")
    return number
