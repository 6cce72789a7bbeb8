"""The one way from pairs and moments to their rates under a convention."""

from collections import defaultdict, deque
from collections.abc import AsyncIterator, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from cambist.catalog.methods import Figure
from cambist.fairness.priority import give_way
from cambist.model.arguments import argument
from cambist.model.errors import CambistError, InvalidArgument
from cambist.model.legs import Leg, Notice
from cambist.model.moments import Moment
from cambist.model.progress import ProgressTracker
from cambist.model.spans import ONE_DAY
from cambist.pricing.requests.fetcher import Fetching
from cambist.pricing.requests.together import all_of
from cambist.pricing.results import NoAnswer, Result
from cambist.routing.source_order import SourceOrder
from cambist.valuation.appraisal.by_period import by_period
from cambist.valuation.appraisal.by_rule import ByRule
from cambist.valuation.appraisal.convention import Convention
from cambist.valuation.appraisal.found_rate import FoundRate, RateOrError, RateQuery
from cambist.valuation.appraisal.given_rates import GivenRates
from cambist.valuation.caveats import caveat_grounds, caveats
from cambist.valuation.question import load_source_order
from cambist.valuation.series import SeriesRequest
from cambist.valuation.services import Services, credits_of

# These point to another source or a fresher rate, which a rule does not allow.
_NOT_UNDER_A_RULE = ("daily_fixing", "not_central_parity")
_FROM_SERIES = (Figure.FIRST, Figure.LAST, Figure.MEAN)
_RATES_BETWEEN_PAUSES = 200


class Appraiser:
    """Gives rates under one convention, and gathers the caveats and credits of all that it has given."""

    def __init__(
        self,
        services: Services,
        convention: Convention,
        past: SourceOrder,
        live: SourceOrder,
        fetching: Fetching,
        given: GivenRates | None = None,
    ) -> None:
        self.convention = convention
        self.given = given if convention.given else None
        self._caveats: dict[Notice, None] = {}
        self._services, self._past, self._live, self._fetching = services, past, live, fetching
        self._used: set[str] = set()
        self._grounds: set[Hashable] = set()
        rule = convention.rule
        self._by_rule = ByRule(services, rule, past.currency[0], fetching, self._spot) if rule else None

    @classmethod
    async def using(
        cls,
        services: Services,
        convention: Convention,
        source: str | None,
        tracker: ProgressTracker,
        deadline: float | None = None,
        given: GivenRates | None = None,
    ) -> "Appraiser":
        """An appraiser that asks the sources which `source` names, or else the usual ones, after `given`."""
        past, live = [await load_source_order(services, source, live=live) for live in (False, True)]
        if rule := convention.rule:
            if past.currency_binding:
                raise InvalidArgument(
                    f"{argument('rule', rule.name)} chooses its own publisher, so "
                    f"{argument('source', past.currency_binding)} cannot. Pass only one of them."
                )
            past = replace(past, currency=(await load_source_order(services, rule.source, live=False)).currency)
        return cls(services, convention, past, live, Fetching(tracker, deadline), given)

    @property
    def caveats(self) -> list[Notice]:
        """The warnings that hold for all the rates given so far, and those about the caller's own."""
        return [*self._caveats, *(self.given.notices() if self.given else ())]

    @property
    def sources(self) -> tuple[str, ...]:
        """The sources of the rates given so far."""
        return tuple(sorted(self._used))

    @property
    def credits(self) -> tuple[str, ...] | None:
        """The credit lines that those sources require."""
        return credits_of(s for s in (*self._past.coin, *self._live.coin, *self._past.currency) if s.name in self._used)

    def keep_to(self, convention: Convention) -> None:
        """From now on, give rates under the same convention as it is narrowed by `Convention.for_days`."""
        self.convention = convention
        if self._by_rule and convention.rule:
            self._by_rule = replace(self._by_rule, rule=convention.rule)

    async def appraise(
        self, queries: Sequence[RateQuery], timezone: str | None = None
    ) -> AsyncIterator[tuple[int, RateOrError]]:
        """Yield each query's index and rate, in any order. For a period's rate, a coin's days end in `timezone`."""
        if self._by_rule:
            self._by_rule.check(queries)
        taken = queries
        if self.convention.method.figure is not Figure.OWN:
            taken = [query._replace(moment=self._moment_taken(query.moment)) for query in queries]
        if self.given:
            for index, rate in enumerate(await self.given.rates(taken, partial(self._at_market, timezone=timezone))):
                yield index, self._finished(queries[index], taken[index].moment, rate)
        else:
            async for index, rate in self._at_market(taken, timezone):
                yield index, self._finished(queries[index], taken[index].moment, rate)

    async def _at_market(
        self, queries: Sequence[RateQuery], timezone: str | None
    ) -> AsyncIterator[tuple[int, RateOrError]]:
        together, in_turn = self._groups(queries)
        self._live = self._live_order(queries[indexes[0]] for indexes in (*together, *in_turn))

        async def of_pair(indexes: list[int]) -> Iterator[tuple[int, RateOrError]]:
            return zip(indexes, await self._rates([queries[index] for index in indexes], timezone), strict=True)

        for groups in (together, *([indexes] for indexes in in_turn)):
            # In the order of the pairs, so that the caveats' order does not depend on which reply came first.
            appraised = deque(await all_of(map(of_pair, groups)))
            while appraised:
                for number, each in enumerate(appraised.popleft(), 1):  # which frees a pair's legs when it is done
                    yield each
                    if not number % _RATES_BETWEEN_PAUSES:
                        await give_way()

    def _groups(self, queries: Sequence[RateQuery]) -> tuple[list[list[int]], list[list[int]]]:
        """The indexes by pair: those to ask for together, and those to ask in turn.

        Together, pairs share requests, keep a quota busy, and show at once how many requests the whole will take.
        Only the series of coins go in turn, as each would book its source's quota without regard to the others.
        """
        takes_series = self.convention.method.figure in _FROM_SERIES
        now = self._services.clock()
        together: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        in_turn: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for index, (asset, quote, moment, _) in enumerate(queries):
            is_coins_series = takes_series and (asset.is_coin or quote.is_coin) and not moment.needs_live_price(now)
            (in_turn if is_coins_series else together)[asset.id, quote.id].append(index)
        return list(together.values()), list(in_turn.values())

    def _moment_taken(self, moment: Moment) -> Moment:
        figure = self.convention.method.figure
        if figure is Figure.CLOSE and moment.is_now:
            return moment
        day = moment.day - ONE_DAY if figure is Figure.DAY_BEFORE else moment.day
        return replace(moment, day=day, instant=None, is_now=False)

    def _live_order(self, queries: Iterable[RateQuery]) -> SourceOrder:
        """Order the live sources.

        For several coins, sources that take a batch go first, so that the prices are of one moment.
        """
        coins = {asset for query in queries for asset in (query.asset, query.quote) if asset.is_coin}
        if len(coins) < 2 or self._live.coin_binding or self._services.source_orders.configured:
            return self._live
        return replace(self._live, coin=tuple(sorted(self._live.coin, key=lambda source: source.batch_size == 1)))

    async def _rates(self, queries: Sequence[RateQuery], timezone: str | None) -> Iterable[RateOrError]:
        """The rates of queries that share a pair."""
        method = self.convention.method
        if self._by_rule:
            return await self._by_rule.rates(queries)
        if method.figure in _FROM_SERIES:
            request = SeriesRequest(
                self._services, queries[0].asset, queries[0].quote, self._past, self._fetching.tracker
            )
            return await by_period(request, method, [query.moment for query in queries], timezone)
        results = await self._spot(queries)

        def as_rate(query: RateQuery, result: Result) -> RateOrError:
            if isinstance(result, NoAnswer):
                return result.as_error()
            if method.figure is Figure.DAY_BEFORE:
                result = replace(result, notices=tuple(each for each in result.notices if each.code != "closed_day"))
            return FoundRate.of(result, query.moment.day)

        return map(as_rate, queries, results)

    async def _spot(self, queries: Sequence[RateQuery]) -> list[Result]:
        """Price queries that share a pair at their own moments, as a plain `convert` does."""
        pricer, now = self._services.pricer, self._services.clock()
        is_live = [query.moment.needs_live_price(now) for query in queries]
        results: dict[int, Result] = {}
        for live, order in ((True, self._live), (False, self._past)):
            if indexes := [index for index, own in enumerate(is_live) if own == live]:
                moments = [queries[index].moment for index in indexes]
                fetching = replace(self._fetching, deadline=pricer.deadline(moments[0])) if live else self._fetching
                found = await pricer.price(queries[0].asset, queries[0].quote, moments, order, fetching)
                results.update(zip(indexes, found, strict=True))
        return [results[index] for index in range(len(queries))]

    def _finished(self, query: RateQuery, taken: Moment, rate: RateOrError) -> RateOrError:
        """Put the rate of the moment `taken` in the query's units, note its sources and caveats, and round it."""
        if isinstance(rate, CambistError):
            return rate
        rate = rate.in_units_of(query)
        for legs in rate.averaged or (rate.legs,):
            if (grounds := caveat_grounds(query.asset, query.quote, taken, legs)) not in self._grounds:
                self._grounds.add(grounds)
                self._note(query, taken, legs)
        if rate.averaged:
            self._used.update(leg.source for leg in rate.legs if leg.kind != "average")
        return self.convention.rounded(rate, query.asset, query.quote)

    def _note(self, query: RateQuery, taken: Moment, legs: Sequence[Leg]) -> None:
        """Keep the sources and the caveats of some legs."""
        self._used.update(leg.source for leg in legs if leg.kind != "average")
        for notice in caveats(query.asset, query.quote, taken, legs, self._past):
            if not (self._by_rule and notice.code in _NOT_UNDER_A_RULE):
                self._caveats[notice] = None
