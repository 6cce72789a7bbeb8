"""Serves the pages behind a result's link: as resources, and through `read_page` where a host hides resources."""

import re
from dataclasses import replace
from typing import Annotated, Any, TypeVar

from mcp.server.mcpserver import Context
from mcp.shared.uri_template import UriTemplate
from mcp.types import CallToolResult

from cambist.api import Cambist, services_of
from cambist.charts.table import point_columns
from cambist.export.delimited import as_csv
from cambist.model.arguments import Arg
from cambist.model.errors import InvalidArgument, quoted
from cambist.model.formatting import one_line, to_json
from cambist.model.page import Page
from cambist.model.rate_sheet import RateSheet
from cambist.model.valuation import Valuation
from cambist.question_table import Tool
from cambist.questions.pages import PAGE_LINK, keep_pages, kept_page
from cambist.server.adapter import Call, add_tool
from cambist.server.conventions import tool_result
from cambist.transport.callers import caller_of
from cambist.transport.server import ToolServer
from cambist.valuation.services import Services

Linked = TypeVar("Linked", bound=Valuation | RateSheet)

_CSV = "text/csv"
_HISTORY_LINK = "cambist://history/{base}/{quote}/{start}/{end}{?interval,source,timezone,candles,page}"
_LONGEST_NOTE = 1500
_TOOL = Tool(
    "read_page",
    "Read a page",
    "Read the rows behind a cambist:// link in an earlier result, such as a long history or a valued file. "
    "Gives one page of CSV, and the link of the next page if there is one.",
)


def add_pages(server: ToolServer, cambist: Cambist) -> None:
    """Register the tool and the two resources."""
    services = services_of(cambist)
    add_tool(server, cambist, _read_page, _TOOL, _for_caller, None)

    @server.resource(_HISTORY_LINK, name="history", title="Rate history", mime_type=_CSV)
    async def history(
        base: str,
        quote: str,
        start: str,
        end: str,
        interval: str = "",
        source: str = "",
        timezone: str = "",
        candles: str = "",
        page: str = "",
    ) -> str:
        """A pair's rates as CSV, daily by default. A page's last row has the next page's URI in the column `next`."""
        query = {"interval": interval, "source": source, "timezone": timezone, "candles": candles, "page": page}
        return str(await _history_page(services, base, quote, start, end, **query))

    @server.resource(PAGE_LINK, name="valuation", title="Valued rows", mime_type=_CSV)
    async def valuation(key: str, page: str, ctx: Context[Any, Any]) -> str:
        """The rows behind a result about a file or holdings. They are kept for an hour, for whoever asked."""
        return str(await kept_page(services, key, page, caller_of(ctx)))


async def with_link(call: Call, answer: Linked, pages: list[str]) -> Linked:
    """Keep an answer's rows as pages for its caller, and give it their link."""
    link, warnings = await keep_pages(call.services, pages, call.caller)
    return replace(answer, link=link, pages=len(pages), warnings=(*answer.warnings, *warnings))


async def _for_caller(call: Call, link: str) -> CallToolResult:
    return tool_result(await call.ask(link=link, caller=call.caller))


async def _read_page(
    cambist: Cambist,
    link: Annotated[str, Arg("A result's link or a page's next link, such as cambist://valuation/3f9a…/2")],
    caller: str | None,
) -> Page:
    if parts := _parts(_HISTORY_LINK, link):
        return await _history_page(services_of(cambist), **parts)
    if parts := _parts(PAGE_LINK, link):
        return await kept_page(services_of(cambist), parts["key"], parts["page"], caller)
    raise InvalidArgument(f"{quoted(link, 200)} is no link to a page. Pass a result's link as it is, from cambist://.")


def _parts(template: str, link: str) -> dict[str, str]:
    found = UriTemplate.parse(template).match(link.strip()) or {}
    return {name: str(value) for name, value in found.items()}


async def _history_page(services: Services, base: str, quote: str, start: str, end: str, **query: str) -> Page:
    from cambist.questions.history_page import history_page  # which keeps a server's start short

    page, candles = query.get("page", ""), query.get("candles", "")
    if not re.fullmatch("[0-9]{0,9}", page):
        raise InvalidArgument(f"page {quoted(page)} is not a number. Leave it out for the first page.")
    if candles not in ("", "true", "false"):
        raise InvalidArgument(f"candles {quoted(candles)} is unknown. Use true, or leave it out.")
    options: dict[str, Any] = {
        "interval": query.get("interval") or "day",
        "source": query.get("source"),
        "timezone": query.get("timezone"),
        "candles": candles == "true",
    }
    history, following = await history_page(services, base, quote, start, end, int(page) if page else None, **options)
    rows: list[dict[str, Any]] = to_json(history.points)
    notices = (*history.warnings, *(history.notes or ()))
    rows[0]["note"] = one_line(" ".join([*(history.credits or ()), *(each.message for each in notices)]), _LONGEST_NOTE)
    rows[-1]["next"] = following
    return Page(page=as_csv([*point_columns(history), "note", "next"], rows), next=following or None)
