"""Random questions, each valid, and what each means by the documented rules."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

from standin import COPY_END

CURRENCIES = ["USD", "USD", "EUR", "CNY", "JPY", "KRW", "TWD", "TWD", "VND", "DEM"]
COINS = ["BTC", "BTC", "BTC", "ETH", "USDT", "SOL", "DOGE", "LUNC", "GRAM", "SATS", "ZORP"]
ZONES = {name: ZoneInfo(name) for name in ("Asia/Taipei", "America/New_York", "Asia/Kathmandu", "Pacific/Kiritimati")}
ZONES["-11:30"] = timezone(-timedelta(hours=11, minutes=30))
_CURRENCY_SOURCES = ["ecb", "ecb,cbc", "cfets", "cfets,ecb", "frankfurter", "frankfurter:fred", "exchangerate-host,ecb"]
_COIN_SOURCES = ["coinbase", "kraken,coinbase", "binance,kraken", "defillama", "coingecko,binance,coinbase"]
_COIN_SOURCES += ["coinmarketcap,defillama"]
_AMOUNTS = ["1", "1250.50", "-0.005", "0", "0.00000001", "98765432109876543210.123456789"]


@dataclass(frozen=True)
class When:
    """Now, where there is no `day`."""

    day: date | None = None
    instant: datetime | None = None
    zone: str | None = None

    @property
    def day_end(self):
        return int(datetime.combine(self.day + timedelta(days=1), time(), ZONES.get(self.zone, UTC)).timestamp())

    @property
    def target(self):
        """The epoch second whose price a coin takes."""
        return int(self.instant.timestamp()) // 60 * 60 if self.instant else self.day_end

    @property
    def text(self):
        return f"{self.instant:%F %T}" if self.instant else self.day

    def is_live(self, now):
        return self.day is None or (self.instant is None and self.day_end > now.timestamp())


@dataclass(frozen=True)
class Question:
    tool: str
    base: str
    quote: str
    when: When
    source: str | None = None
    amount: str | None = None
    start: date | None = None
    """Of a history, which ends on `when.day`."""
    interval: str | None = None
    parts: tuple["Question", ...] = ()
    """Of a portfolio or a file: the conversion that each holding or row stands for."""

    @property
    def named(self):
        return self.source.split(",") if self.source else []

    @property
    def coins(self):
        return [code for code in (self.base, self.quote) if code in COINS]

    def has_begun(self, now):
        """Whether all that it asks about is past, whatever the zone."""
        return all(not part.when.day or part.when.day < now.date() for part in (self, *self.parts))

    def arguments(self):
        given = {"quote": self.quote, "timezone": self.when.zone, "source": self.source}
        if self.tool == "value_file":
            rows = "".join(f"{part.when.text},{part.amount},{part.base}\n" for part in self.parts)
            given |= {"text": f"date,amount,asset\n{rows}", "decimal_mark": "."}
        elif self.tool == "value_holdings":
            given |= {"holdings": "; ".join(f"{part.amount} {part.base}" for part in self.parts), "on": self.when.text}
        else:
            given |= {"symbol" if self.tool == "get_price" else "base": self.base, "amount": self.amount}
            given |= {"interval": self.interval, "start": self.start, "end" if self.start else "on": self.when.text}
        return {name: str(value) for name, value in given.items() if value}

    def rows_of(self, answer):
        """Each part with its entry in a valuation, which has a value or a reason."""
        entries = sorted(
            [*answer.get("holdings", answer.get("first_rows")), *answer["unpriced"]], key=lambda e: e["row"]
        )
        assert len(entries) == len(self.parts), "a row is lost or doubled"
        return list(zip(self.parts, entries, strict=True))


def draw(random, now):
    question = _single(random, now)
    if question.tool == "convert" and random.random() < 0.6:
        return _valuation(random, now, question)
    return question


def draw_again(random, now, question):
    """The same question, or now and then one that needs the same figure through another tool."""
    if question.parts and random.random() < 0.5:
        return random.choice(question.parts)
    if question.tool == "convert" and random.random() < 0.5:
        return _valuation(random, now, question)
    return question


def _valuation(random, now, first):
    """A portfolio or a file that begins with this conversion."""
    is_file = first.when.day is not None and random.random() < 0.5
    parts = [first]
    for base in random.sample([code for code in (*CURRENCIES, *COINS) if code != first.quote], random.randrange(4)):
        when = _when(random, now, first.when.zone) if is_file else first.when
        parts.append(replace(first, base=base, amount=random.choice(_AMOUNTS), when=when if when.day else first.when))
    return replace(first, tool="value_file" if is_file else "value_holdings", parts=tuple(parts))


def _single(random, now):
    tool = random.choice(
        ["fx_rate", "get_price"] * 3 + ["convert"] * 6 + ["compare_rates", "rate_history", "rate_history"]
    )
    base = random.choice(COINS if tool == "get_price" or random.random() < 0.3 else CURRENCIES)
    quote = random.choice([code for code in (COINS if random.random() < 0.15 else CURRENCIES) if code != base])
    has_coin = base in COINS or quote in COINS
    named = [random.choice(_COIN_SOURCES)] * (has_coin and random.random() < 0.3)
    named += [random.choice(_CURRENCY_SOURCES)] * (random.random() < 0.2)
    source, zone = ",".join(named) or None, random.choice([*ZONES, *[None] * 7])
    if tool == "rate_history":
        end, hourly = _day(random, now, zone), has_coin and random.random() < 0.25
        start = end - timedelta(days=random.choice([0, 1] if hourly else [0, 3, 9, 9, 40]))
        return Question(tool, base, quote, When(end, zone=zone), source, None, start, "hour" if hourly else "day")
    amount = random.choice(_AMOUNTS) if tool in ("convert", "compare_rates") else None
    return Question(tool, base, quote, _when(random, now, zone), source, amount)


def _day(random, now, zone):
    today = now.astimezone(ZONES.get(zone, UTC)).date()
    # The edges: today, the end of the ECB's copy, a night on which New York's clocks change, and SOL's listing.
    anchor = random.choice([today] * 6 + [COPY_END + timedelta(days=3), date(2025, 11, 4), date(2021, 6, 20)])
    return anchor - timedelta(days=random.choice([0, 0, 1, 1, 2, 3, 4, 5, 6, random.randrange(400)]))


def _when(random, now, zone):
    if (kind := random.random()) < 0.22:
        return When(zone=zone)
    day = _day(random, now, zone)
    if kind < 0.65:
        return When(day, zone=zone)
    second = random.choice([0, 86399, random.randrange(3 * 3600, 86400), random.randrange(3 * 3600, 86400)])
    instant = datetime.combine(day, time(), ZONES.get(zone, UTC)) + timedelta(seconds=second)
    if instant > now:
        instant = (now - timedelta(seconds=random.choice([-100, 0, 70, 2000]))).astimezone(instant.tzinfo)
    return When(instant.date(), instant, zone)
