"""Values a file's entries, and keeps their totals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import compress, count, islice, starmap
from operator import not_

from cambist.calc.rounding import EXACT, to_significant
from cambist.export.delimited import Columns, columns_of
from cambist.model.formatting import format_decimal
from cambist.model.legs import Notice
from cambist.model.valuation import MOST_FIRST_ROWS, Subtotal, ValuedRow
from cambist.questions.value_file.against import Against
from cambist.questions.value_file.groups import Groups
from cambist.questions.value_file.lines import Lines
from cambist.questions.value_file.more_columns import MoreColumns
from cambist.questions.value_file.own_rates import OwnRates
from cambist.questions.value_file.translation import Translation
from cambist.tabular.entries import EntryReader
from cambist.tabular.entry import Entry, Status
from cambist.valuation.files.row_rates import RateCells, RowRate, RowRates, Sums
from cambist.valuation.files.uncounted import UncountedRows


class Valuer:
    """Adds the value, rate, rate date, source and note to each entry, and sums up as it goes."""

    def __init__(
        self,
        reader: EntryReader,
        rates: RowRates,
        against: Against | None,
        lines: Lines | None,
        own_rates: OwnRates | None,
        more: MoreColumns | None,
        translation: Translation | None,
    ) -> None:
        self.uncounted = UncountedRows()
        self.first_rows: list[ValuedRow] = []
        self._rates, self._against, self._lines = rates, against, lines
        self._rounding, self._neutral_rows = rates.rounding, set[int]()
        self.money_in = self.fees = self._rounding.zero
        self._own_rates, self._more, self._translation = own_rates, more, translation
        self.unmoved_total = self._rounding.zero if any(rate.unmoved for rate in rates.rates.values()) else None
        self._unpriced: defaultdict[str, Sums] = defaultdict(Sums)
        self.groups = Groups(reader.table, reader.grouping, [translation.column] if translation else reader.types, more)

    def value(self, entries: Sequence[Entry]) -> Columns:
        """Return the output's lines for some entries."""
        if self._translation:
            self._translation.apply(entries)
        rates = list(map(self._rates.rates.get, [entry.dated_asset for entry in entries]))
        if self._own_rates:
            rates = self._own_rates.applied(entries, rates)
        with localcontext(EXACT, rounding=self._rounding.mode):
            if self._against:
                self._against.read(entries, rates)
            if self._more:
                self._more.read(entries, rates)
            values, cells = self._valued(entries, rates)
        added = [
            values,
            *(self._more.columns(entries) if self._more else ()),
            *([self._against.differences(entries)] if self._against else ()),
            *columns_of(cells),
        ]
        if self._lines:
            return self._lines.lay_out(entries, rates, added)
        return [*entries[0].chunk.columns, *added]

    def _valued(self, entries: Sequence[Entry], rates: Sequence[RowRate | None]) -> tuple[list[str], list[RateCells]]:
        """Return each entry's value and the cells of its rate, and add those that count to the totals."""
        transaction = Status.TRANSACTION
        counts = [rate is not None and entry.status is transaction for entry, rate in zip(entries, rates, strict=True)]
        counted, their_rates = list(compress(entries, counts)), list(filter(None, compress(rates, counts)))
        values, texts, cells = self._converted(counted, their_rates)
        self._add_up(counted, their_rates, values)
        for index in compress(count(), map(not_, counts)):
            text, own_cells = self._uncounted(entries[index], rates[index])
            texts.insert(index, text)
            cells.insert(index, own_cells)
        if len(self.first_rows) < MOST_FIRST_ROWS:
            valued = (each for each in zip(entries, rates, texts, strict=True) if each[2])
            self.first_rows += starmap(self._valued_row, islice(valued, MOST_FIRST_ROWS - len(self.first_rows)))
        return texts, cells

    def _converted(
        self, entries: Sequence[Entry], rates: Sequence[RowRate]
    ) -> tuple[list[Decimal], list[str], list[RateCells]]:
        """Return the rounded values, their texts, and the cells of their rates."""
        unit = self._rounding.smallest_unit
        values = [(entry.amount * rate.factor).quantize(unit) for entry, rate in zip(entries, rates, strict=True)]
        texts, cells = list(map(EXACT.to_sci_string, values)), [rate.printed or rate.cells for rate in rates]
        # Below this, rounding can move a value by 1%, and its text would have an exponent.
        small = max(100 * unit, Decimal("1e-6")).adjusted()
        for index in [index for index, size in enumerate(map(Decimal.adjusted, values)) if size < small]:
            values[index], cells[index] = self._rounded(entries[index], rates[index])
            texts[index] = format_decimal(values[index])
        return values, texts, cells

    def _add_up(self, entries: Sequence[Entry], rates: Sequence[RowRate], values: Sequence[Decimal]) -> None:
        money_in, zero = self.money_in, self._rounding.zero
        for entry, rate, value in zip(entries, rates, values, strict=True):
            sums = rate.sums
            sums.rows += 1
            sums.amount += entry.amount
            sums.value += value
            if entry.fee:
                value += self._fee_in(entry, rate, value)
            if value > zero:
                money_in += value
        self.money_in = money_in
        self.groups.add(entries, rates, values)
        if self._against:
            self._against.compare(entries, values)
        if self.unmoved_total is not None:
            moved = zip(entries, rates, strict=True)
            exact = (entry.amount * (rate.unmoved or rate.factor) for entry, rate in moved)
            self.unmoved_total += sum(map(self._rounding.rounded, exact), zero)

    @property
    def priced(self) -> int:
        """How many rows have a value for each of their movements."""
        if self._lines:
            return self._lines.priced
        return sum(sums.rows for sums in self._rates.sums.values()) + len(self._neutral_rows)

    def total(self) -> Decimal:
        """Return the sum of the movements that count."""
        with localcontext(EXACT):
            return sum((sums.value for sums in self._rates.sums.values()), self._rounding.zero)

    def money_out(self) -> Decimal:
        """Return what went out, fees apart."""
        with localcontext(EXACT):
            return self.money_in - self.fees - self.total()

    def by_asset(self) -> tuple[Subtotal, ...]:
        """Return each asset's net amount, and the value of as much of it as could be priced."""
        found = {part.name: part for part in self.subtotals(lambda asset, _: asset, one_asset=True)}
        for name, sums in self._unpriced.items():
            part = found.get(name) or Subtotal(name=name, rows=0)
            amount = EXACT.add(part.amount or 0, sums.amount)
            found[name] = replace(part, rows=part.rows + sums.rows, amount=amount, unpriced=sums.rows)
        return tuple(found[name] for name in sorted(found))

    def subtotals(self, name_of: Callable[[str, str], str], *, one_asset: bool) -> tuple[Subtotal, ...]:
        """Group the sums by a name that is made from an asset's code and a month."""
        groups = _grouped((name_of(asset.code, month), sums) for (asset, month), sums in self._rates.sums.items())
        return tuple(self._subtotal(name, groups[name], one_asset=one_asset) for name in sorted(groups))

    def notices(self) -> Iterator[Notice]:
        """Yield a warning of the rows that have a value but are not in the total."""
        if self._neutral_rows:
            message = "Rows marked as neither income nor expense are valued, but not in the total"
            yield Notice("neutral_rows", f"{message}: {len(self._neutral_rows)}.")

    def _fee_in(self, entry: Entry, rate: RowRate, value: Decimal) -> Decimal:
        """Return the part of a movement's value that is a fee, and add it to the fees."""
        fee = -value if entry.fee == -entry.amount else self._rounding.rounded(entry.fee * rate.factor)
        self.fees += fee
        return fee

    def _rounded(self, entry: Entry, rate: RowRate) -> tuple[Decimal, RateCells]:
        """As `convert` does, note the unrounded value too where rounding moves it by over 1%."""
        exact = entry.amount * rate.factor
        value, cells = self._rounding.rounded(exact), rate.printed or rate.cells
        if 100 * abs(value - exact) <= abs(exact):
            return value, cells
        unrounded = format_decimal(to_significant(Fraction(exact)).normalize())
        return value, _with_note(cells, f"Before rounding: {unrounded}.")

    def _uncounted(self, entry: Entry, rate: RowRate | None) -> tuple[str, RateCells]:
        """Return the value, if any, and the further cells of a row that is not in the total."""
        is_moved = entry.status in (Status.TRANSACTION, Status.UNREADABLE) and entry.amount
        if (
            is_moved
            and not entry.dated_asset.skipped
            and (name := rate.asset if rate else self._rates.name_of(entry.dated_asset))
        ):
            self._unpriced[name].rows += 1
            self._unpriced[name].amount += entry.amount
        if entry.status is not Status.NEUTRAL or not rate:
            return "", RateCells(note=self.uncounted.add(entry, self._rates.problems.get(entry.dated_asset)))
        value, cells = self._rounded(entry, rate)
        self._neutral_rows.add(entry.number)
        self.uncounted.leave_out(entry)
        return format_decimal(value), _with_note(cells, entry.reason)

    def _valued_row(self, entry: Entry, rate: RowRate, value: str) -> ValuedRow:
        return ValuedRow(
            row=entry.number,
            amount=entry.amount,
            asset=rate.asset,
            value=Decimal(value),
            difference=self._against.difference(entry) if self._against else None,
            rate=Decimal(rate.cells.rate),
            published_rate=Decimal(rate.printed.rate) if rate.printed else None,
            rate_date=rate.cells.rate_date,
            valid_from=rate.holds.first if rate.holds else None,
            valid_to=rate.holds.last if rate.holds else None,
            source=rate.cells.source,
        )

    def _subtotal(self, name: str, parts: Sequence[Sums], *, one_asset: bool) -> Subtotal:
        with localcontext(EXACT):
            amount = sum((part.amount for part in parts), Decimal(0)) if one_asset else None
            value = sum((part.value for part in parts), self._rounding.zero)
        return Subtotal(name=name, rows=sum(part.rows for part in parts), amount=amount, value=value)


def _with_note(cells: RateCells, note: str) -> RateCells:
    return cells._replace(note=f"{note} {cells.note}".strip())


def _grouped(parts: Iterable[tuple[str, Sums]]) -> dict[str, list[Sums]]:
    groups = defaultdict(list)
    for name, sums in parts:
        if sums.rows:
            groups[name].append(sums)
    return groups
