"""Many single questions, answered exactly as each would be alone, but fetched by range.

Every question walks its own route, with the same bookings and fallbacks as `convert`. One that comes to a source
which has not been asked for it waits. Each such source is then asked once for all who wait, and they walk again.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cambist.model.assets import Asset
from cambist.model.errors import CambistError
from cambist.model.moments import Moment
from cambist.model.progress import ProgressTracker
from cambist.pricing.results import Outcome, PricedRoute
from cambist.pricing.sweep import Sweep
from cambist.pricing.walk import Walk
from cambist.questions.common.question import Question
from cambist.questions.common.services import Services
from cambist.questions.rate import find
from cambist.routing.route import Hop
from cambist.routing.source_order import SourceOrder
from cambist.sources.contract import CoinSource
from cambist.sources.failures import NotPublished

# The installed history answers without ever waiting, which would keep other callers and a cancellation out.
_BETWEEN_PAUSES = 200


class Need(NamedTuple):
    asset: Asset
    moment: Moment


Found = tuple[int, Question, PricedRoute | CambistError]
"""The place of a need, the question that it came to, and its answer."""


class _Waiting(Exception):
    pass


@dataclass
class _Manifest:
    """Moments are known by their need's place: two in different zones may be equal and yet on different days."""

    wanted: defaultdict[Hop, set[int]] = field(default_factory=lambda: defaultdict(set))
    fetched: defaultdict[Hop, dict[int, Outcome]] = field(default_factory=lambda: defaultdict(dict))


class _ConvoyWalk(Walk):
    manifest: _Manifest
    place: int

    async def _ask(self, hop: Hop) -> PricedRoute:
        if self._live_source(hop):
            return await super()._ask(hop)
        outcome = self.manifest.fetched[hop].get(self.place)
        if outcome is None:
            self.manifest.wanted[hop].add(self.place)
            raise _Waiting
        if isinstance(outcome, PricedRoute):
            return outcome
        if isinstance(outcome, NotPublished) and self._may_have_neighbour(hop, outcome):
            return await super()._ask(hop)
        raise outcome.with_traceback(None)

    def _may_have_neighbour(self, hop: Hop, cause: NotPublished) -> bool:
        """A range has only each minute's own price, where a single question takes the nearest within an hour."""
        source, instant = hop.source, self._moment.instant
        if not (instant and isinstance(source, CoinSource)):
            return False
        age = (self._market.clock() - instant).total_seconds()
        if coarser := source.instant_steps[1:]:
            return any(age < (source.reach(step) or age + 1) for step in coarser)
        return source.has_candles and str(self._moment) in str(cause)


async def find_each(
    services: Services,
    needs: Sequence[Need],
    quote: Asset,
    past: SourceOrder,
    live: SourceOrder,
    tracker: ProgressTracker,
) -> AsyncIterator[Found]:
    """One answer for each need, in no particular order."""
    manifest, now = _Manifest(), services.clock()
    sweep = Sweep(services, [need.moment for need in needs], tracker)

    async def walked(place: int, order: SourceOrder) -> Found | None:
        asset, moment = needs[place]
        walk = (Walk if moment.is_now else _ConvoyWalk)(services, moment)
        if isinstance(walk, _ConvoyWalk):
            walk.manifest, walk.place = manifest, place
        question = Question(asset, quote, moment, order, walk, ())
        try:
            return place, question, await find(question)
        except CambistError as error:
            return place, question, type(error)(error.message)  # Without the frames, of which there may be many.
        except _Waiting:
            return None

    pending = {place: moment.needs_live_price(now) for place, (_, moment) in enumerate(needs)}
    while pending:
        # Live quotes that are asked for together share a request.
        for found in await asyncio.gather(*(walked(place, live) for place, is_live in pending.items() if is_live)):
            if found:
                del pending[found[0]]
                yield found
        for count, place in enumerate([place for place, is_live in pending.items() if not is_live]):
            if found := await walked(place, past):
                del pending[place]
                yield found
            if not count % _BETWEEN_PAUSES:
                await asyncio.sleep(0)
        while manifest.wanted:
            hop, waiting = manifest.wanted.popitem()
            places = sorted(waiting)
            outcomes = [each for each in await sweep.outcomes(hop, places) if each is not None]
            manifest.fetched[hop].update(zip(places, outcomes, strict=True))
