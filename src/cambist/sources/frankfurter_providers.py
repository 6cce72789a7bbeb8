"""What is known of each of Frankfurter's providers, as of its release 2.6.1. The facts are in the CSV beside this."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import time
from functools import cache
from importlib.resources import files

from cambist.sources.calendar import Calendar
from cambist.sources.cbc import Cbc
from cambist.sources.cfets import Cfets
from cambist.sources.ecb import Ecb

PROVIDER_PREFIX = "frankfurter:"

_MONTHLY_BATCH = 70
_CALENDARS = {
    "ecb": Ecb.calendar,
    "cfets": Cfets.calendar,
    "cbc": replace(Cbc.calendar, lag=_MONTHLY_BATCH),
    "hkma": Calendar(zone="Asia/Hong_Kong", longest_gap=7, lag=_MONTHLY_BATCH),
    "amcm": Calendar(zone="Asia/Macau", longest_gap=10, holidays="MO"),
    "fred": Calendar(zone="America/New_York", lag=12),
    "boc": Calendar(zone="America/Toronto", holidays="CA"),
    # The gap allows for table B, whose currencies come once a week.
    "nbp": Calendar(zone="Europe/Warsaw", published_from=time(11, 45), longest_gap=10, holidays="PL"),
}
# For the rest, neither the holidays nor the delay are known.
_CALENDARS_BY_FREQUENCY = {
    "daily": Calendar(longest_gap=14, lag=_MONTHLY_BATCH),
    "weekly": Calendar(period="weekly", longest_gap=14, lag=14, days_ahead=14),
    "monthly": Calendar(period="monthly", longest_gap=31, lag=31, days_ahead=31),
    "quarterly": Calendar(period="quarterly", longest_gap=92, lag=92),
}


@dataclass(frozen=True, slots=True)
class ProviderFacts:
    """One provider. The defaults describe one that Frankfurter has and the table lacks."""

    key: str
    publisher: str
    pivot: str | None = None
    frequency: str = "daily"
    """How often it sets a rate: `daily`, `weekly`, `monthly` or `quarterly`."""
    direction: str = ""
    """`per_pivot` if it prints pivot/X, `in_pivot` if X/pivot, and empty where that is not known."""
    exceptions: frozenset[str] = frozenset()
    """The currencies that it prints the other way."""
    side: str = ""
    """`selling`, or `midpoint` where Frankfurter works one out. Empty for the publisher's one figure."""

    @property
    def calendar(self) -> Calendar:
        """When it publishes."""
        return _CALENDARS.get(self.key) or _CALENDARS_BY_FREQUENCY[self.frequency]

    @property
    def pairs(self) -> str:
        """The pairs that it prints, in words."""
        if not self.direction:
            return f"against {self.pivot or 'its own currency'}; the last digits may not be its own"
        usual, other = f"X/{self.pivot}", f"{self.pivot}/X"
        if self.direction == "per_pivot":
            usual, other = other, usual
        return f"as {usual}" + (f", but {other} for {', '.join(sorted(self.exceptions))}" if self.exceptions else "")

    def prints_in_pivot(self, code: str) -> bool:
        """Whether it prints this currency as X/pivot. Where that is not known, this is the way of most banks."""
        return (self.direction != "per_pivot") != (code in self.exceptions)

    def is_as_printed(self, base: str, quote: str) -> bool:
        """Whether a rate in this direction is known to have the publisher's own digits."""
        if not self.direction:
            return False
        return self.prints_in_pivot(base) if quote == self.pivot else not self.prints_in_pivot(quote)


@cache
def known_providers() -> Mapping[str, ProviderFacts]:
    """The providers in the table, by their key in lower case."""
    lines = files(__package__).joinpath("frankfurter_providers.csv").read_text("utf-8").splitlines()
    return {
        key: ProviderFacts(key, publisher, pivot, frequency, direction, frozenset(exceptions.split()), side)
        for key, pivot, frequency, direction, exceptions, side, publisher in csv.reader(lines[1:])
    }


def provider_facts(key: str) -> ProviderFacts:
    """The facts of a provider, whether or not the table has it."""
    return known_providers().get(key) or ProviderFacts(key, key.upper())
