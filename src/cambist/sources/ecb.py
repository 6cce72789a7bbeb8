"""The European Central Bank's euro reference rates."""

from collections.abc import Iterable
from datetime import date, time

from cambist.model.observations import Fixing
from cambist.sources.calendar import Calendar
from cambist.sources.contract import CurrencySource
from cambist.sources.ecb_files import HistoryFile, installed_history, read_xml
from cambist.sources.failures import SourceFailure
from cambist.sources.http import Http

_FOLDER = "/stats/eurofxref/"
_CURRENCIES = """AUD BGN BRL CAD CHF CNY CYP CZK DKK EEK GBP HKD HRK HUF IDR ILS INR ISK JPY KRW LTL LVL MTL MXN
    MYR NOK NZD PHP PLN ROL RON RUB SEK SGD SIT SKK THB TRL TRY USD ZAR"""


class Ecb(CurrencySource):
    """The euro reference rates: the installed history, and the ECB's own files for later days."""

    name = "ecb"
    title = "European Central Bank"
    url = "https://www.ecb.europa.eu"
    coverage = "Daily reference rates of about 30 currencies since 1999; the history works offline."
    terms = "Free to reuse. Name the ECB, and say where a figure is a cross or an inverse."
    pivot = "EUR"
    currencies = frozenset(_CURRENCIES.split())
    # Due near 16:00, and sometimes out a little before.
    calendar = Calendar(zone="Europe/Berlin", published_from=time(15, 45), holidays="XECB", exact=True, days_ahead=0)
    bulk = True
    longest_span = None

    def archive(self) -> HistoryFile:
        return installed_history()

    def span(self, first: date, last: date, today: date) -> tuple[date, date]:
        return first, today

    def window(self, day: date, today: date) -> tuple[date, date]:
        return day, today

    async def fixings(self, http: Http, base: str, quote: str, start: date, end: date) -> Iterable[Fixing]:
        """The fixings in the smallest of the ECB's three files that reaches back to `start`."""
        for name, reach in (("eurofxref-daily.xml", 1), ("eurofxref-hist-90d.xml", 89)):
            if (end - start).days <= reach:
                if not (fixings := read_xml(await http.body(_FOLDER + name))):
                    raise SourceFailure("sent a file without rates")
                if any(fixing.day <= start for fixing in fixings):
                    return fixings
        return HistoryFile(await http.body(_FOLDER + "eurofxref-hist.zip")).since(self.archive().last_day)
