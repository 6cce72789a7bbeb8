"""The rates that a caller gives for one call, joined to the market's for the rest of the way.

They are joined here, above the pricer, which therefore never sees one and can neither store nor book it.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from fractions import Fraction
from math import prod

from cambist.calc.offers import likely_slip
from cambist.calc.rates import shown_rate
from cambist.calc.rounding import EXACT, to_significant
from cambist.model.arguments import argument
from cambist.model.assets import Asset
from cambist.model.errors import CambistError, FutureDate, InvalidArgument, NoRate, SourceUnavailable
from cambist.model.formatting import format_decimal, readable
from cambist.model.legs import GIVEN, Leg, Notice, market_legs, oldest
from cambist.model.moments import Clock, Moment
from cambist.parse.given_rates import UNCHECKED, WrittenRate, unlisted_labels
from cambist.parse.moments import newest_day
from cambist.routing.given import GivenRate, GivenRoutes, Step, Way
from cambist.valuation.appraisal.found_rate import FoundRate, RateOrError, RateQuery
from cambist.valuation.labels import Labels, era_of

Market = Callable[[Sequence[RateQuery]], AsyncIterator[tuple[int, RateOrError]]]
"""Yields each query's index and the market's rate, in any order."""


class GivenRates:
    """One call's `rates`. It prices queries with them, and remembers which were used."""

    def __init__(self, written: Sequence[WrittenRate], labels: Labels, quote: Asset, clock: Clock) -> None:
        self._written, self._labels, self._quote, self._clock = written, labels, quote, clock
        self._routes: dict[date, GivenRoutes] = {}
        """For each era, as a ticker may have meant another coin then."""
        self._used: set[str] = set()
        self._unchecked: list[Notice] = []
        self._is_part = False

    def of_unlisted(self) -> "GivenRates":
        """Return only the rates of coins that the market lacks. What uses them counts as a use of these."""
        labels = unlisted_labels(self._written)
        own = [rate for rate in self._written if not rate.is_move and labels & {rate.base.upper(), rate.quote.upper()}]
        some = GivenRates(own, self._labels, self._quote, self._clock)
        some._used, some._is_part = self._used, True
        return some

    def notices(self) -> Iterator[Notice]:
        """Yield the warnings about the rates themselves. Call it when every query has been priced."""
        yield from self._unchecked
        if not self._is_part and (unused := [str(rate) for rate in self._written if str(rate) not in self._used]):
            yield Notice(
                "rate_unused",
                f"Nothing was priced with {'; '.join(unused)}, so it changes no figure. Check its spelling, "
                f"or give the rate of what you value against {self._quote.code}.",
            )

    async def rates(self, queries: Sequence[RateQuery], market: Market) -> list[RateOrError]:
        """Return each query's rate. Raises if a given rate that is needed looks like a slip of the pen."""
        for era in {era_of(query.moment.day) for query in queries} - self._routes.keys():
            self._routes[era] = GivenRoutes(await self._resolved(era))
        days = {(query.asset, query.quote, query.moment.day) for query in queries}
        known = {each: self._routes[era_of(each[2])].way(*each) for each in days}
        ways = {index: known[query.asset, query.quote, query.moment.day] for index, query in enumerate(queries)}
        await self._check(queries, ways, market)
        rates = await self._follow(queries, ways, market)
        await self._try_detours(queries, rates, market)
        return [rates[index] for index in range(len(queries))]

    async def _resolved(self, era: date) -> list[GivenRate]:
        rates: dict[frozenset[Asset], GivenRate] = {}
        for written in self._written:
            base = await self._labels.asset_named(written.base, era)
            quote = await self._labels.asset_named(written.quote, era) if written.quote else self._quote
            figure = EXACT.add(1, written.figure.scaleb(-2, EXACT)) if written.is_move else written.figure
            rate = GivenRate(base, quote, figure, written.is_move, str(written), written.is_checked)
            said = f"{argument('rates')} has {written}"
            if base == quote:
                raise InvalidArgument(f"{said}, but both sides are {base.code}. Write a pair, such as USD/TWD.")
            if not figure and base != rate.priced:
                raise InvalidArgument(f"{said}, but only a coin can be worthless. Give a rate above zero.")
            if (other := rates.setdefault(frozenset((base, quote)), rate)).text != rate.text:
                raise InvalidArgument(f"{said} and {other.text}. Give a pair once: it serves both directions.")
        return list(rates.values())

    async def _follow(
        self, queries: Sequence[RateQuery], ways: Mapping[int, Way], market: Market
    ) -> dict[int, RateOrError]:
        """The rates of those queries that have a way here."""
        stretches = (
            RateQuery(step.start, step.end, queries[index].moment)
            for index, way in ways.items()
            for step in way.steps
            if not step.given
        )
        found = await self._at_market(list(dict.fromkeys(stretches)), market)
        return {index: _joined(queries[index], way, found) for index, way in ways.items()}

    async def _at_market(self, queries: Sequence[RateQuery], market: Market) -> dict[RateQuery, RateOrError]:
        """A given rate may be a forward, so a query's day may be one for which the market has no rate yet."""
        newest = newest_day(self._clock())
        found: dict[RateQuery, RateOrError] = {
            query: FutureDate(
                f"{query.moment.day} has not begun anywhere, so {query.asset.code}/{query.quote.code} has no market "
                f"rate. Add one to {argument('rates')}, or ask for a past day."
            )
            for query in queries
            if query.moment.day > newest
        }
        begun = [query for query in queries if query not in found]
        return found | {begun[index]: rate async for index, rate in market(begun)}

    async def _try_detours(self, queries: Sequence[RateQuery], rates: dict[int, RateOrError], market: Market) -> None:
        """Where the market has no rate between two currencies, go through a given rate of either."""
        ways = {
            index: way
            for index, query in enumerate(queries)
            if isinstance(rates[index], NoRate | SourceUnavailable)
            and (way := self._routes[era_of(query.moment.day)].detour(query.asset, query.quote))
        }
        followed = await self._follow(queries, ways, market)
        found = {index: rate for index, rate in followed.items() if isinstance(rate, FoundRate)}
        await self._check(queries, {index: ways[index] for index in found}, market)
        for index, rate in found.items():
            pair = f"{queries[index].asset.code}/{queries[index].quote.code}"
            message = f"No source gave {pair}, so it goes through your {ways[index].given[0].text}."
            rates[index] = replace(rate, notices=(Notice("source_skipped", message), *rate.notices))

    async def _check(self, queries: Sequence[RateQuery], ways: Mapping[int, Way], market: Market) -> None:
        """Hold each rate, when it is first needed, against the market's on the first and last day that it serves."""
        served: defaultdict[GivenRate, list[Moment]] = defaultdict(list)
        for index, way in ways.items():
            for rate in way.given:
                if rate.text not in self._used:
                    served[rate].append(queries[index].moment)
        self._used.update(rate.text for rate in served)
        references = {
            rate: [RateQuery(rate.base, rate.quote, self._begun(end(moments, key=_day))) for end in (min, max)]
            for rate, moments in served.items()
            if _can_be_checked(rate)
        }
        wanted = dict.fromkeys(query for own in references.values() for query in own)
        found = await self._at_market(list(wanted), market)
        for rate, own in references.items():
            if known := [each for query in own if isinstance(each := found[query], FoundRate)]:
                _refuse_a_slip(rate, known)
            elif any(isinstance(found[query], SourceUnavailable) for query in own):
                self._unchecked.append(
                    Notice(
                        "rate_unchecked",
                        f"No source could be reached to check {rate.text}. "
                        f"It is taken to mean that 1 {rate.base.code} costs that many {rate.quote.code}.",
                    )
                )

    def _begun(self, moment: Moment) -> Moment:
        today = self._clock().astimezone(moment.zone).date()
        return moment if moment.day <= today else replace(moment, day=today, instant=None, is_now=True)


def _day(moment: Moment) -> date:
    return moment.day


def _can_be_checked(rate: GivenRate) -> bool:
    is_listed = not (rate.base.is_unlisted or rate.quote.is_unlisted)
    return is_listed and rate.is_checked and not rate.is_move and bool(rate.figure)


def _refuse_a_slip(rate: GivenRate, references: Sequence[FoundRate]) -> None:
    """Raise if a rate looks inverted, or out by a power of ten, beside every one of the market's."""
    slips = [likely_slip(Fraction(rate.figure), each.exact, is_coin=bool(rate.priced)) for each in references]
    if not (all(slips) and (slip := slips[-1])):
        return
    base, quote, reference = rate.base.code, rate.quote.code, references[-1]
    figure = format_decimal(rate.figure.scaleb(-slip.power, EXACT))
    meant = f"{quote}/{base}={figure}" if slip.is_inverted else f"{base}/{quote}={figure}"
    raise InvalidArgument(
        f"{argument('rates')} has {rate.text}, but 1 {base} cost {readable(reference.rate)} {quote} on "
        f"{reference.as_of:%Y-%m-%d}. It looks {slip}: did you mean {meant}? "
        f'If it is meant as it stands, write "{rate.text} {UNCHECKED}".'
    )


def _joined(query: RateQuery, way: Way, found: Mapping[RateQuery, RateOrError]) -> RateOrError:
    """The rate of a whole way, from the caller's figures and the market's."""
    day, legs, parts = query.moment.day, list[Leg](), list[FoundRate]()
    for step in way.steps:
        if step.given and step.is_inverted and not step.given.figure:
            return NoRate(f"{step.end.code} is worthless at {step.given.text}, so nothing has a price in it.")
        if step.given:
            legs.append(_leg(step, step.given, day))
        elif isinstance(part := found[RateQuery(step.start, step.end, query.moment)], CambistError):
            return part
        else:
            parts.append(part)
            legs += part.legs
    if parts and not way.given:
        return parts[0]
    unmoved = prod([*(part.exact for part in parts), *(s.factor for s in way.steps if s.given)], start=Fraction(1))
    exact = prod((step.factor for step in way.moves), start=unmoved)
    legs += (_move(step, step.given, query.quote, day) for step in way.moves if step.given)
    # Any other part is fixed by law or by definition.
    main = next((part for part in parts if market_legs(part.legs)), None)
    return FoundRate(
        unrounded=exact,
        rate=to_significant(exact) if legs[1:] else shown_rate(legs),
        as_of=main.as_of if main else oldest(legs) or day,
        legs=tuple(legs),
        notices=tuple(notice for part in parts for notice in part.notices),
        provisional=any(part.provisional for part in parts),
        stale=any(part.stale for part in parts),
        holds=main.holds if main else None,
        averaged=main.averaged if main else (),
        unmoved=unmoved if way.moves else None,
    )


def _leg(step: Step, rate: GivenRate, day: date) -> Leg:
    return Leg(
        base=rate.base.code,
        quote=rate.quote.code,
        rate=rate.figure,
        inverted=step.is_inverted,
        source=GIVEN,
        kind=GIVEN,
        as_of=day,
    )


def _move(step: Step, rate: GivenRate, quote: Asset, day: date) -> Leg:
    """A move is a factor after the published legs, which so stay as their sources have them."""
    return replace(_leg(step, rate, day), base=quote.code, quote=quote.code, published=rate.text)
