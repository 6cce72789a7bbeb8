"""What was fetched and is not yet believed: holes in a reply, and figures far from their neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cambist.model.moments import HOUR, MINUTE
from cambist.store.database import Connection

SHORT_HOLE, LONG_HOLE, SPIKE = "short_hole", "long_hole", "spike"

_ASK_AGAIN_AFTER = 15 * MINUTE
# A hole that a reply still has after so long is taken as true.
_BELIEVED_AFTER = 12 * HOUR
_OVERLAPPING = "FROM doubts WHERE source = ? AND pair = ? AND step = ? AND last_slot >= ? AND first_slot <= ?"


@dataclass(frozen=True, slots=True)
class Doubt:
    """The slots from `first` to `last` of one series, which are to be fetched again."""

    kind: str
    first: int
    last: int
    seen_at: int = 0
    asked_at: int = 0

    def is_due(self, now: int) -> bool:
        """Whether to fetch it again now. A spike never answers from the store alone."""
        return self.kind == SPIKE or not 0 <= now - self.asked_at < _ASK_AGAIN_AFTER

    def overlaps(self, first: int, last: int) -> bool:
        """Whether any of its slots lies in that range."""
        return self.first <= last and first <= self.last


def read_doubts(db: Connection, series: tuple[str, str, int], span: tuple[int, int]) -> list[Doubt]:
    """The doubts that touch a span, oldest first."""
    query = f"SELECT kind, first_slot, last_slot, seen_at, asked_at {_OVERLAPPING} ORDER BY first_slot"
    return [Doubt(*row) for row in db.execute(query, (*series, *span)).fetchall()]


def replace_doubts(db: Connection, series: tuple[str, str, int], span: tuple[int, int], new: Sequence[Doubt]) -> None:
    """Put these doubts in place of all that lie within a span."""
    db.execute(f"DELETE {_OVERLAPPING} AND first_slot >= ? AND last_slot <= ?", (*series, *span, *span))
    rows = [(*series, each.first, each.last, each.kind, each.seen_at, each.asked_at) for each in new]
    db.executemany("INSERT INTO doubts VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", rows)


def still_doubted(hole: Doubt, earlier: Sequence[Doubt], fetched: Sequence[tuple[int, int]], now: int) -> Doubt | None:
    """A new reply's hole with its times, or None if the store already knows better or has now seen it long enough."""
    holes = [doubt for doubt in earlier if doubt.kind != SPIKE and doubt.overlaps(hole.first, hole.last)]
    if not holes and any(first <= hole.first and hole.last <= last for first, last in fetched):
        return None
    seen_at = min([now, *(doubt.seen_at for doubt in holes if doubt.first <= hole.first and hole.last <= doubt.last)])
    return replace(hole, seen_at=seen_at, asked_at=now) if now - seen_at < _BELIEVED_AFTER else None
