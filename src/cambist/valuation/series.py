"""A pair's rates over many moments, with the gaps between them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from fractions import Fraction
from functools import cached_property
from itertools import groupby

from cambist.calc.rates import exact_rate
from cambist.model.assets import Asset
from cambist.model.errors import CambistError, NoRate
from cambist.model.formatting import format_time
from cambist.model.history import Gap
from cambist.model.legs import Leg, Notice, market_legs, publishers
from cambist.model.moments import Moment
from cambist.model.observations import Candle
from cambist.model.progress import ProgressTracker
from cambist.pricing.requests.fetcher import Fetching
from cambist.pricing.results import Miss, NoAnswer, PricedRoute, Result, summarized
from cambist.pricing.routes.shared_hops import SharedHops
from cambist.pricing.rules.soundness import MISSING_DAYS, UNEXPECTED_CLOSURE
from cambist.routing.redenomination import has_two_units, in_units_of
from cambist.routing.source_order import SourceOrder
from cambist.sources.failures import SourceFailure
from cambist.valuation.caveats import condensed
from cambist.valuation.services import Services

# A series says these once for its whole period.
_SAID_FOR_THE_PERIOD = ("closed_day", "not_yet_published", "day_unfinished", UNEXPECTED_CLOSURE)
_MOST_RUNS = 8


class NothingPublished(NoRate):
    """A period has no rates, and none were due: its publishers were closed, or have yet to publish."""


@dataclass(slots=True)
class Sample:
    """One rate of a series."""

    when: date
    """The day, or the start of the hour."""
    day: date
    """The day whose fixings apply."""
    legs: tuple[Leg, ...]
    provisional: bool
    candle: Candle | None = None
    _rate: Fraction | None = field(default=None, init=False, compare=False)

    @property
    def rate(self) -> Fraction:
        """The product of its legs. It is worked out when first needed, which for most days of a mean is never."""
        if self._rate is None:
            self._rate = exact_rate(self.legs)
        return self._rate

    def in_units_of(self, day: date, base: Asset, quote: Asset) -> "Sample":
        """The same rate in the units of another day, which differ only across a redenomination."""
        if not has_two_units(base, quote):
            return self
        return replace(self, legs=in_units_of(self.legs, base, day, quote, day))


@dataclass
class RateSeries:
    """The rates that were found, oldest first, and where there are none."""

    samples: list[Sample] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    reasons: list[NoAnswer] = field(default_factory=list)
    """One for each gap."""

    @cached_property
    def runs(self) -> list[list[Sample]]:
        """The samples, split wherever the route changes."""

        def route(sample: Sample) -> object:
            return [(leg.source, leg.base, leg.quote, leg.inverted) for leg in sample.legs]

        return [list(run) for _, run in groupby(self.samples, route)]

    def changes_of_source(self) -> list[Notice]:
        """The warning that says which rates come from where, if they do not all have the same publishers."""
        by_name = groupby(self.runs, lambda run: publishers(market_legs(run[0].legs) or run[0].legs))
        runs = [(name, [sample for run in own for sample in run]) for name, own in by_name]
        if len(runs) < 2:
            return []
        usual = ""
        if len(runs) > _MOST_RUNS:
            ((usual, _),) = Counter(name for name, run in runs for _ in run).most_common(1)
        listed = [f"{name} {stretch(run[0].when, run[-1].when)}" for name, run in runs if name != usual]
        if more := len(listed[_MOST_RUNS:]):
            listed[_MOST_RUNS:] = [f"{more} more stretches, for which each point names its source"]
        rest = f". The rest are from {usual}" if usual else ""
        return [Notice("source_changed", f"The rates have several sources: {'; '.join(listed)}{rest}.")]

    def as_error(self, subject: str) -> CambistError:
        """Why there are no samples."""
        if failure := next((reason for reason in self.reasons if reason.failed), None):
            return NoAnswer(failure.misses, subject=subject).as_error()
        why = self.reasons[0] if self.reasons else "nothing has been published for those days"
        advice = self.reasons[0].hint if self.reasons else ""
        kind = NoRate if self.reasons else NothingPublished
        return kind(f"There are no {subject}: {why}. {advice or 'Ask for a longer or another period.'}")


@dataclass(frozen=True)
class SeriesRequest:
    """A pair whose rates are wanted at many moments, and the sources that may give them."""

    services: Services
    base: Asset
    quote: Asset
    order: SourceOrder
    tracker: ProgressTracker
    with_day_before: bool = False
    """Whether the close before the moments will be wanted too, which can then share a request with them."""
    shared: SharedHops | None = None
    """Where other pairs' series are of the same moments."""

    @property
    def _fetching(self) -> Fetching:
        return Fetching(self.tracker, with_day_before=self.with_day_before)

    async def published(self, moments: Sequence[Moment], part: range | None = None) -> RateSeries:
        """The rates of those moments at which any leg was published. Each is the rate that it has alone.

        `moments` ascend, and are all days or all ends of hours. With `part`, only those at its indexes are priced.
        Across a redenomination, all the rates are carried into the last moment's units, so that they can be compared.
        """
        past = self._finished(moments)
        part = range(len(moments)) if part is None else part
        wanted = range(part.start, min(part.stop, len(past)))
        results, notices = await self.services.pricer.price_series(
            self.base, self.quote, past, self.order, self._fetching, wanted, self.shared
        )
        if len(past) in part:
            results.append(await self._live(moments[len(past)], results[-1] if results else None))
        notices += _notices(results, lambda code: code == UNEXPECTED_CLOSURE)
        series = series_of(list(_open_moments(moments[part.start :], results)), notices)
        if has_two_units(self.base, self.quote):
            series.samples = [each.in_units_of(moments[-1].day, self.base, self.quote) for each in series.samples]
        return series

    async def every_day(self, days: Sequence[Moment]) -> RateSeries:
        """The single answer for each finished day, which leaves in the store all that such questions need."""
        past = self._finished(days)
        results = await self.services.pricer.price(self.base, self.quote, past, self.order, self._fetching)
        return series_of(list(zip(past, results, strict=True)), [])

    def _finished(self, moments: Sequence[Moment]) -> Sequence[Moment]:
        """Leave out the last day or two, if a coin's live price would answer for them."""
        now = self.services.clock()
        has_coin = self.base.is_coin or self.quote.is_coin
        unfinished = [moment for moment in moments[-2:] if has_coin and moment.needs_live_price(now)]
        return moments[: len(moments) - len(unfinished)]

    async def _live(self, moment: Moment, day_before: Result | None) -> Result:
        """The unfinished day's price, from the source of the day before if that can give one."""
        used = {leg.source for leg in day_before.legs} if isinstance(day_before, PricedRoute) else set()
        order = replace(self.order, coin=tuple(sorted(self.order.coin, key=lambda source: source.name not in used)))
        pricer = self.services.pricer
        (result,) = await pricer.price(
            self.base, self.quote, [moment], order, Fetching(deadline=pricer.deadline(moment))
        )
        return result


def stretch(first: date, last: date) -> str:
    """Some days or hours in a row, as part of a sentence."""
    return f"on {format_time(first)}" if first == last else f"from {format_time(first)} to {format_time(last)}"


def _open_moments(moments: Sequence[Moment], results: Sequence[Result]) -> Iterator[tuple[Moment, Result]]:
    """Yield the moments at which a rate was published or was due, each with its result."""
    for moment, result in zip(moments, results, strict=False):
        if isinstance(result, NoAnswer):
            if not result.closed:
                yield moment, result
        elif result.notices and (missing := [each for each in result.notices if each.code == MISSING_DAYS]):
            # A reply left this day's fixing out. A single question takes the one before, but a series has a gap.
            yield moment, NoAnswer([Miss("", SourceFailure(missing[0].message.rstrip(".")))])
        elif not result.is_carried(moment.day):
            yield moment, result


def _notices(results: Iterable[Result], is_wanted: Callable[[str], bool]) -> list[Notice]:
    notices = (notice for result in results if isinstance(result, PricedRoute) for notice in result.notices)
    return condensed(notice for notice in notices if is_wanted(notice.code))


def series_of(pairs: Sequence[tuple[Moment, Result]], notices: Sequence[Notice]) -> RateSeries:
    """Sort each moment's result into the samples or the gaps."""
    priced = [(moment, result) for moment, result in pairs if isinstance(result, PricedRoute)]
    own = _notices([found for _, found in priced], lambda code: code not in _SAID_FOR_THE_PERIOD)
    samples = [Sample(_label(moment), moment.day, found.legs, found.provisional) for moment, found in priced]
    series = RateSeries(samples, notices=[*notices, *own])
    for first, last, why in _gaps(pairs) if len(priced) < len(pairs) else ():
        series.gaps.append(Gap(first=_label(first), last=_label(last), code=why.as_error().code, reason=str(why)))
        series.reasons.append(why)
    return series


def _gaps(pairs: Sequence[tuple[Moment, Result]]) -> Iterator[tuple[Moment, Moment, NoAnswer]]:
    """The first and last moments of each run without a rate, and its reason."""
    for is_gap, group in groupby(pairs, lambda pair: isinstance(pair[1], NoAnswer)):
        if is_gap:
            run = list(group)
            yield run[0][0], run[-1][0], summarized([result for _, result in run if isinstance(result, NoAnswer)])


def _label(moment: Moment) -> date:
    return moment.instant - timedelta(hours=1) if moment.instant else moment.day
