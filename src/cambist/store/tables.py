"""Users' own rate tables."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from cambist.model.formatting import format_decimal
from cambist.model.tables import DEFAULT_MAX_AGE, RateTable, TableRate
from cambist.store.database import Connection, Database

_RATES = "SELECT day, base, quote, rate, valid_to FROM table_rates"


class Appended(NamedTuple):
    """What adding rates to a table met with."""

    is_new: bool
    conflicts: list[tuple[TableRate, TableRate]]
    """Each stored rate that a new one of its pair and day differs from, with that one."""


class Tables:
    """Reads and writes the tables. Every method raises `StoreUnavailable` where the database cannot be used."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def put(self, name: str, rates: Sequence[TableRate], max_age: int | None, now: int, *, replace: bool) -> bool:
        """Store a table, whole or not at all. False means that the name is taken, and nothing was changed."""

        def work(db: Connection) -> bool:
            if replace:
                _delete(db, name)
            if not _create(db, name, max_age, now):
                return False
            _insert(db, name, rates)
            return True

        return await self._database.write(work)

    async def append(
        self, name: str, rates: Sequence[TableRate], max_age: int | None, now: int, *, replace: bool
    ) -> Appended:
        """Add rates to a table, which is made if need be. Unless `replace` is set, a conflict leaves it unchanged."""

        def work(db: Connection) -> Appended:
            is_new = _create(db, name, max_age, now)
            days = (min(rate.day for rate in rates).isoformat(), max(rate.day for rate in rates).isoformat())
            rows = db.execute(f"{_RATES} WHERE name = ? AND day BETWEEN ? AND ?", (name, *days)).fetchall()
            stored = {_key(rate): rate for rate in _table_rates(rows)}
            changed = [rate for rate in rates if stored.get(_key(rate)) != rate]
            conflicts = [(stored[_key(rate)], rate) for rate in changed if _key(rate) in stored]
            if replace or not conflicts:
                query = "DELETE FROM table_rates WHERE name = ? AND base = ? AND quote = ? AND day = ?"
                db.executemany(query, [(name, *_key(old)) for old, _ in conflicts])
                _insert(db, name, changed)
                if max_age is not None:
                    db.execute("UPDATE rate_tables SET max_age = ? WHERE name = ?", (max_age, name))
            return Appended(is_new, conflicts)

        return await self._database.write(work)

    async def remove(self, name: str) -> bool:
        """Delete a table, and say whether there was one."""
        return await self._database.write(lambda db: _delete(db, name))

    async def outline(self, name: str) -> tuple[int, list[tuple[str, str]]] | None:
        """A table's age limit and its pairs, or None if there is no such table."""

        def work(db: Connection) -> tuple[int, list[tuple[str, str]]] | None:
            table = db.execute("SELECT max_age FROM rate_tables WHERE name = ?", (name,)).fetchone()
            pairs = db.execute("SELECT base, quote FROM table_pairs WHERE name = ?", (name,)).fetchall()
            return (table[0], pairs) if table else None

        return await self._database.read(work)

    async def describe(self, name: str | None = None) -> list[RateTable]:
        """The table of that name, if there is one. With no name, all of them."""
        names = () if name is None else (name,)
        query = (
            "SELECT t.name, t.max_age, r.base, r.quote, COUNT(*), MIN(r.day), MAX(r.day),"
            " COUNT(r.valid_to), MAX(r.valid_to)"
            " FROM rate_tables t JOIN table_rates r ON r.name = t.name"
            f"{' WHERE t.name = ?' * len(names)} GROUP BY t.name, t.max_age, r.base, r.quote"
        )
        rows = sorted(await self._database.read(lambda db: db.execute(query, names).fetchall()))
        return [
            RateTable(
                name=table,
                max_age=own[0][1],
                pairs=tuple(f"{row[2]}/{row[3]}" for row in own),
                rates=sum(row[4] for row in own),
                first=date.fromisoformat(min(row[5] for row in own)),
                last=date.fromisoformat(max(row[6] for row in own)),
                expiring=sum(row[7] for row in own),
                valid_to=_day_or_none(max(row[8] or "" for row in own)),
            )
            for table in dict.fromkeys(row[0] for row in rows)
            if (own := [row for row in rows if row[0] == table])
        ]

    async def rates(self, name: str) -> list[TableRate]:
        """All of a table's rates, oldest first."""
        query = f"{_RATES} WHERE name = ? ORDER BY day, base, quote"
        return _table_rates(await self._database.read(lambda db: db.execute(query, (name,)).fetchall()))

    async def between(self, name: str, first: str, second: str, start: date, end: date) -> list[TableRate]:
        """The rates between two assets in either direction, oldest first, from the last that began by `start`."""
        pair = "name = ? AND base = ? AND quote = ?"
        newest = f"SELECT day FROM table_rates WHERE {pair} AND day <= ? ORDER BY day DESC LIMIT 1"
        one_way = f"{_RATES} WHERE {pair} AND day BETWEEN COALESCE(({newest}), '') AND ?"
        values: list[str] = []
        for way in ((name, first, second), (name, second, first)):
            values += (*way, *way, start.isoformat(), end.isoformat())
        query = f"{one_way} UNION ALL {one_way} ORDER BY day"
        return _table_rates(await self._database.read(lambda db: db.execute(query, values).fetchall()))


def _create(db: Connection, name: str, max_age: int | None, now: int) -> bool:
    query = "INSERT INTO rate_tables VALUES (?, ?, ?) ON CONFLICT (name) DO NOTHING"
    return db.execute(query, (name, DEFAULT_MAX_AGE if max_age is None else max_age, now)).rowcount == 1


def _insert(db: Connection, name: str, rates: Sequence[TableRate]) -> None:
    rows = ((name, *_key(r), format_decimal(r.rate), r.valid_to and r.valid_to.isoformat()) for r in rates)
    db.executemany("INSERT INTO table_rates VALUES (?, ?, ?, ?, ?, ?)", rows)
    pairs = sorted({(name, rate.base, rate.quote) for rate in rates})
    db.executemany("INSERT INTO table_pairs VALUES (?, ?, ?) ON CONFLICT (name, base, quote) DO NOTHING", pairs)


def _delete(db: Connection, name: str) -> bool:
    db.execute("DELETE FROM table_pairs WHERE name = ?", (name,))
    db.execute("DELETE FROM table_rates WHERE name = ?", (name,))
    return db.execute("DELETE FROM rate_tables WHERE name = ?", (name,)).rowcount == 1


def _key(rate: TableRate) -> tuple[str, str, str]:
    return rate.base, rate.quote, rate.day.isoformat()


def _table_rates(rows: Iterable[tuple[str, str, str, str, str | None]]) -> list[TableRate]:
    return [
        TableRate(date.fromisoformat(day), base, quote, Decimal(rate), _day_or_none(valid_to))
        for day, base, quote, rate, valid_to in rows
    ]


def _day_or_none(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None
