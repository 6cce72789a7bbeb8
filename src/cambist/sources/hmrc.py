"""HMRC's yearly average and spot rates, from its own files. Its monthly rates come through Frankfurter."""

import csv
from datetime import date, timedelta

from cambist.model.observations import Fixing
from cambist.sources.calendar import Calendar
from cambist.sources.contract import CurrencySource
from cambist.sources.failures import NotOutYet, NotPublished, SourceFailure
from cambist.sources.http import Http
from cambist.sources.replies import Reply, number

_FOLDER = "/uk/api/exchange_rates/files/"
_CODE = "Currency Code"
# The column before it is the inverse, to four places: 0.0047 for JPY.
_RATE = "Currency Units per £1"
# There is no earlier spot file, and earlier averages name countries but no currency codes.
_FIRST_DAY = date(2023, 12, 31)
_ISO_CODES = {"ZIG": "ZWG"}


class Hmrc(CurrencySource):
    """One series, `average` or `spot`. It has a file of GBP/X for each 31 March and 31 December."""

    url = "https://www.trade-tariff.service.gov.uk"
    terms = "Open Government Licence 3.0."
    credit = "Contains public sector information from HMRC, licensed under the Open Government Licence v3.0."
    pivot = "GBP"
    calendar = Calendar(zone="Europe/London", period="uk_year_end", longest_gap=275, lag=31)
    bulk = True
    longest_span = 1

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name, self._series = name, name.partition(":")[2]
        self.title = f"HM Revenue & Customs, {self._series} rates"
        self.coverage = f"HMRC's {self._series} rates of GBP, for each 31 March and 31 December since {_FIRST_DAY}."

    def check(self, reply: Reply) -> None:
        if reply.status == 404:
            raise NotOutYet("has no file for that day")

    def span(self, first: date, last: date, today: date) -> tuple[date, date]:
        return self.window(last, today)

    def window(self, day: date, today: date) -> tuple[date, date]:
        """The day's own file. For a day that has none, as in a health check, the last one that must be out by then."""
        if not self.calendar.period_of(day):
            day -= timedelta(days=self.calendar.lag)
            while not self.calendar.period_of(day):
                day -= timedelta(days=1)
        return day, day

    async def fixings(self, http: Http, base: str, quote: str, start: date, end: date) -> list[Fixing]:
        if end < _FIRST_DAY:
            raise NotPublished(f"has no file with currency codes before {_FIRST_DAY}")
        body = await http.body(f"{_FOLDER}{self._series}_csv_{end.year}-{end.month}.csv")
        table = csv.DictReader(body.decode("utf-8-sig").splitlines())
        if not {_CODE, _RATE} <= set(table.fieldnames or ()):
            raise SourceFailure("sent something other than its table of rates")
        # There is a row for each country, so a currency may come several times.
        rates = {(row[_CODE].strip(), number(row[_RATE])) for row in table}
        codes = [code for code, _ in rates]
        return [
            Fixing(end, "GBP", _ISO_CODES.get(code, code), rate)
            for code, rate in sorted(rates)
            if codes.count(code) == 1  # Of two figures for one currency, neither can be called HMRC's.
        ]
