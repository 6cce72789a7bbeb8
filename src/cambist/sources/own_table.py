"""A rate table that the user imported. It lives in the store, so it is never fetched."""

from collections.abc import Iterable
from datetime import date

from cambist.model.observations import Fixing
from cambist.sources.contract import CurrencySource
from cambist.sources.failures import NotPublished
from cambist.sources.http import Http

TABLE_PREFIX = "table:"


class OwnTable(CurrencySource):
    """A user's rate table in the role of a source, so that routes can include it."""

    kind = "table"
    url = ""
    coverage = "Your own rates."

    def __init__(self, table: str) -> None:
        super().__init__()
        self.table = table
        self.name = TABLE_PREFIX + table
        self.title = f"your table {table}"
        self.pairs: frozenset[frozenset[str]] = frozenset()
        self.max_age = 0

    def paths(self, base: str, quote: str) -> list[tuple[str, ...]]:
        """The ways to price a pair: itself, then each cross through a currency that the table has against both."""
        direct = [(base, quote)] if {base, quote} in self.pairs else []
        through = sorted({code for pair in self.pairs for code in pair})
        return [
            *direct,
            *((base, code, quote) for code in through if {base, code} in self.pairs and {code, quote} in self.pairs),
        ]

    async def fixings(self, http: Http, base: str, quote: str, start: date, end: date) -> Iterable[Fixing]:
        raise NotPublished("is read from the store")
