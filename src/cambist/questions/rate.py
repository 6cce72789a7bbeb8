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
from cambist.pricing.results import NoAnswer, PricedRoute
from cambist.questions.common.caveats import caveats
from cambist.questions.common.question import Question
from cambist.questions.common.services import Services
from cambist.routing.plan import plan


async def answer_rate(services: Services, question: Question) -> Rate:
    return Rate(**_rate_fields(services, question, await find(question)))


async def answer_price(services: Services, question: Question) -> Price:
    finding = await find(question)
    fields = _rate_fields(services, question, finding)
    for leg, quote in finding.live:
        if question.base.is_coin and finding.legs[:1] == (leg,):
            fields |= market_figures(quote, exact_rate(finding.legs[1:]), question.quote)
            if quote.change_24h_pct is not None:
                fields["change_unit"] = leg.quote
            if quote.volume_24h is not None:
                fields["volume_unit"] = leg.base if quote.volume_in_coins else question.quote.code
    return Price(**fields)


async def answer_conversion(services: Services, question: Question, amount: Decimal) -> Conversion:
    finding = await find(question)
    result, unrounded = settle(Fraction(amount) * exact_rate(finding.legs), question.quote.minor_units)
    if unrounded is not None:
        notice = Notice("rounded", f"Before rounding, the result is {format_decimal(unrounded)} {question.quote.code}.")
        finding = replace(finding, notices=(*finding.notices, notice))
    return Conversion(amount=amount, result=result, unrounded=unrounded, **_rate_fields(services, question, finding))


async def find(question: Question) -> PricedRoute:
    try:
        return await question.walk.follow(plan(question.base, question.quote, question.moment.day, question.order))
    except NoAnswer as failure:
        raise failure.as_error() from None


def market_figures(quote: Quote, onward: Fraction, unit: Asset) -> dict[str, Decimal | None]:
    """A quote's figures, with its sums of money carried at `onward` into `unit`."""

    def carried(money: Decimal | None) -> Decimal | None:
        return None if money is None else to_places(Fraction(money) * onward, unit.minor_units)

    return {
        "change_24h_pct": quote.change_24h_pct,
        "volume_24h": quote.volume_24h if quote.volume_in_coins else carried(quote.volume_24h),
        "market_cap": carried(quote.market_cap),
    }


def _rate_fields(services: Services, question: Question, finding: PricedRoute) -> dict[str, Any]:
    legs = finding.legs
    return {
        "base": question.base.code,
        "quote": question.quote.code,
        "rate": shown_rate(legs),
        "on": str(question.moment),
        "timezone": question.timezone,
        "as_of": oldest(legs) or question.moment.day,
        "stale": finding.stale,
        "provisional": finding.provisional,
        "legs": legs,
        "warnings": services.warnings((*question.notices, *finding.notices, *caveats(question, legs))),
        "credits": question.credits(legs),
        **question.coin_names(),
    }
