"""A table's rows as entries: when, how much, and of what.

The file is read twice, a block at a time.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count, repeat
from operator import getitem
from typing import NamedTuple

from cambist.model.errors import BadFile, CambistError, InvalidArgument, TooLarge
from cambist.model.formatting import MAX_DIGITS
from cambist.tabular.amount_column import BLANKS, POINT, Bare, DecimalMarkEvidence, number_in, read_cell
from cambist.tabular.date_column import clock_of, days_of, in_zone, is_zone
from cambist.tabular.layout import Layout
from cambist.tabular.sheet import Column, Slab
from cambist.tabular.signs import Signs
from cambist.tabular.split_amounts import SplitAmounts
from cambist.tabular.table import Table
from cambist.tabular.vocabulary import OUT

MOST_RATES = 500_000
MOST_DOUBTS = 10

Key = tuple[str, str, str]
"""All that a row's rate depends on, as written: its date, its asset, and the unit beside its amount."""


class Block(NamedTuple):
    first: int
    """The number of its first row."""
    slab: Slab
    keys: Sequence[int]
    """Each row's place in the survey's keys."""
    amounts: list[Decimal]
    problems: dict[int, CambistError]
    """Why a row has no amount, by its place. Zero stands in for it."""
    neutral: set[int]


class Keys:
    """Numbers each key as it is first seen. Small tables, one inside the other, are quicker than one of tuples."""

    def __init__(self) -> None:
        self._count = count()
        # Each date has one copy, so that the tables of all assets compare it by identity.
        self._dates: dict[str, str] = {}
        self._by_unit: defaultdict[str, defaultdict[str, defaultdict[str, int]]] = defaultdict(
            lambda: defaultdict(lambda: defaultdict(self._count.__next__))
        )

    def numbers(self, dates: Column, assets: Column, units: Column) -> "array[int]":
        alike = units.count(units[0]) == len(units)
        by_asset = repeat(self._by_unit[units[0]]) if alike else map(self._by_unit.__getitem__, units)
        return array("I", map(getitem, map(getitem, by_asset, assets), map(self._dates.setdefault, dates, dates)))

    def listed(self) -> list[Key]:
        found = {
            number: (when, asset, unit)
            for unit, by_asset in self._by_unit.items()
            for asset, by_date in by_asset.items()
            for when, number in by_date.items()
        }
        return [found[number] for number in range(len(found))]


@dataclass
class Survey:
    """What the first reading finds."""

    keys: list[Key] = field(default_factory=list)
    marks: DecimalMarkEvidence = field(default_factory=DecimalMarkEvidence)
    sides: set[int] = field(default_factory=set)
    """Whether amounts say credit (1), debit (-1) or neither (0)."""
    width: int = 0
    rows: int = 0
    digits: int = 0
    """No amount has more."""
    last_amount: int = 0
    """The number of the last row that has one."""


class Ledger:
    def __init__(self, table: Table, layout: Layout, needs_time: Callable[[str], bool] | None) -> None:
        """`needs_time` tells which assets are priced by the minute. With None, dates are not read at all."""
        self.table, self.layout = table, layout
        self.survey = Survey(width=max([table.width, *map(len, table.top)]))
        self.mark: str | None = POINT
        self.signs = Signs(table, layout.amounts, layout.sign)
        self.doubts: dict[str, list[int]] = {}
        """The first rows that earned a warning, by its code."""
        self._spills = SplitAmounts(table, layout)
        self._needs_time = needs_time
        self._slabs: list[tuple[array[int], Bare | None]] = []
        """What the second reading need not find out again, at about a dozen bytes a row."""
        debits = [] if layout.debit is None else filter(None, map(read_cell, table.examples(layout.debit)))
        minuses = [number < 0 for each in debits if (number := each.by_point or each.by_comma)]
        self._debits_have_minus = 2 * sum(minuses) > len(minuses)

    def surveyed(self) -> Iterator[int]:
        """The first reading. It yields the number of the last row read, block by block."""
        survey, keys = self.survey, Keys()
        for first, slab in self.table.sheet.slabs(len(self.table.top)):
            columns = slab.widened(self.table.width).columns
            survey.width, survey.rows = max(survey.width, len(columns)), first + slab.height - 1
            units: Column = (self.layout.header_unit,) * slab.height
            bare = [survey.marks.see_plain(columns[n]) for n in self.layout.amounts]
            if bare[0] and self.layout.debit is None:
                survey.sides.add(0)
                survey.digits = max(survey.digits, *map(len, columns[self.layout.amount]))
                survey.last_amount = survey.rows
            else:
                for n in self.layout.amounts:
                    units = [own or unit for own, unit in zip(self._units(columns[n], first), units, strict=True)]
            self._spills.see(first, columns)
            assets = ("",) * slab.height if self.layout.asset is None else columns[self.layout.asset]
            numbers = keys.numbers(self._dates(columns, assets, units), assets, units)
            if survey.rows > MOST_RATES and max(numbers) >= MOST_RATES:
                raise TooLarge(f"The file needs over {MOST_RATES:,} rates. Split it, or pass method=daily_close.")
            self._slabs.append((numbers, bare[0] if self.layout.debit is None else None))
            yield survey.rows
        survey.keys = keys.listed()
        survey.digits += abs(self.layout.scale)

    def _units(self, cells: Column, first: int) -> Iterator[str]:
        """Survey amounts that are more than bare numbers."""
        survey = self.survey
        survey.digits = 2 * MAX_DIGITS
        for number, cell in enumerate(cells, first):
            if written := read_cell(cell):
                survey.marks.see(cell, written)
                survey.sides.add(written.side)
                survey.last_amount = max(survey.last_amount, number)
            yield written.unit if written else ""

    @property
    def marks_only_credits(self) -> bool:
        """Card statements put CR after a refund, and nothing after a purchase."""
        return self.survey.sides == {0, 1} and self.layout.debit is None and self.layout.sign is None

    def blocks(self) -> Iterator[Block]:
        """The second reading."""
        layout, width = self.layout, self.table.width
        for (first, slab), (keys, bare) in zip(self.table.sheet.slabs(len(self.table.top)), self._slabs, strict=False):
            if slab.height != len(keys):
                raise changed()
            slab = slab.widened(self.survey.width)
            problems: dict[int, CambistError] = {}
            amounts = self._amounts(slab, bare, problems)
            if layout.scale:
                factor = Decimal(10) ** layout.scale
                amounts = [amount * factor for amount in amounts]
            problems |= self._spills.problems(first)
            extras = slab.columns[width:] if slab.width > width else ()
            for place in {n for extra in extras for n, cell in enumerate(extra) if cell.strip()}:
                problems[place] = InvalidArgument(
                    "The row has more cells than the header, so they may have shifted. Quote any that has a separator."
                )
            neutral = set() if layout.sign is None else self.signs.give(amounts, slab.columns[layout.sign], problems)
            yield Block(first, slab, keys, amounts, problems, neutral)

    def _amounts(self, slab: Slab, bare: Bare | None, problems: dict[int, CambistError]) -> list[Decimal]:
        if bare and (bare.mark == self.mark or POINT not in bare.lines) and not self.marks_only_credits:
            return list(map(Decimal, bare.lines.split()))
        sides = [slab.columns[n] for n in self.layout.amounts]
        amounts = []
        for place, cells in enumerate(zip(*sides, strict=True)):
            try:
                amounts.append(self._single(*cells) if self.layout.debit is None else self._net(*cells))
            except CambistError as error:
                amounts.append(Decimal(0))
                problems[place] = error.with_traceback(None)
        return amounts

    def _single(self, cell: str) -> Decimal:
        number = number_in(cell, written := read_cell(cell), self.mark)
        if not (written and number and (written.side or self.marks_only_credits)):
            return number
        plain = -abs(number) if written.minus else abs(number)
        return self.signs.signed(plain, written.side or OUT) if self.layout.sign is None else plain

    def _net(self, credit: str, debit: str) -> Decimal:
        if debit.strip() in BLANKS:
            return self._single(credit)
        paid, received = self._single(debit), 0 if credit.strip() in BLANKS else self._single(credit)
        return received + paid if self._debits_have_minus else received - paid

    def doubt(self, code: str, row: int) -> None:
        if len(rows := self.doubts.setdefault(code, [])) <= MOST_DOUBTS:
            rows.append(row)

    def _dates(self, columns: Sequence[Column], assets: Column, units: Column) -> Column:
        """With the time only where it matters, so that the rows of one day share a rate."""
        layout, needs_time = self.layout, self._needs_time
        if layout.date is None or needs_time is None:
            return ("",) * len(assets)
        days = days_of(cells := columns[layout.date])
        if days is cells and layout.time is None and layout.zone is None:
            return days
        timed = {each for each in set(zip(assets, units, strict=True)) if needs_time(each[1] or each[0])}
        if not timed and layout.zone is None:
            return days
        times = repeat("") if layout.time is None else map(clock_of, columns[layout.time])
        zones = repeat("") if layout.zone is None else columns[layout.zone]
        # A coin's day ends in its row's zone. A currency needs no zone, so a wrong one must not spoil it.
        return [
            in_zone(_stamp(cell, time), zone) if (asset, unit) in timed else in_zone(day, zone * is_zone(zone))
            for day, cell, time, zone, asset, unit in zip(days, cells, times, zones, assets, units, strict=False)
        ]


def _stamp(cell: str, time: str) -> str:
    return cell.strip() if clock_of(cell) else f"{cell.strip()} {time.strip()}".strip()


def changed() -> BadFile:
    return BadFile("The file changed while it was being read. Try again once it is saved.")
