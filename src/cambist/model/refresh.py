"""The answer of `cambist refresh`."""

import datetime as dt
from dataclasses import dataclass
from decimal import Decimal

from cambist.model.answers import Answer
from cambist.model.history import Gap


@dataclass(frozen=True, kw_only=True)
class RateChange:
    """A day whose rate is no longer what it was."""

    date: dt.date
    old_rate: Decimal
    old_source: str
    rate: Decimal
    source: str

    def __str__(self) -> str:
        return f"{self.date}: {self.old_rate:f} ({self.old_source}) is now {self.rate:f} ({self.source})"


@dataclass(frozen=True, kw_only=True)
class RefreshedPair:
    """What a refresh did to one pair."""

    pair: str
    days: int
    """How many days were fetched again."""
    changes: tuple[RateChange, ...]
    kept: tuple[Gap, ...]
    """The days that got no new figure, and are as they were."""

    def __str__(self) -> str:
        kept = (f"{gap.first} to {gap.last} are as they were: {gap.reason}" for gap in self.kept)
        heading = f"{self.pair}: {len(self.changes)} of {self.days} days changed"
        return "\n  ".join([heading, *map(str, self.changes), *kept])


@dataclass(frozen=True, kw_only=True)
class Refreshed(Answer):
    """What `cambist refresh` changed."""

    start: dt.date
    end: dt.date
    complete: bool
    """False where a source failed, so that another run may change more."""
    replaced: int
    """How many published figures were replaced, those of hours and minutes included."""
    pairs: tuple[RefreshedPair, ...]

    def __str__(self) -> str:
        done = "Refreshed" if self.complete else "Partial: refreshed"
        return "\n".join([f"{done} from {self.start} to {self.end}", *map(str, self.pairs)])

    def _facts(self) -> list[str]:
        return [f"Stored figures replaced, with those of hours and minutes: {self.replaced}."]
