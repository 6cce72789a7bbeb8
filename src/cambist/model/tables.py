"""A company's own rate table, as it is listed."""

from dataclasses import dataclass
from datetime import date

from cambist.model.formatting import counted


@dataclass(frozen=True, kw_only=True)
class RateTable:
    """The name, age limit and extent of a rate table that the user imported."""

    name: str
    max_age: int
    """A rate holds until the pair's next one, but for at most so many days after its own."""
    pairs: tuple[str, ...]
    rates: int
    first: date
    last: date

    @property
    def coverage(self) -> str:
        """The table's pairs, days and age limit, in words."""
        pairs = ", ".join(self.pairs[:12])
        if len(self.pairs) > 12:
            pairs += f" and {len(self.pairs) - 12} more pairs"
        span = f"from {self.first} to {self.last}, each" if self.rates > 1 else f"on {self.first},"
        return f"{counted(self.rates, 'rate')} of {pairs} {span} good for up to {counted(self.max_age, 'day')}"

    def __str__(self) -> str:
        return f"table:{self.name}: {self.coverage}"
