"""`compare_rates`: every source's figure side by side, and what an offered rate costs."""

import asyncio
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from cambist.calc.offers import PLAUSIBLE, deviations, looks_inverted, looks_per_hundred, ratio_apart
from cambist.calc.rates import exact_rate, shown_rate
from cambist.calc.rounding import percent, to_places, to_significant
from cambist.model.comparison import Comparison, MissingRate, Offer, SourceRate
from cambist.model.errors import InvalidArgument
from cambist.model.formatting import format_decimal
from cambist.model.legs import Leg, Notice, oldest, publishers
from cambist.pricing.results import NoAnswer, PricedRoute, Result
from cambist.pricing.soundness import DOUBTS
from cambist.questions.common.question import Question, price, try_pricing
from cambist.questions.common.services import Services
from cambist.routing.comparable import comparable_sources

# Fixings made hours apart differ by tenths of a percent; exchanges on a calm day by less than one.
_OUTLIER_FOR_CURRENCIES, _OUTLIER_FOR_COINS = Fraction(1, 100), Fraction(2, 100)


async def answer_comparison(
    services: Services, question: Question, offered: Decimal | None, amount: Decimal | None
) -> Comparison:
    """Ask each source alone, and hold the offer against the usual answer."""
    if offered is not None and offered <= 0:
        raise InvalidArgument("offered must be above zero. Pass the units of quote given for one of base.")
    reference, results = await asyncio.gather(price(services, question), _each_source(services, question))
    found = {name: result for name, result in results.items() if isinstance(result, PricedRoute)}
    leader = next((name for name in found if found[name].legs == reference.legs), None)
    if leader is None:
        leader = publishers(reference.legs)
        found = {leader: reference} | {name: priced for name, priced in found.items() if name != leader}

    rates = _rows(question, found)
    exact = exact_rate(reference.legs)
    spread = deviations([exact_rate(priced.legs) for priced in found.values()])
    notices = [*question.notices, *reference.notices, *question.caveats(reference.legs)]
    notices += [notice for each in found.values() for notice in each.notices if notice.code in DOUBTS]
    notices += [
        Notice("outlier", f"{row.source} is {row.deviation_pct:+f}% from the median.") for row in rates if row.outlier
    ]
    if offered is not None and ratio_apart(Fraction(offered), exact) > PLAUSIBLE:
        notices.append(Notice("implausible_offer", "The offer is over 25% from the reference. Check its units."))
    return Comparison(
        base=question.base.code,
        quote=question.quote.code,
        on=str(question.moment),
        timezone=question.timezone,
        reference=shown_rate(reference.legs),
        reference_source=leader,
        as_of=oldest(reference.legs) or question.moment.day,
        stale=reference.stale,
        provisional=reference.provisional,
        spread_pct=percent(max(spread) - min(spread), Fraction(1)),
        rates=rates,
        missing=tuple(
            MissingRate(source=name, code=result.as_error().code, reason=str(result))
            for name, result in results.items()
            if isinstance(result, NoAnswer) and name not in found
        ),
        amount=amount,
        result=None if amount is None else to_places(Fraction(amount) * exact, question.quote.minor_units),
        offer=None if offered is None else _offer(question, offered, amount, exact),
        warnings=services.warnings(notices),
        credits=question.credits(leg for row in rates for leg in row.legs),
    )


async def _each_source(services: Services, question: Question) -> dict[str, Result]:
    orders = comparable_sources(question.base, question.quote, question.moment.day, question.order)
    results = await asyncio.gather(*(try_pricing(services, replace(question, order=own)) for own in orders.values()))
    return dict(zip(orders, results, strict=True))


def _rows(question: Question, found: dict[str, PricedRoute]) -> tuple[SourceRate, ...]:
    limit = _OUTLIER_FOR_COINS if question.has_coin else _OUTLIER_FOR_CURRENCIES
    distances = deviations([exact_rate(priced.legs) for priced in found.values()])
    return tuple(
        SourceRate(
            source=name,
            rate=shown_rate(priced.legs),
            kind=next((leg.kind for leg in _own(priced.legs, name)), "fixed"),
            as_of=oldest(_own(priced.legs, name)) or question.moment.day,
            stale=priced.stale,
            provisional=priced.provisional,
            deviation_pct=percent(distance, Fraction(1)),
            # Of two that disagree, nobody can say which is wrong.
            outlier=len(found) > 2 and abs(distance) > limit,
            legs=priced.legs,
        )
        for (name, priced), distance in zip(found.items(), distances, strict=True)
    )


def _own(legs: tuple[Leg, ...], name: str) -> list[Leg]:
    """A coin's row shows its source's time, not that of the fixing that all rows share."""
    return [leg for leg in legs if leg.source in name.split("+")]


def _offer(question: Question, offered: Decimal, amount: Decimal | None, reference: Fraction) -> Offer:
    rate = Fraction(offered)
    base, quote = question.base.code, question.quote.code
    if looks_per_hundred(rate, reference):
        per_unit = format_decimal(to_significant(rate / 100, len(offered.as_tuple().digits)))
        raise InvalidArgument(
            f"offered {format_decimal(offered)} looks like {quote} for 100 {base}. Pass offered={per_unit}."
        )
    if looks_inverted(rate, reference):
        raise InvalidArgument(
            f"offered {format_decimal(offered)} looks like {base} for one {quote}: the reference is "
            f"{format_decimal(to_significant(reference))} {quote} for one {base}. Pass offered="
            f"{format_decimal(to_significant(1 / rate))}, or swap base and quote if you hand over {quote}."
        )
    offer = Offer(offered=offered, loss_pct=percent(reference - rate, reference))
    if amount is None:
        return offer
    places, handed_over = question.quote.minor_units, Fraction(amount)
    cost = to_places(handed_over * (reference - rate), places)
    return replace(offer, received=to_places(handed_over * rate, places), cost=cost)
