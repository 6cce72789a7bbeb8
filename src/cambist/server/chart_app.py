"""Serves the interactive chart to hosts with MCP Apps."""

from importlib.resources import files
from typing import Any

from mcp.server.apps import APP_MIME_TYPE, client_supports_apps
from mcp.server.mcpserver import Context

from cambist.charts.candles import bars
from cambist.charts.line import thinned
from cambist.model.formatting import format_decimal, format_time, to_json
from cambist.model.history import History
from cambist.transport.server import ToolServer

_URI = "ui://cambist/chart.html"
_MAX_POINTS, _MAX_BARS = 800, 130

# Older hosts know only the flat key.
TOOL_META = {"ui": {"resourceUri": _URI}, "ui/resourceUri": _URI}


def add_chart_app(server: ToolServer) -> None:
    """Register the chart's page as a resource."""

    @server.resource(_URI, title="Rate chart", mime_type=APP_MIME_TYPE, meta={"ui": {"prefersBorder": True}})
    async def chart() -> str:
        """The page that draws a result of rate_history."""
        return (files("cambist.server") / "chart_app.html").read_text(encoding="utf-8")


def for_app(history: History, ctx: Context[Any, Any]) -> dict[str, Any] | None:
    """Build the `_meta` that only the chart's page gets: a finer line than the result's own points would give."""
    if ctx.protocol_version is None or not client_supports_apps(ctx):
        return None
    gaps = [{"first": format_time(gap.first), "last": format_time(gap.last)} for gap in history.gaps]
    if history.exchange:
        return {"cambist/line": {"bars": to_json(bars(history, _MAX_BARS)), "gaps": gaps}}
    points = [
        {"date": format_time(point.date), "rate": format_decimal(point.rate)} for point in thinned(history, _MAX_POINTS)
    ]
    return {"cambist/line": {"points": points, "gaps": gaps}}
