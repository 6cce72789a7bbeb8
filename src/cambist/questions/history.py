"""`rate_history`: a period's points, and the summary that spares the reader any sums."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from urllib.parse import quote as escaped
from urllib.parse import urlencode

from cambist.calc.rates import shown_rate
from cambist.calc.rounding import percent, to_significant
from cambist.calc.series import SPANS, mean
from cambist.catalog.changeovers import RECUT
from cambist.model.errors import InvalidArgument, TooLarge, quoted
from cambist.model.formatting import format_time
from cambist.model.history import Gap, History, HistoryPoint, RouteSpan, Summary
from cambist.model.legs import Leg, Notice, publishers
from cambist.model.moments import Moment, Period
from cambist.model.progress import ProgressTracker
from cambist.questions.common.caveats import caveats
from cambist.questions.common.question import Question
from cambist.questions.common.series import Sample, Series, series_of
from cambist.questions.common.services import Services

AUTO = "auto"
# `1m` is left out, because to a trader it is a minute.
_SPELLINGS = {"h": "hour", "d": "day", "daily": "day", "w": "week", "mo": "month", "q": "quarter", "y": "year"}
# An interval that is left to us gives at most so many points, which take at most so many characters to print.
_FEW_POINTS, _FEW_CHARACTERS = 120, 5000
_MOST_HOURLY_DAYS = 366
_MOST_LISTED = 5


async def answer_history(
    services: Services, question: Question, period: Period, interval: str, source: str | None, tracker: ProgressTracker
) -> History:
    asked = _interval(interval, question, period)
    series = await _series(services, question, period, asked, tracker)
    if not (samples := series.samples):
        raise series.as_error(f"{question.base.code}/{question.quote.code} rates from {period.start} to {period.end}")
    closes = tuple(HistoryPoint(date=s.when, rate=shown_rate(s.legs), source=publishers(s.legs)) for s in samples)
    finest = "hour" if isinstance(samples[0].when, datetime) else "day"
    for interval in (finest, *SPANS) if asked == AUTO else (asked,):
        points = tuple(_spans(samples, closes, interval)) if interval in SPANS else closes
        if interval == "hour" or (len(points) <= _FEW_POINTS and len("".join(map(str, points))) <= _FEW_CHARACTERS):
            break
    routes = _by_route(samples)
    legs = [leg for own in routes.values() for leg in own[0].legs]
    unfinished = _is_unfinished(question, period, samples[-1], services.clock())
    notices = [*question.notices, *_notices(question, period, series, unfinished), *caveats(question, legs)]
    return History(
        base=question.base.code,
        quote=question.quote.code,
        start=period.start,
        end=period.end,
        timezone=question.timezone,
        interval=interval,
        summary=_summary(samples),
        complete=not series.gaps,
        provisional=unfinished or any(sample.provisional for sample in samples),
        sources=tuple(
            RouteSpan(source=source, route=route, first=own[0].when, last=own[-1].when, count=len(own))
            for (source, route), own in routes.items()
        ),
        gaps=tuple(series.gaps),
        points=points,
        point_count=len(points),
        closes=closes,
        link=_link(question, period, finest if asked == AUTO else asked, source),
        warnings=services.warnings(notices),
        credits=question.credits(legs),
        **question.coin_names(),
    )


def _interval(text: str, question: Question, period: Period) -> str:
    word = text.strip().lower().removeprefix("1").replace("annual", "year")
    interval = _SPELLINGS.get(word) or word.removesuffix("ly").removesuffix("s")
    if interval not in (AUTO, "hour", "day", *SPANS):
        raise InvalidArgument(f"interval {quoted(text)} is unknown. Use hour, day, week, month, quarter or year.")
    if interval == "hour" and not question.has_coin:
        raise InvalidArgument("Currencies are fixed once a day, so only coins have hours. Use interval=day.")
    if interval == "hour" and (period.last - period.start).days >= _MOST_HOURLY_DAYS:
        raise TooLarge(f"Hours are given for up to {_MOST_HOURLY_DAYS} days. Use interval=day, or a shorter period.")
    return interval


async def _series(
    services: Services, question: Question, period: Period, interval: str, tracker: ProgressTracker
) -> Series:
    async def of(moments: Sequence[Moment]) -> Series:
        return await series_of(services, question.base, question.quote, moments, question.order, tracker)

    is_short = 24 * ((period.last - period.start).days + 1) <= _FEW_POINTS
    if not (interval == "hour" or (interval == AUTO and question.has_coin and is_short)):
        return await of(period.days())
    # CAMBIST_TIMEZONE says which day today is, but does not move the end of a coin's day.
    hours = await of((period if period.zone_given else replace(period, zone=UTC)).hours(services.clock()))
    if interval == "hour" or (hours.samples and not hours.gaps):
        return hours
    # Days reach further back than hours, and are what `cambist sync` stores.
    days = await of(period.days())
    return hours if hours.samples and days.gaps else days


def _is_unfinished(question: Question, period: Period, last: Sample, now: datetime) -> bool:
    if question.has_coin:
        return period.end > period.today or period.on(period.end).needs_live_price(now)
    # The asker's day may have ended while the publisher's has not.
    used = {leg.source for leg in last.legs}
    todays = [source.calendar.today(now) for source in question.order.currency if source.name in used]
    return period.end >= min([period.today, *todays]) and (last.when != period.end or last.provisional)


def _spans(samples: Sequence[Sample], closes: Sequence[HistoryPoint], interval: str) -> Iterator[HistoryPoint]:
    for name, group in groupby(range(len(samples)), lambda place: SPANS[interval](samples[place].when)):
        places = list(group)
        average = to_significant(mean([samples[place].rate for place in places]))
        yield replace(closes[places[-1]], period=name, average=average, count=len(places))


def _summary(samples: Sequence[Sample]) -> Summary:
    first, last = samples[0], samples[-1]
    low, high = (extreme(samples, key=lambda sample: sample.rate) for extreme in (min, max))
    return Summary(
        count=len(samples),
        first=shown_rate(first.legs),
        last=shown_rate(last.legs),
        low=shown_rate(low.legs),
        high=shown_rate(high.legs),
        average=to_significant(mean([sample.rate for sample in samples])),
        change_pct=percent(last.rate - first.rate, first.rate),
        first_date=first.when,
        last_date=last.when,
        low_date=low.when,
        high_date=high.when,
    )


def _route(legs: Sequence[Leg]) -> tuple[str, str]:
    steps = " ".join(f"{'÷' if leg.inverted else '×'} {leg.base}/{leg.quote}" for leg in legs)
    return publishers(legs), steps.replace("÷", "1 ÷", 1) if steps.startswith("÷") else steps[2:] or "1"


def _by_route(samples: Sequence[Sample]) -> dict[tuple[str, str], list[Sample]]:
    routes: dict[tuple[str, str], list[Sample]] = {}
    for sample in samples:
        routes.setdefault(_route(sample.legs), []).append(sample)
    return routes


def _notices(question: Question, period: Period, series: Series, unfinished: bool) -> Iterator[Notice]:
    samples = series.samples
    runs = [(name, next(run)) for name, run in groupby(samples, lambda sample: publishers(sample.legs))]
    yield from series.notices
    if changes := [f"to {name} on {format_time(sample.when)}" for name, sample in runs[1:]]:
        yield Notice("source_changed", f"No one route covers the period. It changes {_listed(changes)}.")
    for gap in series.gaps[:_MOST_LISTED]:
        yield _gap_notice(gap, samples)
    if series.gaps[_MOST_LISTED:]:
        yield Notice("gap", f"There are {len(series.gaps) - _MOST_LISTED} more gaps.")
    if carried := len({sample.day for sample in samples if _is_carried(sample)}):
        days = f"{carried} days" if carried > 1 else "1 day"
        yield Notice(
            "closed_day",
            f"On {days} with no currency rate of {'their' if carried > 1 else 'its'} own, the one before is used.",
        )
    if unfinished:
        is_live = any(leg.kind == "live" for leg in samples[-1].legs)
        upto = f"{format_time(samples[-1].when)}{', which has the live price' * is_live}"
        yield Notice("period_unfinished", f"The period has not ended. These figures run to {upto}.")
    for code in (question.base.id, question.quote.id):
        if code in RECUT and period.start < RECUT[code][0] <= period.last:
            yield Notice("redenominated", f"{code} changed its unit on {RECUT[code][0]}, so the average mixes two.")


def _is_carried(sample: Sample) -> bool:
    return any(leg.kind in ("fixing", "blend", "table") and leg.as_of != sample.day for leg in sample.legs)


def _gap_notice(gap: Gap, samples: Sequence[Sample]) -> Notice:
    when = (
        f"on {format_time(gap.first)}"
        if gap.first == gap.last
        else f"from {format_time(gap.first)} to {format_time(gap.last)}"
    )
    inside = samples[0].when < gap.first < samples[-1].when
    return Notice(
        "gap" if inside else "partly_covered", f"There is no rate {when}, and none is filled in: {gap.reason}."
    )


def _listed(items: Sequence[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + f", and {more} more times" * (more > 0)


def _link(question: Question, period: Period, interval: str, source: str | None) -> str:
    """It names assets by id, so that it means the same ones to whoever reads it."""
    assets = (question.base, question.quote)
    base, quote = (escaped(asset.id, safe="") for asset in assets)
    query = {"interval": interval, "source": source, "timezone": period.zone_name if period.zone_given else None}
    asked = urlencode({name: value for name, value in query.items() if value}, quote_via=escaped)
    return f"cambist://history/{base}/{quote}/{period.start}/{period.end}?{asked}"
