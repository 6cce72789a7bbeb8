"""Published figures, and the ranges that were fetched.

Inside such a range, a missing row was never published, unless `doubts.py` has it down to be fetched again.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field
from decimal import Decimal
from typing import Any, NamedTuple

from cambist.model.formatting import format_decimal
from cambist.model.values import value_class
from cambist.store.database import Connection, Database
from cambist.store.doubts import SPIKE, Doubt, read_doubts, replace_doubts, still_doubted
from cambist.store.key_values import Memo, write_entries
from cambist.store.retention import drop_expired

ALL_PAIRS = "*"

SlotRange = tuple[int, int]

_SERIES = "source = ? AND pair = ? AND step = ?"
_KEPT = "(expires_at IS NULL OR expires_at > ?)"
_SLOTS_AT_ONCE = 500
_COLUMNS = "slot, rate, observed_at, inverted, units, fetched_at"


class Series(NamedTuple):
    """Which rows belong together: one pair at one source, at one step."""

    source: str
    pair: str
    step: int
    """Seconds between slots."""


@value_class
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
    fetched_at: int = field(default=0, compare=False)


class Stored(NamedTuple):
    """What the store has for some slots of one series."""

    rows: list[Observation]
    fetched: list[SlotRange]
    old_rates: dict[int, str]
    """The last old rate of each slot that was corrected."""
    doubts: list[Doubt]


class Observations:
    """Reads and writes published figures. `now` is in epoch seconds, and an expired row reads as absent."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def at(self, series: Series, slots: Sequence[int], now: int) -> Stored:
        """The rows in these slots, which ascend, and the fetched ranges among them."""
        query = f"SELECT {_COLUMNS} FROM observations WHERE {_SERIES} AND {_KEPT} AND slot IN"
        span = (slots[0], slots[-1])

        def work(db: Connection) -> Stored:
            rows: list[Observation] = []
            for start in range(0, len(slots), _SLOTS_AT_ONCE):
                part = slots[start : start + _SLOTS_AT_ONCE]
                found = db.execute(f"{query} ({','.join('?' * len(part))})", (*series, now, *part))
                rows += _observations(series, found.fetchall())
            return Stored(
                rows, _spans(db, series, span, now), _old_rates(db, series, span), read_doubts(db, series, span)
            )

        return await (self._database.read_small if len(slots) == 1 else self._database.read)(work)

    async def standing(self, series: Series, span: SlotRange, now: int) -> Stored:
        """A span in which each row holds until the next: its rows, the one before, and all ranges up to its end."""
        last_before = f"SELECT MAX(slot) FROM observations WHERE {_SERIES} AND slot <= ?"

        def work(db: Connection) -> Stored:
            (first,) = db.execute(last_before, (*series, span[0])).fetchone()
            whole = (span[0] if first is None else first, span[1])
            fetched = _spans(db, series, (-(2**62), span[1]), now)
            rows = rows_in(db, series, whole, now)
            return Stored(rows, fetched, _old_rates(db, series, whole), read_doubts(db, series, whole))

        return await (self._database.read_small if span[0] == span[1] else self._database.read)(work)

    async def slots_in(self, series: Series, span: SlotRange, now: int) -> list[int]:
        """The slots of a span that have a row."""
        return [row.slot for row in await self._database.read(lambda db: rows_in(db, series, span, now))]

    async def save(
        self,
        series: Series,
        rows: Iterable[Observation],
        covered: SlotRange | None,
        *,
        now: int,
        retention: int | None,
        corrects: bool = False,
        doubts: Mapping[str, Sequence[Doubt]] | None = None,
        also: Sequence[Memo] = (),
    ) -> None:
        """Store a reply's rows, their range, the `doubts` by pair and `also`, all together.

        A settled row changes only if its publisher `corrects` it, and never to a spike.
        """
        expires_at = now + retention if retention else None
        by_pair: defaultdict[str, list[Observation]] = defaultdict(list)
        for row in rows:
            by_pair[row.pair].append(row)

        def work(db: Connection) -> None:
            drop_expired(db, now)
            for pair, new in by_pair.items():
                own = series._replace(pair=pair)
                write_rows(db, own, _sift(db, own, new, (doubts or {}).get(pair, ()), now, corrects), now, expires_at)
            if covered:
                cover(db, series, covered, expires_at)
            if also:
                write_entries(db, also, now)

        await self._database.write(work)


def rows_in(db: Connection, series: Series, span: SlotRange, now: int) -> list[Observation]:
    """The rows of a span, oldest first."""
    query = f"SELECT {_COLUMNS} FROM observations WHERE {_SERIES} AND slot BETWEEN ? AND ? AND {_KEPT} ORDER BY slot"
    return _observations(series, db.execute(query, (*series, *span, now)).fetchall())


def write_rows(db: Connection, series: Series, rows: Iterable[Observation], now: int, expires_at: int | None) -> None:
    """Store rows in place of any in their slots."""
    db.executemany(
        "INSERT INTO observations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (source, pair, step, slot) DO UPDATE SET rate = excluded.rate,"
        " inverted = excluded.inverted, units = excluded.units, observed_at = excluded.observed_at,"
        " fetched_at = excluded.fetched_at, expires_at = excluded.expires_at",
        [(*series, row.slot, *_figure(row), now, expires_at) for row in rows],
    )


def delete_rows(db: Connection, series: Series, slots: Iterable[int]) -> None:
    """Delete the rows in these slots."""
    db.executemany(f"DELETE FROM observations WHERE {_SERIES} AND slot = ?", [(*series, slot) for slot in slots])


def record_correction(db: Connection, series: Series, slot: int, old_rate: Decimal, now: int) -> None:
    """Keep the rate that a slot had before it was replaced."""
    db.execute("INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?)", (*series, slot, format_decimal(old_rate), now))


def _old_rates(db: Connection, series: Series, span: SlotRange) -> dict[int, str]:
    query = f"SELECT slot, old_rate FROM corrections WHERE {_SERIES} AND slot BETWEEN ? AND ? ORDER BY replaced_at"
    return dict(db.execute(query, (*series, *span)).fetchall())


def _observations(series: Series, rows: Iterable[Sequence[Any]]) -> list[Observation]:
    return [
        Observation(series.pair, slot, Decimal(rate), observed_at, bool(inverted), units, fetched_at)
        for slot, rate, observed_at, inverted, units, fetched_at in rows
    ]


def _figure(row: Observation) -> tuple[str, int, int, int]:
    return format_decimal(row.rate), int(row.inverted), row.units, row.observed_at


def _spans(db: Connection, series: Series, span: SlotRange, now: int) -> list[SlotRange]:
    return db.execute(
        "SELECT first_slot, last_slot FROM coverage WHERE source = ? AND pair IN (?, ?) AND step = ?"
        f" AND last_slot >= ? AND first_slot <= ? AND {_KEPT} ORDER BY first_slot",
        (series.source, series.pair, ALL_PAIRS, series.step, *span, now),
    ).fetchall()


def _sift(
    db: Connection, series: Series, new: list[Observation], doubts: Sequence[Doubt], now: int, corrects: bool
) -> list[Observation]:
    """Hold a reply against the store: record its corrections and doubts, and return the rows to write."""
    span = min(row.slot for row in new), max(row.slot for row in new)
    fetched, earlier = _spans(db, series, span, now), read_doubts(db, series, span)
    old_spikes, spikes = ({each.first for each in some if each.kind == SPIKE} for some in (earlier, doubts))
    settled = {
        row.slot: row
        for row in rows_in(db, series, span, now)
        if row.slot not in old_spikes and any(first <= row.slot <= last for first, last in fetched)
    }
    changed = []
    for row in new:
        if old := settled.get(row.slot):
            if not corrects or row.slot in spikes or old.rate == row.rate or old.inverted != row.inverted:
                continue
            record_correction(db, series, row.slot, old.rate, now)
        changed.append(row)
    if earlier or doubts:
        delete_rows(db, series, old_spikes - {row.slot for row in new})
        holes = [still_doubted(each, earlier, fetched, now) for each in doubts if each.kind != SPIKE]
        new_spikes = [each for each in doubts if each.kind == SPIKE and each.first not in settled]
        replace_doubts(db, series, span, [*filter(None, holes), *new_spikes])
    return changed


def cover(db: Connection, series: Series, span: SlotRange, expires_at: int | None) -> None:
    """Mark a span as fetched, and merge it with the ranges that it touches."""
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
