"""What a column adds to the reading of amounts: its decimal mark."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from cambist.model.arguments import argument
from cambist.model.errors import BadFile, InvalidArgument, quoted
from cambist.parse.amounts import COMMA, POINT, WrittenAmount, check_digits, read_amount
from cambist.tabular.formats.sheet import WorkbookCell

BLANKS = frozenset({"", "/", "-", "--", "–", "—"})
NOT_GIVEN = frozenset({"", "null", "NULL", "None", "NaN", "N/A", "n/a"})
"""What programs write where they have no figure."""

_FITS_EITHER_MARK = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_REMARK = re.compile(r"(?<=[0-9元]) ?[(（][^()（）]*[^\W\d][^()（）]*[)）]\s*$")


def without_remark(cell: str) -> str:
    """Drop words in brackets after an amount, as in `131.77(已退款89.84)`."""
    return _REMARK.sub("", cell[:200])


def read_cell(cell: str) -> WrittenAmount | None:
    """Read the amount in a cell, if it has one. A workbook's number and a mantissa have no thousands."""
    written = read_amount(cell)
    if written and isinstance(cell, WorkbookCell):
        return written._replace(by_comma=written.by_point)
    if written and written.has_exponent and written.by_point is not None and written.by_comma is not None:
        number = min(written.by_point, written.by_comma, key=Decimal.copy_abs)
        return written._replace(by_point=number, by_comma=number)
    return written


def number_in(cell: str, written: WrittenAmount | None, mark: str | None, name: str = "amount") -> Decimal:
    """Return a cell's number under the column's decimal mark. With none, the cell must show its own."""
    if written is None:
        if cell.strip() in BLANKS:
            raise InvalidArgument(f"The row has no {name}. Fill it in.")
        raise InvalidArgument(f"The {name} {quoted(cell.strip())} is not a number. Write it like 1250.50.")
    readings = {written.by_point, written.by_comma} - {None}
    number = {POINT: written.by_point, COMMA: written.by_comma}[mark] if mark else readings.pop()
    if number is None or (readings and not mark):
        why = f"does not have {mark!r} as its decimal mark" if mark else "is unclear in a column with both marks"
        advice = f"Correct it, or pass {argument('decimal_mark')}."
        raise InvalidArgument(f"The {name} {quoted(cell.strip())} {why}. {advice}")
    check_digits(number, f"The {name}")
    return number


@dataclass
class DecimalMarkEvidence:
    """What a column's cells show of its decimal mark, with an example of each kind."""

    point: str | None = None
    comma: str | None = None
    either: str | None = None
    """Such as 1,234, which either mark makes sense of."""

    def see(self, cell: str, written: WrittenAmount | None) -> None:
        """Take note of one cell."""
        if written is None or written.by_point == written.by_comma:
            return
        if written.by_comma is None:
            self.point = self.point or cell
        elif written.by_point is None:
            self.comma = self.comma or cell
        else:
            self.either = self.either or cell

    def see_all(self, cells: Iterable[str]) -> None:
        """Take note of each cell."""
        for cell in cells:
            self.see(cell, read_cell(cell))

    def see_plain(self, cells: Sequence[str], mark: str) -> None:
        """Take note of plain numbers that all fit `mark`. The first of each kind stands for the rest."""
        if not (self.point if mark == POINT else self.comma):
            marked = (cell for cell in reversed(cells) if POINT in cell or COMMA in cell)
            self.see_all({bool(_FITS_EITHER_MARK.fullmatch(cell)): cell for cell in marked}.values())

    @property
    def shown(self) -> str | None:
        """The mark, if the cells agree on one."""
        if bool(self.point) == bool(self.comma):
            return None
        return POINT if self.point else COMMA

    def undecided(self) -> BadFile:
        """Make the error for a column in which every cell fits either mark."""
        written = read_cell(self.either or "")
        assert written is not None
        return BadFile(
            f"{quoted(self.either or '')} can be {written.by_point:f} or {written.by_comma:f}, and no other cell shows "
            f"which. Pass {mark_argument(POINT)} for the first, or {mark_argument(COMMA)} for the second."
        )


def mark_argument(mark: str) -> str:
    """Spell `decimal_mark` with this value for a message."""
    return argument("decimal_mark", f'"{mark}"')


def parse_mark(text: str | None) -> str | None:
    """Read the argument `decimal_mark`."""
    marks = {POINT: POINT, "point": POINT, "dot": POINT, COMMA: COMMA, "comma": COMMA, "": None}
    if (name := (text or "").strip().lower()) not in marks:
        raise InvalidArgument(f'{argument("decimal_mark")} {quoted(name)} is unknown. Use "." or ",".')
    return marks[name]
