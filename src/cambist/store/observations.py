"""Published figures, and the ranges that were fetched: inside one, a missing row was never published."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from cambist.model.formatting import format_decimal
from cambist.store.database import Connection, Database
from cambist.store.key_values import Entry, write_entries
from cambist.store.retention import drop_expired

ALL_PAIRS = "*"

Span = tuple[int, int]

_SERIES = "source = ? AND pair = ? AND step = ?"
_KEPT = "(expires_at IS NULL OR expires_at > ?)"
_SLOTS_AT_ONCE = 500
_COLUMNS = "pair, slot, rate, observed_at, inverted, units"


class Series(NamedTuple):
    """Which rows belong together: one pair at one source, at one step."""

    source: str
    pair: str
    step: int
    """Seconds between slots."""


@dataclass(frozen=True, slots=True)
class Observation:
    """One published figure."""

    pair: str
    slot: int
    """For a fixing, its date at 00:00 UTC. For a price, the multiple of the step that it stands for."""
    rate: Decimal
    observed_at: int
    inverted: bool = False
    """It was published in the other direction than `pair` reads."""
    units: int = 1


class Observations:
    """Reads and writes published figures. `now` is in epoch seconds, and an expired row reads as absent."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def at(self, series: Series, slots: Sequence[int], now: int) -> tuple[list[Observation], list[Span]]:
        """The rows in these slots, which ascend, and the fetched ranges among them."""
        query = f"SELECT {_COLUMNS} FROM observations WHERE {_SERIES} AND {_KEPT} AND slot IN"

        def work(db: Connection) -> tuple[list[Observation], list[Span]]:
            rows: list[Observation] = []
            for start in range(0, len(slots), _SLOTS_AT_ONCE):
                part = slots[start : start + _SLOTS_AT_ONCE]
                rows += map(_observation, db.execute(f"{query} ({','.join('?' * len(part))})", (*series, now, *part)))
            return rows, _spans(db, series, (slots[0], slots[-1]), now)

        return await (self._database.read_small if len(slots) == 1 else self._database.read)(work)

    async def standing(
        self, series: Series, span: Span, now: int
    ) -> tuple[list[Observation], list[Span], dict[int, str]]:
        """What is known of a span in which a row holds until the next.

        Returns its rows and the one before them, the fetched ranges that start by its end, and the last old rate of
        each slot that was corrected.
        """
        own = f"SELECT {_COLUMNS} FROM observations WHERE {_SERIES} AND {_KEPT}"
        corrected = f"SELECT slot, old_rate FROM corrections WHERE {_SERIES} AND slot BETWEEN ? AND ?"

        def work(db: Connection) -> tuple[list[Observation], list[Span], dict[int, str]]:
            rows = db.execute(f"{own} AND slot <= ? ORDER BY slot DESC LIMIT 1", (*series, now, span[0])).fetchall()
            rows += db.execute(f"{own} AND slot > ? AND slot <= ? ORDER BY slot", (*series, now, *span)).fetchall()
            first = rows[0][1] if rows else span[0]
            old_rates = db.execute(f"{corrected} ORDER BY replaced_at", (*series, first, span[1])).fetchall()
            return list(map(_observation, rows)), _spans(db, series, (-(2**62), span[1]), now), dict(old_rates)

        return await (self._database.read_small if span[0] == span[1] else self._database.read)(work)

    async def save(
        self,
        series: Series,
        rows: Iterable[Observation],
        covered: Span | None,
        *,
        now: int,
        retention: int | None,
        corrects: bool = False,
        also: Sequence[Entry] = (),
    ) -> None:
        """Store rows, their range and `also` together. A settled row changes only if its publisher `corrects` it."""
        expires_at = now + retention if retention else None
        by_pair: defaultdict[str, list[Observation]] = defaultdict(list)
        for row in rows:
            by_pair[row.pair].append(row)

        def work(db: Connection) -> None:
            drop_expired(db, now)
            for pair, new in by_pair.items():
                changed = _changed(db, series._replace(pair=pair), new, now, corrects)
                db.executemany(
                    "INSERT INTO observations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
                    " ON CONFLICT (source, pair, step, slot) DO UPDATE SET rate = excluded.rate,"
                    " inverted = excluded.inverted, units = excluded.units, observed_at = excluded.observed_at,"
                    " fetched_at = excluded.fetched_at, expires_at = excluded.expires_at",
                    [(series.source, pair, series.step, row.slot, *_figure(row), now, expires_at) for row in changed],
                )
            if covered:
                _cover(db, series, covered, expires_at)
            if also:
                write_entries(db, also, now)

        await self._database.write(work)


def _observation(row: Sequence[Any]) -> Observation:
    pair, slot, rate, observed_at, inverted, units = row
    return Observation(pair, slot, Decimal(rate), observed_at, bool(inverted), units)


def _figure(row: Observation) -> tuple[str, int, int, int]:
    return format_decimal(row.rate), int(row.inverted), row.units, row.observed_at


def _spans(db: Connection, series: Series, span: Span, now: int) -> list[Span]:
    return db.execute(
        "SELECT first_slot, last_slot FROM coverage WHERE source = ? AND pair IN (?, ?) AND step = ?"
        f" AND last_slot >= ? AND first_slot <= ? AND {_KEPT} ORDER BY first_slot",
        (series.source, series.pair, ALL_PAIRS, series.step, *span, now),
    ).fetchall()


def _changed(db: Connection, series: Series, new: list[Observation], now: int, corrects: bool) -> list[Observation]:
    """The rows that are to be written. A correction leaves the old rate on record."""
    span = min(row.slot for row in new), max(row.slot for row in new)
    query = f"SELECT slot, rate, inverted FROM observations WHERE {_SERIES} AND slot BETWEEN ? AND ?"
    old = {slot: (rate, bool(inverted)) for slot, rate, inverted in db.execute(query, (*series, *span))}
    settled = _spans(db, series, span, now)
    changed = []
    for row in new:
        if row.slot in old and any(first <= row.slot <= last for first, last in settled):
            rate, inverted = old[row.slot]
            if not corrects or Decimal(rate) == row.rate or inverted != row.inverted:
                continue
            db.execute("INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?)", (*series, row.slot, rate, now))
        changed.append(row)
    return changed


def _cover(db: Connection, series: Series, span: Span, expires_at: int | None) -> None:
    first, last = span
    touching = f"FROM coverage WHERE {_SERIES} AND last_slot >= ? AND first_slot <= ?"
    # A range that expires merges only with those it overlaps, and then goes when its first rows do.
    reach = 0 if expires_at else series.step
    where = (*series, first - reach, last + reach)
    for old_first, old_last, old_expiry in db.execute(f"SELECT first_slot, last_slot, expires_at {touching}", where):
        first, last = min(first, old_first), max(last, old_last)
        expires_at = min(filter(None, (expires_at, old_expiry)), default=None)
    db.execute(f"DELETE {touching}", where)
    db.execute("INSERT INTO coverage VALUES (?, ?, ?, ?, ?, ?)", (*series, first, last, expires_at))
