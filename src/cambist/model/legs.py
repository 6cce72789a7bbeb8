"""The published figures behind an answer, and what is worth knowing about them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal

from cambist.model.formatting import format_decimal, format_time
from cambist.model.moments import day_start
from cambist.model.values import value_class

GIVEN = "given"
"""The kind, and the source, of a leg that the caller gave."""


@dataclass(frozen=True, slots=True)
class Notice:
    """A warning or a note: `code` is for programs, `message` for people."""

    code: str
    message: str
    is_routine: bool = field(default=False, kw_only=True, repr=False, metadata={"exclude": True})
    """It is true of an ordinary answer and calls for no care, so an answer has it in `notes`, not in `warnings`."""


@value_class
class Leg:
    """One published figure: 1 `base` costs `rate` `quote` at `source`. An answer divides by an `inverted` leg."""

    base: str
    quote: str
    rate: Decimal
    inverted: bool
    source: str
    kind: str
    as_of: date
    published: str | None = None
    """The publisher's own wording, where it quotes per 100 units, or the caller's for a move such as -5%."""
    valid_to: date | None = None
    """The last day of a period's rate, whose first is `as_of`."""

    def flipped(self) -> "Leg":
        """The same published figure, used in the other direction."""
        # By position, as most answers have an inverted leg, and `replace` takes six times as long.
        return Leg(
            self.base,
            self.quote,
            self.rate,
            not self.inverted,
            self.source,
            self.kind,
            self.as_of,
            self.published,
            self.valid_to,
        )

    def __str__(self) -> str:
        figure = self.published or f"{self.base}/{self.quote} {format_decimal(self.rate)}"
        inverted = ", inverted" if self.inverted else ""
        until = f" to {self.valid_to}" if self.valid_to and self.valid_to != self.as_of else ""
        if self.kind == GIVEN:
            return f"{figure} (given by you{inverted})"
        return f"{figure} ({self.source} {self.kind}, {format_time(self.as_of)}{until}{inverted})"


def as_instant(when: date) -> datetime:
    """An instant as it is, or the start of a date in UTC."""
    return when if isinstance(when, datetime) else day_start(when)


def market_legs(legs: Iterable[Leg]) -> list[Leg]:
    """Return the legs that a source published, without those fixed by law, a peg, definition or the caller."""
    return [leg for leg in legs if leg.kind not in ("fixed", GIVEN)]


def oldest(legs: Sequence[Leg]) -> date | None:
    """The time of the oldest market figure. A fixed rate holds all day, so it counts only on its own."""
    if len(legs) == 1:
        return legs[0].as_of
    times = {leg.as_of for leg in market_legs(legs) or legs}
    return times.pop() if len(times) == 1 else min(times, key=_age, default=None)


def quoted_at(legs: Sequence[Leg]) -> date | None:
    """The time of the coin's own price, which a day's fixing beside it does not make older. Of two, the older."""
    return oldest([leg for leg in legs if leg.kind in ("live", "close", "intraday")])


def _age(when: date) -> tuple[datetime, bool]:
    return as_instant(when), isinstance(when, datetime)


def publishers(legs: Iterable[Leg]) -> str:
    """The sources of these legs as one name, such as `coinbase+ecb`."""
    return "+".join({leg.source: None for leg in legs}) or "definition"


def without_detours(legs: Iterable[Leg]) -> tuple[Leg, ...]:
    """Drop each leg that the next one undoes, as in BTC/USDT, USDT/USD, USD/USDT."""
    kept: list[Leg] = []
    for leg in legs:
        if kept and kept[-1].rate == leg.rate and kept[-1] == leg.flipped():
            kept.pop()
        else:
            kept.append(leg)
    return tuple(kept)
