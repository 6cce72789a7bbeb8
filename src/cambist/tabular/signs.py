"""Gives amounts their signs, where a column or a word beside the amount says debit or credit."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from cambist.model.arguments import EntryOptions, argument
from cambist.model.errors import CambistError, InvalidArgument, quoted
from cambist.model.legs import Notice
from cambist.tabular.amount_column import read_cell
from cambist.tabular.balance_column import Balance
from cambist.tabular.selection import Values
from cambist.tabular.table import Table
from cambist.tabular.vocabulary import DIRECTIONS, FEE, IN, NEUTRAL, NUMERIC, OUT, SIGN, words

Direction = tuple[int | None, Values | None]
"""The column of directions, and its values that mean money out unless they are known words."""

_SHORT = re.compile(r"\D{0,14}|[0-9]")
_MOST_FIRST_WORDS = 6


def stated_direction(table: Table, options: EntryOptions) -> Direction:
    """Read the arguments `sign_column` and `negative`. Either may be missing where the cells supply it."""
    columns = [table.column(options.sign_column, "sign")] if options.sign_column else range(table.width)
    if not options.negative:
        if not any(words(cell) in DIRECTIONS for cell in table.examples(columns[0])):
            raise InvalidArgument(f"Pass {argument('negative')} too: those of {table.shown(columns)} that mean out.")
        return columns[0], None
    found = [Values(table, n, options.negative, "negative") for n in columns]
    if not options.sign_column and len(found := [v for v in found if any(map(v.has, table.cells(v.column)))]) != 1:
        raise InvalidArgument(f"Pass {argument('sign_column')} too: the column that has {quoted(options.negative)}.")
    return found[0].column, found[0]


def find_direction(
    table: Table, amount: int, taken: Sequence[int | None], balance: Balance | None, notices: list[Notice]
) -> Direction:
    """Find the column of directions. Unless its header says what it is, it counts only if no amount has a sign."""
    if table.heading(amount) in FEE:  # A fee is a cost whichever way its row's money goes.
        return None, None
    free = [n for n in range(table.width) if n != amount and n not in taken and table.examples(n)]
    named = [n for n in free if table.heading(n) in SIGN]
    for n in named:
        if any(words(cell) in DIRECTIONS for cell in table.examples(n)):
            return n, None
    written = list(map(read_cell, table.cells(amount)))
    signed = [bool(each.side or each.minus) for each in filter(None, written)]
    # A few minuses may be reversals among amounts that have their direction elsewhere.
    if 10 * sum(signed) > len(signed):
        return None, None
    free = [n for n in free if n not in table.figures or not any(table.heading(n) in names for names in NUMERIC)]
    values = {n: {cell.strip() for cell, has in zip(table.cells(n), written, strict=True) if has} for n in free}
    # A lone letter may be any kind of code.
    likely = [n for n in free if table.mostly(n, _is_direction) and not all(map(_is_letter, values[n]))]
    for n in () if any(signed) else likely:
        if all(words(cell) in DIRECTIONS for cell in values[n] - {""}) and table.is_full(n, amount):
            return n, None
    if balance and balance.is_evident and balance.amounts == [amount]:
        for n in sorted(free, key=lambda n: len(values[n])):
            if outs := _falling(table, n, values[n], balance):
                return n, Values(table, n, ",".join(sorted(outs)), "negative")
    flags = [n for n in free if _may_be_directions(values[n], len(signed))]
    texts = [] if named or likely or flags else [n for n in free if _may_start_with_directions(values[n], len(signed))]
    if unread := list(dict.fromkeys(named + likely + flags + texts))[:5]:
        by_start = " A value such as Purchase* stands for all that start so." if texts else ""
        notices.append(
            Notice(
                "signs_unread",
                f"{'Hardly any' if any(signed) else 'No'} amount has a sign, so they are added up alike. If "
                f"{table.shown(unread)} tells in from out, pass it as {argument('sign_column')}, and its values that "
                f"mean out as {argument('negative')}.{by_start}",
            )
        )
    return None, None


def _may_be_directions(values: set[str], rows: int) -> bool:
    """Two short values, a mark such as CR among blanks, or a few values that keep coming back."""
    filled = values - {""}
    if len(filled) == 1:
        return "" in values and len(max(filled)) <= 2
    return all(map(_SHORT.fullmatch, filled)) and (len(filled) == 2 or 2 < len(filled) <= min(4, rows // 2))


def _may_start_with_directions(values: set[str], rows: int) -> bool:
    """Descriptions that start with one of a few recurring words, as where a card's say Purchase or Refund."""
    starts = {value.split()[0] for value in values if value}
    return 2 <= len(starts) <= min(_MOST_FIRST_WORDS, rows // 2) and all(map(_SHORT.fullmatch, starts))


def _falling(table: Table, column: int, values: set[str], balance: Balance) -> set[str]:
    """The values at which the balance falls, if the column tells each fall from each rise."""
    cells = table.cells(column)
    outs, ins = (
        {cells[row].strip() for row, change in balance.changes.items() if change * way > 0} for way in (OUT, IN)
    )
    # Of two values, the second follows from the first.
    is_whole = len(values) == 2 or (values == outs | ins and 2 < len(values) <= len(balance.changes) // 2)
    return outs if is_whole and not outs & ins and outs < values and column not in table.figures else set()


def _is_direction(cell: str) -> bool:
    return bool(DIRECTIONS.get(words(cell)))


def _is_letter(cell: str) -> bool:
    return len(cell) < 2 and cell.isascii()


class Signs:
    """Applies directions to amounts. A minus reverses one, unless the file writes it with a minus as a rule."""

    def __init__(self, table: Table, amounts: Sequence[int], column: int | None, negative: Values | None) -> None:
        # WeChat marks a transfer between one's own accounts with a stroke, and Alipay with nothing.
        self._neutral = ("/", "") if column is not None and words(table.heading(column)) == "收支" else ("/",)
        self._negative = negative
        self._seen: set[tuple[int, bool]] = set()
        counts: Counter[tuple[int | None, bool]] = Counter()
        minuses: Counter[str] = Counter()
        for n in amounts:
            for cell, label in zip(table.cells(n), table.cells(n if column is None else column), strict=True):
                if written := read_cell(cell):
                    counts[written.side or OUT if column is None else self._direction(label), written.minus] += 1
                    if negative and negative.has(label):
                        minuses[label.strip()] += 1 if written.minus else -1
        usual = {direction for direction in (IN, OUT) if counts[direction, True] > counts[direction, False]}
        if any(count > 0 for count in minuses.values()):  # Sales may have a minus where transfers have none.
            usual.add(OUT)
        # Only a card statement, whose debits are positive, gives its credits a minus as a rule.
        self._with_minus = usual if counts[OUT, False] > counts[OUT, True] else usual - {IN}

    def signed(self, amount: Decimal, direction: int) -> Decimal:
        """Return an amount as money in or out."""
        self._seen.add((direction, amount < 0))
        amount = abs(amount) if direction in self._with_minus else amount
        return -amount if direction == OUT else amount

    def apply(self, amounts: list[Decimal], cells: Sequence[str], problems: dict[int, CambistError]) -> set[int]:
        """Give the amounts the signs of their column. Returns the indexes of the neutral ones."""
        neutral, directions = set(), {cell: self._direction(cell) for cell in set(cells)}
        for index, (amount, cell) in enumerate(zip(amounts, cells, strict=True)):
            if (direction := directions[cell]) is None:
                what = quoted(cell.strip()) if cell.strip() else "An empty cell"
                advice = f"Pass all the values that mean out as {argument('negative')}."
                problems.setdefault(index, InvalidArgument(f"{what} says neither debit nor credit. {advice}"))
            elif direction == NEUTRAL:
                neutral.add(index)
            elif amount:
                amounts[index] = self.signed(amount, direction)
        return neutral

    def _direction(self, cell: str) -> int | None:
        known = NEUTRAL if cell.strip() in self._neutral else DIRECTIONS.get(words(cell))
        if self._negative is None:
            return known
        if self._negative.has(cell):
            return OUT
        return NEUTRAL if known == NEUTRAL else IN

    def notices(self) -> Iterator[Notice]:
        """Yield a warning for each direction beside which a minus was seen."""
        yield from self._negative.notices() if self._negative else ()
        for direction, name, way in ((IN, "credit", "in"), (OUT, "debit", "out")):
            if (direction, True) not in self._seen:
                continue
            if direction not in self._with_minus:
                yield Notice("mixed_signs", f"A {name} with a minus is taken as a reversal. Check that each is one.")
            elif direction == IN or (direction, False) in self._seen:
                message = f"Every {name} is taken as money {way}, with a minus or without."
                yield Notice("mixed_signs", f"{message} Check any that are reversals.")
