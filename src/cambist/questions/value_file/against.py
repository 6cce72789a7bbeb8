"""`against_column`: holds what a card or a bank really charged against each row's reference value."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any

from cambist.calc.rounding import EXACT, percent
from cambist.model.errors import CambistError
from cambist.model.formatting import format_decimal, readable_change
from cambist.model.legs import Notice
from cambist.tabular.entry import Entry, Status
from cambist.tabular.extra_columns import SumColumn
from cambist.valuation.files.far_apart import FarApart
from cambist.valuation.files.row_rates import RowRate

_NOT_FOREIGN = "It has no foreign amount."


class Against:
    """Compares one column with the rows' values. For each chunk call `read`, and then `compare`.

    Args:
        has_sides: Whether the amounts get their signs from a column of directions, or from two columns.
    """

    def __init__(self, column: SumColumn, quote: str, is_quote: Callable[[str], bool], *, has_sides: bool) -> None:
        self._column, self._quote, self._is_quote = column, quote, is_quote
        # Statements often give the foreign amount no sign, and then only the charge tells a refund from a purchase.
        self._gives_signs = column.has_signs and not has_sides
        self._charged: dict[int, Decimal] = {}
        self._differences: dict[int, Decimal] = {}
        self._total = self._difference = self._turnover = Decimal(0)
        self._signs_differ = False
        self._far_apart = FarApart(f"Check that {column.name} is in {quote}, and is for the same payment.")

    def read(self, entries: Sequence[Entry], rates: Sequence[RowRate | None]) -> None:
        """Read what a chunk's rows were charged. One that lacks either figure is left out of both sums."""
        self._charged, self._differences = {}, {}
        for entry, rate in zip(entries, rates, strict=True):
            if entry.status is not Status.TRANSACTION:
                continue
            if not entry.amount or (rate and rate.asset == self._quote):
                entry.status, entry.reason = Status.LEFT_OUT, _NOT_FOREIGN
                continue
            try:
                self._take(entry, self._column.read(entry.cells, self._is_quote))
            except CambistError as error:
                entry.status, entry.reason = Status.UNREADABLE, str(error)

    def compare(self, entries: Sequence[Entry], values: Sequence[Decimal]) -> None:
        """Take the values of the rows that count from what they were charged, and add both to the sums."""
        for entry, value in zip(entries, values, strict=True):
            charged = self._charged[entry.number]
            self._differences[entry.number] = difference = charged - value
            self._total += charged
            self._difference += difference
            self._turnover += abs(value)
            self._far_apart.check(entry.number, value, difference)

    def difference(self, entry: Entry) -> Decimal | None:
        """Return what a row of the present chunk was charged less its value, if it was compared."""
        return self._differences.get(entry.number)

    def differences(self, entries: Sequence[Entry]) -> list[str]:
        """Return the output's column of differences for a chunk."""
        return ["" if each is None else format_decimal(each) for each in map(self.difference, entries)]

    def fields(self, total: Decimal) -> dict[str, Any]:
        """Return the answer's fields, given the sum of the values."""
        with localcontext(EXACT):
            zero = total - total  # It has the currency's decimal places.
            return {
                "against_total": zero + self._total,
                "difference": zero + self._difference,
                "difference_pct": percent(Fraction(self._difference), Fraction(total)) if total else None,
            }

    def notices(self, total: Decimal) -> Iterator[Notice]:
        """Yield the doubts about signs and sizes."""
        if self._signs_differ:
            whose = self._column.name if self._gives_signs else "the foreign amount"
            yield Notice("signs_aligned", f"Where a row's two amounts differ in sign, both take that of {whose}.")
        if 2 * abs(total) < self._turnover:
            share = readable_change(abs(percent(Fraction(self._difference), Fraction(self._turnover)))).lstrip("+")
            yield Notice(
                "amounts_offset",
                f"Money in and out largely cancel, so a percentage of the total says little. The difference is {share} "
                f"of the {format_decimal(self._turnover)} {self._quote} that moved either way.",
            )
        yield from self._far_apart.notices()

    def _take(self, entry: Entry, charged: Decimal | None) -> None:
        if charged is None:
            entry.status, entry.reason = Status.LEFT_OUT, f"It has nothing in {self._column.name}."
            return
        if (charged < 0) != (entry.amount < 0):
            self._signs_differ = True
            if self._gives_signs:
                entry.amount = entry.amount.copy_negate()
            else:
                charged = charged.copy_negate()
        self._charged[entry.number] = charged
