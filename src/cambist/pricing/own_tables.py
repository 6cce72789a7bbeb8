"""Rates from a user's own table: a row holds until the next, up to the table's age limit."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, timedelta

from cambist.model.errors import InvalidArgument, SourceUnavailable, quoted
from cambist.model.legs import Leg
from cambist.model.tables import RateTable
from cambist.pricing.results import PricedRoute
from cambist.routing.route import Hop
from cambist.sources.failures import NotPublished
from cambist.sources.own_table import OwnTable
from cambist.store import Store
from cambist.store.database import StoreUnavailable


@contextmanager
def needing_tables() -> Iterator[None]:
    """No other source may stand in for a table that cannot be read: the company's rate is the only right one."""
    try:
        yield
    except StoreUnavailable as problem:
        raise SourceUnavailable(f"Your rate tables cannot be reached: {problem}. Run `cambist doctor`.") from None


class OwnTables:
    def __init__(self, store: Store) -> None:
        self._tables = store.tables

    async def all(self) -> list[RateTable]:
        with needing_tables():
            return await self._tables.describe()

    async def load(self, source: OwnTable) -> RateTable:
        """Tell the source what it holds, which routing needs to know."""
        with needing_tables():
            found = await self._tables.describe(source.table)
        if not found:
            known = ", ".join(table.name for table in await self.all())
            advice = f"The tables are: {known}." if known else "Import one with `cambist tables add`."
            raise InvalidArgument(f"There is no table {quoted(source.table)}. {advice}")
        source.pairs = frozenset(frozenset(pair.split("/")) for pair in found[0].pairs)
        source.max_age = found[0].max_age
        return found[0]

    async def each(self, hop: Hop, source: OwnTable, days: Sequence[date]) -> list[PricedRoute | NotPublished]:
        earliest = date.fromordinal(max(1, min(days).toordinal() - source.max_age))
        with needing_tables():
            rates = await self._tables.between(source.table, hop.base.code, hop.quote.code, earliest, max(days))
        # A table may have a day's rate both ways round. The one that is asked for comes last, and so is found.
        rates.sort(key=lambda rate: (rate.day, rate.base == hop.base.code))

        def on(day: date) -> PricedRoute | NotPublished:
            index = bisect_right(rates, day, key=lambda rate: rate.day)
            if not index or day - (rate := rates[index - 1]).day > timedelta(days=source.max_age):
                return NotPublished(f"has no {hop.pair} rate on {day} or in the {source.max_age} days before")
            leg = Leg(
                base=rate.base, quote=rate.quote, rate=rate.rate, source=source.name, kind="table", as_of=rate.day
            )
            return PricedRoute((leg if rate.base == hop.base.code else leg.flipped(),))

        return [on(day) for day in days]
