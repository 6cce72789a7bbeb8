"""Rates from a user's own table: a row holds until the next, up to its own last day or the table's age limit."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date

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
    """Turn a failure of the tables' database into an error. No other source may stand in for a company's rate."""
    try:
        yield
    except StoreUnavailable as problem:
        raise SourceUnavailable(f"Your rate tables cannot be reached: {problem}. Run `cambist doctor`.") from None


class OwnTables:
    """Reads the rate tables that users imported."""

    def __init__(self, store: Store) -> None:
        self._tables = store.tables

    async def all(self) -> list[RateTable]:
        """Every table's pairs, size and dates."""
        with needing_tables():
            return await self._tables.describe()

    async def describe(self, name: str) -> RateTable:
        """One table's pairs, size and dates. This reads all its rows."""
        with needing_tables():
            found = await self._tables.describe(name)
        if not found:
            raise await self._unknown(name)
        return found[0]

    async def prepare(self, source: OwnTable) -> None:
        """Tell the source its pairs and its age limit, which routing needs to know."""
        with needing_tables():
            outline = await self._tables.outline(source.table)
        if not outline:
            raise await self._unknown(source.table)
        source.learn(*outline)

    async def _unknown(self, name: str) -> InvalidArgument:
        known = ", ".join(table.name for table in await self.all())
        advice = f"The tables are: {known}." if known else "Import one with `cambist tables add`."
        return InvalidArgument(f"There is no table {quoted(name)}. {advice}")

    async def each(self, hop: Hop, source: OwnTable, days: Sequence[date]) -> list[PricedRoute | NotPublished]:
        """The row in force on each day."""
        base, quote = source.name_of(hop.base), source.name_of(hop.quote)
        pair, codes = f"{hop.base.code}/{hop.quote.code}", {base: hop.base.code, quote: hop.quote.code}
        with needing_tables():
            rates = await self._tables.between(source.table, base, quote, min(days), max(days))
        # A table may have a day's rate both ways round. The one that is asked for comes last, and so is found.
        rates.sort(key=lambda rate: (rate.day, rate.base == base))

        def on(day: date) -> PricedRoute | NotPublished:
            index = bisect_right(rates, day, key=lambda rate: rate.day)
            if not index:
                return NotPublished(f"has no {pair} rate on or before {day}")
            rate = rates[index - 1]
            if day > (last := rate.last_day(source.max_age)):
                return NotPublished(f"has no {pair} rate on {day}: that of {rate.day} ended on {last}")
            leg = Leg(
                base=codes[rate.base],
                quote=codes[rate.quote],
                rate=rate.rate,
                inverted=rate.base != base,
                source=source.name,
                kind="table",
                as_of=rate.day,
            )
            return PricedRoute((leg,))

        return list(map(on, days))
