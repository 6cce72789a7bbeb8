"""`rate_history`: a period's points, and the summary that spares the reader any sums."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple
from urllib.parse import quote as escaped
from urllib.parse import urlencode

from cambist.calc.series import SPANS
from cambist.fairness.held_rates import holding_rates
from cambist.fairness.priority import give_way
from cambist.model.errors import InvalidArgument, NoRate, TooLarge, quoted
from cambist.model.formatting import format_time
from cambist.model.history import HOURLY, Gap, History, RouteSpan
from cambist.model.legs import Leg, Notice, publishers
from cambist.model.moments import Moment, Period
from cambist.model.progress import ProgressTracker
from cambist.parse.intervals import interval_word
from cambist.pricing.routes.shared_hops import SharedHops
from cambist.questions.history_points import FEW_POINTS, close_of, points_of, summary_of, volatility_of
from cambist.routing.redenomination import change_between
from cambist.valuation.candles import CandleRequest
from cambist.valuation.change import Baseline, find_baseline
from cambist.valuation.question import Question, build_question
from cambist.valuation.series import RateSeries, Sample, SeriesRequest, stretch
from cambist.valuation.services import Services

AUTO = "auto"
# `1m` is left out, because to a trader it is a minute.
_MOST_HOURLY_DAYS = 366
_MOST_LISTED = 5
_LONG = 2000
# Hours are those of UTC's clock, so in a zone such as +05:30 a day's last one ends before the day does.
_UNDER_AN_HOUR = timedelta(minutes=59)
# The day of Bitcoin's first block, before which no source has a coin's price.
_FIRST_COIN_DAY = date(2009, 1, 3)


class WorkedSeries(NamedTuple):
    """A period's exact rates and what must be said of them, from which a history or a sheet takes its figures."""

    samples: Sequence[Sample]
    gaps: tuple[Gap, ...]
    baseline: Baseline
    sources: tuple[RouteSpan, ...]
    provisional: bool
    warnings: tuple[Notice, ...]
    credits: tuple[str, ...] | None


class HistoryRequest:
    """A pair, a period and an interval, ready to be answered whole or by pages."""

    def __init__(
        self,
        services: Services,
        question: Question,
        period: Period,
        interval: str,
        source: str | None,
        tracker: ProgressTracker,
        *,
        candles: bool = False,
        shared: SharedHops | None = None,
    ) -> None:
        if period.from_first_rate and question.has_coin:
            period = replace(period, start=_FIRST_COIN_DAY)
        self.period = period
        self.interval = _interval(interval, question, period)
        self.series = (CandleRequest if candles else SeriesRequest)(
            services,
            question.base,
            question.quote,
            question.order,
            tracker,
            with_day_before=not period.from_start_close,
            shared=None if period.from_first_rate else shared,  # A coin's series then starts on another day.
        )
        self._services, self._question, self._source = services, question, source
        self._moments: dict[bool, Sequence[Moment]] = {}

    async def answer(self) -> History:
        """The whole period's points and summary."""
        return self.describe(await self.work_out())

    async def work_out(self) -> WorkedSeries:
        """Find the whole period's rates."""
        rates = (self.period.last - self.period.start).days * (24 if self.interval in HOURLY else 1)
        async with holding_rates(rates), self._services.long_series if rates > _LONG else nullcontext():
            return await self._work_out()

    async def _work_out(self) -> WorkedSeries:
        await give_way()
        series, question, period = await self._whole_series(), self._question, self.period
        if not series.samples:
            raise series.as_error(
                f"{question.base.code}/{question.quote.code} rates from {period.start} to {period.end}"
            )
        if period.from_first_rate:
            self._begin_at_first_rate(series)
        if isinstance(self.series, CandleRequest):
            self.series = self.series.keeping_to(publishers(series.samples[0].legs))
        baseline = await find_baseline(self.series, self.period, series)
        worked = self.with_warnings(series, reaches_end=True, baseline=baseline)
        await give_way()
        return worked

    def _begin_at_first_rate(self, series: RateSeries) -> None:
        """Drop the days before the first rate.

        The years before a pair's first rate are no gap, unless a source failed for them.
        """
        first = series.samples[0]
        if series.gaps and series.gaps[0].first < first.when:
            if series.gaps[0].code != NoRate.code:
                return
            del series.gaps[0], series.reasons[0]
        self.period = replace(self.period, start=first.day)

    def moments(self, interval: str) -> Sequence[Moment]:
        """The period's hours for the intervals `hour` and `4h`, and else its days."""
        by_hour = interval in HOURLY
        if by_hour not in self._moments:
            # CAMBIST_TIMEZONE says which day today is, but does not move the end of a coin's day.
            zoned = self.period if self.period.zone_given else replace(self.period, zone=UTC)
            self._moments[by_hour] = zoned.hours(self._services.clock()) if by_hour else self.period.days()
        return self._moments[by_hour]

    def with_warnings(self, series: RateSeries, *, reaches_end: bool, baseline: Baseline | None = None) -> WorkedSeries:
        """Add its sources and warnings to a series that has samples.

        One that stops before the period does says nothing of its end. A page has no `baseline`, so its change is
        measured from its own first rate.
        """
        question, period, samples = self._question, self.period, series.samples
        baseline = baseline or Baseline(samples[0])
        routes = _by_route(series)
        unfinished = reaches_end and _is_unfinished(question, period, samples[-1], self._services.clock())
        notices = [*question.notices, *_notices(series, unfinished)]
        notices += [each for own in routes.values() for each in _caveats(question, samples[-1], own[0].legs)]
        notices += [*baseline.notices, *_redenominations(question, period, baseline)]
        notices += _whole_days(period, _finest(samples))
        return WorkedSeries(
            samples=samples,
            gaps=tuple(series.gaps),
            baseline=baseline,
            sources=tuple(
                RouteSpan(source=source, route=route, first=own[0].when, last=own[-1].when, count=len(own))
                for (source, route), own in routes.items()
            ),
            provisional=unfinished or any(sample.provisional for sample in samples),
            warnings=self._services.warnings(notices),
            credits=question.credits([*(leg for own in routes.values() for leg in own[0].legs), *baseline.sample.legs]),
        )

    def describe(self, worked: WorkedSeries) -> History:
        """Group a series' rates into points, and sum them up."""
        question, period, samples = self._question, self.period, worked.samples
        closes, finest = tuple(map(close_of, samples)), _finest(samples)
        interval, points = points_of(samples, closes, self._intervals(finest))
        exchange = publishers(samples[0].legs) if samples[0].candle else None
        volatility = volatility_of(self._of_finished_days(samples), worked.gaps, has_coin=question.has_coin)
        return History(
            base=question.base.code,
            quote=question.quote.code,
            start=period.start,
            end=period.end,
            timezone=question.timezone,
            interval=interval,
            exchange=exchange,
            summary=summary_of(samples, worked.baseline, volatility),
            complete=not worked.gaps,
            provisional=worked.provisional,
            sources=worked.sources,
            gaps=worked.gaps,
            points=points,
            point_count=len(points),
            closes=closes,
            link=_link(question, period, finest if self.interval == AUTO else self.interval, self._source, exchange),
            warnings=worked.warnings,
            credits=worked.credits,
            **question.coin_names(),
        )

    def _intervals(self, finest: str) -> Sequence[str]:
        """The intervals to choose from, finest first."""
        if self.interval != AUTO:
            return (self.interval,)
        if finest == "day":
            return (finest, *SPANS)
        # Hours are few enough as they are, unless each has five figures.
        return HOURLY if isinstance(self.series, CandleRequest) else (finest,)

    def _of_finished_days(self, samples: Sequence[Sample]) -> Sequence[Sample]:
        """The samples without those of a last day whose close they do not reach."""
        last = samples[-1]
        if isinstance(last.when, datetime):
            is_closed = last.when + timedelta(hours=1) >= self.period.on(last.day).day_end - _UNDER_AN_HOUR
        else:
            is_closed = all(leg.kind != "live" for leg in last.legs)
        return samples if is_closed else [sample for sample in samples if sample.day != last.day]

    async def _whole_series(self) -> RateSeries:
        is_short = 24 * ((self.period.last - self.period.start).days + 1) <= FEW_POINTS
        if not (self.interval == AUTO and self._question.has_coin and is_short):
            return await self.series.published(self.moments(self.interval))
        hours = await self.series.published(self.moments("hour"))
        if hours.samples and not hours.gaps:
            return hours
        # Days reach further back than hours, and are what `cambist sync` stores.
        days = await self.series.published(self.moments("day"))
        return hours if hours.samples and days.gaps else days


async def request_history(
    services: Services,
    base: str,
    quote: str,
    period: Period,
    interval: str,
    source: str | None,
    tracker: ProgressTracker,
    *,
    candles: bool = False,
) -> HistoryRequest:
    """Identify the assets as they were on the period's last day."""
    question = await build_question(services, base, quote, period.on(period.last), source, live=False)
    if candles and not question.has_coin:
        # Only coins have candles, so a code such as MNT, which is a currency's too, means the coin.
        question = await build_question(
            services, base, quote, question.moment, source, live=False, base_argument="symbol"
        )
    return HistoryRequest(services, question, period, interval, source, tracker, candles=candles)


def interval_named(text: str) -> str:
    """Read the argument `interval`, however it is spelt."""
    interval = interval_word(text)
    if interval not in (AUTO, *HOURLY, "day", *SPANS):
        raise InvalidArgument(f"interval {quoted(text)} is unknown. Use hour, 4h, day, week, month, quarter or year.")
    return interval


def _interval(text: str, question: Question, period: Period) -> str:
    interval = interval_named(text)
    if interval in HOURLY and not question.has_coin:
        raise InvalidArgument("Currencies are fixed once a day, so only coins have hours. Use interval=day.")
    if interval in HOURLY and (period.last - period.start).days >= _MOST_HOURLY_DAYS:
        raise TooLarge(f"Hours are given for up to {_MOST_HOURLY_DAYS} days. Use interval=day, or a shorter period.")
    return interval


def _is_unfinished(question: Question, period: Period, last: Sample, now: datetime) -> bool:
    if question.has_coin:
        return period.end > period.today or period.on(period.end).needs_live_price(now)
    # The asker's day may have ended while the publisher's has not.
    used = {leg.source for leg in last.legs}
    todays = [source.calendar.today(now) for source in question.order.currency if source.name in used]
    return period.end >= min([period.today, *todays]) and (last.when != period.end or last.provisional)


def _route(legs: Sequence[Leg]) -> tuple[str, str]:
    steps = " ".join(f"{'÷' if leg.inverted else '×'} {leg.base}/{leg.quote}" for leg in legs)
    return publishers(legs), steps.replace("÷", "1 ÷", 1) if steps.startswith("÷") else steps[2:] or "1"


def _finest(samples: Sequence[Sample]) -> str:
    return "hour" if isinstance(samples[0].when, datetime) else "day"


def _by_route(series: RateSeries) -> dict[tuple[str, str], list[Sample]]:
    routes: dict[tuple[str, str], list[Sample]] = {}
    for run in series.runs:
        routes.setdefault(_route(run[0].legs), []).extend(run)
    return routes


def _notices(series: RateSeries, unfinished: bool) -> Iterator[Notice]:
    samples = series.samples
    yield from series.notices
    yield from series.changes_of_source()
    for gap in series.gaps[:_MOST_LISTED]:
        yield _gap_notice(gap, samples)
    if series.gaps[_MOST_LISTED:]:
        yield Notice("gap", f"There are {len(series.gaps) - _MOST_LISTED} more gaps.")
    if carried := len(_carried_days(samples)):
        days = f"{carried} days" if carried > 1 else "1 day"
        yield Notice("closed_day", f"On {days}, a currency's rate was not published, so the one before is used.")
    if unfinished:
        is_live = any(leg.kind == "live" for leg in samples[-1].legs)
        upto = format_time(samples[-1].when) + (", which has the live price" if is_live else "")
        yield Notice("period_unfinished", f"The period has not ended. These figures run to {upto}.")


def _caveats(question: Question, last: Sample, legs: Sequence[Leg]) -> list[Notice]:
    """Return the series' caveats. An hourly one has those of a time of day, such as a daily currency rate."""
    instant = last.when if isinstance(last.when, datetime) else None
    return replace(question, moment=replace(question.moment, instant=instant)).caveats(legs)


def _redenominations(question: Question, period: Period, baseline: Baseline) -> Iterator[Notice]:
    for asset in (question.base, question.quote):
        if change := change_between(asset, (period.start, baseline.sample.day, period.last)):
            yield Notice(
                "redenominated",
                f"All these figures are in {asset.code}'s new unit. Those before {change.day} are carried into it at "
                f"the legal {change.units:,} to one.",
            )


def _whole_days(period: Period, finest: str) -> Iterator[Notice]:
    if finest != "hour" and (period.since or period.until):
        days = f"the whole days from {period.start} to {period.end}"
        yield Notice("whole_days", f"These rates are daily, so the times of day are not used: this covers {days}.")


def _carried_days(samples: Sequence[Sample]) -> set[date]:
    daily = ("fixing", "blend", "table")
    return {sample.day for sample in samples for leg in sample.legs if leg.as_of != sample.day and leg.kind in daily}


def _gap_notice(gap: Gap, samples: Sequence[Sample]) -> Notice:
    when = stretch(gap.first, gap.last)
    inside = samples[0].when < gap.first < samples[-1].when
    return Notice(
        "gap" if inside else "partly_covered", f"There is no rate {when}, and none is filled in: {gap.reason}."
    )


def _link(question: Question, period: Period, interval: str, source: str | None, exchange: str | None) -> str:
    """The resource that has the points. It names assets by id, so that every reader gets the same."""
    assets = (question.base, question.quote)
    base, quote = (escaped(asset.id, safe="") for asset in assets)
    query = {"interval": interval, "source": source, "timezone": period.zone_name if period.zone_given else None}
    if exchange:
        # Each page must come from the same market.
        query |= {"source": exchange, "candles": "true"}
    asked = urlencode({name: value for name, value in query.items() if value}, quote_via=escaped)
    return f"cambist://history/{base}/{quote}/{period.start}/{period.end}?{asked}"
