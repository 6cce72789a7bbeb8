"""Deletes what has expired. Some sources' terms limit how long their figures may be kept."""

from cambist.store.database import Connection


def drop_expired(db: Connection, now: int) -> None:
    """Delete the expired rows. Every write does this. Reads skip expired rows by themselves."""
    for table in ("observations", "coverage", "memos"):
        db.execute(f"DELETE FROM {table} WHERE expires_at <= ?", (now,))
