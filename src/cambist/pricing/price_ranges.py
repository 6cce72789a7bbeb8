"""Past prices for many moments at once."""

from collections import defaultdict
from collections.abc import Sequence

from cambist.model.moments import DAY, Clock, Moment, from_epoch
from cambist.model.progress import ProgressTracker
from cambist.pricing.prices import PastPrices, Target
from cambist.pricing.results import Outcome
from cambist.pricing.windows import windows
from cambist.routing.route import Hop
from cambist.sources.contract import CoinSource
from cambist.sources.failures import NotPublished, SourceFailure
from cambist.store import Store
from cambist.store.observations import Observation, Series, is_covered

_Slots = dict[int, Observation | NotPublished | SourceFailure]


class PriceRanges:
    def __init__(self, prices: PastPrices, store: Store, clock: Clock) -> None:
        self._prices = prices
        self._store = store
        self._clock = clock

    async def each(
        self, hop: Hop, source: CoinSource, moments: Sequence[Moment], step: int | None, tracker: ProgressTracker
    ) -> list[Outcome]:
        """Only a moment's own candle or sample counts here, never a neighbour's."""
        targets = [self._prices.target(source, moment) for moment in moments]
        by_step: defaultdict[int, set[int]] = defaultdict(set)
        for target in targets:
            by_step[step or target.steps[0]].add(target.time)
        slots = {each: await self._slots(hop, source, each, sorted(times), tracker) for each, times in by_step.items()}

        def outcome(moment: Moment, target: Target) -> Outcome:
            row = slots[step or target.steps[0]].get(target.time)
            if isinstance(row, Exception):
                return row
            if row is None or row.observed_at > target.limit:
                return NotPublished(f"has no {hop.base.code}/{hop.quote.code} price for {moment}")
            try:
                return self._prices.finding(hop, source, moment, target.time, row)
            except SourceFailure as cause:
                return cause

        return [outcome(moment, target) for moment, target in zip(moments, targets, strict=True)]

    async def _slots(
        self, hop: Hop, source: CoinSource, step: int, wanted: list[int], tracker: ProgressTracker
    ) -> _Slots:
        series, now = Series(source.name, hop.pair, step), int(self._clock().timestamp())
        rows, spans = await self._store.observations.at(series, wanted, now)
        slots: _Slots = {row.slot: row for row in rows}
        # The years before a coin was listed are not proven empty, but one look a day at them is enough.
        memo = f"silent {source.label} {hop.pair} {step}"
        silent = await self._store.key_values.get(memo, now) or []
        known = [*spans, *silent]
        missing = {slot for slot in wanted if slot not in slots and not is_covered(known, slot)}

        reach = source.reach(step)
        border = now - reach if reach else None
        runs = windows(wanted, missing, (source.range_size(step) - 1) * step, border)
        tracker.expect(len(runs))
        stop: NotPublished | SourceFailure | None = None
        unheard = []
        for run in runs:
            span = (run[0], run[-1])
            try:
                if stop:
                    raise stop
                fetched = await self._prices.fetch(hop, source, series, span, span)
            except (NotPublished, SourceFailure) as cause:
                stop = cause.with_traceback(None)
                slots |= dict.fromkeys(run, cause)
            else:
                if fetched is None:
                    fetched = (await self._store.observations.at(series, run, now))[0]
                inside = {row.slot: row for row in fetched if span[0] <= row.slot <= span[1]}
                slots |= {slot: inside[slot] for slot in run if slot in inside}
                if (until := min(inside, default=span[1] + step) - step) >= span[0] and until < now - DAY:
                    unheard.append([span[0], until])
                if not inside and border and span[1] < border:
                    stop = NotPublished(f"does not reach back to {from_epoch(span[1]).date()}")
            await tracker.step(f"{source.name} {hop.base.code} to {from_epoch(span[1] - 1).date()}")
        listed = min((slot for slot, row in slots.items() if isinstance(row, Observation)), default=None)
        if listed and (before := [span for span in unheard if span[1] < listed]):
            await self._store.key_values.put(memo, [*silent, *before], now, DAY)
        return slots
