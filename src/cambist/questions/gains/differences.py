"""Gives each row of a list the parts of the items that it tells of, as cells of the output, and keeps the totals."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext

from cambist.calc.rounding import EXACT
from cambist.export.delimited import Columns, columns_of
from cambist.model.errors import CambistError, InvalidArgument
from cambist.model.formatting import format_decimal, rows_named
from cambist.model.gains import GainRow, GainSubtotal
from cambist.model.legs import Notice
from cambist.model.valuation import MOST_FIRST_ROWS
from cambist.questions.gains.documents import Document
from cambist.questions.gains.items import Items, Part
from cambist.questions.gains.journal import FEES, FEES_FROM_BANK, REALISED, UNREALISED, Group
from cambist.questions.gains.payments import FROM_FILE, own_worth
from cambist.questions.gains.prices import Prices
from cambist.questions.gains.row_kinds import PAYMENT
from cambist.tabular.entry import Entry, Status
from cambist.tabular.formats.sheet import Chunk
from cambist.valuation.files import FileRun
from cambist.valuation.files.far_apart import FarApart
from cambist.valuation.files.uncounted import UncountedRows


@dataclass(slots=True)
class _Sums:
    realised: Decimal
    unrealised: Decimal
    fees: Decimal
    open_value: Decimal
    open_amount: Decimal = Decimal(0)
    rows: int = 0


class Differences:
    """Adds its two values, their rates and their difference to each entry, and sums up as it goes.

    Args:
        added: How many columns the output adds.
    """

    def __init__(self, run: FileRun, items: Items, prices: Prices, added: int) -> None:
        self.uncounted = UncountedRows()
        self.first_rows: list[GainRow] = []
        self.priced = 0
        self.moved: Decimal | None = None
        """What the caller's moves, such as -5%, add to the total, if any applies."""
        self.to_post: defaultdict[tuple[Group, str], Decimal] = defaultdict(Decimal)
        self.undated = [item.row for item, course in items.courses.items() if course.undated and not item.problem]
        """The rows that were paid, wholly or in part, on a day that the list does not give."""
        self._items, self._prices, self._added = items, prices, added
        self._close = prices.closes.this.day
        self._has_fees = "bank_fee" in run.reader.extra.columns
        self._has_own_accounts = items.is_ledger or run.reader.layout.date is None
        self._zero = zero = prices.rounding.zero
        self._by_currency: defaultdict[str, _Sums] = defaultdict(lambda: _Sums(zero, zero, zero, zero))
        self._by_month: defaultdict[str, _Sums] = defaultdict(lambda: _Sums(zero, zero, zero, zero))
        self._far_apart = FarApart(f"Check the file's own figures there: each must be in {run.quote.code}.")
        self._openings = list(items.openings)
        self._early: list[int] = []
        self._unmatched: list[int] = []

    def calculate(self, entries: Sequence[Entry]) -> Columns:
        """Return the output's row for each entry, after one for each opening balance that has none in the file."""
        rows = []
        with localcontext(EXACT):
            while self._openings:
                opening, blank = self._openings.pop(0), [""] * len(entries[0].cells)
                entry = Entry(opening.row, Chunk.of_rows(opening.row, [blank]), opening.written, opening.label)
                *cells, note = self._cells(entry, opening)
                size = f"{format_decimal(abs(opening.written))} {opening.currency}".strip()
                rows.append([*blank, *cells, f"The opening balance of {size}. {note}".strip()])
            by_row = self._items.documents.by_row
            rows += ([*entry.cells, *self._cells(entry, by_row.get(entry.number))] for entry in entries)
        return columns_of(rows)

    def total(self) -> GainSubtotal:
        """Return the sums of all the rows that count."""
        parts, zero = self._by_currency.values(), self._zero
        with localcontext(EXACT):
            realised, unrealised = sum((p.realised for p in parts), zero), sum((p.unrealised for p in parts), zero)
            return _subtotal("Total", _Sums(realised, unrealised, sum((p.fees for p in parts), zero), zero))

    def by_currency(self) -> tuple[GainSubtotal, ...]:
        """Return each currency's sums, with what is still open in it."""
        return tuple(_subtotal(name, sums, one_asset=True) for name, sums in sorted(self._by_currency.items()))

    def by_month(self) -> tuple[GainSubtotal, ...]:
        """Return the sums of each month in which a difference falls."""
        return tuple(_subtotal(name, sums) for name, sums in sorted(self._by_month.items()))

    def notices(self) -> Iterator[Notice]:
        """Yield warnings of the rows that need a look."""
        if self.undated:
            yield Notice(
                "realised_unknown",
                f"A payment has no date in {rows_named(self.undated)}, so its realised difference cannot be known, "
                "and is not in the total. What is still open is revalued. For the rest, add the dates of payment.",
            )
        if self._unmatched:
            yield Notice(
                "payment_unmatched",
                f"The payment in {rows_named(self._unmatched)} is matched to no invoice, so it is revalued as an "
                "advance. If it pays one, put that invoice in the list, and its number in the payment's row.",
            )
        yield from self._far_apart.notices()
        if self._early:
            yield Notice(
                "settled_early",
                f"The payment is older than the invoice in {rows_named(self._early)}. Check the dates. An advance is "
                "usually booked at what was received, with no difference: give that as its book value.",
            )

    def _cells(self, entry: Entry, document: Document | None) -> Sequence[str]:
        if document is None:
            entry.status = Status.LEFT_OUT if entry.status is Status.NEUTRAL else entry.status
            return self._only_note(self.uncounted.add(entry))
        sources = (document, *document.shares)
        items = [each.invoice or each for each in sources]
        item = next((each for each in items if not each.left_out), items[0])
        if reason := document.left_out or item.left_out:
            return self._leave_out(entry, reason if item is document else f"It pays row {item.row}. {reason}")
        try:
            for problem in filter(None, (each.problem for each in (document, *items))):
                raise problem
            parts = [part for each in items if not each.left_out for part in self._items.parts(each)]
        except CambistError as error:
            is_own = isinstance(error, InvalidArgument)
            entry.status, entry.reason = (Status.UNREADABLE, str(error)) if is_own else (Status.TRANSACTION, "")
            return self._only_note(self.uncounted.add(entry, error.with_traceback(None)))
        if own := [part for part in parts if part.source in sources]:
            return self._count(document, item, own)
        if item is not document:
            return self._leave_out(entry, f"It pays row {item.row}, but not in this period.")
        self.priced += 1
        paid_in = [part.payment.source.row for part in parts if part.payment]
        return "settled", *self._only_note(f"Its difference is in {rows_named(paid_in)}." if paid_in else "")[1:]

    def _leave_out(self, entry: Entry, reason: str) -> Sequence[str]:
        entry.status, entry.reason = Status.LEFT_OUT, reason
        return self._only_note(self.uncounted.add(entry))

    def _only_note(self, note: str) -> Sequence[str]:
        return *[""] * (self._added - 1), note

    def _count(self, document: Document, item: Document, parts: Sequence[Part]) -> Sequence[str]:
        """Add a row's parts to the totals, and return its cells. With several parts, its rate is their mean."""
        asset, zero = self._prices.asset(item).code, self._zero
        self.priced += 1
        for sums in {id(each): each for part in parts for each in self._add(asset, part)}.values():
            sums.rows += 1
        if item.kind.kind == PAYMENT and "open" not in item.figures:
            self._unmatched.append(item.row)
        paid, unpaid = [part for part in parts if part.payment], [part for part in parts if not part.payment]
        amount, booked = sum(part.amount for part in parts), sum((part.booked.value for part in parts), zero)
        value, fee = sum((part.then.value for part in parts), zero), sum((part.fee for part in parts), zero)
        realised, unrealised = (sum((part.difference for part in own), zero) if own else None for own in (paid, unpaid))
        first = own_worth(booked, Decimal(amount)).cells if document.shares else parts[0].booked.cells
        then = parts[0].then.cells if len(parts) == 1 else own_worth(value, Decimal(amount)).cells
        if document.shares:  # Its parts were booked on several days, and paid on one.
            first, then = first._replace(source=parts[0].booked.cells.source), parts[0].then.cells
        row = GainRow(
            row=document.row,
            amount=Decimal(amount),
            asset=asset,
            status="part paid" if paid and unpaid else "settled" if paid else "open",
            booked=booked,
            booked_rate=Decimal(first.rate),
            value=value,
            rate=Decimal(then.rate),
            difference=value - booked,
            realised=realised if unpaid else None,
            fee=fee or None,
        )
        if len(self.first_rows) < MOST_FIRST_ROWS:
            self.first_rows.append(row)
        rates = [first, *(part.then.cells for part in parts)]
        return (
            row.status,
            *(format_decimal(booked), first.rate, first.rate_date, format_decimal(value), then.rate, then.rate_date),
            *("" if each is None else format_decimal(each) for each in (realised, unrealised)),
            *([format_decimal(fee) if fee else ""] if self._has_fees else []),
            _joined(", ", (cells.source for cells in rates)),
            _joined(" ", (*self._notes(document, item, parts), *(cells.note for cells in rates))),
        )

    def _add(self, asset: str, part: Part) -> tuple[_Sums, _Sums]:
        """Add one part to its currency, its month and the journal."""
        item, day = part.item, (part.payment and part.payment.day) or self._close
        group = Group(asset, item.side, item.account if self._has_own_accounts else "")
        both = self._by_currency[asset], self._by_month[f"{day:%Y-%m}"]
        self.to_post[group, REALISED if part.payment else UNREALISED] += part.difference
        if part.payment:
            self.to_post[group, FEES if part.payment.has_fee_inside else FEES_FROM_BANK] += part.fee
        for sums in both:
            if part.payment:
                sums.realised += part.difference
                sums.fees += part.fee
            else:
                sums.unrealised += part.difference
                sums.open_amount += part.amount
                sums.open_value += part.then.value
        if part.amount and not part.payment and (unmoved := self._prices.rate(item, self._prices.closes.this).unmoved):
            self.moved = (self.moved or 0) + part.then.value - self._prices.rounding.rounded(part.amount * unmoved)
        if part.payment and item.day and day < item.day and part.difference:
            self._early.append(item.row)
        if FROM_FILE in (part.booked.cells.source, part.then.cells.source) and part.amount:
            self._far_apart.check(item.row, part.booked.value, part.difference)
        return both

    def _notes(self, document: Document, item: Document, parts: Sequence[Part]) -> Iterator[str]:
        course = self._items.courses[item]
        if document is not item:
            yield f"It pays {rows_named([part.item.row for part in parts])}."
        elif len(parts) > 1 or parts[0].amount != item.amount:
            for part in parts:
                what = f"paid on {part.payment.day}" if part.payment else "open"
                yield f"{format_decimal(abs(part.amount))} {what}, at {part.then.cells.rate}."
            if course.undated:
                yield f"{format_decimal(abs(course.undated))} paid on a day that is not known."


def _joined(separator: str, texts: Iterable[str]) -> str:
    return separator.join(dict.fromkeys(filter(None, texts)))


def _subtotal(name: str, sums: _Sums, *, one_asset: bool = False) -> GainSubtotal:
    return GainSubtotal(
        name=name,
        rows=sums.rows,
        realised=sums.realised,
        unrealised=sums.unrealised,
        total=EXACT.add(sums.realised, sums.unrealised),
        fees=sums.fees or None,
        open_amount=sums.open_amount if one_asset else None,
        open_value=sums.open_value if one_asset else None,
    )
