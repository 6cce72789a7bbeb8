"""What each of the stand-in's sources has published, worked out without the code under test."""

from datetime import datetime, time, timedelta
from decimal import Context, Decimal
from zoneinfo import ZoneInfo

from standin.exchanges import COINS, DOLLARS, LISTED
from standin.world import MINORS

EXCHANGES = tuple(LISTED)
COIN_SOURCES = (*EXCHANGES, "defillama", "coingecko", "coinmarketcap")
FIXED = {("law", "EUR", "DEM"): Decimal("1.95583"), ("definition", "1000SATS", "SATS"): Decimal(1000)}
_COINS = COINS | {"ZORP": next(coin for coin in MINORS if coin.gecko == "zorp")}
_DUE = {"ecb": ("Europe/Berlin", 16), "cbc": ("Asia/Taipei", 16), "cfets": ("Asia/Shanghai", 10)}
_PIVOTS = {"ecb": "EUR", "cbc": "USD", "exchangerate-host": "USD"}
_FIVE, _EIGHT = Context(prec=5), Context(prec=8)


def is_out(source, day, now):
    zone, hour = _DUE.get(source, ("UTC", 0))
    return datetime.combine(day, time(hour), ZoneInfo(zone)) <= now


def delay(source):
    """A reply without the day's fixing stands for five minutes. The stand-in's FRED is out before New York's day."""
    return timedelta(minutes=5, hours=5 if source == "frankfurter:fred" else 0)


def fixing(world, source, base, quote, day):
    """That of exactly this day, or None."""
    if source in _PIVOTS:
        is_quoted = base == _PIVOTS[source] and (source != "cbc" or quote == "TWD")
        return world.fixing(source, quote, day) if is_quoted else None
    if source in COIN_SOURCES or not all(sides := [world.fixing(source, code, day) for code in (quote, base)]):
        return None
    rate = _FIVE.divide(*sides)
    return rate if rate > 1 or source == "cfets" else round(rate, 6)


def latest_day(world, source, base, quote, day, now=None):
    """Of the last fixing up to `day` that is out by `now`, or that will ever be."""
    days = (day - timedelta(days=back) for back in range(20))
    return next(
        (d for d in days if (not now or is_out(source, d, now)) and fixing(world, source, base, quote, d)), None
    )


def price(world, source, base, quote, second):
    if base not in _COINS or source not in COIN_SOURCES:
        return None
    usd = world.price(source, _COINS[base], second)
    if source not in EXCHANGES:
        return usd if quote == "USD" else None
    return _EIGHT.divide(usd, DOLLARS[quote]) if usd and base in LISTED[source].values() and quote in DOLLARS else None
