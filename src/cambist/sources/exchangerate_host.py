"""exchangerate.host: intraday currency rates on the user's own key."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from cambist.model.assets import Pair
from cambist.model.moments import DAY, HOUR, from_epoch
from cambist.model.observations import Fixing, Quote
from cambist.sources.calendar import Calendar
from cambist.sources.contract import CurrencySource, LiveSource
from cambist.sources.failures import KeyRejected, NotInPlan, NotPublished, SourceFailure, Throttled
from cambist.sources.http import Http
from cambist.sources.replies import Reply, number, optional_number

# For errors that come without a type, as APILayer's documented example does.
_TYPES = {
    101: "invalid_access_key",
    102: "inactive_user",
    104: "usage_limit_reached",
    105: "function_access_restricted",
    106: "no_rates_available",
}


class ExchangerateHost(CurrencySource, LiveSource):
    """Live and end-of-day rates against USD, from exchangerate.host."""

    name = "exchangerate-host"
    title = "exchangerate.host"
    url = "https://api.exchangerate.host"
    coverage = "Intraday and end-of-day rates of about 170 currencies."
    terms = "Requests past the plan's allowance may be billed."
    key_variable = "EXCHANGERATE_HOST_ACCESS_KEY"
    needs_key = True
    # Each request may be billed: none is repeated, and each takes every currency.
    attempts = 1
    bulk = True
    longest_span = 365
    batch_size = 200
    reuse = 60
    # The smallest plans refresh once a day.
    max_age = DAY + HOUR
    pivot = "USD"
    kind = "close"
    calendar = Calendar(longest_gap=1)

    def check(self, reply: Reply) -> None:
        # Errors come with any status, and one code has had two meanings, so the type decides.
        if reply.field("success") is not False:
            return
        code = reply.field("error", "code")
        kind = str(reply.field("error", "type") or _TYPES.get(code, f"code {code}"))
        if "access_key" in kind or kind == "inactive_user":
            raise KeyRejected(self.key_variable, kind)
        if "limit" in kind:
            raise Throttled(f"has reached a limit ({kind})", cooldown=60 if "rate" in kind else HOUR)
        if kind == "no_rates_available":
            raise NotPublished("has no rates for that day")
        if kind == "function_access_restricted":
            raise NotInPlan(self.key_variable)
        raise SourceFailure(f"refused the question ({kind})")

    def span(self, first: date, last: date, today: date) -> tuple[date, date]:
        return first, last

    def window(self, day: date, today: date) -> tuple[date, date]:
        return day, day

    async def fixings(self, http: Http, base: str, quote: str, start: date, end: date) -> list[Fixing]:
        if start == end:
            reply = await self._ask(http, "/historical", date=end.isoformat())
            days = {reply["date"]: reply["quotes"]}
        else:
            days = (await self._ask(http, "/timeframe", start_date=str(start), end_date=str(end)))["quotes"]
        return [
            Fixing(date.fromisoformat(day), "USD", pair[3:], number(rate))
            for day, quotes in days.items()
            if quotes  # A day without rates may be an empty list.
            for pair, rate in quotes.items()
        ]

    async def quotes(self, http: Http, pairs: Sequence[Pair]) -> dict[Pair, Quote]:
        reply = await self._ask(http, "/live")
        return {
            pair: Quote(price=optional_number(reply["quotes"][key]), time=from_epoch(reply["timestamp"]))
            for pair in pairs
            if (key := pair[0].code + pair[1].code) in reply["quotes"]
        }

    async def _ask(self, http: Http, path: str, **query: str) -> Any:
        reply = await http.json(path, {**query, "access_key": self.key or ""})
        if reply["source"] != "USD":
            raise SourceFailure("answered in another currency than USD")
        return reply
