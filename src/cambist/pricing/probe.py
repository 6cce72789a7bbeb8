"""One live question to a source, past the store, through its real parser."""

from datetime import datetime, timedelta

from cambist.catalog.coins import BY_CODE
from cambist.catalog.currencies import known_currency
from cambist.model.formatting import format_decimal, format_time
from cambist.pricing.gateway import Gateway
from cambist.pricing.quotes import checked_quote
from cambist.pricing.ranges import download
from cambist.routing.route import Hop
from cambist.sources.contract import CoinSource, CurrencySource, LiveSource, Source
from cambist.sources.failures import NotPublished, SourceFailure


async def probe(gateway: Gateway, now: datetime, source: Source) -> str:
    """Ask the source for a current figure, and return it in words."""
    if isinstance(source, CoinSource):
        return await _quote(gateway, now, Hop(source, BY_CODE["BTC"], source.anchor), source)
    assert isinstance(source, CurrencySource)
    pivot = source.pivot or "USD"
    other = next(code for code in ("USD", "EUR", *sorted(source.currencies or ())) if _has(source, pivot, code))
    hop = Hop(source, known_currency(pivot), known_currency(other))
    return await (
        _quote(gateway, now, hop, source) if isinstance(source, LiveSource) else _fixing(gateway, now, hop, source)
    )


def _has(source: CurrencySource, pivot: str, code: str) -> bool:
    return code != pivot and (source.currencies is None or code in source.currencies)


async def _quote(gateway: Gateway, now: datetime, hop: Hop, source: LiveSource) -> str:
    pair = (hop.base, hop.quote)
    quotes = await gateway.ask(source, lambda http: source.quotes(http, [pair]), insist=True)
    if pair not in quotes:
        raise NotPublished(f"sent no price for {hop.base.code}/{hop.quote.code}")
    quote = checked_quote(quotes[pair], now, source.max_age)
    return f"{hop.base.code}/{hop.quote.code} {format_decimal(quote.price)} @ {format_time(quote.time)}"


async def _fixing(gateway: Gateway, now: datetime, hop: Hop, source: CurrencySource) -> str:
    calendar = source.calendar
    today = calendar.today(now)
    start, end = source.window(today, today)
    fixings = await gateway.ask(source, lambda http: download(http, hop, source, start, end), insist=True)
    own = [fixing for fixing in fixings if {fixing.base, fixing.quote} == {hop.base.code, hop.quote.code}]
    if not own:
        raise NotPublished(f"sent no recent {hop.pair} rate")
    newest = max(own, key=lambda fixing: fixing.day)
    if today - newest.day > timedelta(days=calendar.longest_gap + calendar.lag):
        raise SourceFailure(f"has nothing after {newest.day}")
    return f"{newest.base}/{newest.quote} {format_decimal(newest.rate)} @ {newest.day}"
