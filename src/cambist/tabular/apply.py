"""Applies a reading to rows, which gives their movements. It guesses nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count, repeat
from typing import NamedTuple

from cambist.model.errors import InvalidArgument
from cambist.tabular.amount_column import BLANKS, DecimalMarkEvidence
from cambist.tabular.entry import DatedAsset, Entry
from cambist.tabular.formats.sheet import Chunk
from cambist.tabular.layout import Layout
from cambist.tabular.row_rules import AS_WRITTEN
from cambist.tabular.table import Table
from cambist.tabular.term_amounts import Problems, TermAmounts
from cambist.tabular.units import is_shared
from cambist.tabular.vocabulary import NEUTRAL

Numbers = list[Decimal | None]

_ZERO = Decimal(0)
_IS_ZERO = re.compile(r"[^1-9]*0[^1-9]*")


class Labels(NamedTuple):
    """How the rows of a chunk name the asset of one term."""

    assets: Sequence[str]
    units: Sequence[str]
    idle: set[int]
    """The indexes of the rows in which it moves nothing, and so needs no rate."""


@dataclass
class Rows:
    """A chunk's rows as one entry each, which has the net of what moved in the row's first asset."""

    entries: list[Entry]
    problems: Problems
    neutral: set[int]
    movements: dict[int, list[Entry]] = field(default_factory=dict)
    """Each row's movements apart, where the file has rows that move several assets."""


class Movements:
    """The movements of one table. `scan` every chunk, settle `mark`, then `read` every chunk."""

    def __init__(self, table: Table, layout: Layout, mark: str | None) -> None:
        self.mark = mark
        """The decimal mark. Once it is settled, None means that the amounts have both."""
        self.evidence = DecimalMarkEvidence()
        self.terms = [TermAmounts(table, layout, term) for term in layout.terms]
        self.last_row = 0
        """The number of the last row that has an amount."""
        self.has_lines = len(layout.reading.of("worth")) > 1
        """Whether each movement needs a line: where a row moves several assets, or has a value column for each."""
        self._layout = layout

    @property
    def most_digits(self) -> int:
        """No amount has more."""
        return sum(each.most_digits for each in self.terms)

    def scan(self, chunk: Chunk) -> list[Labels]:
        """Gather what a chunk shows of the decimal mark. Return each term's labels, or one set if they share it."""
        scanned = [each.scan(chunk, self.evidence) for each in self.terms]
        for cells, _ in scanned:
            last = next((n for n in reversed(range(len(cells))) if any(map(str.isdigit, cells[n]))), None)
            self.last_row = self.last_row if last is None else max(self.last_row, chunk.first + last)
        sources = {(term.source, term.unit, bool(term.setting.asset)) for term in self._layout.terms}
        if len(scanned) == 1 or (len(sources) == 1 and not any(units for _, units in scanned)):
            return [Labels(*self.terms[0].labels(chunk, scanned[0][1]), set())]
        first, *others = (
            Labels(*each.labels(chunk, units), _idle(cells))
            for each, (cells, units) in zip(self.terms, scanned, strict=True)
        )
        is_plain_fee = (term.is_fee and not term.setting.asset for term in self._layout.terms[1:])
        return [first, *(_or_else(own, first) if fits else own for own, fits in zip(others, is_plain_fee, strict=True))]

    def note_assets(self, labels: Sequence[Labels], assets: Sequence[Sequence[DatedAsset]]) -> None:
        """Find out from a chunk's `labels`, and the `assets` that were made of them, whether a row moves several."""
        if self.has_lines or len(labels) == 1:
            return
        moving = [n for n, term in enumerate(self._layout.terms) if term.role != "fee_inside"]
        for index in range(len(assets[0])):
            moved = [assets[n][index] for n in moving if index not in labels[n].idle]
            if not all(_is_same(moved[0], other) for other in moved[1:]):
                self.has_lines = True
                return

    def numbers(self, chunk: Chunk, problems: Problems) -> tuple[list[Numbers], set[int]]:
        """Return what each term moves in each row, with its sign, and the indexes of the neutral rows."""
        numbers = [each.read(chunk, self.mark, problems) for each in self.terms]
        rules, neutral = self._layout.rules, set[int]()
        directions = rules.directions(chunk) if rules.has_directions else None
        if directions:
            neutral = {index for index, direction in enumerate(directions) if direction == NEUTRAL}
        for each, column in zip(self.terms, numbers, strict=True):
            if each.term.role == "amount" and directions:
                _direct(each, column, directions, problems)
            elif each.term.role == "counter":
                _oppose(column, numbers[0], problems)
            elif each.term.role == "fee_if_out":
                principals = zip(*numbers[: len(self._layout.principals)], strict=True)
                for index, amounts in enumerate(principals):
                    if all(amount > 0 for amount in amounts if amount) and any(amounts):
                        column[index] = None
        return numbers, neutral

    def read(self, chunk: Chunk, assets: Sequence[Sequence[DatedAsset]]) -> Rows:
        """Return a chunk's rows. `assets` has the rows' assets for each set of labels that `scan` gave."""
        problems = Problems()
        numbers, neutral = self.numbers(chunk, problems)
        if len(numbers) == 1:
            amounts = numbers[0]
            for index in [index for index, amount in enumerate(amounts) if amount is None]:
                problems.setdefault(index, _no_amount())
                amounts[index] = _ZERO
            return Rows(list(map(Entry, count(chunk.first), repeat(chunk), amounts, assets[0])), problems, neutral)  # type: ignore[arg-type]
        rows = Rows(list(map(Entry, count(chunk.first), repeat(chunk), repeat(_ZERO), assets[0])), problems, neutral)
        if len(assets) == 1 and not self.has_lines:
            self._add_up(rows, numbers)
        else:
            self._take_apart(rows, numbers, [*assets] * len(numbers) if len(assets) == 1 else assets)
        return rows

    def _add_up(self, rows: Rows, numbers: Sequence[Numbers]) -> None:
        """Net the terms of rows that have one asset."""
        empty = set(range(len(rows.entries)))
        for term, column in zip(self._layout.terms, numbers, strict=True):
            is_fee, moves = term.is_fee, term.role != "fee_inside"
            for index, (entry, number) in enumerate(zip(rows.entries, column, strict=True)):
                if number is None or (is_fee and not number):
                    continue
                if is_fee:
                    entry.fee -= number
                if moves:
                    entry.amount += number
                    empty.discard(index)
        for index in empty:
            rows.problems.setdefault(index, _no_amount())

    def _take_apart(self, rows: Rows, numbers: Sequence[Numbers], assets: Sequence[Sequence[DatedAsset]]) -> None:
        """Give each movement an entry, and each row the net of those in its first asset."""
        terms = list(zip(self._layout.terms, numbers, assets, strict=True))
        for index, row in enumerate(rows.entries):
            moved: list[Entry] = []
            for term, column, labels in terms:
                if not (number := column[index]):
                    continue
                asset = labels[index]
                if term.role == "fee_inside":
                    if holder := next((each for each in moved if _is_same(each.dated_asset, asset)), None):
                        holder.fee -= number
                # Some exports list a conversion twice, once for each side, and describe all of it in both rows.
                elif term.setting.after and term.role == "counter" and moved and _is_same(moved[0].dated_asset, asset):
                    moved = []
                    break
                else:
                    moved.append(Entry(row.number, row.chunk, number, asset, column=term.column))
                    moved[-1].fee = -number if term.is_fee else _ZERO
            if not moved:
                rows.problems.setdefault(index, _no_amount())
                continue
            row.dated_asset = moved[0].dated_asset
            for each in moved:
                if _is_same(each.dated_asset, row.dated_asset):
                    row.amount += each.amount
                    row.fee += each.fee
            if self.has_lines:
                rows.movements[index] = moved


class NoAmount(InvalidArgument):
    """The problem of a row that moves nothing."""


def _no_amount() -> NoAmount:
    return NoAmount("The row has no amount. Fill it in.")


def _direct(term: TermAmounts, column: Numbers, directions: Sequence[int | None], problems: Problems) -> None:
    for index, (number, direction) in enumerate(zip(column, directions, strict=True)):
        if not number or direction in (AS_WRITTEN, NEUTRAL):
            continue
        if direction is None:
            problems[index] = InvalidArgument("The reading gives the row no direction. Add `negative if` for it.")
        else:
            column[index] = term.minus.signed(number, direction)


def _oppose(column: Numbers, amounts: Numbers, problems: Problems) -> None:
    """Give the other side of each exchange the sign that its amount does not have."""
    for index, (number, amount) in enumerate(zip(column, amounts, strict=True)):
        if number and amount:
            column[index] = number.copy_sign(-amount)
        elif number:
            problems.setdefault(index, InvalidArgument("The row has only one side of an exchange. Fill in the other."))


def _or_else(fee: Labels, amount: Labels) -> Labels:
    """Give a fee that names no asset that of its amount, which may be written only in the amount's cell."""
    if all(fee.assets) or not any(amount.units):
        return fee
    units = [own or ("" if asset else other) for asset, own, other in zip(*fee[:2], amount.units, strict=True)]
    return fee._replace(units=units)


def _idle(cells: Sequence[str]) -> set[int]:
    idle = {
        cell
        for cell in set(cells)
        if not "1" <= cell[:1] <= "9" and (cell.strip() in BLANKS or _IS_ZERO.fullmatch(cell))
    }
    return {index for index, cell in enumerate(cells) if cell in idle} if idle else set()


def _is_same(one: DatedAsset, other: DatedAsset) -> bool:
    """Tell whether two labels are of one asset, though only one of the amounts may have a sign such as $."""
    if one is other or (one.asset, one.unit) == (other.asset, other.unit):
        return True
    if one.asset == other.asset:
        return bool(one.asset) and all(not unit or is_shared(unit) for unit in (one.unit, other.unit))
    return (
        not ((one.asset and one.unit) or (other.asset and other.unit))
        and one.asset + one.unit == other.asset + other.unit
    )
