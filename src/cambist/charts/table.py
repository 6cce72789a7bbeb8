"""A series' points as a table."""

from cambist.model.history import History


def listing(history: History) -> str:
    """Write the points as lines of text, under a heading."""
    heading = "period date rate average" if _has_spans(history) else "date rate"
    return "\n".join([heading, *map(str, history.points)])


def point_columns(history: History) -> list[str]:
    """Name the fields that the points have."""
    return ["date", "rate", *(["period", "average", "count"] if _has_spans(history) else []), "source"]


def _has_spans(history: History) -> bool:
    return history.interval not in ("hour", "day")
