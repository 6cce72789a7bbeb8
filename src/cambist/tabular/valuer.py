"""Valuing the rows, and keeping their totals."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal, localcontext
from fractions import Fraction
from itertools import compress, count, repeat
from operator import attrgetter, ge, itemgetter, mul
from typing import NamedTuple

from cambist.calc.rounding import to_significant
from cambist.model.assets import Asset
from cambist.model.formatting import format_decimal, one_line
from cambist.model.valuation import RowReason, Subtotal, ValuedRow
from cambist.tabular.entries import Block, Ledger
from cambist.tabular.ratebook import Basis, RateBook, Sums
from cambist.tabular.sheet import Slab
from cambist.tabular.total_rows import TotalRows

MOST_LISTED = 1000
_FIRST_ROWS = 10
_MOST_KINDS = 200
_EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)
_NOTHING = Basis()
# From here down, `str` would print an exponent.
_LEAST_PLAIN = Decimal("1e-7")


class Valued(NamedTuple):
    """A block of the output."""

    slab: Slab
    values: list[str]
    """Empty where a row has none."""
    line_ends: list[str]
    basis: Callable[[int], Basis]
    """Of the row in a place."""


class Valuer:
    def __init__(self, ledger: Ledger, book: RateBook, quote: Asset, *, undated: bool) -> None:
        self.unpriced: list[RowReason] = []
        self.left_out: list[RowReason] = []
        self.first_rows: list[ValuedRow] = []
        self.unpriced_assets: Counter[str] = Counter()
        self.left_out_count = self.neutral_count = 0
        self._ledger, self._book = ledger, book
        self._unit = Decimal((0, (1,), -quote.minor_units))
        self._zero = Decimal((0, (0,), -quote.minor_units))
        self._kinds: dict[int, dict[str, Sums]] = {column: {} for column in ledger.layout.kinds}
        self._small = 1 - quote.minor_units
        """The magnitude up to which rounding can move a value by 1%."""
        self._by_key = [list(map(attrgetter(name), book.bases)) for name in ("factor", "sums", "line_end")]
        """Rows visit the keys in no order, so the less memory each visit touches, the better."""
        self._uncounted = Sums()
        self._non_entries = TotalRows(ledger, self._amounts_so_far, undated=undated)

    def blocks(self) -> Iterator[Valued]:
        blocks = self._ledger.blocks()
        while True:
            with localcontext(_EXACT):  # Not across the yield, where it would leak to the caller.
                if (block := next(blocks, None)) is None:
                    return
                valued = self._value(block)
            yield valued

    def _value(self, block: Block) -> Valued:
        """Every row is multiplied alike. The few that need a closer look are made to come out as zero."""
        keys, amounts, suspects = block.keys, block.amounts.copy(), self._non_entries.suspects(block)
        for place in (*block.problems, *block.neutral, *suspects):
            amounts[place] = self._zero
        pick = itemgetter(*keys, 0)  # With one key alone, it would not give a tuple.
        factors, sums, ends = (list(pick(each)[:-1]) for each in self._by_key)
        values = list(map(_EXACT.quantize, map(mul, amounts, factors), repeat(self._unit)))
        texts = list(map(_EXACT.to_sci_string if self._unit > _LEAST_PLAIN else format_decimal, values))
        odd: dict[int, Basis] = {}
        for place in list(compress(count(), map(ge, repeat(self._small), map(Decimal.adjusted, values)))):
            odd[place], value, counts = self._odd_row(block, place, self._book.bases[keys[place]], place in suspects)
            texts[place], ends[place] = "" if value is None else format_decimal(value), odd[place].line_end
            amounts[place] = block.amounts[place]
            if value is not None and counts:
                values[place] = value
            else:
                sums[place] = self._uncounted
        for own, amount, value in zip(sums, amounts, values, strict=True):
            own.rows += 1
            own.amount += amount
            own.value += value
        self._add_kinds(block, values, sums)
        valued = Valued(block.slab, texts, ends, lambda place: odd.get(place) or self._book.bases[keys[place]])
        self._keep_first(block, valued)
        return valued

    def _settle(self, amount: Decimal, basis: Basis) -> tuple[Decimal, Basis]:
        """As `convert` does, give the unrounded value too where rounding moves it by over 1%."""
        exact = amount * basis.factor
        value = exact.quantize(self._unit) or self._zero
        if 100 * abs(value - exact) > abs(exact):
            basis = basis.noting(f"Before rounding: {format_decimal(to_significant(Fraction(exact)).normalize())}.")
        return value, basis

    def _odd_row(self, block: Block, place: int, basis: Basis, is_suspect: bool) -> tuple[Basis, Decimal | None, bool]:
        """The row's basis, its value, and whether that counts towards the total."""
        row, number = block.slab.row(place), block.first + place
        if not "".join(row).strip():
            return _NOTHING, None, False
        amount, problem = block.amounts[place], block.problems.get(place) or basis.problem
        if (problem or is_suspect) and (reason := self._non_entries.reason(row, block, place)):
            self._leave_out(number, reason)
            return Basis(note=reason), None, False
        if problem:
            _, asset, unit = self._ledger.survey.keys[block.keys[place]]
            self.unpriced_assets[unit or asset.strip()] += 1
            if len(self.unpriced) < MOST_LISTED:
                self.unpriced.append(RowReason(row=number, reason=str(problem)))
            return Basis(note=str(problem)), None, False
        value, basis = self._settle(amount, basis)
        if place in block.neutral:
            self.neutral_count += 1
            self._leave_out(number, reason := "It is marked as neither income nor expense, so it is not in the total.")
            return basis.noting(reason), value, False
        return basis, value, True

    def _amounts_so_far(self) -> Decimal:
        return sum((each.amount for each in self._book.sums.values()), self._uncounted.amount)

    def _leave_out(self, number: int, reason: str) -> None:
        self.left_out_count += 1
        if len(self.left_out) < MOST_LISTED:
            self.left_out.append(RowReason(row=number, reason=reason))

    def _add_kinds(self, block: Block, values: Sequence[Decimal], counted: Sequence[Sums]) -> None:
        for column, kinds in self._kinds.items():
            for kind, value, own in zip(block.slab.columns[column], values, counted, strict=True):
                if own is not self._uncounted:
                    sums = kinds.get(kind) or kinds.setdefault(kind if len(kinds) < _MOST_KINDS else "(others)", Sums())
                    sums.rows += 1
                    sums.value += value

    def _keep_first(self, block: Block, valued: Valued) -> None:
        for place, (amount, value) in enumerate(zip(block.amounts, valued.values, strict=True)):
            if len(self.first_rows) == _FIRST_ROWS:
                return
            if value:
                basis = valued.basis(place)
                row = ValuedRow(
                    row=block.first + place,
                    amount=amount,
                    asset=basis.asset,
                    value=Decimal(value),
                    rate=Decimal(basis.rate),
                    rate_date=basis.rate_date,
                    source=basis.source,
                )
                self.first_rows.append(row)

    def total(self) -> Subtotal:
        return self._subtotal("Total", list(self._book.sums.values()))

    def subtotals(self, name_of: Callable[[str, str], str], *, one_asset: bool) -> tuple[Subtotal, ...]:
        """`name_of` is given an asset's code and a month."""
        parts = ((name_of(asset.code, month), sums) for (asset, month), sums in self._book.sums.items())
        return tuple(self._subtotal(name, own, one_asset=one_asset) for name, own in sorted(_grouped(parts).items()))

    def by_kind(self) -> tuple[Subtotal, ...]:
        return tuple(
            self._subtotal(name, own, column=self._ledger.table.name(column))
            for column, kinds in self._kinds.items()
            for name, own in _grouped((one_line(kind, 60) or "(empty)", sums) for kind, sums in kinds.items()).items()
        )

    def _subtotal(
        self, name: str, parts: Sequence[Sums], *, one_asset: bool = False, column: str | None = None
    ) -> Subtotal:
        with localcontext(_EXACT):
            amount = sum((part.amount for part in parts), Decimal(0)) if one_asset else None
            value = sum((part.value for part in parts), self._zero)
        return Subtotal(name=name, column=column, rows=sum(part.rows for part in parts), amount=amount, value=value)


def _grouped(parts: Iterable[tuple[str, Sums]]) -> dict[str, list[Sums]]:
    groups: dict[str, list[Sums]] = {}
    for name, sums in parts:
        if sums.rows:
            groups.setdefault(name, []).append(sums)
    return groups
