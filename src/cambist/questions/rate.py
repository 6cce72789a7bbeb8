"""`fx_rate`, `get_price` and `convert`: one rate, shown three ways."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from cambist.calc.rates import exact_rate, settle, shown_rate
from cambist.calc.rounding import to_places
from cambist.model.answers import Conversion, Price, Rate
from cambist.model.assets import Asset
from cambist.model.formatting import format_decimal
from cambist.model.legs import Notice, oldest
from cambist.model.observations import Quote
from cambist.pricing.results import PricedRoute
from cambist.questions.common.question import Question, price
from cambist.questions.common.services import Services


async def answer_rate(services: Services, question: Question) -> Rate:
    """What one of the base is worth."""
    return Rate(**_rate_fields(services, question, await price(services, question)))


async def answer_price(services: Services, question: Question) -> Price:
    """The rate, with the market figures that came with a live price."""
    found = await price(services, question)
    fields = _rate_fields(services, question, found)
    for leg, quote in found.live:
        if question.base.is_coin and found.legs[:1] == (leg,):
            fields |= market_figures(quote, exact_rate(found.legs[1:]), question.quote)
            if quote.change_24h_pct is not None:
                fields["change_unit"] = leg.quote
            if quote.volume_24h is not None:
                fields["volume_unit"] = leg.base if quote.volume_in_coins else question.quote.code
    return Price(**fields)


async def answer_conversion(services: Services, question: Question, amount: Decimal) -> Conversion:
    """What an amount is worth, rounded once."""
    found = await price(services, question)
    result, unrounded = settle(Fraction(amount) * exact_rate(found.legs), question.quote.minor_units)
    if unrounded is not None:
        notice = Notice("rounded", f"Before rounding, the result is {format_decimal(unrounded)} {question.quote.code}.")
        found = replace(found, notices=(*found.notices, notice))
    return Conversion(amount=amount, result=result, unrounded=unrounded, **_rate_fields(services, question, found))


def market_figures(quote: Quote, onward: Fraction, unit: Asset) -> dict[str, Decimal | None]:
    """A quote's figures, with its sums of money carried at `onward` into `unit`."""

    def carried(money: Decimal | None) -> Decimal | None:
        return None if money is None else to_places(Fraction(money) * onward, unit.minor_units)

    return {
        "change_24h_pct": quote.change_24h_pct,
        "volume_24h": quote.volume_24h if quote.volume_in_coins else carried(quote.volume_24h),
        "market_cap": carried(quote.market_cap),
    }


def _rate_fields(services: Services, question: Question, found: PricedRoute) -> dict[str, Any]:
    legs = found.legs
    return {
        "base": question.base.code,
        "quote": question.quote.code,
        "rate": shown_rate(legs),
        "on": str(question.moment),
        "timezone": question.timezone,
        "as_of": oldest(legs) or question.moment.day,
        "stale": found.stale,
        "provisional": found.provisional,
        "legs": legs,
        "warnings": services.warnings((*question.notices, *found.notices, *question.caveats(legs))),
        "credits": question.credits(legs),
        **question.coin_names(),
    }
