"""A company's own rate table: its rows, and how it is listed."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from cambist.model.formatting import counted

DEFAULT_MAX_AGE = 31


@dataclass(frozen=True, slots=True)
class TableRate:
    """A row of a table: from `day` on, one `base` costs `rate` of `quote`."""

    day: date
    base: str
    quote: str
    rate: Decimal
    valid_to: date | None = None
    """The row's own last day, if it has one: its expiry date, or the end of its month or other period."""

    def last_day(self, max_age: int) -> date:
        """Return the last day on which the row holds in a table of this age limit, unless a later row replaces it."""
        return self.valid_to or date.fromordinal(min(self.day.toordinal() + max_age, date.max.toordinal()))


@dataclass(frozen=True, kw_only=True)
class RateTable:
    """The name, age limit and extent of a rate table that the user imported."""

    name: str
    max_age: int
    """A rate without a last day of its own holds for at most so many days after its first."""
    pairs: tuple[str, ...]
    rates: int
    first: date
    last: date
    """The day from which the newest rate holds."""
    expiring: int = 0
    """How many of the rates have a last day of their own."""
    valid_to: date | None = None
    """The latest of those days."""

    @property
    def coverage(self) -> str:
        """The table's pairs, days and age limit, in words."""
        pairs = ", ".join(self.pairs[:12])
        if len(self.pairs) > 12:
            pairs += f" and {len(self.pairs) - 12} more pairs"
        rates = f"{counted(self.rates, 'rate')} of {pairs}"
        if self.expiring == self.rates:
            return f"{rates} valid from {self.first} to {self.valid_to}"
        span = f"from {self.first} to {self.last}, each" if self.rates > 1 else f"on {self.first},"
        own_end = "until its own last day, or else " if self.expiring else ""
        return f"{rates} {span} good {own_end}for up to {counted(self.max_age, 'day')}"

    def __str__(self) -> str:
        return f"table:{self.name}: {self.coverage}"
