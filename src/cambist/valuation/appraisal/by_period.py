"""A month's, quarter's or year's first, last or mean rate, from the series that `rate_history` gives for it."""

from collections.abc import Sequence
from dataclasses import replace

from cambist.calc.rounding import to_significant
from cambist.calc.series import mean
from cambist.catalog.methods import PERIOD_AVERAGE, Figure, Method
from cambist.model.arguments import argument
from cambist.model.errors import CambistError, NoRate, SourceUnavailable
from cambist.model.history import Gap
from cambist.model.legs import Leg, Notice, publishers
from cambist.model.moments import Moment, Period
from cambist.model.spans import Span, month_of
from cambist.parse.periods import resolve_period
from cambist.pricing.results import PricedRoute
from cambist.routing.fixed import exists_on
from cambist.valuation.appraisal.found_rate import FoundRate, RateOrError
from cambist.valuation.series import RateSeries, Sample, SeriesRequest


async def by_period(
    request: SeriesRequest, method: Method, moments: Sequence[Moment], timezone: str | None
) -> list[RateOrError]:
    """The method's rate for each moment. A coin's days end in `timezone`."""
    services = request.services
    spans = [Span(*moment.period) if moment.period else method.span(moment.day) for moment in moments]
    periods: dict[Span, Period] = {}
    rates: dict[Span, RateOrError] = {}
    for span in sorted(set(spans)):
        first, last = method.taken_from(span.first) if method.taken_from else span
        try:
            periods[span] = resolve_period(None, first, last, timezone, services.settings.timezone, services.clock())
        except CambistError as error:
            rates[span] = error
    # All the periods at once take far fewer requests than each in turn.
    await request.every_day([day for period in periods.values() for day in period.days()])
    for span, period in periods.items():
        rates[span] = rate = _of_period(request, method.figure, period, await request.published(period.days()))
        if isinstance(rate, FoundRate):
            rate.holds = span
    return [rates[span] for span in spans]


def _of_period(request: SeriesRequest, figure: Figure, period: Period, series: RateSeries) -> RateOrError:
    span = Span(period.start, period.end)
    name = f"{span.first:%Y-%m}" if span == month_of(span.first) else str(span)
    subject = f"{request.base.code}/{request.quote.code} rates of {name}"
    if not (samples := _taken(figure, period, series.samples)):
        return series.as_error(subject)
    last, notices = samples[-1], list(series.notices)
    if figure is Figure.MEAN:
        notices += series.changes_of_source()
    for gap in series.gaps:
        if (figure is Figure.LAST and gap.last < last.when) or (figure is Figure.FIRST and gap.first > last.when):
            continue
        lack = f"The {subject} lack {gap.first} to {gap.last}: {gap.reason}."
        if gap.code == SourceUnavailable.code:
            failure = next(reason for reason in series.reasons if reason.failed)
            return SourceUnavailable(f"{lack} {failure.next_step()}")
        if figure is not Figure.MEAN:
            which = "closing" if figure is Figure.LAST else "opening"
            return NoRate(f"{lack} So the period has no {which} rate: use {argument('method', 'spot')}.")
        if not _is_outside_life(request, gap, samples):
            whole = argument("method", PERIOD_AVERAGE.name)
            return NoRate(f"{lack} So the period has no mean. For that of fewer days, name them with {whole}.")
        notices.append(Notice("gap", f"{lack} The mean is of the other days."))
    is_running = period.end >= period.today and (last.when != period.end or last.provisional)
    if unfinished := is_running and figure is not Figure.FIRST:
        notices.append(Notice("period_unfinished", f"{name} has not ended. Its rates run to {last.when}."))
    found = PricedRoute(last.legs, tuple(notices), provisional=unfinished or last.provisional)
    rate = replace(FoundRate.of(found, last.when), as_of=last.when)
    return _mean(request, samples, rate) if figure is Figure.MEAN and last.legs else rate


def _is_outside_life(request: SeriesRequest, gap: Gap, samples: Sequence[Sample]) -> bool:
    """Tell whether a gap is of days on which one of the assets did not exist, so that a mean lacks nothing."""
    if (request.base.is_coin or request.quote.is_coin) and gap.last < samples[0].day:
        return True  # A coin begins with its first price.
    return not any(exists_on(request.base, day) and exists_on(request.quote, day) for day in (gap.first, gap.last))


def _taken(figure: Figure, period: Period, samples: Sequence[Sample]) -> Sequence[Sample]:
    """The samples that make up the figure."""

    def is_all_new(sample: Sample) -> bool:
        # A cross has a sample as soon as one of its publishers opens, while the other's fixing is last month's.
        return all(leg.as_of >= period.start for leg in sample.legs if leg.kind in ("fixing", "blend"))

    if figure is Figure.FIRST:
        return list(filter(is_all_new, samples))[:1]
    return samples[-1:] if figure is Figure.LAST else samples


def _mean(request: SeriesRequest, samples: Sequence[Sample], last: FoundRate) -> FoundRate:
    samples = [each.in_units_of(samples[-1].day, request.base, request.quote) for each in samples]
    exact = mean([sample.rate for sample in samples])
    leg = Leg(
        base=request.base.code,
        quote=request.quote.code,
        rate=to_significant(exact),
        inverted=False,
        source=publishers(leg for sample in samples for leg in sample.legs),
        kind="average",
        as_of=last.as_of,
    )
    return replace(last, unrounded=exact, rate=leg.rate, legs=(leg,), averaged=tuple(sample.legs for sample in samples))
