"""The rate for each of many assets and moments, by one of an accountant's methods."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from fractions import Fraction

from cambist.calc.rates import exact_rate, shown_rate
from cambist.calc.rounding import to_significant
from cambist.calc.series import mean
from cambist.model.assets import Asset
from cambist.model.errors import CambistError, InvalidArgument, NoRate, SourceUnavailable, quoted
from cambist.model.legs import Leg, Notice, oldest, publishers
from cambist.model.moments import Period
from cambist.model.progress import ProgressTracker
from cambist.parse.periods import resolve_period
from cambist.pricing.walk import Walk
from cambist.questions.common.caveats import caveats
from cambist.questions.common.convoy import Need, find_each
from cambist.questions.common.question import Question, load_source_order
from cambist.questions.common.series import Series, prefetch, series_of
from cambist.questions.common.services import Services
from cambist.routing.source_order import SourceOrder

SPOT, DAILY_CLOSE, MONTH_AVERAGE, MONTH_END = "spot", "daily_close", "month_average", "month_end"
METHODS = {
    SPOT: "the rate of each row's own day, or for a coin with a time its last finished minute",
    DAILY_CLOSE: "the rate of each row's own day, and for a coin that day's close",
    MONTH_AVERAGE: "the mean of the rates published in each row's month",
    MONTH_END: "the last rate published in each row's month",
}


def parse_method(text: str | None) -> str:
    method = (text or SPOT).strip().lower().replace("-", "_").replace(" ", "_")
    if method not in METHODS:
        raise InvalidArgument(f"method {quoted(method)} is unknown. Use {', '.join(METHODS)}.")
    return method


@dataclass(slots=True)
class Appraisal:
    exact: Fraction
    rate: Decimal
    as_of: date
    legs: tuple[Leg, ...]
    notices: tuple[Notice, ...]
    provisional: bool
    stale: bool = False

    @property
    def source(self) -> str:
        return publishers(self.legs)


Appraised = tuple[int, Appraisal | CambistError]


class Appraiser:
    """It gathers the caveats and credits of all the rates that it gives."""

    def __init__(
        self, services: Services, quote: Asset, past: SourceOrder, live: SourceOrder, tracker: ProgressTracker
    ) -> None:
        self.caveats: dict[Notice, None] = {}
        self._services, self._quote, self._past, self._live, self._tracker = services, quote, past, live, tracker
        self._used: dict[str, None] = {}

    @classmethod
    async def using(cls, services: Services, quote: Asset, source: str | None, tracker: ProgressTracker) -> "Appraiser":
        return cls(
            services,
            quote,
            await load_source_order(services, source, live=False),
            await load_source_order(services, source, live=True),
            tracker,
        )

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(sorted(self._used))

    @property
    def credits(self) -> tuple[str, ...] | None:
        sources = (*self._past.coin, *self._live.coin, *self._past.currency)
        return tuple(dict.fromkeys(s.credit for s in sources if s.credit and s.name in self._used)) or None

    async def spot(self, needs: Sequence[Need]) -> AsyncIterator[Appraised]:
        live = self._live
        coins = {asset for asset in (self._quote, *(need.asset for need in needs)) if asset.is_coin}
        if len(coins) > 1 and not (live.coin_binding or self._services.source_orders.configured):
            # Prices from one request are of one moment. The order is otherwise kept.
            live = replace(live, coin=tuple(sorted(live.coin, key=lambda source: source.batch_size == 1)))
        async for place, question, found in find_each(
            self._services, needs, self._quote, self._past, live, self._tracker
        ):
            if isinstance(found, CambistError):
                yield place, found
                continue
            legs = found.legs
            self._note(question, legs)
            as_of = oldest(legs) or question.moment.day
            exact, rate = exact_rate(legs), shown_rate(legs)
            yield place, Appraisal(exact, rate, as_of, legs, found.notices, found.provisional, found.stale)

    async def monthly(self, needs: Sequence[Need], method: str, timezone: str | None) -> AsyncIterator[Appraised]:
        """Each month is the series that `rate_history` gives for it."""
        services = self._services
        places: defaultdict[Asset, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for place, (asset, moment) in enumerate(needs):
            places[asset][f"{moment.day:%Y-%m}"].append(place)
        for asset, months in places.items():
            now = services.clock()
            periods = {
                m: resolve_period(m, None, None, timezone, services.settings.timezone, now) for m in sorted(months)
            }
            if days := [day for period in periods.values() for day in period.days()]:
                await prefetch(services, asset, self._quote, days, self._past, self._tracker)
            for month, period in periods.items():
                series = await series_of(services, asset, self._quote, period.days(), self._past, self._tracker)
                appraisal = self._of_month(asset, period, series, method)
                for place in months[month]:
                    yield place, appraisal

    def _of_month(self, asset: Asset, period: Period, series: Series, method: str) -> Appraisal | CambistError:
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
        legs, exact, rate = last.legs, last.rate, shown_rate(last.legs)
        if method == MONTH_AVERAGE and legs:
            legs = tuple(leg for sample in samples for leg in sample.legs)
            exact = mean([sample.rate for sample in samples])
            rate = to_significant(exact)
        moment = period.on(last.when)
        self._note(Question(asset, self._quote, moment, self._past, Walk(self._services, moment), ()), last.legs)
        self._used |= dict.fromkeys(leg.source for leg in legs)
        return Appraisal(exact, rate, last.when, legs, tuple(notices), unfinished or last.provisional)

    def _note(self, question: Question, legs: Sequence[Leg]) -> None:
        for leg in legs:
            self._used[leg.source] = None
        for notice in caveats(question, legs):
            self.caveats[notice] = None


def condensed(notices: Iterable[Notice], each: int = 3) -> list[Notice]:
    """A file may have a hundred closed days. The first few of each kind stand for the rest."""
    by_code: defaultdict[str, list[Notice]] = defaultdict(list)
    for notice in dict.fromkeys(notices):
        by_code[notice.code].append(notice)
    kept: list[Notice] = []
    for code, own in by_code.items():
        if len(own) > each:
            own = [Notice(code, f"{own[0].message} There are {len(own) - 1} more like it.")]
        kept += own
    return kept
