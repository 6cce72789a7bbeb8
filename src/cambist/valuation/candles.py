"""A pair's candles over many moments, all from one exchange's own market."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple

from cambist.calc.candles import joined
from cambist.model.arguments import argument
from cambist.model.errors import TooLarge
from cambist.model.formatting import counted, format_time
from cambist.model.legs import Leg, Notice
from cambist.model.moments import DAY, HOUR, MINUTE, Moment, from_epoch
from cambist.model.observations import Candle
from cambist.pricing.coins.candles import FoundCandles
from cambist.pricing.results import Miss, NoAnswer, PricedRoute, Result, attempt, fallback_notices, in_words
from cambist.pricing.rules.soundness import is_jump, spikes
from cambist.routing.route import Hop
from cambist.sources.exchange import Exchange
from cambist.sources.failures import NotPublished
from cambist.valuation.markets import other_ways, refusal
from cambist.valuation.series import RateSeries, Sample, SeriesRequest, series_of

_STEPS = (DAY, HOUR, 15 * MINUTE)
_MOST_CANDLES = 50_000


class _NotTraded(NotPublished):
    """An exchange has no market in the pair at all."""


class _Slots(NamedTuple):
    """The exchange's candles that make up each moment: their length, and their ends in epoch seconds."""

    step: int
    ends: list[range]


@dataclass(frozen=True)
class CandleRequest(SeriesRequest):
    """A series whose rates are the closes of one market's candles. Nothing in it is converted or crossed."""

    async def published(self, moments: Sequence[Moment], part: range | None = None) -> RateSeries:
        """The series of the first exchange that has every moment, or else of the one that has the most."""
        moments = moments if part is None else moments[part.start : part.stop]
        if not (exchanges := [each for each in self._exchanges if each.may_trade(self.base, self.quote)]):
            raise refusal(self.base, self.quote, self._exchanges)
        now = int(self.services.clock().timestamp())
        slots = _slots(moments, now)
        found: list[tuple[RateSeries, list[Miss]]] = []
        misses: list[Miss] = []
        for exchange in exchanges:
            try:
                series = await self._at(exchange, moments, slots)
            except NoAnswer as failure:
                misses += failure.misses
                continue
            found.append((series, list(misses)))
            if not series.gaps:
                break
            misses.append(Miss(exchange.label, NotPublished(_lack(exchange, series, slots, now))))
        if not found:
            if all(isinstance(miss.cause, _NotTraded) for miss in misses):
                raise refusal(self.base, self.quote, self._exchanges)
            return series_of([(moment, NoAnswer(misses)) for moment in moments], [])
        series, passed = max(found, key=lambda each: len(each[0].samples))
        if not series.samples:
            hint = other_ways(self.base, self.quote, self._exchanges)
            series.reasons = [NoAnswer(misses, hint)] if series.gaps else []
            return series
        return _explained(series, passed, misses)

    async def every_day(self, days: Sequence[Moment]) -> RateSeries:
        """The same series, as candles have no single answers."""
        return await self.published(days)

    def keeping_to(self, name: str) -> "CandleRequest":
        """The same request, of this exchange alone."""
        return replace(self, order=replace(self.order, coin=tuple(e for e in self._exchanges if e.name == name)))

    @property
    def _exchanges(self) -> list[Exchange]:
        return [source for source in self.order.coin if isinstance(source, Exchange)]

    async def _at(self, exchange: Exchange, moments: Sequence[Moment], slots: _Slots) -> RateSeries:
        hop, ends = Hop(exchange, self.base, self.quote), [end for own in slots.ends for end in own]

        async def fetch() -> FoundCandles:
            try:
                return await self.services.candles.at(hop, exchange, slots.step, ends, self.tracker)
            except NotPublished as reason:
                raise _NotTraded(str(reason)) from None

        found = await attempt(exchange, fetch(), None)
        now = self.services.clock()
        parts = [[found.by_end[end] for end in own if end in found.by_end] for own in slots.ends]
        traded = [index for index, own in enumerate(parts) if own]
        # A close that is far from those on both sides is a fault. At either end it may be a crash.
        for spike in set(spikes([parts[index][-1].close for index in traded])) - {0, len(traded) - 1}:
            parts[traded[spike]] = []
        # A day that has only just begun may have no candle yet, and is no gap.
        due = [
            (moment, own) for moment, own in zip(moments, parts, strict=True) if own or not moment.needs_live_price(now)
        ]
        series = series_of([(moment, self._result(hop, found, moment, own)) for moment, own in due], [])
        candles = [joined(own) for own in parts if own]
        series.samples = [
            replace(sample, candle=candle) for sample, candle in zip(series.samples, candles, strict=True)
        ]
        # The newest of the exchange's candles may not have had a trade yet.
        thin = sum(
            0 < len(own) < sum(end <= now.timestamp() for end in ends)
            for own, ends in zip(parts, slots.ends, strict=True)
        )
        series.notices += _doubts(exchange, series.samples, candles, thin)
        return series

    def _result(self, hop: Hop, found: FoundCandles, moment: Moment, candles: Sequence[Candle]) -> Result:
        name = hop.source.name
        if not candles:
            return NoAnswer([Miss(name, NotPublished("has no sound candle then"))])
        last, kind = candles[-1], "close" if moment.is_day else "intraday"
        as_of, fetched = moment.instant or moment.day, found.fetched_at.get(last.time)
        leg = Leg(
            base=hop.base.code,
            quote=hop.quote.code,
            rate=last.close,
            inverted=False,
            source=name,
            kind=kind,
            as_of=as_of,
        )
        if moment.needs_live_price(self.services.clock()):
            live = replace(leg, kind="live", as_of=from_epoch(min(fetched or last.time, last.time)))
            return PricedRoute((live,), provisional=True)
        if fetched is None:
            return PricedRoute((leg,))
        notice = Notice("not_final", f"{name} may still change its last candle, as it is so recent. Ask again later.")
        return PricedRoute((leg,), (notice,), provisional=True)


def _slots(moments: Sequence[Moment], now: int) -> _Slots:
    """Cut the moments into the longest candles that fit them. A day that does not end in UTC takes shorter ones."""
    spans = list(map(_span, moments))
    step = next((step for step in _STEPS if all(time % step == 0 for span in spans for time in span)), _STEPS[-1])
    ends = [range((start // step + 1) * step, min(end, now + step) + 1, step) for start, end in spans]
    if sum(map(len, ends)) > _MOST_CANDLES:
        raise TooLarge(
            f"These days take over {_MOST_CANDLES:,} of an exchange's candles. "
            f"Leave out {argument('timezone')}, or ask for a shorter period."
        )
    return _Slots(step, ends)


def _span(moment: Moment) -> tuple[int, int]:
    """The start and end of a day, or of the hour that ends at an instant, in epoch seconds."""
    if moment.instant:
        return int(moment.instant.timestamp()) - HOUR, int(moment.instant.timestamp())
    day_before = replace(moment, day=moment.day - timedelta(days=1))
    return int(day_before.day_end.timestamp()), int(moment.day_end.timestamp())


def _lack(exchange: Exchange, series: RateSeries, slots: _Slots, now: int) -> str:
    """Say why an exchange's series has gaps."""
    if series.samples:
        return "lacks some of the period's candles"
    if (reach := exchange.reach(slots.step)) and slots.ends[-1].stop <= now - reach:
        return f"keeps such candles for only {counted(reach // DAY, 'day')}"
    return "has no candles for the period"


def _explained(series: RateSeries, passed: Sequence[Miss], misses: Sequence[Miss]) -> RateSeries:
    """Say why the exchanges before this one were passed over, and whether one that failed might fill its gaps."""
    used = series.samples[0].legs[0].source
    series.notices += fallback_notices(misses if series.gaps else passed, used)
    if partial := [miss for miss in passed if not miss.failed and not isinstance(miss.cause, _NotTraded)]:
        series.notices.append(Notice("source_incomplete", f"{in_words(partial)}, so {used} was used."))
    return series


def _doubts(exchange: Exchange, samples: Sequence[Sample], candles: Sequence[Candle], thin: int) -> Iterator[Notice]:
    """The warnings for prices that are far from their neighbours, and for `thin` days that lack some of their hours."""
    odd = spikes([candle.close for candle in candles])
    odd += [index for index, candle in enumerate(candles) if is_jump(candle.high, candle.low)]
    if odd:
        when = format_time(samples[min(odd)].when)
        message = f"{exchange.name}'s candle of {when} has a price several times, or a small part of, those beside it."
        yield Notice("implausible", f"{message} Check it at another exchange.")
    if thin:
        message = f"For {counted(thin, 'day')}, {exchange.name} has candles of only some hours."
        yield Notice("missing_hours", f"{message} The figures of such a day are those of these hours.")
