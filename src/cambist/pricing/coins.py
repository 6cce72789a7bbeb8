"""Past prices of coins: from the store, or else fetched by range. `nearest.py` picks among them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from cambist.model.moments import HOUR, Moment, from_epoch
from cambist.pricing.fetcher import Fetcher, Fetching
from cambist.pricing.nearest import Search, Target, fills_slots, is_settled, priced, sample_for_each, target_of
from cambist.pricing.pacing import paced_map
from cambist.pricing.results import NotStored, Outcome
from cambist.pricing.windows import outside, proven_span, windows
from cambist.routing.route import Hop
from cambist.sources.contract import CoinSource
from cambist.sources.failures import NotPublished, SourceFailure
from cambist.sources.http import Http
from cambist.store.observations import Observation, Series, Span

_Found = Observation | NotPublished | SourceFailure


@dataclass
class _Slots:
    """What one call has learnt of one pair at one step."""

    hop: Hop
    source: CoinSource
    step: int
    found: dict[int, _Found] = field(default_factory=dict)
    received: dict[int, Observation] = field(default_factory=dict)
    """The rows of this call's replies, some of which may be too new to be stored."""
    fetched: list[Span] = field(default_factory=list)

    @property
    def series(self) -> Series:
        return Series(self.source.name, self.hop.pair, self.step)

    def pick(self, target: Target, slots: range) -> _Found | None:
        """The nearest price. A failure among the slots comes first, as it may hide a nearer one."""
        found = [self.found[slot] for slot in slots if slot in self.found]
        problem = next((each for each in found if isinstance(each, Exception)), None)
        if isinstance(problem, SourceFailure):
            return problem
        return target.nearest(each for each in found if isinstance(each, Observation)) or problem


class CoinPrices(Fetcher):
    """Gives a coin's price at one source for many past moments."""

    async def each(self, hop: Hop, source: CoinSource, moments: Sequence[Moment], fetching: Fetching) -> list[Outcome]:
        """One outcome for each moment, which does not depend on what other moments are asked for."""
        now = self._now()
        targets = await paced_map(lambda moment: target_of(source, moment, now), moments)
        found = await self._find(hop, source, set(targets), fetching)

        def outcome(index: int) -> Outcome:
            moment, target = moments[index], targets[index]
            row = found.get(target) or NotPublished(f"has no {hop.base.code}/{hop.quote.code} price for {moment}")
            return priced(hop, source, moment, target, row, now) if isinstance(row, Observation) else row

        return await paced_map(outcome, range(len(moments)))

    async def _find(
        self, hop: Hop, source: CoinSource, targets: set[Target], fetching: Fetching
    ) -> dict[Target, _Found]:
        """Go through the targets' searches in turn, each for all targets that have no price yet."""
        found: dict[Target, _Found] = {}
        by_step: dict[int, _Slots] = {}
        now = self._now()

        async def run(search: Search, group: Collection[Target]) -> None:
            slots = by_step.setdefault(search.step, _Slots(hop, source, search.step))
            wanted = [(target, target.slots(search, now)) for target in group]
            await self._load(slots, sorted({slot for _, own in wanted for slot in own}), fetching)
            picks = await paced_map(lambda each: slots.pick(*each), wanted)
            found.update((target, pick) for target, pick in zip(group, picks, strict=True) if pick)

        if fetching.by_hour:
            await run(Search(HOUR), targets)
            # Between two hours without a price, no minute within an hour has one.
            empty = {target.time for target in targets if target not in found}
            targets = {target for target in targets if not {target.time - HOUR, target.time + HOUR} <= empty}
        for turn in range(max((len(target.searches) for target in targets), default=0)):
            groups: defaultdict[Search, list[Target]] = defaultdict(list)
            for target in targets:
                if target not in found and turn < len(target.searches):
                    groups[target.searches[turn]].append(target)
            for search, group in groups.items():
                await run(search, group)
        return found

    async def _load(self, slots: _Slots, wanted: Sequence[int], fetching: Fetching) -> None:
        """Fill in the wanted slots, which ascend: from the store, and then in as few requests as the source allows."""
        source, step = slots.source, slots.step
        if not (missing := await self._read(slots, wanted)):
            return
        if not fetching.allowed:
            slots.found |= dict.fromkeys(missing, NotStored())
            return
        reach = source.reach(step)
        border = self._now() - reach if reach else None
        runs = windows(wanted, set(missing), (source.range_size(step) - 1) * step, border)
        fetching.tracker.expect(len(runs))
        problem: NotPublished | SourceFailure | None = None
        is_exhausted = False
        for run in runs:
            if not (problem or is_exhausted):
                try:
                    await self._fetch(slots, run, _page(source, step, run[0]) if len(wanted) == 1 else None)
                except (NotPublished, SourceFailure) as cause:
                    problem = cause.with_traceback(None)
                # The runs go back in time, so the first empty one beyond the source's reach ends the asking.
                is_exhausted = bool(border and run[-1] < border and slots.found.keys().isdisjoint(run))
            if problem:
                slots.found |= dict.fromkeys(run, problem)
            await fetching.tracker.step(f"{source.name} {slots.hop.base.code} to {from_epoch(run[-1] - 1).date()}")

    async def _read(self, slots: _Slots, wanted: Sequence[int]) -> list[int]:
        """Take in what is stored or received for these slots, and return those that are still to be fetched."""
        if not (wanted := [slot for slot in wanted if slot not in slots.found]):
            return []
        rows, fetched = await self._store.observations.at(slots.series, wanted, self._now())
        slots.found |= {slot: slots.received[slot] for slot in wanted if slot in slots.received}
        # What the store has comes before a later reply: a settled price does not change.
        slots.found |= {row.slot: row for row in rows}
        if not fills_slots(slots.source, slots.step):
            fetched = []  # Earlier releases stored such ranges, which prove nothing.
        return [slot for slot in outside([*fetched, *slots.fetched], wanted) if slot not in slots.found]

    async def _fetch(self, slots: _Slots, run: Sequence[int], page: Span | None) -> None:
        """Fetch and store a run of slots, or the page around it, unless another process just has."""
        hop, source, step, series = slots.hop, slots.source, slots.step, slots.series
        first, last = page or (run[0], run[-1])
        last = min(last, self._now() // step * step)

        async def download(http: Http) -> list[Observation]:
            points = await source.history(http, (hop.base, hop.quote), step, first, last)
            if source.has_candles:
                return [Observation(hop.pair, p.time, p.price, p.time) for p in points if 0 < p.time <= self._now()]
            asked = range(first, last + 1, step) if fills_slots(source, step) else run
            return sample_for_each(hop.pair, points, asked, step)

        async def work() -> list[Observation] | None:
            self._gateway.check_usable(source)
            async with self._single_flight.lease(f"prices {series} {first}"):
                if not await self._read(_Slots(hop, source, step), run):
                    return None
                rows = await self._gateway.ask(source, download)
                await self._save(slots, rows, (first, last))
                return rows

        rows = await self._single_flight.share((series, first, last, tuple(run)), work)
        if rows is not None:
            slots.received |= {row.slot: row for row in rows if first <= row.slot <= last}
            slots.fetched.append((first, last))
        await self._read(slots, run)

    async def _save(self, slots: _Slots, rows: list[Observation], asked: Span) -> None:
        source, now = slots.source, self._now()
        settled = [row for row in rows if is_settled(source, row.slot, now)]
        if sound := [row for row in settled if row.rate > 0]:
            # A slot that is left out counts as empty only in a reply with nothing else wrong.
            is_proof = sound == settled and fills_slots(source, slots.step)
            span = proven_span((row.slot for row in sound), asked, slots.step) if is_proof else None
            await self._store.observations.save(slots.series, sound, span, now=now, retention=source.retention)


def _page(source: CoinSource, step: int, slot: int) -> Span:
    """What to fetch for the sake of a lone slot. Pages lie on a fixed grid, so that nearby questions share one."""
    size = source.page_size(step) * step
    start = slot // size * size
    return start, start + size - step
