"""A query for a pair's rate at a moment, and the rate that was found for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from cambist.calc.rates import exact_rate, shown_rate
from cambist.calc.rounding import to_significant
from cambist.export.published_rates import UsedRate
from cambist.model.assets import Asset
from cambist.model.errors import CambistError
from cambist.model.legs import Leg, Notice, market_legs, oldest, publishers
from cambist.model.moments import Moment
from cambist.model.spans import Span
from cambist.pricing.results import LiveLeg, PricedRoute
from cambist.routing.redenomination import has_two_units, in_units_of, is_change_of_unit


class RateQuery(NamedTuple):
    """An asset whose price in `quote` is needed at a moment."""

    asset: Asset
    quote: Asset
    moment: Moment
    dated: date | None = None
    """The amount's own date, where it is valued at another. Across a redenomination, it keeps that day's unit."""


@dataclass(slots=True)
class FoundRate:
    """The rate for one query."""

    unrounded: Fraction | None
    """What an amount is multiplied by, unless that is `rate` itself, as it is for one published figure."""
    rate: Decimal
    """The rate as it is shown."""
    as_of: date
    legs: tuple[Leg, ...]
    """Their product is the rate, before any `rate_decimals`. A mean is one leg, of the kind `average`."""
    notices: tuple[Notice, ...]
    provisional: bool
    stale: bool = False
    holds: Span | None = None
    """The days for which a rule, or a method that goes by a period, gives this rate."""
    averaged: tuple[tuple[Leg, ...], ...] = ()
    """For each day in a mean, the legs whose product is that day's rate."""
    live: tuple[LiveLeg, ...] = ()
    """The quotes behind its live legs, from which `Moves` finds its 24-hour change."""
    unmoved: Fraction | None = None
    """What `exact` would be without the caller's moves, such as -5%, if any applies."""

    @classmethod
    def of(cls, found: PricedRoute, day: date) -> "FoundRate":
        """The rate that a route's legs come to. `day` dates one that has no legs."""
        legs = found.legs
        exact = None if len(legs) == 1 and not legs[0].inverted else exact_rate(legs)
        rate, as_of = shown_rate(legs, exact), oldest(legs) or day
        return cls(exact, rate, as_of, legs, found.notices, found.provisional, found.stale, None, (), found.live)

    @property
    def exact(self) -> Fraction:
        """What an amount is multiplied by."""
        return Fraction(self.rate) if self.unrounded is None else self.unrounded

    @property
    def published(self) -> Sequence[Leg]:
        """Every published figure behind the rate, from which an auditor can work it out again."""
        if not self.averaged:
            return self.legs
        others = [leg for leg in self.legs if leg.kind != "average"]
        return [*others, *(leg for legs in self.averaged for leg in legs)]

    def in_units_of(self, query: RateQuery) -> "FoundRate":
        """The rate in the units that the query means, whichever day's figures a rule or a method took."""
        if not has_two_units(query.asset, query.quote):
            return self
        day = query.moment.day
        legs = in_units_of(self.legs, query.asset, query.dated or day, query.quote, day)
        before, after = (exact_rate(list(filter(is_change_of_unit, each))) for each in (self.legs, legs))
        if before == after:
            return self
        exact, unmoved = self.exact * after / before, self.unmoved and self.unmoved * after / before
        return replace(self, unrounded=exact, rate=to_significant(exact), legs=legs, unmoved=unmoved)

    def used_for(self, query: RateQuery) -> UsedRate:
        """The rate as a workbook lists it."""
        return UsedRate(query.asset.code, query.quote.code, self.rate, self.as_of, self.legs, self.averaged)

    @property
    def validity(self) -> dict[str, Any]:
        """An answer's fields for the days on which the rate holds."""
        return {"valid_from": self.holds.first, "valid_to": self.holds.last} if self.holds else {}

    @property
    def source(self) -> str:
        """Its publishers, such as `coinbase+ecb`."""
        return publishers(self.legs)

    @property
    def leg_dates(self) -> str:
        """A sentence with each fixing's date, where they differ. `as_of` is only the oldest."""
        if len(self.legs) < 2:
            return ""
        days = {(leg.source, leg.as_of): None for leg in market_legs(self.legs) if type(leg.as_of) is date}
        if len({day for _, day in days}) < 2:
            return ""
        return f"Its legs are dated {' and '.join(f'{day} ({source})' for source, day in days)}."


RateOrError = FoundRate | CambistError
"""A query's rate, or why it has none."""
