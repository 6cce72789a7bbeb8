"""The rate for each of many assets and moments, by one of an accountant's methods."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from cambist.calc.rates import exact_rate, shown_rate
from cambist.calc.rounding import to_significant
from cambist.calc.series import mean
from cambist.model.assets import Asset
from cambist.model.errors import CambistError, InvalidArgument, NoRate, SourceUnavailable, quoted
from cambist.model.legs import Leg, Notice, oldest, publishers
from cambist.model.moments import Moment, Period
from cambist.model.progress import ProgressTracker
from cambist.parse.periods import resolve_period
from cambist.pricing.batch import all_of
from cambist.pricing.fetcher import Fetching
from cambist.pricing.pacing import paced_map
from cambist.pricing.results import NoAnswer, Result
from cambist.questions.common.caveats import caveats
from cambist.questions.common.question import load_source_order
from cambist.questions.common.series import RateSeries, SeriesRequest
from cambist.questions.common.services import Services, credits_of
from cambist.routing.source_order import SourceOrder

SPOT, DAILY_CLOSE, MONTH_AVERAGE, MONTH_END = "spot", "daily_close", "month_average", "month_end"
METHODS = {
    SPOT: "the rate of each row's own day, or for a coin with a time its last finished minute",
    DAILY_CLOSE: "the rate of each row's own day, and for a coin that day's close",
    MONTH_AVERAGE: "the mean of the rates published in each row's month",
    MONTH_END: "the last rate published in each row's month",
}


def parse_method(text: str | None) -> str:
    """The method that a caller named, however it is spelt."""
    method = (text or SPOT).strip().lower().replace("-", "_").replace(" ", "_")
    if method not in METHODS:
        raise InvalidArgument(f"method {quoted(method)} is unknown. Use {', '.join(METHODS)}.")
    return method


class Need(NamedTuple):
    """An asset whose rate is needed at a moment."""

    asset: Asset
    moment: Moment


@dataclass(slots=True)
class Appraisal:
    """The rate for one need."""

    exact: Fraction
    rate: Decimal
    as_of: date
    legs: tuple[Leg, ...]
    notices: tuple[Notice, ...]
    provisional: bool
    stale: bool = False
    leg_dates: str = ""
    """A sentence with each fixing's date, where they differ. `as_of` is only the oldest."""

    @property
    def source(self) -> str:
        """Its publishers, such as `coinbase+ecb`."""
        return publishers(self.legs)


Appraised = tuple[int, Appraisal | CambistError]
"""The index of a need, and its rate."""


class Appraiser:
    """Gives rates in one quote asset, and gathers the caveats and credits of all that it has given."""

    def __init__(
        self, services: Services, quote: Asset, past: SourceOrder, live: SourceOrder, tracker: ProgressTracker
    ) -> None:
        self.caveats: dict[Notice, None] = {}
        self._services, self._quote, self._past, self._live, self._tracker = services, quote, past, live, tracker
        self._used: set[str] = set()

    @classmethod
    async def using(cls, services: Services, quote: Asset, source: str | None, tracker: ProgressTracker) -> "Appraiser":
        """An appraiser that asks the sources which `source` names, or else the usual ones."""
        past, live = [await load_source_order(services, source, live=live) for live in (False, True)]
        return cls(services, quote, past, live, tracker)

    @property
    def sources(self) -> tuple[str, ...]:
        """The sources of the rates given so far."""
        return tuple(sorted(self._used))

    @property
    def credits(self) -> tuple[str, ...] | None:
        """The credit lines that those sources require."""
        return credits_of(s for s in (*self._past.coin, *self._live.coin, *self._past.currency) if s.name in self._used)

    async def spot(self, needs: Sequence[Need]) -> AsyncIterator[Appraised]:
        """Each need's rate at its own moment, as `convert` gives it."""
        now = self._services.clock()
        live: defaultdict[Asset, list[int]] = defaultdict(list)
        past: defaultdict[Asset, list[int]] = defaultdict(list)
        for index, is_live in enumerate(await paced_map(lambda need: need.moment.needs_live_price(now), needs)):
            (live if is_live else past)[needs[index].asset].append(index)
        # Live quotes that are asked for together share a request.
        order = self._live_order(needs)
        for appraised in await all_of(self._spot(needs, indexes, order, live=True) for indexes in live.values()):
            for each in appraised:
                yield each
        for indexes in past.values():
            for each in await self._spot(needs, indexes, self._past, live=False):
                yield each

    async def monthly(self, needs: Sequence[Need], method: str, timezone: str | None) -> AsyncIterator[Appraised]:
        """Each need's average or closing rate, from the series that `rate_history` gives for its month."""
        services, now = self._services, self._services.clock()
        indexes: defaultdict[Asset, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, (asset, moment) in enumerate(needs):
            indexes[asset][f"{moment.day:%Y-%m}"].append(index)
        for asset, months in indexes.items():
            periods = {
                month: resolve_period(month, None, None, timezone, services.settings.timezone, now)
                for month in sorted(months)
            }
            request = SeriesRequest(services, asset, self._quote, self._past, self._tracker)
            # All the months at once take far fewer requests than each in turn.
            await request.every_day([day for period in periods.values() for day in period.days()])
            for month, period in periods.items():
                appraisal = self._of_month(asset, period, await request.published(period.days()), method)
                for index in months[month]:
                    yield index, appraisal

    def _live_order(self, needs: Sequence[Need]) -> SourceOrder:
        """For several coins, sources that take a batch go first, so that the prices are of one moment."""
        coins = {asset for asset in (self._quote, *(need.asset for need in needs)) if asset.is_coin}
        if len(coins) < 2 or self._live.coin_binding or self._services.source_orders.configured:
            return self._live
        return replace(self._live, coin=tuple(sorted(self._live.coin, key=lambda source: source.batch_size == 1)))

    async def _spot(
        self, needs: Sequence[Need], indexes: Sequence[int], order: SourceOrder, *, live: bool
    ) -> list[Appraised]:
        """The rates of needs that share an asset."""
        pricer = self._services.pricer
        asset, moments = needs[indexes[0]].asset, [needs[index].moment for index in indexes]
        fetching = Fetching(self._tracker, pricer.deadline(moments[0]) if live else None)
        results = await pricer.price(asset, self._quote, moments, order, fetching)
        pairs = list(zip(indexes, results, strict=True))
        return await paced_map(lambda pair: (pair[0], self._appraisal(needs[pair[0]], pair[1])), pairs)

    def _appraisal(self, need: Need, result: Result) -> Appraisal | CambistError:
        if isinstance(result, NoAnswer):
            return result.as_error()
        legs = result.legs
        self._note(need, legs)
        as_of = oldest(legs) or need.moment.day
        exact, rate = exact_rate(legs), shown_rate(legs)
        return Appraisal(exact, rate, as_of, legs, result.notices, result.provisional, result.stale, _leg_dates(legs))

    def _of_month(self, asset: Asset, period: Period, series: RateSeries, method: str) -> Appraisal | CambistError:
        month, samples = f"{period.start:%Y-%m}", series.samples
        subject = f"{asset.code}/{self._quote.code} rates of {month}"
        if not samples:
            return series.as_error(subject)
        last, notices = samples[-1], list(series.notices)
        for gap in series.gaps:
            lack = f"The {subject} lack {gap.first} to {gap.last}: {gap.reason}."
            if method == MONTH_END and gap.last < last.when:
                continue
            if gap.code == SourceUnavailable.code:
                return SourceUnavailable(f"{lack} Try again, or run `cambist doctor`.")
            if method == MONTH_END:
                return NoRate(f"{lack} So the month has no closing rate: use method=spot.")
            notices.append(Notice("gap", f"{lack} The mean is of the other days."))
        unfinished = period.end >= period.today and (last.when != period.end or last.provisional)
        if unfinished:
            notices.append(Notice("period_unfinished", f"{month} has not ended. Its rates run to {last.when}."))
        legs, exact, rate, dates = last.legs, last.rate, shown_rate(last.legs), _leg_dates(last.legs)
        self._note(Need(asset, period.on(last.when)), legs)
        if method == MONTH_AVERAGE and legs:
            legs, dates = tuple(leg for sample in samples for leg in sample.legs), ""
            exact = mean([sample.rate for sample in samples])
            rate = to_significant(exact)
            self._used.update(leg.source for leg in legs)
        return Appraisal(exact, rate, last.when, legs, tuple(notices), unfinished or last.provisional, leg_dates=dates)

    def _note(self, need: Need, legs: Sequence[Leg]) -> None:
        self._used.update(leg.source for leg in legs)
        for notice in caveats(need.asset, self._quote, need.moment, legs):
            self.caveats[notice] = None


def _leg_dates(legs: Sequence[Leg]) -> str:
    days = {(leg.source, leg.as_of): None for leg in legs if leg.kind != "fixed" and type(leg.as_of) is date}
    if len({day for _, day in days}) < 2:
        return ""
    return f"Its legs are dated {' and '.join(f'{day} ({source})' for source, day in days)}."
