"""Reads each row of an invoice list as a `Document`: its amount, its dates, its own figures and their currencies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import lru_cache
from unicodedata import normalize

from cambist.fairness.callers import current_caller
from cambist.model.errors import CambistError, InvalidArgument, TooLarge, quoted
from cambist.parse.dates import WrittenDate
from cambist.parse.labels import known_asset, may_mean, same_asset
from cambist.questions.gains import words
from cambist.questions.gains.roles import INVOICE, PAYMENT_SUMS
from cambist.questions.gains.row_kinds import CREDIT_NOTE, PAYMENT, UNPAID, VOID, RowKind, RowKinds
from cambist.tabular.amount_column import BLANKS, read_cell
from cambist.tabular.audit.total_rows import NO_AMOUNT
from cambist.tabular.entries import EntryReader
from cambist.tabular.entry import DatedAsset, Entry, Status
from cambist.tabular.extra_columns import SumColumn
from cambist.tabular.formats.sheet import Row
from cambist.tabular.layout import asset_source
from cambist.tabular.reading import NONE
from cambist.tabular.units import is_shared
from cambist.valuation.files import CheckedRequest

BOOKS = "books"
"""The unit of a figure in the books' currency. That of one in the document's own currency is `INVOICE`."""

MOST_ROWS_FOR_A_CALLER = 100_000


@dataclass(slots=True, eq=False)
class Document:
    """An invoice, a credit note, a payment or a balance."""

    row: int
    label: DatedAsset
    """Its date and currency."""
    written: Decimal
    """Its amount, with the sign that the file gives it."""
    kind: RowKind = field(default_factory=RowKind)
    settled: WrittenDate | None = None
    figures: dict[str, Decimal] = field(default_factory=dict)
    """By role, as they are written. Only `open` may be zero."""
    units: dict[str, str] = field(default_factory=dict)
    """By role, where the file or the reading says."""
    number: str = ""
    applies_to: str = ""
    party: str = ""
    account: str = ""
    sign: int = 1
    """What its written figures are multiplied by, so that what is owed to the company is positive."""
    side: str = ""
    invoice: "Document | None" = None
    """Of a payment on a row of its own: what it pays."""
    payments: "tuple[Document, ...]" = ()
    shares: "tuple[Document, ...]" = ()
    """Of a payment of several invoices: its parts that pay the others than `invoice`."""
    left_out: str = ""
    problem: CambistError | None = None

    @property
    def amount(self) -> Decimal:
        """Positive if it is owed to the company."""
        return self.written if self.sign > 0 or not self.written else self.written.copy_negate()

    @property
    def day(self) -> date | None:
        """Its date. A balance may have none."""
        return self.label.when.day if self.label.when else None

    @property
    def currency(self) -> str:
        """Its currency as it is written, or nothing if that is the caller's `base`."""
        label = self.label
        return normalize("NFKC", (label.asset if is_shared(label.unit) else label.unit) or label.asset or label.unit)

    @property
    def reduces(self) -> bool:
        """Whether its type says that it lessens a debt."""
        return self.kind.kind in (CREDIT_NOTE, PAYMENT)

    @property
    def counts(self) -> bool:
        """Whether nothing so far keeps it out of the total."""
        return not (self.left_out or self.problem)

    @property
    def is_in_books(self) -> bool:
        """Whether it counts, or only `period` leaves it out. Such a row still pays, is paid, and shows the sides."""
        is_valid = not self.problem and self.kind.state != VOID
        return is_valid and (not self.left_out or self.label.is_outside_period)

    def pay(self, invoice: "Document") -> None:
        """Make it a payment of an invoice. It is then wanted if the invoice is, whatever its own date."""
        self.invoice, self.left_out = invoice, ""
        invoice.payments = (*invoice.payments, self)


class Documents:
    """The documents of one file, by row. Give `read` every chunk."""

    def __init__(self, reader: EntryReader, request: CheckedRequest) -> None:
        self.by_row: dict[int, Document] = {}
        self.kinds = RowKinds(reader)
        self._reader, self._request = reader, request
        self._read_settled = lru_cache(8192)(self._settlement_in)
        table, reading = reader.table, reader.layout.reading
        names = {role: reading.get(role) for role in ("number", "applies_to", "party", "account")}
        self._labels = {
            role: table.column(name, role) for role, name in names.items() if name.lower() not in ("", NONE)
        }
        sums = reader.extra.sums
        self._stated_units = {
            each.role: self._stated_unit(each.asset, sums[each.role])
            for each in reading.of(*PAYMENT_SUMS)
            if each.role in sums
        }

    def read(self, entries: Sequence[Entry]) -> None:
        """Keep the rows of a chunk that have an amount."""
        wanted = [index for index, entry in enumerate(entries) if self._is_document(entry)]
        for index, kind in self.kinds.of(entries, wanted).items():
            self.add(entries[index], kind)
        if current_caller() is not None and len(self.by_row) > MOST_ROWS_FOR_A_CALLER:
            raise TooLarge(
                f"A shared server takes lists of up to {MOST_ROWS_FOR_A_CALLER:,} rows. Split it by currency."
            )

    def add(self, entry: Entry, kind: RowKind) -> Document:
        """Read one row."""
        label = entry.dated_asset
        if label.problem:  # A balance without a date.
            label = DatedAsset(label.asset, label.unit)
        document = self.by_row[entry.number] = Document(entry.number, label, entry.amount, kind, left_out=label.skipped)
        for role, column in self._labels.items():
            setattr(document, role, entry.cells[column].strip())
        if kind.state == VOID:
            document.left_out = "Its status says that it is not in the books."
        try:
            document.settled = self._read_settled(self._settled_cell(entry.cells))
            self._read_figures(document, entry.cells)
            if not document.written and not document.figures.keys() & {"booked", "booked_credit"}:
                _take_as_payment(document, self._request.quote.asset.code)
        except CambistError as error:
            document.problem = error.with_traceback(None)
        return document

    def _is_document(self, entry: Entry) -> bool:
        reader, label = self._reader, entry.dated_asset
        if entry.status is Status.TRANSACTION:
            return True
        is_payment = self._has_figure(entry, "paid", "received")
        if label.is_outside_period:
            return bool(entry.amount) or is_payment  # It may pay an invoice that is in the period.
        if is_payment and entry.reason == NO_AMOUNT and not label.skipped:
            return bool(label.when or self._settled_cell(entry.cells))  # A row of totals has no date.
        if label.skipped or not self._has_figure(entry, "booked", "booked_credit"):
            return False
        is_undated = reader.layout.date is not None and entry.cells[reader.layout.date].strip() in BLANKS
        if entry.status is Status.UNREADABLE:
            amount = entry.cells[reader.layout.amount]
            return is_undated and bool(entry.amount or read_cell(amount))
        # An emptied account may show a dash, or nothing, for its balance.
        return entry.reason == NO_AMOUNT and bool(known_asset(label.asset))

    def _has_figure(self, entry: Entry, *roles: str) -> bool:
        sums = self._reader.extra.sums
        return any(digit in "123456789" for role in roles if role in sums for digit in entry.cells[sums[role].column])

    def _settled_cell(self, cells: Row) -> str:
        column = self._reader.extra.date
        return "" if column is None else cells[column].strip()

    def _settlement_in(self, cell: str) -> WrittenDate | None:
        if cell in BLANKS or cell in words.NO_DAY or (cell in words.UNPAID and not any(map(str.isdigit, cell))):
            return None
        try:
            return self._reader.read_date(cell)
        except CambistError:
            advice = "Write it as the file's other dates are, or leave it empty while the row is open."
            raise InvalidArgument(f"The settlement date {quoted(cell)} is unclear. {advice}") from None

    def _read_figures(self, document: Document, cells: Row) -> None:
        for role, column in self._reader.extra.sums.items():
            if role not in PAYMENT_SUMS:
                if number := column.read(cells, self._request.is_quote):
                    document.figures[role] = number
            elif figure := column.figure(cells):
                document.figures[role], written = figure
                units = (written, self._stated_units[role](cells), column.unit)
                document.units[role] = next(filter(None, (self._unit(each, document) for each in units)), "")
            elif role == "open" and cells[column.column].strip():
                document.figures[role] = Decimal(0)
            elif role in ("paid", "received") and "0" in cells[column.column] and not document.kind.state:
                is_unpaid = not document.figures.keys() & {"open", "paid"}  # Then a date of payment is only a plan.
                document.kind = document.kind._replace(state=UNPAID if is_unpaid else "")

    def _stated_unit(self, name: str, column: SumColumn) -> Callable[[Row], str]:
        """Return the way to find what follows `@` in a row."""
        if name.lower() == INVOICE:
            return lambda _: INVOICE
        source = asset_source(self._reader.table, name, None, column.column)
        return lambda cells: source.label if source.column is None else cells[source.column].strip()

    def _unit(self, unit: str, document: Document) -> str:
        """Return `INVOICE`, `BOOKS` or a third currency. A sign that fits both the first two says nothing."""
        if unit in ("", INVOICE):
            return unit
        own = document.currency or self._request.given.reading.base or ""
        asset = known_asset(own)
        is_own = unit == own or same_asset(unit, own) or bool(asset and is_shared(unit) and may_mean(unit, asset))
        if self._request.is_quote(unit):
            return "" if is_own and is_shared(unit) else BOOKS
        return INVOICE if is_own else unit


def _take_as_payment(document: Document, quote: str) -> None:
    """Make a payment of a row that has a sum only in the column of payments."""
    if role := next((each for each in ("paid", "received") if each in document.figures), ""):
        document.written, document.kind = document.figures.pop(role), document.kind._replace(kind=PAYMENT)
        document.figures.pop("open", None)
        if (unit := document.units.pop(role)) not in ("", INVOICE):
            document.label = DatedAsset(quote if unit == BOOKS else unit, "", document.label.when)
