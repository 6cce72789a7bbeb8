"""A pair's rate at each of many moments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from fractions import Fraction
from itertools import groupby

from cambist.calc.rates import exact_rate
from cambist.model.assets import Asset
from cambist.model.errors import CambistError, NoRate
from cambist.model.history import Gap
from cambist.model.legs import Leg, Notice, without_detours
from cambist.model.moments import HOUR, Moment
from cambist.model.progress import ProgressTracker
from cambist.pricing.results import Miss, NoAnswer, PricedRoute
from cambist.pricing.sweep import Sweep
from cambist.pricing.tracks import Track
from cambist.pricing.walk import Walk
from cambist.questions.common.services import Services
from cambist.routing.fixed import era
from cambist.routing.plan import plan
from cambist.routing.source_order import SourceOrder
from cambist.sources.failures import NotPublished


@dataclass(frozen=True, slots=True)
class Sample:
    when: date
    """The day, or the start of the hour."""
    day: date
    """The day whose fixings apply."""
    legs: tuple[Leg, ...]
    rate: Fraction
    provisional: bool


@dataclass
class Series:
    samples: list[Sample] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    """Why preferred sources were passed over."""
    failure: NoAnswer | None = None
    """Behind the first gap that a source might have filled, had it answered."""

    def as_error(self, subject: str) -> CambistError:
        """Why there are no samples."""
        if self.failure:
            return NoAnswer(self.failure.misses, subject=subject).as_error()
        reason = self.gaps[0].reason if self.gaps else "nothing has been published for those days"
        return NoRate(f"There are no {subject}: {reason}. Ask for a longer or another period.")


async def series_of(
    services: Services,
    base: Asset,
    quote: Asset,
    moments: Sequence[Moment],
    order: SourceOrder,
    tracker: ProgressTracker,
) -> Series:
    """On one route wherever one covers it. `moments` ascend, and are all days or all ends of hours.

    Between currencies it has the days on which its legs were published; with a coin, every day.
    """
    has_coin, now = base.is_coin or quote.is_coin, services.clock()
    live = [moment for moment in moments[-2:] if has_coin and moment.needs_live_price(now)]
    past = moments[: len(moments) - len(live)]
    step = HOUR if past and past[0].instant else None
    sweep = Sweep(services, past, tracker, as_series=True, published_only=not has_coin, step=step)
    track = await _by_era(sweep, base, quote, order)
    if live:
        await _add_live(services, track, len(past), base, quote, live[0], order)
    return _series(track, [*past, *live[:1]])


async def prefetch(
    services: Services,
    base: Asset,
    quote: Asset,
    moments: Sequence[Moment],
    order: SourceOrder,
    tracker: ProgressTracker,
) -> Series:
    """Store by range what single questions about these moments need, which ascend. Live prices are left out."""
    now = services.clock()
    past = [m for m in moments if not (m.is_now or ((base.is_coin or quote.is_coin) and m.needs_live_price(now)))]
    return _series(await _by_era(Sweep(services, past, tracker), base, quote, order), past)


async def _by_era(sweep: Sweep, base: Asset, quote: Asset, order: SourceOrder) -> Track:
    """A changeover inside the period changes the route."""
    whole, moments = Track(), sweep.moments
    for _, group in groupby(range(len(moments)), lambda n: (era(base, moments[n].day), era(quote, moments[n].day))):
        places = list(group)
        try:
            track = await sweep.follow(plan(base, quote, moments[places[0]].day, order), places)
        except NoRate as error:
            track = Track(holes=dict.fromkeys(places, _nonexistent(error)))
        whole.add(track)
    return whole


async def _add_live(
    services: Services, track: Track, place: int, base: Asset, quote: Asset, moment: Moment, order: SourceOrder
) -> None:
    """The unfinished day takes the live price, from the source of the day before if that can give one."""
    used = {leg.source for leg in (track.found.get(place - 1) or PricedRoute(())).legs}
    order = replace(order, coin=tuple(sorted(order.coin, key=lambda source: source.name not in used)))
    try:
        track.found[place] = live = await Walk(services, moment).follow(plan(base, quote, moment.day, order))
        track.notices += [notice for notice in live.notices if notice.code == "source_skipped"]
    except NoAnswer as failure:
        track.holes[place] = failure.misses
    except NoRate as error:
        track.holes[place] = _nonexistent(error)


def _nonexistent(error: NoRate) -> tuple[Miss, ...]:
    """The asset had not begun, or was withdrawn."""
    return (Miss("", NotPublished(error.message.rstrip("."))),)


def _series(track: Track, moments: Sequence[Moment]) -> Series:
    series = Series(notices=track.notices)
    for places in _runs_of_holes(track, len(moments)):
        why = track.unanswered(places)
        first, last = _label(moments[places[0]]), _label(moments[places[-1]])
        series.gaps.append(Gap(first=first, last=last, code=why.as_error().code, reason=str(why)))
        if why.failed:
            series.failure = series.failure or why
    for place, moment in enumerate(moments):
        if finding := track.found.get(place):
            legs = without_detours(finding.legs)
            series.samples.append(Sample(_label(moment), moment.day, legs, exact_rate(legs), finding.provisional))
    return series


def _runs_of_holes(track: Track, count: int) -> Iterator[list[int]]:
    """Closed days do not end a run."""
    open_days = (place for place in range(count) if track.found.get(place) or place in track.holes)
    return (list(places) for is_hole, places in groupby(open_days, track.holes.__contains__) if is_hole)


def _label(moment: Moment) -> date:
    return moment.instant - timedelta(hours=1) if moment.instant else moment.day
