"""What looking for a figure comes to: legs, or the reasons why there are none."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TypeVar

from cambist.model.errors import CambistError, NoRate, SourceUnavailable, TooLarge
from cambist.model.legs import Leg, Notice
from cambist.model.observations import Quote
from cambist.sources.contract import Source
from cambist.sources.failures import Blocked, NotPublished, Offline, Oversize, SourceFailure

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class PricedRoute:
    legs: tuple[Leg, ...]
    notices: tuple[Notice, ...] = ()
    stale: bool = False
    provisional: bool = False
    repeatable: bool = True
    """The store alone would lead to these legs again."""
    live: tuple[tuple[Leg, Quote], ...] = ()
    """The market figures that came with live legs."""

    def reversed(self) -> "PricedRoute":
        return self.with_legs(tuple(leg.flipped() for leg in reversed(self.legs)))

    def with_legs(self, legs: tuple[Leg, ...]) -> "PricedRoute":
        return PricedRoute(legs, self.notices, self.stale, self.provisional, self.repeatable, self.live)


Outcome = PricedRoute | NotPublished | SourceFailure


def joined(parts: Sequence[PricedRoute]) -> PricedRoute:
    return reduce(_followed_by, parts) if parts else PricedRoute(())


def _followed_by(first: PricedRoute, second: PricedRoute) -> PricedRoute:
    return PricedRoute(
        legs=first.legs + second.legs,
        notices=tuple(dict.fromkeys(first.notices + second.notices)),
        stale=first.stale or second.stale,
        provisional=first.provisional or second.provisional,
        repeatable=first.repeatable and second.repeatable,
        live=first.live + second.live,
    )


@dataclass(frozen=True, slots=True)
class Miss:
    source: str
    cause: NotPublished | SourceFailure

    @property
    def failed(self) -> bool:
        return isinstance(self.cause, SourceFailure)


class NoAnswer(Exception):
    def __init__(self, misses: Iterable[Miss] = (), hint: str = "", *, subject: str = "", last: str = "") -> None:
        self.misses = tuple(misses)
        self.hint = hint
        self.subject = subject
        self.last = last

    @property
    def failed(self) -> bool:
        return any(miss.failed for miss in self.misses)

    def __str__(self) -> str:
        return in_words(self.misses) or "no source in use lists it"

    def as_error(self) -> CambistError:
        if not self.failed:
            return NoRate(f"There is no {self.subject}: {self}. {self.hint or 'Ask for another day or pair.'}")
        message = f"Could not get the {self.subject}: {self}. {self.last}{self.next_step()}"
        oversize = all(isinstance(miss.cause, Oversize) for miss in self.misses if miss.failed)
        return TooLarge(message) if oversize else SourceUnavailable(message)

    def next_step(self) -> str:
        causes = [miss.cause for miss in self.misses]
        if any(isinstance(cause, Offline) for cause in causes):
            return "Unset CAMBIST_OFFLINE, or ask for a day that is stored."
        fixes = [cause.fix for cause in causes if isinstance(cause, Blocked)]
        return " ".join(dict.fromkeys(fixes)) or "Try again, or run `cambist doctor` to check the network."


def in_words(misses: Sequence[Miss]) -> str:
    reasons = [f"{miss.source} {miss.cause}".strip() for miss in misses if not isinstance(miss.cause, Offline)]
    if unasked := dict.fromkeys(miss.source for miss in misses if isinstance(miss.cause, Offline)):
        reasons.append(f"CAMBIST_OFFLINE keeps {', '.join(unasked)} from being asked")
    return "; ".join(dict.fromkeys(reasons))


def fallback_notices(misses: Sequence[Miss], used: str) -> tuple[Notice, ...]:
    """A source that has no such figure is passed in silence; one that failed is not."""
    failures = [miss for miss in misses if miss.failed]
    return (Notice("source_skipped", f"{in_words(failures)}, so {used} was used."),) if failures else ()


async def attempt(source: Source, work: Awaitable[T], deadline: float) -> T:
    """One source's share of a question, which ends at `deadline` on the event loop's clock."""
    try:
        async with asyncio.timeout_at(deadline):
            return await work
    except TimeoutError:
        raise NoAnswer([Miss(source.label, SourceFailure("had not answered by the deadline"))]) from None
    except (NotPublished, SourceFailure) as cause:
        raise NoAnswer([Miss(source.label, cause)]) from None
