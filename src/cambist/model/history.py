"""The answers of `rate_history` and `cambist sync`."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from importlib import import_module
from typing import Any, overload

from cambist.model.answers import Answer
from cambist.model.formatting import counted, format_decimal, format_time

FOUR_HOURS = "4h"
HOURLY = ("hour", FOUR_HOURS)
"""The intervals that are made of hours."""


@dataclass(frozen=True, kw_only=True)
class HistoryPoint:
    """The closing rate of one hour, day or longer interval."""

    date: dt.date
    """The day of the closing rate, or the start of an hour or of four."""
    closed_at: dt.date | None = None
    """The end of those hours, which is the time of `rate`."""
    rate: Decimal
    open: Decimal | None = None
    """With `high`, `low` and `volume`, a candle whose close is `rate`. The volume is in the base."""
    high: Decimal | None = None
    low: Decimal | None = None
    volume: Decimal | None = None
    period: str | None = None
    """The week, month, quarter or year, where a point spans several days."""
    average: Decimal | None = None
    count: int | None = None
    source: str | None = None

    def __str__(self) -> str:
        figures = (self.rate, self.average, self.open, self.high, self.low, self.volume)
        shown = (format_decimal(figure) for figure in figures if figure is not None)
        return " ".join(filter(None, (self.period, format_time(self.date), *shown)))


@dataclass(frozen=True, kw_only=True)
class Summary:
    """The statistics of a series, over every day or hour in the period, whatever the interval of the points."""

    count: int
    first: Decimal
    last: Decimal
    low: Decimal
    high: Decimal
    average: Decimal
    change_pct: Decimal
    first_date: dt.date
    last_date: dt.date
    low_date: dt.date
    high_date: dt.date
    previous: Decimal | None = None
    """The close before the period, where the change is measured from it."""
    previous_date: dt.date | None = None
    change_from: Decimal | None = None
    """The rate from which `change_pct` runs to `last`: `previous`, or else the close of the `start` day."""
    change_from_date: dt.date | None = None
    volatility_pct: Decimal | None = None
    """Of the daily returns, annualised."""
    traded_low: Decimal | None = None
    """With candles, the lowest trade. `low` and `high` are always of closes."""
    traded_high: Decimal | None = None
    traded_low_date: dt.date | None = None
    traded_high_date: dt.date | None = None
    volume: Decimal | None = None


@dataclass(frozen=True, kw_only=True)
class RouteSpan:
    """The part of a series that one route gave."""

    source: str
    route: str
    """The published pairs, each to be multiplied or divided by."""
    first: dt.date
    last: dt.date
    count: int

    def __str__(self) -> str:
        return f"{self.source} ({self.route}), {self.count} from {format_time(self.first)} to {format_time(self.last)}"


@dataclass(frozen=True, kw_only=True)
class Gap:
    """Days or hours that should have a rate and have none. `code` is `no_rate` or `source_unavailable`."""

    first: dt.date
    last: dt.date
    code: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class History(Answer, Sequence[dict[str, Any]]):
    """A series and its summary. As a sequence it has one dict for each point, as `pandas.DataFrame` takes."""

    base: str
    quote: str
    start: dt.date
    end: dt.date
    timezone: str
    interval: str
    exchange: str | None = None
    """Whose market the candles are of, if the points are candles."""
    summary: Summary
    complete: bool
    provisional: bool
    sources: tuple[RouteSpan, ...]
    gaps: tuple[Gap, ...]
    points: tuple[HistoryPoint, ...]
    point_count: int
    """More than there are `points` where a tool's result was cut short."""
    closes: tuple[HistoryPoint, ...] = field(repr=False, metadata={"exclude": True})
    """Every day or hour, whatever the interval. Charts draw these; the structured result leaves them out."""
    link: str
    """The resource that has the points as CSV: every day or hour, unless the question named an interval."""
    name: str | None = None
    id: str | None = None
    quote_name: str | None = None
    quote_id: str | None = None

    @property
    def is_hourly(self) -> bool:
        """Whether the series is one of hours."""
        return self.interval in HOURLY

    @property
    def extent(self) -> str:
        """The length of the series in words, such as `256 days`."""
        return counted(self.summary.count, "hour" if self.is_hourly else "day")

    def to_frame(self) -> Any:
        """Return the points as a `pandas.DataFrame` that is ready to plot, indexed by date. It needs pandas.

        Its rates are floats, since nothing plots a `Decimal`. `pandas.DataFrame(history)` keeps them exact.
        """
        pandas = import_module("pandas")
        frame = pandas.DataFrame(self)
        rates = {name: float for point in self for name, value in point.items() if isinstance(value, Decimal)}
        dates = pandas.DatetimeIndex(frame.pop("date"))
        # A plot would draw these two columns as lines too.
        return frame.drop(columns=["count", "closed_at"], errors="ignore").astype(rates).set_index(dates)

    def __len__(self) -> int:
        return len(self.points)

    @overload
    def __getitem__(self, index: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, index: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, index: int | slice) -> dict[str, Any] | list[dict[str, Any]]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return {name: value for name, value in vars(self.points[index]).items() if value is not None}

    def __str__(self) -> str:
        return self.in_words(format_decimal, "{:+f}%".format)

    def in_words(self, figure: Callable[[Decimal], str], change: Callable[[Decimal], str]) -> str:
        """The summary as text, with its figures and its change written by these functions."""
        summary, partial = self.summary, "" if self.complete else "Partial: "
        start = _close(figure(summary.change_from or summary.first), summary.change_from_date or summary.first_date)
        last = _close(figure(summary.last), summary.last_date)
        lines = [
            f"{partial}{self.base}/{self.quote} from {self.start} to {self.end}: "
            f"average {figure(summary.average)} over {self.extent}, "
            f"change {change(summary.change_pct)} from {start} to {last}",
            f"first {_close(figure(summary.first), summary.first_date)}",
            f"last {last}",
            f"low {_close(figure(summary.low), summary.low_date)}",
            f"high {_close(figure(summary.high), summary.high_date)}",
        ]
        for name, rate, when in (
            ("low", summary.traded_low, summary.traded_low_date),
            ("high", summary.traded_high, summary.traded_high_date),
        ):
            if rate and when:
                span = "in the hour from" if self.is_hourly else "on"
                lines.append(f"traded {name} {figure(rate)} {span} {format_time(when)}")
        if summary.volume is not None:
            lines.append(f"volume {figure(summary.volume)} {self.base} on {self.exchange} alone")
        if summary.volatility_pct is not None:
            lines.append(f"volatility {summary.volatility_pct:f}% a year")
        return "\n".join(lines)

    def _facts(self) -> list[str]:
        coins = [(self.name, self.id), (self.quote_name, self.quote_id)]
        facts = [f"Coin: {name} ({coin_id})." for name, coin_id in coins if coin_id]
        if facts:
            of_hours = "A point is dated by its start, its rate is the price at its end"
            meaning = of_hours if self.is_hourly else "A rate is the day's close"
            facts.append(f"{meaning}, and days end in {self.timezone}.")
        if self.exchange:
            facts.append(f"The candles are those of {self.exchange}'s own {self.base}/{self.quote} market.")
        return [*facts, f"Sources: {'; '.join(map(str, self.sources))}."]


def _close(rate: str, when: dt.date) -> str:
    """A closing rate with its day or its hour. An hour is dated by its start, which is not the time of the rate."""
    dated = f"{rate} @ {format_time(when)}"
    if not isinstance(when, dt.datetime):
        return dated
    return f"{dated} (hour's start; price at {when.astimezone(dt.UTC) + dt.timedelta(hours=1):%H:%M})"


@dataclass(frozen=True, kw_only=True)
class SyncedPair:
    """What `cambist sync` stored for one pair."""

    pair: str
    days: int
    """How many finished days can now be answered offline."""
    gaps: tuple[Gap, ...]

    def __str__(self) -> str:
        missing = (f"\n  nothing from {gap.first} to {gap.last}: {gap.reason}" for gap in self.gaps)
        return f"{self.pair}: {self.days} days{''.join(missing)}"


@dataclass(frozen=True, kw_only=True)
class Synced(Answer):
    """What `cambist sync` stored for each pair."""

    start: dt.date
    end: dt.date
    complete: bool
    """False where a pair has nothing, or a source failed, so that another run may get more."""
    pairs: tuple[SyncedPair, ...]

    def __str__(self) -> str:
        stored = "Stored" if self.complete else "Partial: stored"
        return "\n".join([f"{stored} from {self.start} to {self.end}", *map(str, self.pairs)])
