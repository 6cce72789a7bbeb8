"""Daily fixings: from the installed history, then the store, then the publisher."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta

from cambist.model.legs import Notice
from cambist.model.moments import DAY, MINUTE, Moment, day_start, from_epoch
from cambist.model.observations import Fixing
from cambist.pricing.carry_forward import Record
from cambist.pricing.fetcher import Fetcher
from cambist.pricing.results import PricedRoute
from cambist.pricing.windows import proven_span
from cambist.routing.route import Hop
from cambist.sources.contract import CurrencySource
from cambist.sources.failures import NotPublished, SourceFailure
from cambist.sources.http import Http
from cambist.sources.replies import number
from cambist.store.observations import ALL_PAIRS, Observation, Series

# A reply that lacks the day's fixing is not asked for again sooner.
_RECHECK_AFTER = 5 * MINUTE


class Fixings(Fetcher):
    def installed(self, hop: Hop, source: CurrencySource, moment: Moment) -> PricedRoute | None:
        """The answer where the installed history has it, with no store and no waiting."""
        archive = source.archive()
        if archive is None or moment.is_now or moment.day > archive.last_day:
            return None
        latest = archive.latest(hop.quote.code, moment.day)
        return Record(source, hop.pair, moment.day, latest, [(date.min, archive.last_day)]).answer(self._clock())

    async def find(self, hop: Hop, source: CurrencySource, moment: Moment) -> PricedRoute:
        if finding := self.installed(hop, source, moment):
            return finding
        now = self._clock()
        day = self._day(source, moment)
        record = await self._record(hop, source, day)
        newest = None
        while newest is None and (missing := record.missing_day(now)):
            reached = await self.fetch(hop, source, [missing], source.window(missing, source.calendar.today(now)))
            record = await self._record(hop, source, day)
            if not record.covers(missing):
                newest = reached
        finding = record.answer(now, newest=newest, is_now=moment.is_now)
        return await self._with_correction(hop, finding)

    async def is_stored(self, hop: Hop, source: CurrencySource, moment: Moment) -> bool:
        return (await self._record(hop, source, moment.day)).missing_day(self._clock()) is None

    async def last_known(self, hop: Hop, source: CurrencySource, moment: Moment) -> PricedRoute | None:
        return (await self._record(hop, source, self._day(source, moment))).last_known()

    async def stored(
        self, hop: Hop, source: CurrencySource, start: date, end: date
    ) -> tuple[list[Fixing], list[tuple[date, date]]]:
        """The fixings from the one that stands on `start` up to `end`, and the ranges that were fetched."""
        archive = source.archive()
        if archive and end <= archive.last_day:
            return archive.between(hop.quote.code, start, end), [(date.min, archive.last_day)]
        opening = await self._record(hop, source, start)
        rows, spans = await self._store.observations.between(_series(hop), (_slot(start), _slot(end)), self._now())
        installed = archive.between(hop.quote.code, start, end) if archive else []
        fixings = {fixing.day: fixing for fixing in (opening.latest, *map(_fixing, rows), *installed) if fixing}
        fetched = [*opening.fetched, *((_date(first), _date(last)) for first, last in spans)]
        return [fixings[day] for day in sorted(fixings)], fetched

    def _day(self, source: CurrencySource, moment: Moment) -> date:
        return source.calendar.today(self._clock()) if moment.is_now else moment.day

    async def _record(self, hop: Hop, source: CurrencySource, day: date) -> Record:
        row, spans = await self._store.observations.latest(_series(hop), _slot(day), self._now())
        latest = _fixing(row) if row else None
        fetched = [(_date(first), _date(last)) for first, last in spans]
        if archive := source.archive():
            fetched.append((date.min, archive.last_day))
            if latest is None or latest.day <= archive.last_day:
                latest = archive.latest(hop.quote.code, day)
        return Record(source, hop.pair, day, latest, fetched)

    async def _with_correction(self, hop: Hop, finding: PricedRoute) -> PricedRoute:
        (leg,) = finding.legs
        if old := await self._store.observations.replaced_rate(_series(hop), _slot(leg.as_of)):
            message = f"{leg.source} corrected its {leg.base}/{leg.quote} rate of {leg.as_of}. It was {old}."
            return replace(finding, notices=(*finding.notices, Notice("corrected", message)))
        return finding

    async def fetch(self, hop: Hop, source: CurrencySource, days: Sequence[date], window: tuple[date, date]) -> date:
        """Fetch a window for the sake of some days in it, and return the newest day that the source has there."""
        (start, end), day = window, days[-1]
        lease = f"fixings {source.name} {ALL_PAIRS if source.bulk else hop.pair}"
        checked = f"{lease} {start} {end}"

        async def work() -> date:
            self._gateway.check_usable(source)
            async with self._single_flight.lease(lease):
                if memo := await self._store.key_values.get(checked, self._now()):
                    return date.fromisoformat(memo)
                if all(map((await self._record(hop, source, day)).covers, days)):
                    return day
                fixings = await self._gateway.ask(source, lambda http: download(http, hop, source, start, end))
                return await self._save(hop, source, fixings, window, checked)

        return await self._single_flight.share((checked, hop.pair, day), work)

    async def _save(
        self, hop: Hop, source: CurrencySource, fixings: list[Fixing], window: tuple[date, date], checked: str
    ) -> date:
        today = source.calendar.today(self._clock())
        if not (fixings := [fixing for fixing in fixings if fixing.day <= today + timedelta(days=1)]):
            # This is not stored: an empty reply looks the same whether it is true or a fault.
            raise NotPublished(f"has no {hop.pair} rates for those days")
        days, asked = {fixing.day for fixing in fixings}, (_slot(window[0]), _slot(window[1]))
        first, newest = map(_date, proven_span(map(_slot, days), asked, source.calendar.longest_gap * DAY))
        # A blend or a close goes on moving until its day ends.
        last = newest if source.kind == "fixing" else min(newest, today - timedelta(days=1))
        sound = [_observation(fixing, source.pivot or hop.base.code) for fixing in fixings if fixing.rate > 0]
        whole = source.bulk and len(sound) == len(fixings)
        memo = self._store.key_values.putting(checked, newest.isoformat(), self._now(), _RECHECK_AFTER)
        await self._store.observations.save(
            _series(hop)._replace(pair=ALL_PAIRS) if whole else _series(hop),
            sound,
            (_slot(first), _slot(last)) if first <= last else None,
            now=self._now(),
            retention=source.retention,
            corrects=source.kind == "fixing",
            also=memo if whole or not source.bulk else None,
        )
        return newest


async def download(http: Http, hop: Hop, source: CurrencySource, start: date, end: date) -> list[Fixing]:
    """The source's reply, checked. A plug-in's rows are trusted no further than a publisher's."""
    wanted = {hop.base.code, hop.quote.code}
    rows: Iterable[Fixing] = await source.fixings(http, hop.base.code, hop.quote.code, start, end)
    fixings = []
    for row in rows:
        is_wanted = {row.base, row.quote} == wanted
        if not (is_wanted or (source.bulk and source.pivot in (row.base, row.quote))):
            continue
        if type(row.day) is not date or str(row.units).rstrip("0") != "1":
            raise TypeError("a fixing needs a date, and units that are a power of ten")
        fixings.append(replace(row, rate=number(row.rate)))
        if is_wanted and fixings[-1].rate <= 0:
            raise SourceFailure(f"sent a zero or negative rate for {row.day}")
    return fixings


def _series(hop: Hop) -> Series:
    return Series(hop.source.name, hop.pair, DAY)


def _slot(day: date) -> int:
    return int(day_start(day).timestamp())


def _date(slot: int) -> date:
    return from_epoch(slot).date()


def _observation(fixing: Fixing, first: str) -> Observation:
    inverted = fixing.base != first
    slot = _slot(fixing.day)
    pair = f"{first}/{fixing.base if inverted else fixing.quote}"
    return Observation(pair, slot, fixing.rate, slot, inverted, fixing.units)


def _fixing(row: Observation) -> Fixing:
    base, quote = row.pair.split("/")[:: -1 if row.inverted else 1]
    return Fixing(_date(row.slot), base, quote, row.rate, row.units)
