"""Gives amounts their signs, where a column or a word beside the amount says debit or credit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from cambist.model.errors import CambistError, InvalidArgument, quoted
from cambist.model.legs import Notice
from cambist.tabular.amount_column import read_cell
from cambist.tabular.table import Table
from cambist.tabular.vocabulary import DIRECTIONS, IN, NEUTRAL, OUT, SIGN, words


def sign_column(table: Table, amount: int, asset: int | None, notices: list[Notice]) -> int | None:
    """Find the column of directions. One headed otherwise, such as Type, counts only if no amount has a sign."""
    free = [n for n in range(table.width) if n not in (amount, asset) and table.examples(n)]
    named = [n for n in free if table.heading(n) in SIGN]
    for n in named:
        if any(words(cell) in DIRECTIONS for cell in table.examples(n)):
            return n
    if any(written.side or written.minus for written in filter(None, map(read_cell, table.cells(amount)))):
        return None
    # A lone letter may be any kind of code.
    likely = [n for n in free if table.mostly(n, _is_direction) and not all(map(_is_letter, table.examples(n)))]
    for n in likely:
        if all(words(cell) in DIRECTIONS for cell in table.cells(n) if cell.strip()) and table.is_full(n, amount):
            return n
    if unread := named or likely:
        message = f"{table.names(unread)} gives no signs, so money in and money out are added up alike."
        notices.append(Notice("signs_unread", f"{message} To net them, write debit or credit in each of its rows."))
    return None


def _is_direction(cell: str) -> bool:
    return bool(DIRECTIONS.get(words(cell)))


def _is_letter(cell: str) -> bool:
    return len(cell.strip()) < 2 and cell.isascii()


class Signs:
    """Applies directions to amounts. A minus reverses one, unless the file writes it with a minus as a rule."""

    def __init__(self, table: Table, amounts: Sequence[int], column: int | None) -> None:
        # WeChat marks a transfer between one's own accounts with a stroke, and Alipay with nothing.
        self._neutral = ("/", "") if column is not None and words(table.heading(column)) == "收支" else ("/",)
        self._seen: set[tuple[int, bool]] = set()
        counts: Counter[tuple[int | None, bool]] = Counter()
        for n in amounts:
            for cell, label in zip(table.cells(n), table.cells(n if column is None else column), strict=True):
                if written := read_cell(cell):
                    counts[written.side or OUT if column is None else DIRECTIONS.get(words(label)), written.minus] += 1
        usual = {direction for direction in (IN, OUT) if counts[direction, True] > counts[direction, False]}
        # Only a card statement, whose debits are positive, gives its credits a minus as a rule.
        self._with_minus = usual if counts[OUT, False] > counts[OUT, True] else usual - {IN}

    def signed(self, amount: Decimal, direction: int) -> Decimal:
        """Return an amount as money in or out."""
        self._seen.add((direction, amount < 0))
        amount = abs(amount) if direction in self._with_minus else amount
        return -amount if direction == OUT else amount

    def apply(self, amounts: list[Decimal], cells: Sequence[str], problems: dict[int, CambistError]) -> set[int]:
        """Give the amounts the signs of their column. Returns the indexes of the neutral ones."""
        neutral = set()
        for index, (amount, cell) in enumerate(zip(amounts, cells, strict=True)):
            direction = NEUTRAL if cell.strip() in self._neutral else DIRECTIONS.get(words(cell))
            if direction is None:
                what = quoted(cell.strip()) if cell.strip() else "An empty cell"
                problems.setdefault(index, InvalidArgument(f"{what} says neither debit nor credit. Correct it."))
            elif direction == NEUTRAL:
                neutral.add(index)
            elif amount:
                amounts[index] = self.signed(amount, direction)
        return neutral

    def notices(self) -> Iterator[Notice]:
        """Yield a warning for each direction beside which a minus was seen."""
        for direction, name, way in ((IN, "credit", "in"), (OUT, "debit", "out")):
            if (direction, True) not in self._seen:
                continue
            if direction not in self._with_minus:
                yield Notice("mixed_signs", f"A {name} with a minus is taken as a reversal. Check that each is one.")
            elif direction == IN or (direction, False) in self._seen:
                message = f"Every {name} is taken as money {way}, with a minus or without."
                yield Notice("mixed_signs", f"{message} Check any that are reversals.")
