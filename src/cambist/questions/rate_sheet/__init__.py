"""`rate_sheet`: many pairs at once, at a moment or over a period."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from cambist.catalog.methods import PERIOD_AVERAGE
from cambist.fairness.callers import current_caller
from cambist.fairness.held_rates import RATES_EACH, holding_rates
from cambist.model.arguments import ConventionOptions, argument
from cambist.model.errors import InvalidArgument, TooLarge, quoted
from cambist.model.formatting import first_named
from cambist.model.legs import Notice
from cambist.model.moments import Moment, Period
from cambist.model.progress import ProgressTracker
from cambist.model.rate_sheet import RateSheet
from cambist.model.spans import Span, is_whole_year
from cambist.parse.amounts import Amount, parse_with_unit
from cambist.parse.periods import resolve_period
from cambist.parse.typed_amounts import amount_of
from cambist.questions.history import interval_named
from cambist.questions.rate_sheet.output import SheetOutput
from cambist.questions.rate_sheet.pairs import Names, PairResult, SheetPair, find_pairs
from cambist.questions.rate_sheet.periods import INTERVALS, OverPeriod, spans_of
from cambist.questions.rate_sheet.rates import at_moment, by_span
from cambist.valuation.appraisal import Appraiser, Convention
from cambist.valuation.caveats import condensed
from cambist.valuation.services import Services

MOST_PAIR_DAYS = 200_000
_MOST_NAMED = 6


@dataclass(frozen=True, kw_only=True)
class SheetRequest:
    """The arguments of `Cambist.rate_sheet`."""

    base: Names
    quote: Names | None
    amount: Amount | None
    on: str | date | None
    period: str | None
    start: str | date | None
    end: str | date | None
    interval: str | None
    timezone: str | None
    source: str | None
    convention: ConventionOptions
    output: SheetOutput | None


async def answer_sheet(services: Services, request: SheetRequest, tracker: ProgressTracker) -> RateSheet:
    """Work out every pair, and write any output. A pair that fails keeps its row and its reason, unless all do."""
    convention, period = Convention.read(request.convention), _period(services, request)
    if period:
        if is_whole_year(days := Span(period.start, period.end)):
            convention = convention.for_days(days, are_named=True)
        moment, interval = period.on(period.last), _interval(request.interval, period, convention)
    else:
        moment = convention.moment(request.on, request.timezone, services.settings.timezone, services.clock())
        interval = None
    amount = None if request.amount is None else parse_with_unit(request.amount)[0]
    if request.output:
        request.output.check(moment)
    appraiser = await Appraiser.using(services, convention, request.source, tracker)
    found = await find_pairs(services, request.base, request.quote, moment, request.source, convention.rule)
    pairs = [_held_against(request.amount, each) for each in found if isinstance(each, SheetPair)]

    if not period:
        priced = await at_moment(services, appraiser, pairs, moment, amount, request.timezone, request.source)
    else:
        async with holding_rates(_checked_size(pairs, period, interval)):
            if convention.takes_own_rate:
                form = request.output.form if request.output else None
                over = OverPeriod(services, period, interval, convention, request.source, tracker, form)
                priced = await over.of(pairs)
            else:
                priced = await by_span(appraiser, pairs, period, spans_of(period, interval), request.timezone)
    remaining = iter(priced)
    results = [next(remaining) if isinstance(each, SheetPair) else each for each in found]
    if (error := results[0].error) and all(each.error for each in results):
        raise error

    sheet = _sheet(services, results, appraiser, pairs, moment)
    when: dict[str, Any] = {"start": period.start, "end": period.end} if period else {"on": str(moment)}
    sheet = replace(sheet, interval=interval, amount=amount, **when)
    return await request.output.write(sheet, results, services.clock()) if request.output else sheet


def _period(services: Services, request: SheetRequest) -> Period | None:
    """Read the period, if the sheet is for one, and refuse arguments that would be passed over."""
    on, period, amount, interval = map(argument, ("on", "period", "amount", "interval"))
    if not (request.period or request.start or request.end):
        if request.interval:
            raise InvalidArgument(f"{interval} divides a period, so pass {period} too, such as 2025.")
        return None
    if request.on:
        raise InvalidArgument(f"A sheet is for a moment or for a period. Pass {on} or {period}, not both.")
    if request.amount is not None:
        raise InvalidArgument(
            f"{amount} is converted at one rate, and a period has several. Pass {on} instead of {period}; "
            f"for a month's mean, with {argument('method', 'month_average')}. "
            "For amounts on several dates, give value_file a row for each."
        )
    zones = request.timezone, services.settings.timezone
    return resolve_period(request.period, request.start, request.end, *zones, services.clock())


def _interval(text: str | None, period: Period, convention: Convention) -> str | None:
    """Choose the span of each line.

    Under a rule or a method each line has one rate, so by default the lines are the longest spans that do.
    """
    interval = None if not text or text.strip().lower() == "auto" else interval_named(text)
    if interval and interval not in INTERVALS:
        raise InvalidArgument(
            f"A sheet has no {argument('interval')} {quoted(text or '')}. Use {', '.join(INTERVALS)}, "
            "or rate_history for a coin's hours."
        )
    if convention.takes_own_rate or convention.method is PERIOD_AVERAGE:
        return interval

    def has_one_rate(candidate: str | None) -> bool:
        return all(convention.shares_rate(*span) for span in spans_of(period, candidate).values())

    longest = next(filter(has_one_rate, (None, "year", "quarter", "month", "day")))
    if interval and not has_one_rate(interval):
        given = (
            argument("rule", convention.rule.name) if convention.rule else argument("method", convention.method.name)
        )
        raise InvalidArgument(f"{given} has several rates in a {interval}. Pass {argument('interval', longest)}.")
    return interval or longest


def _held_against(amount: Amount | None, pair: SheetPair) -> SheetPair:
    """Refuse an amount whose unit is not the base, and add any warning about how its digits were read."""
    if amount is None:
        return pair
    typed = amount_of(amount, pair.base.id)
    if typed.base != pair.base.id:
        raise InvalidArgument(f"amount is in a part of {pair.base.code}. Pass the number alone, with its unit as base.")
    return replace(pair, notices=(*pair.notices, *typed.notices))


def _checked_size(pairs: Sequence[SheetPair], period: Period, interval: str | None) -> int:
    """Count the sheet's daily rates. By day, it holds them all to the end, for which a server has less room."""
    most = RATES_EACH if interval == "day" and current_caller() is not None else MOST_PAIR_DAYS
    if len(pairs) * (days := (period.last - period.start).days + 1) > most:
        raise TooLarge(
            f"{len(pairs)} pairs over {days:,} days are more than a sheet's {most:,} rates. "
            "List fewer pairs, or shorten the period."
        )
    return len(pairs) * days


def _sheet(
    services: Services, results: Sequence[PairResult], appraiser: Appraiser, pairs: Sequence[SheetPair], moment: Moment
) -> RateSheet:
    rows = tuple(result.row for result in results)
    closes_in_utc = moment.is_day and not moment.zone_given and any(pair.has_coin for pair in pairs)
    quotes = {pair.quote for pair in pairs}
    credit_lines = [*(appraiser.credits or ()), *(line for result in results for line in result.credits)]
    return RateSheet(
        timezone="UTC" if closes_in_utc else moment.zone_name,
        complete=not any(row.reason or row.complete is False for row in rows),
        stale=any(row.stale for row in rows),
        provisional=any(row.provisional for row in rows),
        rows=rows,
        sources=tuple(sorted({name for row in rows if row.source for name in row.source.split("+")})),
        warnings=services.warnings(condensed([*_notices(results), *appraiser.caveats], each=10)),
        credits=tuple(dict.fromkeys(credit_lines)) or None,
        **appraiser.convention.fields(quotes.pop() if len(quotes) == 1 else None),
    )


def _notices(results: Sequence[PairResult]) -> list[Notice]:
    """Each warning once, led by the pairs that earned it unless they all did."""
    earners: dict[Notice, dict[str, None]] = {}
    for result in results:
        for notice in condensed(result.notices, each=6):
            earners.setdefault(notice, {})[result.row.pair] = None
    priced = {result.row.pair for result in results if not result.error}

    def named(notice: Notice, pairs: list[str]) -> Notice:
        if priced <= set(pairs):
            return notice
        return replace(notice, message=f"{first_named(pairs, _MOST_NAMED)}: {notice.message}")

    return [named(notice, list(pairs)) for notice, pairs in earners.items()]
