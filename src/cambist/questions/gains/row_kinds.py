"""Tells from its type and status whether a row is an invoice, a credit note or a payment, and whether it is paid."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cambist.model.errors import FileQuestion
from cambist.model.unclear import choice, question
from cambist.questions.gains import words
from cambist.questions.gains.roles import OLDEST_FIRST, ROW_KINDS, ROW_STATES
from cambist.questions.gains.words import side_in, spoken
from cambist.tabular import vocabulary as terms
from cambist.tabular.amount_column import BLANKS
from cambist.tabular.audit.wording import listed
from cambist.tabular.entries import EntryReader
from cambist.tabular.entry import Entry
from cambist.tabular.formats.sheet import Chunk
from cambist.tabular.reading import NONE, Condition, Setting
from cambist.tabular.selection import RowTest

INVOICE, CREDIT_NOTE, PAYMENT = ROW_KINDS
UNPAID, PAID = ROW_STATES
VOID, PART_PAID, ISSUED = "void", "part paid", "issued"

_STATES = {VOID: words.VOID, PART_PAID: words.PART_PAID, UNPAID: words.UNPAID, PAID: words.PAID_IN_FULL}
"""In the order in which a cell is tried: "not paid" and "part paid" both have the word paid."""
_KINDS = {CREDIT_NOTE: words.IS_CREDIT_NOTE, PAYMENT: words.IS_PAYMENT, INVOICE: words.IS_INVOICE}
_STARTS = {CREDIT_NOTE: words.CREDIT_NOTE_STARTS, PAYMENT: words.PAYMENT_STARTS, INVOICE: words.INVOICE_STARTS}
_MEANINGS = {
    INVOICE: "Invoices",
    CREDIT_NOTE: "Credit notes",
    PAYMENT: "Payments of invoices: of the one that each names, or else of the oldest",
    UNPAID: "Valid, and not paid unless another column says so",
    PAID: "Paid in full",
    "skip": "Not in the books: leave them out",
}
_FEW_VALUES, _MOST_ASKED, _LONGEST_STATUS = 8, 30, 12


class RowKind(NamedTuple):
    """What a row's words say. Each part is empty where they say nothing."""

    kind: str = ""
    side: str = ""
    state: str = ""


class RowKinds:
    """Reads the columns of type and status, and gathers the values that neither we nor the reading know."""

    def __init__(self, reader: EntryReader) -> None:
        self._table, layout = reader.table, reader.layout
        self._layout, name = layout, layout.reading.get("type")
        self._type = self._table.column(name, "type") if name and name.lower() != NONE else None
        if self._type in layout.rules.direction_columns:
            self._type = None  # The caller has given these rows their signs.
        rules = layout.reading.of(*ROW_KINDS, *ROW_STATES)
        self._rules = [(each.role, RowTest(self._table, each.conditions, "reading")) for each in rules]
        taken = {*layout.ignored, *reader.extra.columns.values(), *layout.amounts, self._type}
        self._statuses = [n for n in range(self._table.width) if n not in taken and self._has_statuses(n)]
        self._chosen = set(reader.selection.columns)
        is_list = not self._table.sheet.format and layout.balance is None and not layout.has_sides
        notes = (n for n in range(self._table.width) if is_list and self._table.heading(n) in terms.NOTE)
        self._remarks = [n for n in notes if n not in taken | self._chosen]
        tells_payments = reader.extra.columns.keys() & {"settled", "open", "paid", "received"}
        self._remarked = (VOID,) if tells_payments else (VOID, PAID)
        """The states that are asked about where only a remark has them."""
        # Without types, only a row's number or its description can show that it is a credit note.
        texts = (n for n in range(self._table.width) if n not in taken and self._type is None)
        self._described = [
            n for n in texts if self._table.heading(n) in terms.NOTE or self._table.heading(n) in words.NUMBER
        ]
        self._starts: dict[tuple[int, str], str] = {}
        """How those cells begin, and the kind that this suggests."""
        parties = (n for n in range(self._table.width) if n not in taken and spoken(self._table, n) in words.PARTY)
        self._parties = {n: side for n in parties if (side := side_in(spoken(self._table, n)))}
        if len(set(self._parties.values())) == 1:
            self._parties = {}  # Only beside a column of suppliers does one of customers tell a row's side.
        self._unknown: dict[int, dict[str, None]] = {}

    def of(self, entries: Sequence[Entry], wanted: Sequence[int]) -> dict[int, RowKind]:
        """Return the kind of each of a chunk's entries at the `wanted` indexes."""
        chunk = Chunk.of_rows(entries[0].number, [each.cells for each in entries])
        ruled = [(role, test.passing(chunk)) for role, test in self._rules]
        _, moved = self._layout.rules.statuses(chunk)
        stated = {index: [role for role, passing in ruled if index in passing] for index in wanted}
        return {index: self._kind(entries[index].cells, stated[index], counts=index in moved) for index in wanted}

    def questions(self, *, has_own_signs: bool) -> Iterator[FileQuestion]:
        """Ask about each unknown status, and about each unknown type unless the amounts have signs of their own."""
        # "Payment" may also begin an invoice's terms, or a row of a statement.
        is_statement = self._table.sheet.format or self._layout.balance is not None
        of_invoices = {column for (column, _), kind in self._starts.items() if kind == INVOICE and not is_statement}
        for (column, start), kind in self._starts.items():
            if (kind == CREDIT_NOTE and not has_own_signs) or (kind == PAYMENT and column in of_invoices):
                yield self._ask(column, f"begins with {listed([start])}", f"{start}*", (kind, INVOICE))
        for column, values in self._unknown.items():
            roles = (*(ROW_KINDS if column == self._type else ROW_STATES), "skip")
            for value in values:
                if column != self._type or not has_own_signs or value in words.MAYBE_NO_DEBT:
                    yield self._ask(column, f"is {listed([value])}", value, roles)

    def _ask(self, column: int, said: str, value: str, roles: Sequence[str]) -> FileQuestion:
        table = self._table
        test = (Condition.one_of(table.as_argument(column), [value]),)
        choices = (
            choice(_MEANINGS[role], Setting(role, conditions=test), OLDEST_FIRST if role == PAYMENT else "")
            for role in roles
        )
        return question(f"What are the rows where {table.names([column])} {said}?", choices, table.name(column))

    def _has_statuses(self, column: int) -> bool:
        heading, values = spoken(self._table, column), self._table.distinct(column)
        if self._table.sheet.format or heading in terms.NOTE or heading in words.PARTY or heading in words.ACCOUNT:
            return False
        if all(value in words.YES or value in words.NO for value in values):
            return bool(values) and self._flag(column) in (VOID, PAID, UNPAID)
        is_told = len(values) <= _FEW_VALUES and any(
            len(v.split()) < 3 and _state_of(v) in (VOID, PAID) for v in values
        )
        is_ticked = self._flag(column) and not any(map(str.isalnum, "".join(values))) and not values <= BLANKS
        is_place = all(len(value) == 2 and value.isupper() for value in values) and values != {"OK"}
        is_plain = all(value in terms.DONE and not _state_of(value) for value in values)  # as on a statement
        return is_told or bool(is_ticked) or (heading in words.STATUS and not is_place and not is_plain)

    def _flag(self, column: int) -> str:
        """Return the state that a yes means under a header such as "Paid?" or 是否收款."""
        heading = spoken(self._table, column)
        return _state_of(heading) or (PAID if heading in words.SETTLED else "")

    def _kind(self, cells: Sequence[str], stated: Sequence[str], *, counts: bool) -> RowKind:
        value = "" if self._type is None else cells[self._type].strip()
        kind = next((role for role in stated if role in ROW_KINDS), "") or kind_in(value)
        is_void = value in words.VOID and value not in words.MAYBE_NO_DEBT
        if value and not kind and not is_void and self._type is not None and not counts:
            self._note_unknown(self._type, value)
        for column in () if kind else self._described:
            text = cells[column].strip().casefold()
            for suggested, starts in _STARTS.items():
                if text.startswith(starts):
                    self._starts[column, next(filter(text.startswith, starts))] = suggested
        states = {ISSUED if role == UNPAID else role for role in stated if role in ROW_STATES}
        is_ruled = bool(states) or counts
        for column in self._statuses:
            cell = cells[column].strip()
            state = self._flag(column) if cell in words.YES else ISSUED if cell in words.NO else _state_of(cell)
            # A pending invoice is owed, but a pending payment may not have been made.
            is_open = not state or (kind == PAYMENT and state == ISSUED and cell in terms.NOT_DONE)
            if cell and is_open and not is_ruled and column not in self._chosen:
                self._note_unknown(column, cell)
            states.add(state)
        for column in () if is_ruled or kind == PAYMENT else self._remarks:
            cell = cells[column].strip()
            if len(cell) <= _LONGEST_STATUS and (state := _state_of(cell)) in self._remarked and state not in states:
                self._note_unknown(column, cell)
        if is_void:
            states.add(VOID)
        if counts:
            states.discard(VOID)
        sides = {side for n, side in self._parties.items() if cells[n].strip() not in BLANKS}
        side = side_in(value) or (sides.pop() if len(sides) == 1 else "")
        return RowKind(kind, side, next((each for each in (VOID, PART_PAID, PAID, UNPAID) if each in states), ""))

    def _note_unknown(self, column: int, value: str) -> None:
        if len(values := self._unknown.setdefault(column, {})) < _MOST_ASKED:
            values[value] = None


@lru_cache(1024)
def _state_of(cell: str) -> str:
    return ISSUED if cell in words.ISSUED else next((state for state, names in _STATES.items() if cell in names), "")


@lru_cache(1024)
def kind_in(cell: str) -> str:
    """Return the kind of row that a type names, or an empty text."""
    return "" if cell in words.MAYBE_NO_DEBT else next((kind for kind, names in _KINDS.items() if cell in names), "")
