"""Past prices of coins. A day's close and an instant are both a price at a time: the day's end, or the minute."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from cambist.model.formatting import format_time
from cambist.model.legs import Leg, Notice
from cambist.model.moments import DAY, HOUR, MINUTE, Moment, from_epoch
from cambist.model.observations import Point
from cambist.pricing.fetcher import Fetcher
from cambist.pricing.results import PricedRoute
from cambist.pricing.windows import proven_span
from cambist.routing.route import Hop
from cambist.sources.contract import CoinSource
from cambist.sources.failures import NotPublished, SourceFailure
from cambist.sources.http import Http
from cambist.store.observations import Observation, Series, Span

_STEPS = (DAY, HOUR, 15 * MINUTE, MINUTE)
# Aggregators stamp midnight's sample a little late. Anything later belongs to the next day.
_LATE_SAMPLE = 15 * MINUTE


class Target(NamedTuple):
    time: int
    steps: tuple[int, ...]
    """The lengths of candle that end then, in the order to try them."""
    limit: int
    """A later price would belong to another day."""


class PastPrices(Fetcher):
    async def find(self, hop: Hop, source: CoinSource, moment: Moment) -> PricedRoute:
        time, steps, limit = self.target(source, moment)
        for step in steps:
            if row := await self._nearest(hop, source, step, time, limit):
                return self.finding(hop, source, moment, time, row)
        raise NotPublished(f"has no {hop.base.code}/{hop.quote.code} price for {moment}")

    async def is_stored(self, hop: Hop, source: CoinSource, moment: Moment) -> bool:
        time, steps, _ = self.target(source, moment)
        return (await self._stored(Series(source.name, hop.pair, steps[0]), (time, time)))[1]

    def target(self, source: CoinSource, moment: Moment) -> Target:
        day_end = int(moment.day_end.timestamp()) // MINUTE * MINUTE
        time = min(int(moment.instant.timestamp()), self._now()) // MINUTE * MINUTE if moment.instant else day_end
        steps = source.instant_steps if moment.instant else (next(step for step in _STEPS if time % step == 0),)
        return Target(time, steps, day_end + _LATE_SAMPLE if time == day_end and not source.has_candles else day_end)

    async def _nearest(self, hop: Hop, source: CoinSource, step: int, target: int, limit: int) -> Observation | None:
        pages: dict[Span, list[Observation]] = {}
        rows = await self._rows(hop, source, step, (target, target), pages)
        if not rows and source.has_candles:
            # A quiet minute has no candle.
            rows = await self._rows(hop, source, step, (target - HOUR, min(target + HOUR, limit, self._now())), pages)
        usable = (row for row in rows if row.observed_at <= limit)
        return min(usable, key=lambda row: (abs(row.observed_at - target), row.observed_at), default=None)

    async def _rows(
        self, hop: Hop, source: CoinSource, step: int, span: Span, pages: dict[Span, list[Observation]]
    ) -> list[Observation]:
        """The rows in a span. Pages lie on a fixed grid, so that nearby questions need the same one."""
        series = Series(source.name, hop.pair, step)
        first, last = -(-span[0] // step) * step, span[1] // step * step
        size = source.page_size(step) * step
        rows: dict[int, Observation] = {}
        for start in range(first // size * size, last + 1, size) if first <= last else ():
            page = (start, start + size - step)
            part = (max(first, page[0]), min(last, page[1]))
            stored, complete = await self._stored(series, part)
            while not complete and page not in pages:
                if (fetched := await self.fetch(hop, source, series, page, part)) is not None:
                    pages[page] = fetched
                stored, complete = await self._stored(series, part)
            rows |= {row.slot: row for row in (*pages.get(page, ()), *stored) if first <= row.slot <= last}
        return list(rows.values())

    async def _stored(self, series: Series, span: Span) -> tuple[list[Observation], bool]:
        rows, spans = await self._store.observations.between(series, span, self._now())
        found = span[0] == span[1] and bool(rows)
        return rows, found or any(first <= span[0] and span[1] <= last for first, last in spans)

    async def fetch(
        self, hop: Hop, source: CoinSource, series: Series, page: Span, wanted: Span
    ) -> list[Observation] | None:
        """A page's rows, or None if another process stored what was wanted meanwhile."""
        step = series.step
        first, last = page[0], min(page[1], self._now() // step * step)

        async def download(http: Http) -> list[Observation]:
            points = await source.history(http, (hop.base, hop.quote), step, first, last)
            if source.has_candles:
                return [Observation(hop.pair, p.time, p.price, p.time) for p in points if 0 < p.time <= self._now()]
            return _nearest_samples(hop.pair, points, step, (first, last))

        async def work() -> list[Observation] | None:
            self._gateway.check_usable(source)
            async with self._single_flight.lease(f"prices {series} {first}"):
                if (await self._stored(series, wanted))[1]:
                    return None
                rows = await self._gateway.ask(source, download)
                await self._save(source, series, rows, page)
                return rows

        return await self._single_flight.share((series, page), work)

    async def _save(self, source: CoinSource, series: Series, rows: list[Observation], page: Span) -> None:
        settled = [row for row in rows if self._is_settled(source, row.slot)]
        if sound := [row for row in settled if row.rate > 0]:
            # Silence is proof only in a reply with nothing else wrong.
            span = proven_span((row.slot for row in sound), page, series.step) if sound == settled else None
            await self._store.observations.save(series, sound, span, now=self._now(), retention=source.retention)

    def _is_settled(self, source: CoinSource, slot: int) -> bool:
        """Our clock may run ahead of an exchange's, and a nearer sample may still come from an aggregator."""
        return self._now() - slot > (MINUTE if source.has_candles else HOUR)

    def finding(self, hop: Hop, source: CoinSource, moment: Moment, target: int, row: Observation) -> PricedRoute:
        if row.rate <= 0:
            raise SourceFailure("sent a zero or negative price")
        observed = from_epoch(row.observed_at)
        distance = abs(row.observed_at - target)
        # A date alone would not say in which zone the day ended.
        as_of: date = moment.day if moment.is_day and target % DAY == 0 else observed
        kind = "close" if moment.is_day else "intraday"
        leg = Leg(base=hop.base.code, quote=hop.quote.code, rate=row.rate, source=source.name, kind=kind, as_of=as_of)
        notices: tuple[Notice, ...] = ()
        if distance >= MINUTE:
            wanted = format_time(from_epoch(target))
            message = f"{source.name}'s nearest {leg.base} price to {wanted} is that of {format_time(observed)}."
            notices = (Notice("nearest_point", message),)
        # Until it is settled a price is not stored, so that nothing holds the next answer to this one.
        provisional = not self._is_settled(source, target + distance * source.has_candles)
        return PricedRoute((leg,), notices, provisional=provisional, repeatable=row.slot == target)


def _nearest_samples(pair: str, points: Iterable[Point], step: int, page: Span) -> list[Observation]:
    """For each slot, the nearest sample within an hour. Daily ones fall on either side of midnight."""
    nearest: dict[int, Point] = {}
    for point in points:
        slot = min(max((point.time + step // 2) // step * step, page[0]), page[1])
        if abs(point.time - slot) < (abs(nearest[slot].time - slot) if slot in nearest else HOUR + 1):
            nearest[slot] = point
    return [Observation(pair, slot, point.price, point.time) for slot, point in nearest.items()]
