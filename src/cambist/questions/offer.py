"""The offer in `compare_rates`: which side the user is on, and what the offered rate costs them."""

from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from cambist.calc.offers import PLAUSIBLE, looks_inverted, looks_inverted_per_hundred, looks_per_hundred, ratio_apart
from cambist.calc.rounding import percent, to_places, to_significant
from cambist.model.arguments import argument
from cambist.model.assets import Asset
from cambist.model.comparison import BUY, SELL, Offer
from cambist.model.errors import InvalidArgument, quoted
from cambist.model.formatting import format_decimal
from cambist.model.legs import Notice

# A rate moves by tenths of a percent between its fixing and the counter. No dealer gives away more than that.
_CLEAR_GAIN_PCT = Decimal("0.5")


@dataclass(frozen=True)
class Deal:
    """What the user says of an exchange. Each part may be left out."""

    offered: Decimal | None
    amount: Decimal | None
    stated_side: str | None

    @classmethod
    def read(cls, offered: Decimal | None, amount: Decimal | None, side: str | None) -> "Deal":
        """Check the arguments, before any source is asked."""
        if offered is not None and offered <= 0:
            raise InvalidArgument("offered must be above zero. Pass the units of quote for one of base.")
        word = (side or "").strip().lower()
        if word not in ("", SELL, BUY):
            raise InvalidArgument(
                f"side {quoted(str(side))} is unknown. Pass {argument('side', SELL)} if you hand over base, "
                f"or {argument('side', BUY)} if you get it."
            )
        return cls(offered, amount, word or None)

    @property
    def side(self) -> str:
        """Whether the user sells or buys the base."""
        return self.stated_side or SELL


def judge_offer(deal: Deal, base: Asset, quote: Asset, reference: Fraction) -> tuple[Offer | None, list[Notice]]:
    """The offer's cost and its warnings. Raises `InvalidArgument` for one that seems to be in other units."""
    if deal.offered is None:
        return None, []
    _check_units(deal.offered, deal.side, base.code, quote.code, reference)
    rate = Fraction(deal.offered)
    loss = rate - reference if deal.side == BUY else reference - rate
    offer = Offer(offered=deal.offered, loss_pct=percent(loss, reference))
    if deal.amount is not None:
        total, cost = (to_places(Fraction(deal.amount) * each, quote.minor_units) for each in (rate, loss))
        offer = replace(offer, cost=cost, paid=total) if deal.side == BUY else replace(offer, cost=cost, received=total)

    notices = []
    if ratio_apart(rate, reference) > PLAUSIBLE:
        notices.append(Notice("implausible_offer", "The offer is over 25% from the reference. Check its units."))
    if deal.stated_side is None and offer.loss_pct < -_CLEAR_GAIN_PCT:
        notices.append(_other_reading(offer, base.code, quote.code))
    return offer, notices


def _other_reading(offer: Offer, base: str, quote: str) -> Notice:
    cost = "" if offer.cost is None else f", a loss of {offer.cost.copy_abs():f} {quote}"
    return Notice(
        "side_assumed",
        f"This takes you to be selling {base}, but a dealer seldom beats the reference. If you are buying {base}, "
        f"the offer is {offer.loss_pct.copy_abs():f}% worse{cost}: pass {argument('side', BUY)}.",
    )


def _check_units(offered: Decimal, side: str, base: str, quote: str, reference: Fraction) -> None:
    rate, shown = Fraction(offered), format_decimal(offered)
    per_unit = argument("offered", format_decimal(to_significant(rate / 100, len(offered.as_tuple().digits))))
    swap = f"swap base and quote and pass {argument('side', SELL if side == BUY else BUY)}"
    usual = f"the reference is {format_decimal(to_significant(reference))} {quote} for one {base}"

    def inverse(units: int) -> str:
        return argument("offered", format_decimal(to_significant(units / rate)))

    if looks_inverted_per_hundred(rate, reference):
        raise InvalidArgument(
            f"offered {shown} looks inverted and per 100, as {base} for 100 {quote}: {usual}. "
            f"Pass {inverse(100)}, or {swap} with {per_unit}."
        )
    if looks_per_hundred(rate, reference):
        raise InvalidArgument(f"offered {shown} looks like {quote} for 100 {base}. Pass {per_unit}.")
    if looks_inverted(rate, reference):
        raise InvalidArgument(
            f"offered {shown} looks like {base} for one {quote}: {usual}. Pass {inverse(1)}, or {swap}."
        )
