"""What sources report, before any arithmetic."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from cambist.model.values import value_class


@value_class
class Fixing:
    """A daily rate: on `day`, `units` of the currency `base` cost `rate` of the currency `quote`."""

    day: date
    base: str
    quote: str
    rate: Decimal
    units: int = 1


@dataclass(frozen=True, slots=True)
class Point:
    """A past price. A candle's `time`, in epoch seconds, is its end."""

    time: int
    price: Decimal
    volume: Decimal | None = None
    """What a candle traded, in its coin."""


@dataclass(frozen=True, slots=True)
class Candle:
    """The trades of one span at an exchange. `time`, in epoch seconds, is its end, and `volume` is in its coin."""

    time: int
    open: Decimal
    high: Decimal
    low: Decimal
    close: Decimal
    volume: Decimal


@dataclass(frozen=True, slots=True)
class DayStats:
    """A market's last 24 hours. `open` is its price at their start."""

    open: Decimal
    high: Decimal | None = None
    low: Decimal | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Quote:
    """A live price. A dead market may have none, and some venues give no time."""

    price: Decimal | None
    time: datetime | None
    change_24h_pct: Decimal | None = None
    volume_24h: Decimal | None = None
    volume_in_coins: bool = False
    market_cap: Decimal | None = None
    high_24h: Decimal | None = None
    low_24h: Decimal | None = None
    flaw: str | None = None
    """Why a price without a time cannot be taken for the present one, to follow the source's name in a sentence."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SoundQuote(Quote):
    """A quote that has passed the checks for a dead market."""

    price: Decimal
    time: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Listing:
    """A coin in an aggregator's directory."""

    id: str
    code: str
    name: str
    rank: int | None = None
    quote: Quote | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """A coin's standing over all exchanges, as an aggregator tells it. Prices and sums of money are in `unit`."""

    unit: str
    rank: int | None = None
    market_cap: Decimal | None = None
    volume_24h: Decimal | None = None
    circulating_supply: Decimal | None = None
    total_supply: Decimal | None = None
    max_supply: Decimal | None = None
    high_24h: Decimal | None = None
    low_24h: Decimal | None = None
    all_time_high: Decimal | None = None
    all_time_high_date: date | None = None


@dataclass(frozen=True, slots=True)
class MarketTotals:
    """The value of all coins together in USD, and bitcoin's share of it."""

    market_cap: Decimal
    bitcoin_share_pct: Decimal
