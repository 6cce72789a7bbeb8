"""The renminbi's central parity, 人民币汇率中间价, from the route behind the publisher's website."""

from collections.abc import Iterator, Mapping
from datetime import date, time, timedelta
from typing import Any

from cambist.model.observations import Fixing
from cambist.sources.calendar import Calendar
from cambist.sources.contract import CurrencySource
from cambist.sources.failures import SourceFailure
from cambist.sources.http import Http, user_agent
from cambist.sources.replies import Reply, number

_PRICED_IN_YUAN = frozenset({"USD", "EUR", "JPY", "HKD", "GBP", "AUD", "NZD", "SGD", "CHF", "CAD"})
_PER_YUAN = "MOP MYR RUB ZAR KRW AED SAR HUF PLN DKK SEK NOK TRY MXN THB"
# A larger page draws a 403, and a span of a year gets no rows; 60 days are known to work.
_PAGE_SIZE = 50
_SPAN = timedelta(days=60)


class Cfets(CurrencySource):
    """The central parity of CNY, fetched in pages."""

    name = "cfets"
    title = "China Foreign Exchange Trade System, 中国外汇交易中心"
    url = "https://www.chinamoney.com.cn"
    coverage = "The central parity (人民币中间价) of CNY against 25 currencies since 2006."
    terms = "Its figures may not be passed on without written consent."
    quota = (2, 1)
    pivot = "CNY"
    currencies = _PRICED_IN_YUAN | frozenset(_PER_YUAN.split())
    # Spring Festival 2020 and 2026 and National Day 2023 each left 11 days between two working days.
    calendar = Calendar(zone="Asia/Shanghai", published_from=time(9, 15), longest_gap=11, holidays="CN", days_ahead=0)
    bulk = True
    # With the margins, this fills three spans.
    longest_span = 158

    def headers(self) -> Mapping[str, str]:
        # The form in which a recorded client named itself and was served, with no cookie or referrer.
        return {"User-Agent": f"Mozilla/5.0 (compatible; {user_agent()})"}

    def check(self, reply: Reply) -> None:
        if (code := reply.field("head", "rep_code")) not in (None, "200"):
            raise SourceFailure(f"answered code {code}: {reply.field('head', 'rep_message')}")
        if (note := reply.field("data", "flagMessage")) and not reply.field("records"):
            raise SourceFailure(f"refused the question: {note}")

    async def fixings(self, http: Http, base: str, quote: str, start: date, end: date) -> list[Fixing]:
        fixings: list[Fixing] = []
        while start <= end:
            last = min(end, start + _SPAN - timedelta(days=1))
            fixings += await self._span(http, start, last)
            start = last + timedelta(days=1)
        return fixings

    async def _span(self, http: Http, start: date, end: date) -> list[Fixing]:
        query = {"startDate": start.isoformat(), "endDate": end.isoformat(), "currency": ""}
        fixings: list[Fixing] = []
        for page in range(1, _SPAN.days + 1):
            paging = {"pageNum": page, "pageSize": _PAGE_SIZE}
            reply = await http.json("/ags/ms/cm-u-bk-ccpr/CcprHisNew", {**query, **paging}, method="POST")
            fixings += _page(reply)
            if page >= int(reply["data"]["pageTotal"]):
                return fixings
        raise SourceFailure("sent more pages than there are days")


def _page(reply: Any) -> Iterator[Fixing]:
    for record in reply["records"]:
        # The values follow `searchlist`; `head` always names every pair.
        for label, value in zip(reply["data"]["searchlist"], record["values"], strict=True):
            if value != "---":
                base, quote = label.split("/")
                day = date.fromisoformat(record["date"])
                yield Fixing(day, base[-3:], quote, number(value), units=int(base[:-3] or 1))
