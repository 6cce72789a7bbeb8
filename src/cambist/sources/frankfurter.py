"""Frankfurter v2: its blend of central banks, or any one of them by name."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

from cambist.model.observations import Fixing
from cambist.sources.calendar import Calendar
from cambist.sources.cbc import Cbc
from cambist.sources.cfets import PRICED_IN_YUAN, Cfets
from cambist.sources.contract import CurrencySource
from cambist.sources.ecb import Ecb
from cambist.sources.failures import NotPublished
from cambist.sources.http import Http
from cambist.sources.replies import Reply, number, rows

# Under this, Frankfurter's five or six decimal places leave fewer than five significant digits.
_COARSE = Decimal("0.1")
_MONTHLY_BATCH = 70
# The market quotes these in dollars, and every other currency per dollar.
_PRICED_IN_DOLLARS = frozenset({"AUD", "EUR", "GBP", "NZD"})


class _Frankfurter(CurrencySource):
    """The requests and errors that Frankfurter's blend and its single providers share."""

    url = "https://api.frankfurter.dev"
    # Its own limit is not documented, and long replies can break off.
    longest_span = 5 * 366

    def check(self, reply: Reply) -> None:
        message = str(reply.field("message"))
        if reply.status == 422 and message.startswith("invalid currency"):
            raise NotPublished(f"does not know {message.partition(': ')[2] or 'the currency'}")

    async def _rates(self, http: Http, base: str, quote: str, start: date, end: date, **more: str) -> list[Fixing]:
        query = {"base": base, "quotes": quote, "from": start.isoformat(), "to": end.isoformat(), **more}
        return [
            Fixing(date.fromisoformat(row["date"]), base, quote, number(row["rate"]))
            for row in rows(await http.json("/v2/rates", query))
            if (row["base"], row["quote"]) == (base, quote)
        ]


class Blend(_Frankfurter):
    """Frankfurter's blend of central banks' rates, asked in the direction that keeps more digits."""

    name = "frankfurter"
    title = "Frankfurter"
    coverage = (
        "A daily blend of central banks' rates for about 165 currencies. "
        "frankfurter:<provider>, such as frankfurter:fred or frankfurter:hkma, is one bank's own."
    )
    terms = "Free. The blend is nobody's official rate; each provider's terms govern its own."
    kind = "blend"
    pivot = "USD"
    calendar = Calendar(longest_gap=14)

    async def fixings(self, http: Http, base: str, quote: str, start: date, end: date) -> list[Fixing]:
        if quote in _PRICED_IN_DOLLARS:
            base, quote = quote, base
        fixings = await self._rates(http, base, quote, start, end)
        if any(fixing.rate < _COARSE for fixing in fixings):
            return await self._rates(http, quote, base, start, end) or fixings
        return fixings


# Pivot, calendar, and the currencies that are priced in the pivot (None: all of them).
_Profile = tuple[str | None, Calendar, frozenset[str] | None]
_UNKNOWN: _Profile = (None, Calendar(longest_gap=14, lag=_MONTHLY_BATCH), None)
_KNOWN: dict[str, _Profile] = {
    "ecb": ("EUR", Ecb.calendar, frozenset()),
    "cfets": ("CNY", Cfets.calendar, PRICED_IN_YUAN),
    "cbc": ("USD", replace(Cbc.calendar, lag=_MONTHLY_BATCH), frozenset({"GBP", "AUD", "EUR"})),
    "hkma": ("HKD", Calendar(zone="Asia/Hong_Kong", longest_gap=7, lag=_MONTHLY_BATCH), None),
    "amcm": ("MOP", Calendar(zone="Asia/Macau", longest_gap=10, holidays="MO"), None),
    "fred": ("USD", Calendar(zone="America/New_York", lag=12), _PRICED_IN_DOLLARS),
    "boc": ("CAD", Calendar(zone="America/Toronto", holidays="CA"), None),
}


class Provider(_Frankfurter):
    """One central bank. Its digits survive only in the direction in which it publishes."""

    def __init__(self, provider: str) -> None:
        super().__init__()
        self.provider = provider
        self.name = f"frankfurter:{provider}"
        self.title = f"{provider.upper()} through Frankfurter"
        self.coverage = f"The rates of {provider.upper()}."
        self.pivot, self.calendar, self._priced_in_pivot = _KNOWN.get(provider, _UNKNOWN)

    async def find_pivot(self, http: Http) -> str:
        """Ask Frankfurter which currency this provider quotes against."""
        for entry in rows(await http.json("/v2/providers")):
            if entry["key"].lower() == self.provider:
                return str(entry.get("pivot_currency") or "USD")
        raise NotPublished("is not one of Frankfurter's providers")

    async def fixings(self, http: Http, base: str, quote: str, start: date, end: date) -> list[Fixing]:
        if self._priced_in_pivot is None or quote in self._priced_in_pivot:
            base, quote = quote, base
        fixings = await self._rates(http, base, quote, start, end, providers=self.provider.upper())
        if self.provider in _KNOWN:
            return fixings
        # The direction is not documented, but only the other one is cut to about five digits.
        inverse = await self._rates(http, quote, base, start, end, providers=self.provider.upper())
        return max(fixings, inverse, key=lambda found: sum(len(f.rate.as_tuple().digits) for f in found))
