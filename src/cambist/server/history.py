"""The `rate_history` tool."""

from base64 import b64encode
from dataclasses import replace
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, ContentBlock, ImageContent, ResourceLink

from cambist.api import Cambist
from cambist.charts.png import HOW_TO_INSTALL, can_draw, png
from cambist.fairness.priority import thread_job
from cambist.model.formatting import json_schema
from cambist.model.history import History
from cambist.model.legs import Notice
from cambist.server.chart_app import TOOL_META, add_chart_app, for_app
from cambist.server.conventions import ASKS_SOURCES, Base, Quote, Source, progress_of
from cambist.server.history_pages import CSV, add_history_pages
from cambist.server.truncate import truncated_result
from cambist.transport.server import ToolServer
from cambist.transport.threads import run_blocking

_FIRST_WITH_LINKS = "2025-06-18"


def add_history(server: ToolServer, cambist: Cambist) -> None:
    """Register the tool, its paged resource and its chart."""

    @server.tool(title="Rate history", annotations=ASKS_SOURCES, meta=TOOL_META)
    async def rate_history(
        ctx: Context[Any, Any],
        base: Base,
        quote: Quote,
        period: Annotated[str | None, "2025, 2025-Q1, 2025-03, last month, ytd, 24h, 30d (default), 5y or max"] = None,
        start: Annotated[str | None, "First day, instead of period"] = None,
        end: Annotated[str | None, "Last day. Default today"] = None,
        interval: Annotated[str, "hour or 4h (coins), day, week, month, quarter or year"] = "auto",
        timezone: Annotated[str | None, "Zone in which a coin's days end. Default UTC"] = None,
        source: Source = None,
        chart: Annotated[bool, "Add a PNG chart"] = False,
        candles: Annotated[bool, "Add an exchange's open, high, low, volume (coins)"] = False,
    ) -> Annotated[CallToolResult, json_schema(History)]:
        """Any pair over a period: average, closing rate, low, high, change and volatility, with points or a chart."""
        options = {"start": start, "end": end, "timezone": timezone, "source": source}
        history = await cambist.history(
            base, quote, period, interval=interval, candles=candles, progress=progress_of(ctx), **options
        )
        extras: list[ContentBlock] = []
        if chart and can_draw():
            async with thread_job():
                picture = await run_blocking(lambda: png(history))
            extras.append(ImageContent(type="image", data=b64encode(picture).decode(), mime_type="image/png"))
        elif chart:
            history = replace(history, warnings=(*history.warnings, Notice("no_chart", HOW_TO_INSTALL)))
        result, is_whole = truncated_result(history, has_picture=bool(extras))
        if not is_whole and (ctx.protocol_version or "") >= _FIRST_WITH_LINKS:
            name = f"{history.base}/{history.quote} from {history.start} to {history.end}"
            extras.append(ResourceLink(type="resource_link", uri=history.link, name=name, mime_type=CSV))
        result.content += extras
        result.meta = for_app(history, ctx)
        return result

    add_history_pages(server, cambist)
    add_chart_app(server)
