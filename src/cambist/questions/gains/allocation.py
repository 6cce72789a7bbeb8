"""Shares out the payments that name several invoices, or none, among the invoices that they settle."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import product

from cambist.calc.closing import in_proportion
from cambist.model.errors import FileQuestion, InvalidArgument, quoted
from cambist.model.unclear import choice, question
from cambist.parse.labels import known_asset
from cambist.questions.gains.documents import Document
from cambist.questions.gains.matching import numbers_in
from cambist.questions.gains.roles import OLDEST_FIRST, RATES
from cambist.questions.gains.row_kinds import PAYMENT
from cambist.tabular.reading import Setting

_ZERO = Decimal(0)


class Allocation:
    """Gives invoices the payments that are still unmatched, once every document has its sign."""

    def __init__(self, documents: Sequence[Document]) -> None:
        free = [each for each in documents if each.is_in_books and each.written and not each.invoice]
        free.sort(key=lambda each: (each.day or date.min, each.row))
        self._payments = [each for each in free if each.reduces and not each.payments]
        self._rests = {each: _unmatched_part(each) for each in free if not each.reduces}

    def by_numbers(self) -> None:
        """Match each payment whose text names invoices, as "INV-1, INV-2" does."""
        numbered: defaultdict[str, list[Document]] = defaultdict(list)
        for each in self._rests:
            numbered[each.number.casefold()].append(each)
        for payment in self._payments:
            numbers = numbers_in(payment.applies_to)
            named = [each for number in numbers for each in numbered[number] if each.amount * payment.amount < 0]
            named = [each for each in named if each.party == payment.party] or named
            named.sort(key=lambda each: (each.day or date.min, each.row))
            is_foreign = len(named) == 1 and _currency(named[0]) != _currency(payment)
            due = sum(self._rests[each] for each in named if _currency(each) == _currency(payment))
            if is_foreign or abs(payment.written) <= due:
                self._share_out(payment, deque(named), until=date.max)
            elif numbers and payment.kind.kind == PAYMENT:
                lack = "which is not in the list" if not named else "but the list has less open under that"
                payment.problem = InvalidArgument(
                    f"It pays {quoted(payment.applies_to)}, {lack}, so its difference cannot be known. "
                    "Add the invoice that is missing, or give the payment a row for each invoice."
                )

    def oldest_first(self, stated: str, close: date, *, is_ledger: bool) -> Iterator[FileQuestion]:
        """Let each other payment settle its party's oldest invoices, and ask whether that is meant.

        Args:
            stated: The setting `unnamed_payments`.
            is_ledger: Whether a payment stays within its account. In a list, its account may be the bank's.
        """
        if stated == "open":
            return
        queues: defaultdict[tuple[str, str, bool, str], deque[Document]] = defaultdict(deque)
        for each in self._rests:
            for party, currency in product({each.party, ""}, {_currency(each), ""}):
                queues[party, each.account if is_ledger else "", each.amount > 0, currency].append(each)
        matched = []
        for payment in self._payments:
            # One that shows what is open of it is in a list of open items, and so is not yet applied.
            if payment.kind.kind == PAYMENT and not (payment.invoice or payment.problem or "open" in payment.figures):
                whose = payment.party, payment.account if is_ledger else "", payment.amount < 0
                queue = queues.get((*whose, _currency(payment)), queues[*whose, ""])
                self._share_out(payment, queue, until=payment.day or date.max)
                matched += [payment.row] if payment.invoice and (payment.day or close) <= close else []
        if matched and not stated:
            choices = [
                choice("The oldest open invoices of its party, so its difference is realised", OLDEST_FIRST),
                choice("None yet: it is an advance, and is revalued as open", Setting("unnamed_payments", "open")),
            ]
            yield question(f"The payment in row {matched[0]} names no invoice. What does such a payment pay?", choices)

    def _share_out(self, payment: Document, invoices: deque[Document], until: date) -> None:
        """Take what is paid off the front of `invoices`. The last one gets whatever was paid too much."""
        left, sizes = abs(payment.written), dict[Document, Decimal]()
        while left and invoices and (invoices[0].day or date.min) <= until:
            invoice, rest = invoices[0], self._rests[invoices[0]]
            if rest > 0:
                # A sum in another currency is held against its one invoice later, when the rates are known.
                is_foreign = _currency(invoice) != _currency(payment)
                sizes[invoice] = left if is_foreign else min(left, rest)
                left -= sizes[invoice]
                self._rests[invoice] = _ZERO if is_foreign else rest - sizes[invoice]
            if self._rests[invoice] <= 0:
                invoices.popleft()
        if sizes:
            sizes[next(reversed(sizes))] += left
            for share, invoice in zip(_split(payment, list(sizes.values())), sizes, strict=True):
                share.pay(invoice)
                share.side = invoice.side


def _split(payment: Document, sizes: Sequence[Decimal]) -> list[Document]:
    """Cut a payment down to the first size, and give it `shares` of the others. Its sums add up as before."""
    for size in sizes[1:]:
        whole, figures = abs(payment.written), dict(payment.figures)
        for role in figures.keys() - RATES:
            places = max(2, -int(figures[role].as_tuple().exponent))
            figures[role] = in_proportion(figures[role], whole, places)(size)
            payment.figures[role] -= figures[role]
        written = size.copy_sign(payment.written)
        payment.shares += (replace(payment, written=written, figures=figures, units=dict(payment.units), shares=()),)
        payment.written -= written
    return [payment, *payment.shares]


def _unmatched_part(invoice: Document) -> Decimal:
    """Return how much of an invoice other payments can settle: none of what the list says is still open."""
    if any(_currency(each) != _currency(invoice) for each in invoice.payments):
        return _ZERO
    figures = invoice.figures
    payable = abs(figures.get("paid") or abs(invoice.written) - abs(figures.get("open", _ZERO)))
    return payable + sum(each.amount for each in invoice.payments) * (1 if invoice.amount > 0 else -1)


def _currency(document: Document) -> str:
    return asset.code if (asset := known_asset(document.currency)) else document.currency
