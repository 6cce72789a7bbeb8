"""A past question keeps the legs it first got: sources can differ by 7%, and a booked figure must not move."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from cambist.model.formatting import format_time, parse_time, to_json
from cambist.model.legs import Leg, Notice
from cambist.model.moments import DAY, Clock, Moment
from cambist.pricing.results import Miss, PricedRoute
from cambist.routing.route import Choice, label, sources_of
from cambist.sources.contract import Source
from cambist.sources.failures import NotPublished
from cambist.sources.own_table import OwnTable
from cambist.store import Store

Ends = tuple[Moment, Moment]
"""The first and last moments of a series."""


@dataclass(frozen=True, slots=True)
class Itinerary:
    """Which of a choice's options gave which part of a series, and why not the preferred one."""

    stages: tuple[tuple[str, int], ...]
    """The moment, as text, from which each option is used."""
    notices: tuple[Notice, ...]

    def option_at(self, moment: str) -> int:
        return self.stages[max(0, bisect_right(self.stages, moment, key=lambda stage: stage[0]) - 1)][1]


class Bookings:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._key_values = store.key_values
        self._clock = clock

    async def get(self, choice: Choice, moment: Moment) -> PricedRoute | None:
        if _has_table(choice):
            return None
        return _finding(choice, await self._key_values.get(_name(choice, moment), self._now()))

    async def book(self, choice: Choice, moment: Moment, finding: PricedRoute) -> PricedRoute:
        """The legs that stand: these, unless another asker has just booked others."""
        if _has_table(choice):
            return finding
        used = {leg.source for leg in finding.legs}
        name, memo = _name(choice, moment), {"legs": to_json(finding.legs), "notices": to_json(finding.notices)}
        keep = _retention(source for name, source in sources_of(choice).items() if name in used)
        if not (standing := await self._key_values.put_first(name, memo, self._now(), keep)):
            return finding
        if booked := _finding(choice, standing):
            return booked
        await self._key_values.put(name, memo, self._now(), keep)
        return finding

    async def itinerary(self, choice: Choice, ends: Ends) -> Itinerary | None:
        if _has_table(choice) or not (memo := await self._key_values.get(_series(choice, ends), self._now())):
            return None
        names = _option_names(choice)
        if any(name not in names for _, name in memo["stages"]):
            return None  # The settings no longer allow its source.
        stages = tuple((since, names.index(name)) for since, name in memo["stages"])
        return Itinerary(stages, tuple(Notice(**notice) for notice in memo["notices"]))

    async def keep_itinerary(self, choice: Choice, ends: Ends, itinerary: Itinerary) -> None:
        names, stages = _option_names(choice), itinerary.stages
        memo = {"stages": [(since, names[index]) for since, index in stages], "notices": to_json(itinerary.notices)}
        sources = [source for _, index in stages for source in sources_of(choice.options[index]).values()]
        if not _has_table(choice):
            await self._key_values.put(_series(choice, ends), memo, self._now(), _retention(sources))

    async def silence(self, choice: Choice, ends: Ends) -> tuple[str, tuple[Miss, ...]] | None:
        """The moment, as text, up to which no option had anything for a series, and what each said."""
        if not (memo := await self._key_values.get(_silence(choice, ends), self._now())):
            return None
        return memo["until"], tuple(Miss(source, NotPublished(reason)) for source, reason in memo["misses"])

    async def keep_silence(self, choice: Choice, ends: Ends, until: Moment, misses: Iterable[Miss]) -> None:
        """For a day only, as an empty reply proves nothing."""
        memo = {"until": str(until), "misses": [(miss.source, str(miss.cause)) for miss in misses]}
        await self._key_values.put(_silence(choice, ends), memo, self._now(), DAY)

    def _now(self) -> float:
        return self._clock().timestamp()


def _finding(choice: Choice, memo: dict[str, Any] | None) -> PricedRoute | None:
    if not memo:
        return None
    legs = tuple(Leg(**leg | {"rate": Decimal(leg["rate"]), "as_of": parse_time(leg["as_of"])}) for leg in memo["legs"])
    if any(leg.kind != "fixed" and leg.source not in sources_of(choice) for leg in legs):
        return None  # The settings no longer allow its source.
    return PricedRoute(legs, tuple(Notice(**notice) for notice in memo["notices"]))


def _retention(sources: Iterable[Source]) -> int | None:
    return min((source.retention for source in sources if source.retention), default=None)


def _has_table(choice: Choice) -> bool:
    """A user who corrects a table expects the answers to follow it."""
    return any(isinstance(source, OwnTable) for source in sources_of(choice).values())


def _option_names(choice: Choice) -> list[str]:
    """One exchange may offer two ways: the pair itself, and a cross."""
    labels = [label(option) for option in choice.options]
    return [f"{name} {labels[:index].count(name)}" for index, name in enumerate(labels)]


def _series(choice: Choice, ends: Ends) -> str:
    return f"{_name(choice, ends[0])} until {ends[1]}"


def _silence(choice: Choice, ends: Ends) -> str:
    return f"silence at {', '.join(_option_names(choice))}, {_series(choice, ends)}"


def _name(choice: Choice, moment: Moment) -> str:
    when = moment.day.isoformat()
    if choice.base.is_coin or choice.quote.is_coin:
        when += (
            f" at {format_time(moment.instant.replace(second=0))}"
            if moment.instant
            else f" to {format_time(moment.day_end)}"
        )
    return f"booked {choice.base.id}/{choice.quote.id} {when} {choice.binding}"
