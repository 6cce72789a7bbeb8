"""The row type that stands between reading a file and calculating with it."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum, auto

from cambist.model.errors import CambistError
from cambist.parse.dates import WrittenDate
from cambist.parse.labels import is_known
from cambist.tabular.formats.sheet import Chunk, Row


class Status(Enum):
    """What a row turned out to be."""

    TRANSACTION = auto()
    NEUTRAL = auto()
    """Neither income nor expense. It has an amount, which belongs in no total."""
    UNREADABLE = auto()
    """A transaction whose amount, sign or date cannot be read."""
    LEFT_OUT = auto()
    """The file's own total, a remark, a row that moved no money, or one that the caller did not want."""
    BLANK = auto()


@dataclass(slots=True, eq=False)
class DatedAsset:
    """A row's date and asset. Rows that write them alike share one object, so a question prices each only once."""

    asset: str
    """The cell in the asset column."""
    unit: str
    """What is written beside the amount, or else in its header."""
    when: WrittenDate | None = None
    """None where dates are not read, or there is a problem."""
    problem: CambistError | None = None
    skipped: str = ""
    """Why its rows are not wanted, if `where` or `period` drops them."""
    is_outside_period: bool = False
    """Whether `period` alone drops them. Earlier ones still count toward a balance."""
    day: date | None = None
    """The day to which its rows belong in the books. For a time in UTC, it is that of the caller's zone."""


@dataclass(slots=True)
class Entry:
    """One movement of one asset, or a row that has none. Every row gives at least one, so that an output keeps it."""

    number: int
    """From 1, as a spreadsheet shows it."""
    chunk: Chunk
    """The rows among which its own is."""
    amount: Decimal
    """Signed, scaled and after `fee`. Zero where the row has none, or it cannot be read."""
    dated_asset: DatedAsset
    status: Status = Status.TRANSACTION
    reason: str = ""
    """Why it is not an ordinary transaction."""
    fee: Decimal = Decimal(0)
    """The cost that is part of `amount`. Where the entry is only a fee, it is the opposite of `amount`."""
    column: int | None = None
    """The column that it comes from, where a row's movements each have an entry."""

    @property
    def cells(self) -> Row:
        """The cells of its row."""
        return self.chunk.rows[self.number - self.chunk.first]


def is_asset_name(label: str) -> bool:
    """Tell whether a label is a known name or has a ticker's form. Any other cell may be private, and is not shown."""
    return bool(re.fullmatch(r"(?=.*[A-Za-z])[A-Za-z0-9.]{1,6}|(?=.*[A-Z])[A-Z0-9.-]{1,14}", label)) or is_known(label)
