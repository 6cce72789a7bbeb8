"""Shortens a history to what a host lets a tool return, which is about 10,000 tokens."""

import json
from bisect import bisect_right
from dataclasses import replace
from functools import partial

from mcp.types import CallToolResult

from cambist.charts.table import listing
from cambist.model.formatting import to_json
from cambist.model.history import History
from cambist.model.legs import Notice
from cambist.server.conventions import later_text, tool_result

# For the text and the structure together. Dates and digits come to about two characters a token.
_MAX_CHARACTERS = 19_400
_PICTURE_CHARACTERS = 2_700
_MAX_POINTS = 400  # more could never fit
_GAPS_KEPT = 5


def truncated_result(history: History, *, has_picture: bool) -> tuple[CallToolResult, bool]:
    """Return a result with as many of the first points as fit, and whether it has every day or hour."""
    room = _MAX_CHARACTERS - (_PICTURE_CHARACTERS if has_picture else 0)
    points = history.points[:_MAX_POINTS]
    if len(history.sources) == 1:
        points = tuple(replace(point, source=None) for point in points)
    shown = replace(history, points=points)
    if len(points) < history.point_count or _size(shown) > room:
        if len(json.dumps(to_json(history.gaps))) > room // 4:
            shown = replace(shown, gaps=history.gaps[:_GAPS_KEPT])
        cut = partial(_cut, shown, gaps=len(history.gaps))
        shown = cut(bisect_right(range(1, len(points) + 1), room, key=lambda count: _size(cut(count))))
    return _result(shown), len(shown.points) == len(history.closes)


def _cut(history: History, count: int, gaps: int) -> History:
    left_out = f" and {len(history.gaps)} of the {gaps} gaps" if len(history.gaps) < gaps else ""
    message = (
        f"Only the first {count} of the {history.point_count} points{left_out} are given. The summary covers them all. "
        "For the rest, read the link, or ask for a longer interval."
    )
    return replace(history, points=history.points[:count], warnings=(*history.warnings, Notice("truncated", message)))


def _result(history: History) -> CallToolResult:
    result = tool_result(history)
    result.content.append(later_text(_points(history)))
    return result


def _points(history: History) -> str:
    return f"{listing(history)}\nAs CSV, in pages: {history.link}"


def _size(history: History) -> int:
    structure = json.dumps(history.to_dict(), ensure_ascii=False, separators=(",", ":"))
    return sum(map(len, (str(history), history.details(), _points(history), structure)))
