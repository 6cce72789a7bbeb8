"""Past prices of coins. `slots.py` reads them, and `nearest.py` picks among them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, count

from cambist.model.formatting import format_time
from cambist.model.legs import Notice
from cambist.model.moments import HOUR, Moment, from_epoch
from cambist.pricing.coins.slots import Found, SlotReader, Slots
from cambist.pricing.requests.fetcher import Fetching
from cambist.pricing.results import Outcome, PricedRoute, corrected
from cambist.pricing.rules.nearest import Search, Target, priced, targets_of
from cambist.pricing.rules.soundness import implausible
from cambist.routing.route import Hop
from cambist.sources.contract import CoinSource
from cambist.sources.failures import NotPublished, SourceFailure
from cambist.store.observations import Observation


class CoinPrices(SlotReader):
    """Gives a coin's price at one source for many past moments."""

    async def each(self, hop: Hop, source: CoinSource, moments: Sequence[Moment], fetching: Fetching) -> list[Outcome]:
        """One outcome for each moment, which does not depend on what other moments are asked for."""
        now = self._now()
        targets = list(targets_of(source, moments, now))
        found = await self._find(hop, source, targets, fetching)

        def outcome(moment: Moment, target: Target) -> Outcome:
            if not (own := found.pop(target, None)):
                return NotPublished(f"has no {hop.base.code}/{hop.quote.code} price for {moment}")
            slots, row = own
            if not isinstance(row, Observation):
                return row
            judged = _judged(slots, moment, target, row, now)
            if isinstance(judged, PricedRoute) and not fetching.by_hour and slots.step != target.searches[0].step:
                # The first search found nothing to store, so it would need the source again, which may be down.
                return replace(judged, repeatable=False)
            return judged

        return list(map(outcome, moments, targets))

    async def _find(
        self, hop: Hop, source: CoinSource, targets: Sequence[Target], fetching: Fetching
    ) -> dict[Target, tuple[Slots, Found]]:
        """Go through the targets' searches in turn, each for all targets that have no price yet."""
        found: dict[Target, tuple[Slots, Found]] = {}
        by_step: dict[int, Slots] = {}
        now = self._now()

        async def run(search: Search, group: Collection[Target]) -> None:
            slots = by_step.setdefault(search.step, Slots(hop, source, search.step))
            wanted = [target.slots(search, now) for target in group]
            await self.load(slots, sorted(dict.fromkeys(chain.from_iterable(wanted))), fetching)
            for target, own in zip(group, wanted, strict=True):
                if pick := _pick(slots, target, own):
                    found[target] = slots, pick

        if fetching.by_hour:
            await run(Search(HOUR), targets)
            # Between two hours without a price, no minute within an hour has one.
            empty = {target.time for target in targets if target not in found}
            targets = [target for target in targets if not {target.time - HOUR, target.time + HOUR} <= empty]
        for turn in count():
            if not (targets := [target for target in targets if target not in found and turn < len(target.searches)]):
                break
            groups: defaultdict[Search, list[Target]] = defaultdict(list)
            for target in targets:
                groups[target.searches[turn]].append(target)
            for search, group in groups.items():
                await run(search, group)
        return found


def _pick(slots: Slots, target: Target, wanted: range) -> Found | None:
    """The nearest price. A failure among the slots comes first, as it may hide a nearer one."""
    if (
        len(wanted) == 1
        and isinstance(own := slots.found.get(wanted[0]), Observation)
        and own.observed_at == target.time
    ):
        return own
    found = [slots.found[slot] for slot in wanted if slot in slots.found]
    problem = next((each for each in found if isinstance(each, Exception)), None)
    if isinstance(problem, SourceFailure):
        return problem
    return target.nearest(each for each in found if isinstance(each, Observation)) or problem


def _judged(slots: Slots, moment: Moment, target: Target, row: Observation, now: int) -> Outcome:
    """The row as a leg, with a warning for each reason not to rely on it."""
    if not isinstance(found := priced(slots.hop, moment, target, row), PricedRoute):
        return found
    (leg,) = found.legs
    if row.slot in slots.spikes:
        found = found.with_notice(implausible(leg))
    if old := slots.old_rates.get(row.slot):
        found = found.with_notice(corrected(leg, old))
    if slots.source_time and row.slot > slots.source_time:
        time = format_time(from_epoch(slots.source_time))
        message = f"By {leg.source}'s clock it is only {time}, so this price is not final. Check this machine's clock."
        return found.with_notice(Notice("not_final", message), provisional=True)
    # A price that is still to come may be nearer than this one.
    last_rival = target.time + abs(row.slot - target.time)
    if last_rival > now or (
        slots.not_final and any(first <= last_rival and row.slot <= last for first, last in slots.not_final)
    ):
        message = f"{leg.source} may still change this {leg.base} price, as it is so recent. Ask again later."
        return found.with_notice(Notice("not_final", message), provisional=True)
    return found
