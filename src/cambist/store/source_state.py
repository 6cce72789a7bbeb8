"""What processes share to spare a source: its health, its quota, and who is fetching what."""

from dataclasses import dataclass

from cambist.store.database import Connection, Database, as_key


@dataclass(frozen=True, slots=True)
class Health:
    """How a source has fared lately."""

    failures: int = 0
    """In a row."""
    problem: str | None = None
    cooldown_until: float = 0
    throttled: bool = False
    """The source itself asked for the cool-down."""


class SourceState:
    """Reads and writes health, quotas and leases. The last two run on the database's clock.

    An account is a source as one configuration reaches it.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    async def health(self, account: str) -> Health | None:
        """The account's health, or None if it was never asked."""
        query = "SELECT failures, problem, rest_until_ms, throttled FROM health WHERE account = ?"
        row = await self._database.read(lambda db: db.execute(query, (account,)).fetchone())
        return Health(row[0], row[1], row[2] / 1000, bool(row[3])) if row else None

    async def set_health(self, account: str, health: Health) -> None:
        """Replace the account's health."""
        query = (
            "INSERT INTO health VALUES (?, ?, ?, ?, ?) ON CONFLICT (account) DO UPDATE SET"
            " failures = excluded.failures, problem = excluded.problem,"
            " rest_until_ms = excluded.rest_until_ms, throttled = excluded.throttled"
        )
        values = (account, health.failures, health.problem, _ms(health.cooldown_until), int(health.throttled))
        await self._database.write(lambda db: db.execute(query, values).close())

    async def reserve(self, account: str, quota: tuple[int, int], longest_wait: float) -> float:
        """Seconds until the next request may go. It is booked unless that is longer than `longest_wait`."""
        count, window = quota[0], _ms(quota[1])

        def work(db: Connection) -> float:
            now = _ms(db.now())
            db.execute("DELETE FROM requests WHERE account = ? AND at_ms <= ?", (account, now - window))
            query = "SELECT at_ms FROM requests WHERE account = ? ORDER BY at_ms DESC LIMIT 1 OFFSET ?"
            oldest = db.execute(query, (account, count - 1)).fetchone()
            at = oldest[0] + window if oldest else now
            if at - now <= _ms(longest_wait):
                db.execute("INSERT INTO requests VALUES (?, ?)", (account, at))
            return (at - now) / 1000

        return await self._database.write(work)

    async def take_lease(self, name: str, holder: str, seconds: float) -> bool:
        """Take a lease, or renew one's own. It runs out by itself if its holder dies."""
        query = (
            "INSERT INTO leases VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE"
            " SET holder = excluded.holder, until_ms = excluded.until_ms"
            " WHERE leases.until_ms < ? OR leases.holder = excluded.holder"
        )

        def work(db: Connection) -> bool:
            now = db.now()
            return db.execute(query, (as_key(name), holder, _ms(now + seconds), _ms(now))).rowcount == 1

        return await self._database.write(work)

    async def drop_lease(self, name: str, holder: str) -> None:
        """Give up a lease, if it is still one's own."""
        query = "DELETE FROM leases WHERE name = ? AND holder = ?"
        await self._database.write(lambda db: db.execute(query, (as_key(name), holder)).close())


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
