"""Whether a list's positive amounts are owed to the company or by it, which decides the sign of every difference."""

from collections.abc import Collection, Iterator

from cambist.model.arguments import argument
from cambist.model.errors import InvalidArgument, quoted
from cambist.model.legs import Notice
from cambist.tabular.invoice_words import PAYABLE
from cambist.tabular.table import Table
from cambist.tabular.vocabulary import IN, OUT

_IS_PAYABLE = {
    **dict.fromkeys(("receivable", "receivables", "应收", "應收"), False),
    **dict.fromkeys(("payable", "payables", "应付", "應付"), True),
}


def is_payable(side: str | None) -> bool | None:
    """Read the argument `side`. None if it was not given."""
    if not (word := (side or "").strip().lower()):
        return None
    if word not in _IS_PAYABLE:
        choices = f"{argument('side', 'receivable')} or {argument('side', 'payable')}"
        raise InvalidArgument(f"side {quoted(word)} is unknown. Pass {choices}, for what a positive amount is.")
    return _IS_PAYABLE[word]


def side_doubts(table: Table, payable: bool | None, signs: Collection[int]) -> Iterator[Notice]:
    """Yield a warning if the gains may be losses. `signs` are those of the amounts as the file has them.

    Ledgers export a list of payables with either sign.
    """
    words = (*map(table.heading, range(table.width)), *(cell for row in table.titles for cell in row))
    if payable is None and IN in signs and (OUT not in signs or any(word in PAYABLE for word in words)):
        yield Notice(
            "side_assumed",
            f"Positive amounts are taken as owed to you. If you owe them, each gain is a loss: pass "
            f"{argument('side', 'payable')}. Otherwise pass {argument('side', 'receivable')}.",
        )
    elif payable and OUT in signs and IN not in signs:
        yield Notice(
            "side_assumed",
            f"Every amount is negative, and so the opposite of a payable. If the minus is what marks a payable, leave "
            f"{argument('side')} out.",
        )
