"""The result of pricing a route: its legs, or the reasons why there are none."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import reduce
from typing import NamedTuple, TypeVar

from cambist.model.errors import CambistError, NoRate, SourceUnavailable, TooLarge
from cambist.model.formatting import format_time
from cambist.model.legs import Leg, Notice, market_legs
from cambist.model.observations import SoundQuote
from cambist.model.values import value_class
from cambist.routing.route import Hop
from cambist.sources.contract import Source
from cambist.sources.failures import NotAsked, NotPublished, Offline, Outdated, Oversize, SourceFailure

T = TypeVar("T")


class LiveLeg(NamedTuple):
    """A live leg, with the quote that it came from and the market that was asked."""

    leg: Leg
    quote: SoundQuote
    hop: Hop


@value_class
class PricedRoute:
    """The legs from a route's base to its quote at one moment, and what a reader should know of them."""

    legs: tuple[Leg, ...]
    notices: tuple[Notice, ...] = ()
    stale: bool = False
    provisional: bool = False
    repeatable: bool = True
    """The store alone would lead to these legs again, so they need no booking."""
    live: tuple[LiveLeg, ...] = ()
    """The market figures that came with live legs."""

    def reversed(self) -> "PricedRoute":
        """The same figures, from the quote to the base."""
        legs = self.legs
        return self.with_legs((legs[0].flipped(),) if len(legs) == 1 else tuple(leg.flipped() for leg in legs[::-1]))

    def with_legs(self, legs: tuple[Leg, ...]) -> "PricedRoute":
        """A copy with other legs."""
        return PricedRoute(legs, self.notices, self.stale, self.provisional, self.repeatable, self.live)

    def with_notice(self, notice: Notice, *, provisional: bool = False) -> "PricedRoute":
        """A copy with one more warning, which may also make it provisional."""
        return replace(self, notices=(*self.notices, notice), provisional=self.provisional or provisional)

    @property
    def published_legs(self) -> list[Leg]:
        """The legs that a source gave, without those fixed by law or by definition."""
        return market_legs(self.legs)

    def is_carried(self, day: date) -> bool:
        """Whether every published leg is the fixing of an earlier day. Tables and periods are in force daily."""
        has_published = False
        for leg in self.legs:
            if leg.kind != "fixed":
                if leg.kind in ("table", "period") or type(leg.as_of) is not date or leg.as_of >= day:
                    return False
                has_published = True
        return has_published


Outcome = PricedRoute | NotPublished | SourceFailure
"""What one source has for one pair at one moment."""


class NotStored(NotAsked):
    """The store lacks the figure, and fetching was not allowed."""


def joined(parts: Sequence[PricedRoute]) -> PricedRoute:
    """The consecutive parts of a route, as one."""
    return reduce(followed_by, parts) if parts else PricedRoute(())


def followed_by(first: PricedRoute, second: PricedRoute) -> PricedRoute:
    """Two consecutive parts of a route, as one."""
    return PricedRoute(
        first.legs + second.legs,
        tuple(dict.fromkeys(first.notices + second.notices)) if second.notices else first.notices,
        first.stale or second.stale,
        first.provisional or second.provisional,
        first.repeatable and second.repeatable,
        first.live + second.live,
    )


@dataclass(frozen=True, slots=True)
class Miss:
    """Why one source gave no figure."""

    source: str
    cause: NotPublished | SourceFailure

    @property
    def failed(self) -> bool:
        """Whether the source may have the figure after all."""
        return isinstance(self.cause, SourceFailure)


class NoAnswer(Exception):
    """No source gave a figure.

    Args:
        misses: Each source's reason.
        hint: What to do if none of them failed.
        subject: What was asked for, such as `USD/TWD rate for 2024-03-05`.
        last: A sentence with the last known figure.
        closed: No figure was due, as the publishers were closed. In a series, such a day is no gap.
    """

    def __init__(
        self, misses: Iterable[Miss] = (), hint: str = "", *, subject: str = "", last: str = "", closed: bool = False
    ) -> None:
        self.misses = tuple(misses)
        self.hint = hint
        self.subject = subject
        self.last = last
        self.closed = closed

    @property
    def failed(self) -> bool:
        """Whether asking again may help."""
        return any(miss.failed for miss in self.misses)

    @property
    def has_last_resort(self) -> bool:
        """Whether a source sent an old live price that may answer, now that no other has."""
        return any(isinstance(miss.cause, Outdated) for miss in self.misses)

    def __str__(self) -> str:
        return in_words(self.misses) or "no source in use lists it"

    def as_error(self) -> CambistError:
        """The coded error for a caller, with the next step."""
        if not self.failed:
            return NoRate(f"There is no {self.subject}: {self}. {self.hint or 'Ask for another day or pair.'}")
        message = f"Could not get the {self.subject}: {self}. {self.last}{self.next_step()}"
        oversize = all(isinstance(miss.cause, Oversize) for miss in self.misses if miss.failed)
        return TooLarge(message) if oversize else SourceUnavailable(message)

    def next_step(self) -> str:
        """What to do about a failure: set a key, go on line, or just try again."""
        causes = [miss.cause for miss in self.misses]
        if any(isinstance(cause, Offline) for cause in causes):
            return "Unset CAMBIST_OFFLINE, or ask for a day that is stored."
        fixes = [cause.fix for cause in causes if isinstance(cause, SourceFailure) and cause.fix]
        return " ".join(dict.fromkeys(fixes)) or "Try again, or run `cambist doctor` to check the network."


class NoSuchAsset(NoAnswer):
    """The asset had not begun on that day, or was withdrawn."""

    def __init__(self, error: NoRate) -> None:
        super().__init__([Miss("", NotPublished(error.message.rstrip(".")))])
        self._message = error.message

    def as_error(self) -> CambistError:
        """The error that routing gave."""
        return NoRate(self._message)


Result = PricedRoute | NoAnswer
"""What a route has at one moment."""


def merged(failures: Sequence[NoAnswer]) -> NoAnswer:
    """The reasons of several options, none of which answered."""
    hint = next((failure.hint for failure in failures if failure.hint), "")
    return NoAnswer((miss for failure in failures for miss in failure.misses), hint)


def summarized(failures: Sequence[NoAnswer]) -> NoAnswer:
    """The reasons for several moments: each source's for the first, or for failing at any of them."""
    reasons = {miss.source: miss for miss in failures[0].misses}
    reasons |= {miss.source: miss for failure in failures for miss in failure.misses if miss.failed}
    return NoAnswer(reasons.values(), failures[0].hint)


def in_words(misses: Sequence[Miss]) -> str:
    """The sources' reasons, as part of a sentence."""
    reasons = [f"{miss.source} {miss.cause}".strip() for miss in misses if not isinstance(miss.cause, Offline)]
    if unasked := dict.fromkeys(miss.source for miss in misses if isinstance(miss.cause, Offline)):
        reasons.append(f"CAMBIST_OFFLINE keeps {', '.join(unasked)} from being asked")
    return "; ".join(dict.fromkeys(reasons))


def corrected(leg: Leg, old_rate: str) -> Notice:
    """The warning for a figure that has replaced another."""
    figure = f"{leg.base}/{leg.quote} rate of {format_time(leg.as_of)}"
    return Notice("corrected", f"{leg.source} corrected its {figure}. It was {old_rate}.")


def fallback_notices(misses: Sequence[Miss], used: str) -> tuple[Notice, ...]:
    """The warning for sources that failed before `used` answered. One that has no such figure earns none."""
    failures = [miss for miss in misses if miss.failed]
    return (Notice("source_skipped", f"{in_words(failures)}, so {used} was used."),) if failures else ()


async def attempt(source: Source, work: Awaitable[T], deadline: float | None) -> T:
    """Wait for one source until `deadline`, on the event loop's clock. Raises `NoAnswer` with its reason."""
    try:
        async with asyncio.timeout_at(deadline):
            return await work
    except TimeoutError:
        raise NoAnswer([Miss(source.label, SourceFailure("had not answered by the deadline"))]) from None
    except (NotPublished, SourceFailure) as cause:
        raise NoAnswer([Miss(source.label, cause)]) from None
