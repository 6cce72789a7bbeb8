"""`top_coins`: the largest coins by market value."""

from decimal import Decimal
from fractions import Fraction
from functools import partial

from cambist.calc.rates import exact_rate
from cambist.calc.rounding import to_significant
from cambist.model.directory import RankedCoin, Ranking
from cambist.model.errors import InvalidArgument, TooLarge
from cambist.model.legs import Notice
from cambist.model.observations import Listing, SoundQuote
from cambist.parse.assets import coin_with_id
from cambist.pricing.quotes import checked_quote
from cambist.pricing.race import Option
from cambist.pricing.results import NoAnswer, attempt, fallback_notices
from cambist.questions.common.question import parse_question, price
from cambist.questions.common.services import Services, credits_of
from cambist.questions.rate import market_figures
from cambist.sources.contract import Directory, LiveSource
from cambist.sources.failures import SourceFailure

MOST_COINS = 50

_Ranked = list[tuple[int, Listing, SoundQuote]]


async def answer_ranking(services: Services, limit: int, quote: str) -> Ranking:
    """The ranking of the first directory that answers, with its prices carried into `quote`."""
    if not isinstance(limit, int) or limit < 1:
        raise InvalidArgument(f"limit must be a whole number from 1 to {MOST_COINS}.")
    if limit > MOST_COINS:
        raise TooLarge(f"limit is over {MOST_COINS}. Ask for fewer coins.")
    question = await parse_question(services, "USD", quote, None, None, None)
    onward = await price(services, question)
    directories, deadline = services.source_orders.directories(), services.deadline(2)

    async def ask(directory: Directory) -> _Ranked:
        return await attempt(directory, _priced(services, directory, limit), deadline)

    services.gateway.warm_up()
    try:
        outcome = await services.pricer.racer.race([Option(d.label, partial(ask, d)) for d in directories])
    except NoAnswer as failure:
        hint = "Add coingecko or coinmarketcap to CAMBIST_SOURCES."
        raise NoAnswer(failure.misses, hint, subject="ranking of coins").as_error() from None

    directory, rate = directories[outcome.index], exact_rate(onward.legs)
    coins = []
    for rank, listing, live in outcome.value:
        coin = coin_with_id(listing.id)
        in_quote = to_significant(Fraction(live.price) * rate) if onward.legs else live.price
        coins.append(
            RankedCoin(
                rank=rank,
                code=listing.code,
                name=listing.name,
                id=coin.id,
                price=Decimal(1) if coin == question.quote else in_quote,
                as_of=live.time,
                **market_figures(live, rate, question.quote),
            )
        )
    notices = [*question.notices, *fallback_notices(outcome.passed, directory.label), *onward.notices]
    if len(coins) < limit:
        notices.append(Notice("incomplete", f"{directory.name} has a current price for {len(coins)} of the {limit}."))
    used = {directory.name, *(leg.source for leg in onward.legs)}
    return Ranking(
        quote=question.quote.code,
        source=directory.name,
        stale=onward.stale,
        coins=tuple(coins),
        legs=onward.legs,
        warnings=services.warnings((*notices, *question.caveats(onward.legs))),
        credits=credits_of(source for source in question.order.coin if source.name in used),
    )


async def _priced(services: Services, directory: Directory, limit: int) -> _Ranked:
    ranked: _Ranked = []
    problem = SourceFailure("sent no prices")
    for place, listing in enumerate((await services.directories.top(directory, limit))[:limit], 1):
        try:
            if listing.quote:
                ranked.append(
                    (listing.rank or place, listing, checked_quote(listing.quote, services.clock(), LiveSource.max_age))
                )
        except SourceFailure as failure:
            problem = failure
    if not ranked:
        raise problem
    return ranked
