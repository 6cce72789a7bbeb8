"""Users' own rate tables."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from cambist.model.formatting import format_decimal
from cambist.model.observations import Fixing
from cambist.model.tables import RateTable
from cambist.store.database import Connection, Database


class Tables:
    """Reads and writes the tables. Every method raises `StoreUnavailable` where the database cannot be used."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def put(self, name: str, rates: Iterable[Fixing], max_age: int, now: int, *, replace: bool) -> bool:
        """Store a table, whole or not at all. False means that the name is taken, and nothing was changed."""
        rows = [(name, rate.base, rate.quote, rate.day.isoformat(), format_decimal(rate.rate)) for rate in rates]

        def work(db: Connection) -> bool:
            if replace:
                _delete(db, name)
            query = "INSERT INTO rate_tables VALUES (?, ?, ?) ON CONFLICT (name) DO NOTHING"
            if not db.execute(query, (name, max_age, now)).rowcount:
                return False
            db.executemany("INSERT INTO table_rates VALUES (?, ?, ?, ?, ?)", rows)
            db.executemany("INSERT INTO table_pairs VALUES (?, ?, ?)", sorted({row[:3] for row in rows}))
            return True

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
            "SELECT t.name, t.max_age, r.base, r.quote, COUNT(*), MIN(r.day), MAX(r.day)"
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
            )
            for table in dict.fromkeys(row[0] for row in rows)
            if (own := [row for row in rows if row[0] == table])
        ]

    async def rates(self, name: str) -> list[Fixing]:
        """All of a table's rates, oldest first."""
        query = "SELECT day, base, quote, rate FROM table_rates WHERE name = ? ORDER BY day, base, quote"
        return _fixings(await self._database.read(lambda db: db.execute(query, (name,)).fetchall()))

    async def between(self, name: str, first: str, second: str, start: date, end: date) -> list[Fixing]:
        """The rates between two assets in either direction, oldest first."""
        one_way = "SELECT day, base, quote, rate FROM table_rates WHERE name = ? AND base = ? AND quote = ?"
        one_way += " AND day BETWEEN ? AND ?"
        days = (start.isoformat(), end.isoformat())
        values = (name, first, second, *days, name, second, first, *days)
        query = f"{one_way} UNION ALL {one_way} ORDER BY day"
        return _fixings(await self._database.read(lambda db: db.execute(query, values).fetchall()))


def _delete(db: Connection, name: str) -> bool:
    db.execute("DELETE FROM table_pairs WHERE name = ?", (name,))
    db.execute("DELETE FROM table_rates WHERE name = ?", (name,))
    return db.execute("DELETE FROM rate_tables WHERE name = ?", (name,)).rowcount == 1


def _fixings(rows: Iterable[tuple[str, str, str, str]]) -> list[Fixing]:
    return [Fixing(date.fromisoformat(day), base, quote, Decimal(rate)) for day, base, quote, rate in rows]
