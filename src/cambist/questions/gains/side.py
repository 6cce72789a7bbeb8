"""Decides whether each row is owed to the company or by it, which gives every difference its sign."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from cambist.model.arguments import argument
from cambist.model.errors import FileQuestion, InvalidArgument, quoted
from cambist.model.unclear import choice, question
from cambist.questions.gains import words
from cambist.questions.gains.documents import Document
from cambist.questions.gains.roles import BANK, PAYABLE, RECEIVABLE
from cambist.questions.gains.row_kinds import INVOICE
from cambist.questions.gains.words import side_in, spoken
from cambist.tabular.amount_column import read_cell
from cambist.tabular.entries import EntryReader
from cambist.tabular.propose.columns import Columns
from cambist.tabular.reading import Reading, Setting
from cambist.tabular.vocabulary import DEBIT_OR_CREDIT

_SIDES = {
    **dict.fromkeys(("receivable", "receivables", "应收", "應收"), RECEIVABLE),
    **dict.fromkeys(("payable", "payables", "应付", "應付"), PAYABLE),
}
_OTHER = {RECEIVABLE: PAYABLE, PAYABLE: RECEIVABLE}


def read_side(side: str | None) -> str:
    """Read the argument `side`, which may be empty."""
    if (word := (side or "").strip().lower()) and word not in _SIDES:
        choices = f"{argument('side', RECEIVABLE)} or {argument('side', PAYABLE)}"
        raise InvalidArgument(f"side {quoted(word)} is unknown. Pass {choices}, for what a positive amount is.")
    return _SIDES.get(word, "")


class Sides:
    """Gives the documents of one file their `sign` and `side`.

    Args:
        given: The argument `side`.
        stated: What the caller's reading says.
    """

    def __init__(self, reader: EntryReader, documents: Sequence[Document], given: str, stated: Reading) -> None:
        self._table, self._layout, self._stated = reader.table, reader.layout, stated
        self._documents, self._given = documents, stated.get("side") or given
        self._in_books = [each for each in documents if each.is_in_books and each.written]
        self._headed = words.side_of_table(reader.table)
        self.is_ledger = False
        """Whether debits are positive, after `decide`."""

    @property
    def has_own_signs(self) -> bool:
        """Whether the amounts are of both signs, or get their signs from a direction."""
        return self._layout.has_sides or len({each.written > 0 for each in self._in_books}) > 1

    def decide(self) -> Iterator[FileQuestion]:
        """Set each document's sign and side, and yield what that leaves open."""
        if self._has_debits():
            yield from self._as_ledger_or_statement()
        elif self._layout.balance is not None or self._table.sheet.format:
            self._as_statement()
        elif len(self._typed_sides()) > 1 or self._has_both_by_account():
            self._by_row()
        else:
            yield from self._as_one_list()
        for each in self._documents:
            each.side = each.invoice.side if each.invoice else each.side

    def _has_debits(self) -> bool:
        table, layout = self._table, self._layout
        if table.sheet.format or layout.rules.negative:
            return False
        if layout.debit is not None:
            return spoken(table, layout.debit) in words.DEBIT or bool(self._stated.get("debits"))
        if layout.rules.sign is not None:
            return table.mostly(layout.rules.sign, DEBIT_OR_CREDIT.__contains__)
        return any(written and written.side for written in map(read_cell, table.examples(layout.amount)))

    def _as_ledger_or_statement(self) -> Iterator[FileQuestion]:
        """In the company's own books a debit is positive. A bank writes from its side, so there it is money out."""
        debits = self._stated.get("debits") or self._debits_shown()
        if not debits:
            choices = [
                choice("Your own ledger: a debit adds to what you hold or are owed", Setting("debits", "positive")),
                choice("A bank's statement: a debit is money out", Setting("debits", "negative")),
            ]
            yield question("The amounts are debits and credits. Whose are they?", choices)
        if debits == "negative":
            self._as_statement()
            return
        self.is_ledger = True
        nets: defaultdict[tuple[str, str], Decimal] = defaultdict(Decimal)
        for each in self._in_books:
            nets[each.account, each.currency] -= each.written
        for each in self._documents:
            by_net = PAYABLE if nets[each.account, each.currency] < 0 else RECEIVABLE
            each.sign, each.side = -1, _side_of_account(each) or each.kind.side or self._given or self._headed or by_net

    def _debits_shown(self) -> str:
        table, layout = self._table, self._layout
        is_payable = PAYABLE in (self._given, self._headed, *(side_in(each.account) for each in self._in_books[:1]))
        if layout.balance is not None and (balance := Columns(table, "", layout.balance).balance):
            amounts = {each.row - len(table.top) - 1: each.written for each in self._documents}
            changes = balance.changes.items()
            steps = {way for row, change in changes for way in (1, -1) if amounts.get(row) == way * change}
            if steps == {-1} or (steps == {1} and is_payable):
                return "positive"
            if steps == {1}:
                return "negative"
        if self._stated.of("debit"):
            return ""  # As an argument, that is documented as money out.
        texts = (*map(table.heading, range(table.width)), *(cell for row in table.titles for cell in row))
        has_accounts = any(side_in(each.account) for each in self._in_books) or any(t in words.LEDGER for t in texts)
        return "positive" if self._given or self._headed or has_accounts or layout.date is None else ""

    def _as_statement(self) -> None:
        """Money in is positive. A running balance under `side=payable` is a debt."""
        is_debt = (
            not self._layout.has_sides and not self._table.sheet.format and (self._given or self._headed) == PAYABLE
        )
        for each in self._documents:
            each.sign, each.side = -1 if is_debt else 1, self._given or self._headed or BANK

    def _typed_sides(self) -> set[str]:
        """Beside bills, a plain invoice is one to a customer."""
        sides = {each.kind.side for each in self._in_books if not each.reduces} - {""}
        has_plain = any(each.kind.kind == INVOICE and not each.kind.side for each in self._in_books)
        return sides | {RECEIVABLE} if PAYABLE in sides and has_plain else sides

    def _has_both_by_account(self) -> bool:
        """Tell whether a list has debts among its assets, with nothing but their names to mark them."""
        sides = {side_in(each.account) == PAYABLE for each in self._in_books}
        return len(sides) > 1 and not self.has_own_signs

    def _by_row(self) -> None:
        of_party = {each.party: each.kind.side for each in self._documents if each.party and each.kind.side}
        sides: defaultdict[str, list[Document]] = defaultdict(list)
        for each in self._documents:
            told = (each.invoice or each).kind.side or _side_of_account(each)
            each.side = told or (each.reduces and not each.invoice and of_party.get(each.party)) or RECEIVABLE
            sides[PAYABLE if each.side == PAYABLE else RECEIVABLE].append(each)
        for side, documents in sides.items():
            _give_signs(documents, -_usual_sign(documents) if side == PAYABLE else 1)

    def _as_one_list(self) -> Iterator[FileQuestion]:
        documents, usual = self._documents, _usual_sign(self._documents)
        by_account = {_side_of_account(each) for each in self._in_books}
        told = next(iter(self._typed_sides()), "") or self._headed or (by_account.pop() if len(by_account) == 1 else "")
        is_open = bool(self._in_books) and not self.has_own_signs and not self._stated.get("side")
        if is_open and ((not self._given and not told) or (self._given == PAYABLE and usual < 0)):
            yield _ask_for_side(usual)
        if self._given:
            sign = -1 if self._given == PAYABLE else 1
        else:
            sign = -usual if told == PAYABLE and not self._layout.has_sides else 1
        _give_signs(documents, sign)
        for each in documents:
            by_sign = PAYABLE if (each.amount < 0) != each.reduces and each.amount else RECEIVABLE
            is_told = told and (told == PAYABLE) == (sign * usual < 0)
            each.side = told if is_told else by_sign if each.amount else self._given or RECEIVABLE


def _side_of_account(document: Document) -> str:
    return side_in(document.account) or (BANK if document.account in words.CASH else "")


def _ask_for_side(usual: int) -> FileQuestion:
    """`side` says what a positive amount is. For negative ones it is set in the reading, which is not asked again."""
    meanings = {RECEIVABLE: "They are owed to you, or are yours", PAYABLE: "You owe them"}
    if usual > 0:
        choices = [choice(meaning, side=side) for side, meaning in meanings.items()]
    else:
        choices = [choice(meanings[side], Setting("side", _OTHER[side])) for side in (PAYABLE, RECEIVABLE)]
    return question(f"Every amount is {'positive' if usual > 0 else 'negative'}. Whose are they?", choices)


def _usual_sign(documents: Iterable[Document], *, reducing: bool = False) -> int:
    """Return the sign that most invoices are written with, or else most of the rows that reduce them."""
    amounts = [each.written for each in documents if each.is_in_books and each.written and each.reduces == reducing]
    amounts = amounts or [Decimal(1)]
    more_positive = sum(1 if each > 0 else -1 for each in amounts)
    return 1 if more_positive > 0 or (not more_positive and sum(amounts) >= 0) else -1


def _give_signs(documents: Sequence[Document], sign: int) -> None:
    """Give the invoices `sign`, and each type that reduces them the sign that makes it go the other way."""
    invoices = [each for each in documents if not each.reduces and not each.invoice]
    opposite = -sign * _usual_sign(invoices)
    by_kind: defaultdict[str, list[Document]] = defaultdict(list)
    for each in documents:
        each.sign = sign
        if each.reduces:
            by_kind[each.kind.kind].append(each)
    for own in by_kind.values():
        usual = _usual_sign(own, reducing=True)
        # A mixed list gives its payments and credit notes either sign already.
        is_signed = len({each.written > 0 for each in own}) > 1 and len({each.written > 0 for each in invoices}) > 1
        for each in own:
            if each.invoice and is_signed:
                each.sign = -1 if each.written * each.invoice.written * sign > 0 else 1
            elif not is_signed:
                each.sign = opposite * usual
