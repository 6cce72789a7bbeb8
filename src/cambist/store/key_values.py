"""Small JSON values by name: live quotes, look-ups, and the legs with which a question was first answered."""

import json
from collections.abc import Callable
from typing import Any

from cambist.store.database import Connection, Database, as_key
from cambist.store.retention import drop_expired


class KeyValues:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, name: str, now: float) -> Any:
        return await self._database.read(lambda db: _content(db, name, now))

    async def put(self, name: str, content: Any, now: float, keep: int | None) -> None:
        """`keep` is in seconds; with None it is kept for good."""
        await self._database.write(self.putting(name, content, now, keep))

    async def put_first(self, name: str, content: Any, now: float, keep: int | None) -> Any:
        """As `put`, unless the name is taken: then that content stands, and is returned."""
        put = self.putting(name, content, now, keep)

        def work(db: Connection) -> Any:
            if (standing := _content(db, name, now)) is None:
                put(db)
            return standing

        return await self._database.write(work)

    def putting(self, name: str, content: Any, now: float, keep: int | None) -> Callable[[Connection], None]:
        """The work of `put`, for a memo that is true only together with another write."""
        query = (
            "INSERT INTO memos VALUES (?, ?, ?)"
            " ON CONFLICT (name) DO UPDATE SET content = excluded.content, expires_at = excluded.expires_at"
        )
        values = (as_key(name), json.dumps(content), int(now + keep) if keep else None)

        def work(db: Connection) -> None:
            drop_expired(db, int(now))
            db.execute(query, values)

        return work


def _content(db: Connection, name: str, now: float) -> Any:
    query = "SELECT content FROM memos WHERE name = ? AND (expires_at IS NULL OR expires_at > ?)"
    row = db.execute(query, (as_key(name), int(now))).fetchone()
    return json.loads(row[0]) if row else None
