"""The answer of `compare_rates`."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from cambist.model.answers import Answer
from cambist.model.formatting import format_decimal, format_time
from cambist.model.legs import Leg

SELL, BUY = "sell", "buy"


@dataclass(frozen=True, kw_only=True)
class SourceRate:
    """One source's rate in a comparison."""

    source: str
    rate: Decimal
    kind: str
    as_of: date
    stale: bool
    provisional: bool
    deviation_pct: Decimal
    """From the median of all the sources."""
    outlier: bool
    legs: tuple[Leg, ...]

    def __str__(self) -> str:
        flags = {"stale": self.stale, "provisional": self.provisional, "OUTLIER": self.outlier}
        facts = [self.kind, format_time(self.as_of), *(flag for flag, is_set in flags.items() if is_set)]
        return f"{self.source}: {format_decimal(self.rate)} ({', '.join(facts)})"


@dataclass(frozen=True, kw_only=True)
class MissingRate:
    """A source that gave no figure. `code` is `no_rate` or `source_unavailable`."""

    source: str
    code: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Offer:
    """What an offered rate costs against the reference. A loss is positive."""

    offered: Decimal
    fee: Decimal | None = None
    """In the quote. The other figures, but for `offered`, include it."""
    loss_pct: Decimal
    received: Decimal | None = None
    """What a seller of `amount` gets. A buyer has `paid`."""
    paid: Decimal | None = None
    cost: Decimal | None = None


@dataclass(frozen=True, kw_only=True)
class Comparison(Answer):
    """Each source's rate for one pair and moment, with their spread and the cost of an offered rate."""

    base: str
    quote: str
    on: str
    timezone: str
    reference: Decimal
    reference_source: str
    quoted_at: date | None = None
    as_of: date
    stale: bool
    provisional: bool
    spread_pct: Decimal
    rates: tuple[SourceRate, ...]
    missing: tuple[MissingRate, ...]
    amount: Decimal | None = None
    result: Decimal | None = None
    """`amount` at the reference rate."""
    side: str | None = None
    """Whether the offer was read as one to `sell` the base or to `buy` it."""
    offer: Offer | None = None

    def __str__(self) -> str:
        time = self.quoted_at if self.on == "now" and self.quoted_at else self.as_of
        lines = [
            f"1 {self.base} = {format_decimal(self.reference)} {self.quote} @ {format_time(time)}",
            f"Reference: {self.reference_source}. Spread: {format_decimal(self.spread_pct)}%.",
            *map(str, self.rates),
        ]
        if self.amount is not None and self.result is not None:
            lines.append(f"{format_decimal(self.amount)} {self.base} = {format_decimal(self.result)} {self.quote}")
        if self.offer:
            lines += self._verdict(self.offer)
        return "\n".join(lines)

    def _verdict(self, offer: Offer) -> list[str]:
        verdict, outcome = ("worse", "loss") if offer.loss_pct >= 0 else ("better", "gain")
        fee = "" if offer.fee is None else f", with a fee of {offer.fee:f} {self.quote},"
        line = f"The offer of {offer.offered:f}{fee} is {offer.loss_pct.copy_abs():f}% {verdict}"
        if offer.cost is not None:
            total = offer.paid if self.side == BUY else offer.received
            line += f": {total:f} {self.quote}, a {outcome} of {offer.cost.copy_abs():f}"
        return [f"You {self.side} {self.base} and {'pay' if self.side == BUY else 'get'} {self.quote}.", f"{line}."]

    def _facts(self) -> list[str]:
        sources = [f"{rate.source}: {'; '.join(map(str, rate.legs))}." for rate in self.rates]
        return sources + [f"No figure from {each.source}: {each.reason}." for each in self.missing]
