"""Applies a reading's rules for rows: which moved no money, and which way each of the others went."""

from collections import Counter
from decimal import Decimal

from cambist.model.errors import InvalidArgument, quoted
from cambist.tabular.amount_column import read_cell
from cambist.tabular.formats.sheet import Chunk
from cambist.tabular.reading import DIRECTION_RULES, NONE, Reading
from cambist.tabular.selection import RowTest, Values
from cambist.tabular.table import Table
from cambist.tabular.vocabulary import IN, NEUTRAL, OUT, direction_of, words

AS_WRITTEN = 2
"""The direction of a row whose amount has its own sign."""
REVERSED = "reversed"
"""The value of `sign` for a file in which a plus means money out."""
UNKNOWN = "unknown"
"""The value of `sign` for an export that does not say which way its amounts went, so that the caller must."""
_DIRECTIONS = {"negative": OUT, "positive": IN, "signed": AS_WRITTEN, "neutral": NEUTRAL}
_MINUS = {"reverses": frozenset[int](), "out": frozenset({OUT}), "ignore": frozenset({IN, OUT})}


class RowRules:
    """The settings `skip`, `moved`, `sign`, `negative`, `positive`, `signed` and `neutral`. The first rule to fit wins.

    Where a reading lists the rows that moved, or those that are positive, a row that it does not list is left open.
    """

    def __init__(self, table: Table, reading: Reading) -> None:
        def tests(*roles: str) -> list[tuple[str, RowTest]]:
            found = (each for each in reading.of(*roles) if each.conditions)
            return [(each.role, RowTest(table, each.conditions, "reading")) for each in found]

        self._statuses, self._directions = tests("skip", "moved"), tests(*DIRECTION_RULES)
        sign = reading.get("sign")
        self._is_reversed = sign.lower() == REVERSED and not table.find(sign)
        is_column = sign and sign.lower() not in (NONE, UNKNOWN) and not self._is_reversed
        self.sign = table.column(sign, "sign") if is_column else None
        self.negative: Values | None = None
        if self.sign is not None and (listed := ",".join(each.value for each in reading.of("negative") if each.value)):
            self.negative = Values(table, self.sign, listed, "negative")
        # WeChat marks a transfer between one's own accounts with a stroke, and Alipay with nothing.
        self._neutral = ("/", "") if self.sign is not None and words(table.heading(self.sign)) == "收支" else ("/",)
        self.status_columns = _listing(self._statuses, "moved")
        """The columns whose values the reading lists as having moved money."""
        self.direction_columns = [self.sign] if self.sign is not None else _listing(self._directions, "positive")
        """The columns whose values the reading lists with their directions."""
        self.columns = {n for _, test in (*self._statuses, *self._directions) for n in test.columns}
        self.has_directions = self.sign is not None or self._is_reversed or bool(self._directions)

    def skipped(self, chunk: Chunk) -> set[int]:
        """Return the indexes of the rows that moved no money."""
        return self.statuses(chunk)[0]

    def statuses(self, chunk: Chunk) -> tuple[set[int], set[int]]:
        """Return the indexes of the rows that the reading says moved no money, and of those that it says did."""
        skipped, moved = set[int](), set[int]()
        for role, test in self._statuses:
            (skipped if role == "skip" else moved).update(test.passing(chunk) - skipped - moved)
        return skipped, moved

    def directions(self, chunk: Chunk) -> list[int | None]:
        """Return each row's direction, or None where the reading does not say."""
        found: list[int | None]
        if self.sign is not None:
            cells = chunk.column(self.sign)
            found = list(map({cell: self._direction(cell) for cell in set(cells)}.__getitem__, cells))
        else:
            found = [OUT if self._is_reversed else None if self.direction_columns else AS_WRITTEN] * chunk.height
        for role, test in reversed(self._directions):
            for index in test.passing(chunk):
                found[index] = _DIRECTIONS[role]
        return found

    def _direction(self, cell: str) -> int | None:
        known = NEUTRAL if cell.strip() in self._neutral else direction_of(cell)
        if self.negative is None:
            return known
        if self.negative.has(cell):
            return OUT
        return NEUTRAL if known == NEUTRAL else IN


class Minus:
    """What a minus beside a direction means: a reversal, unless the file writes that direction with one as a rule."""

    def __init__(self, table: Table, column: int, rules: RowRules, stated: str, *, is_reversed: bool) -> None:
        if stated and stated.lower() not in _MINUS:
            raise InvalidArgument(f"minus={quoted(stated)} is unknown. Use {', '.join(_MINUS)}.")
        self.counts: Counter[tuple[int | None, tuple[str, ...], bool]] = Counter()
        """The sample's amounts by direction, by the cells that give it, and by whether they have a minus."""
        if rules.has_directions:
            rows, columns = table.first_rows, sorted({*rules.direction_columns, *rules.columns})
            for row, direction in zip(rows.rows, rules.directions(rows), strict=True):
                if (written := read_cell(row[column])) and (written.by_point or written.by_comma):
                    self.counts[direction, tuple(row[n].strip() for n in columns), written.minus] += 1
        else:
            for written in filter(None, map(read_cell, table.examples(column))):
                self.counts[written.side or OUT, (), written.minus] += 1
        self._is_repeated = _MINUS[stated.lower()] if stated else frozenset() if is_reversed else self._as_a_rule()

    def signed(self, amount: Decimal, direction: int) -> Decimal:
        """Return an amount as money in or out."""
        amount = abs(amount) if direction in self._is_repeated else amount
        return -amount if direction == OUT else amount

    def _as_a_rule(self) -> frozenset[int]:
        def total(direction: int, *, minus: bool) -> int:
            return sum(count for key, count in self.counts.items() if (key[0], key[2]) == (direction, minus))

        # Sales may have a minus where transfers have none.
        outs = (key for key in self.counts if key[0] == OUT and key[2])
        if any(self.counts[key] > self.counts[OUT, key[1], False] for key in outs):
            return _MINUS["out"]
        # Only a card statement, whose debits are positive, gives its credits a minus as a rule.
        is_card = total(OUT, minus=False) and total(IN, minus=True) > total(IN, minus=False)
        return frozenset({IN} if is_card else ())


def _listing(tests: list[tuple[str, RowTest]], role: str) -> list[int]:
    return list(dict.fromkeys(n for each, test in tests if each == role for n in test.columns))
