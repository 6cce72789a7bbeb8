"""A series' points as a table."""

from cambist.model.history import History

_CANDLE = ("open", "high", "low", "volume")


def listing(history: History) -> str:
    """Write the points as lines of text, under a heading."""
    has = point_columns(history)
    heading = [name for name in ("period", "date", "rate", "average", *_CANDLE) if name in has]
    return "\n".join([" ".join(heading), *map(str, history.points)])


def point_columns(history: History) -> list[str]:
    """Name the fields that the points have."""
    columns = ["date", "rate", *(_CANDLE if history.exchange else ())]
    if history.interval not in ("hour", "day"):
        columns += ["average", "count"] if history.is_hourly else ["period", "average", "count"]
    return [*columns, "source", *(["closed_at"] if history.is_hourly else [])]
