"""The tools `value_holdings`, `value_file` and `exchange_gains`, and the resource that has all their rows."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

from cambist.api import Cambist
from cambist.export.pages import Pages, holding_pages
from cambist.model.arguments import NOT_FOR_INVOICES, ConventionOptions, EntryOptions, InvoiceOptions, takes
from cambist.model.errors import NotAllowed
from cambist.model.formatting import json_schema, to_json
from cambist.model.gains import ExchangeGains
from cambist.model.legs import Notice
from cambist.model.valuation import FileAnswer, FileValuation, Portfolio, Valuation
from cambist.questions.pages import PAGE_LINK
from cambist.server.conventions import ASKS_SOURCES, MAY_WRITE, On, Timezone, progress_of, tool_result
from cambist.transport.callers import caller_of
from cambist.transport.server import ToolServer

V = TypeVar("V", bound=Valuation)

Assets = Annotated[str | None, 'Settles unclear labels: "MNT=coin:mantle; $=USD"']
Source = Annotated[str | None, "Use only these, e.g. cfets or table:NAME (own rates). Usually omit"]

# In multiples of the timeout, which makes 40 s by default. Hosts give up after 60.
_FETCH_TIMEOUTS = 10
# Bytes, for the text and the structure together. Figures come to about two a token.
_RESULT_BYTES = 19_000
_LISTS = (
    "unpriced",
    "left_out",
    "by_asset",
    "by_currency",
    "by_month",
    "by_type",
    "first_rows",
    "holdings",
    "warnings",
)
# Every chat pays for a schema, so exchange_gains only hints at the arguments that value_file describes.
_BRIEFLY = {each.name: "Header" for each in fields(EntryOptions) if each.name.endswith("_column")} | {
    "date_column": "Invoice date",
    "rule": "Tax rate",
    "method": "To book at",
    "rate_decimals": "Places",
    "date_order": "dmy, mdy",
    "sheet": "Name",
    "base": "If unstated",
    "encoding": "If misread",
    "negative": "Payable,Bill",
    "period": "Of invoice dates",
    "where": "Status!=Void",
    "keep_format": "Keep the CSV's ; and ,",
    "booked_rate_column": "Booked rate: quote for 1 unit",
    "booked_rate_inverted": "Units for 1 quote",
}


def add_valuations(server: ToolServer, cambist: Cambist) -> None:
    """Add the three tools and their resource to a server."""

    async def with_link(answer: V, pages: list[str], caller: str | None) -> V:
        link, warnings = await cambist.keep_pages(pages, caller)
        return replace(answer, link=link, pages=len(pages), warnings=(*answer.warnings, *warnings))

    async def about_file(
        question: Callable[..., Awaitable[FileAnswer]],
        ctx: Context[Any, Any],
        path: str | None,
        output: str | None,
        **arguments: Any,
    ) -> CallToolResult:
        caller, pages = caller_of(ctx), Pages()

        def allowed(name: str | None) -> Path | None:
            from cambist.server.allowed_paths import allowed_path  # which loads urllib

            if name and caller is not None:
                raise NotAllowed("Over HTTP, no file is read or written. Pass the CSV as text, and read the link.")
            return allowed_path(name, cambist.settings.allowed_dirs) if name else None

        answer = await question(
            output=allowed(output) or pages,
            path=allowed(path),
            progress=progress_of(ctx),
            fetch_seconds=_FETCH_TIMEOUTS * cambist.settings.timeout,
            **arguments,
        )
        if texts := pages.texts():
            answer = await with_link(answer, texts, caller)
        return tool_result(_fitted(answer if caller is None else _for_http(answer)))

    @server.tool(title="Value holdings", annotations=ASKS_SOURCES)
    @takes(ConventionOptions)
    async def value_holdings(
        ctx: Context[Any, Any],
        holdings: Annotated[str, '"0.5 BTC; 2 ETH; 3万 CNY"'],
        quote: Annotated[str, "Currency or coin to value them in"] = "USD",
        on: On = None,
        assets: Assets = None,
        timezone: Timezone = None,
        source: Source = None,
        **convention: Any,
    ) -> Annotated[CallToolResult, json_schema(Portfolio)]:
        """Value a portfolio of coins and currencies, now or at a past time: each value and weight, and the total."""
        answer = await cambist.value_holdings(
            holdings, quote, on=on, assets=assets, timezone=timezone, source=source, **convention
        )
        if _size(answer) > _RESULT_BYTES:
            pages = holding_pages(answer)
            holdings_alone = tuple(replace(holding, legs=None) for holding in answer.holdings)
            answer = await with_link(replace(answer, holdings=holdings_alone), pages, caller_of(ctx))
        return tool_result(_fitted(answer))

    @server.tool(title="Value a file", annotations=MAY_WRITE)
    @takes(ConventionOptions, EntryOptions)
    async def value_file(
        ctx: Context[Any, Any],
        quote: Annotated[str, "Currency or coin to value the rows in"],
        path: Annotated[str | None, "A .csv, .tsv, .xlsx, .xls or .ods file, as exported"] = None,
        text: Annotated[str | None, "CSV with a header, instead of path"] = None,
        output: Annotated[str | None, "New .csv or .xlsx file for every row with its value, rate and source"] = None,
        against_column: Annotated[str | None, "Sum really charged, in quote: gives the mark-up"] = None,
        assets: Assets = None,
        on: Annotated[str | None, "Value all rows at this date or time, or now. Omit for each row's own"] = None,
        timezone: Annotated[str | None, "Zone of the file's times, if it names none. Default UTC"] = None,
        source: Source = None,
        **options: Any,
    ) -> Annotated[CallToolResult, json_schema(FileValuation)]:
        """Value every row of a bank, expense or exchange export at its own date, in one call. Returns the total, \
subtotals and unpriced rows. Pass the file as it is: do not read or clean it first."""
        options |= {"against_column": against_column, "assets": assets, "timezone": timezone, "source": source}
        return await about_file(cambist.value_file, ctx, path, output, quote=quote, text=text, on=on, **options)

    @server.tool(title="Exchange gains", annotations=MAY_WRITE)
    @takes(InvoiceOptions, ConventionOptions, EntryOptions, without=NOT_FOR_INVOICES, described=_BRIEFLY)
    async def exchange_gains(
        ctx: Context[Any, Any],
        quote: Annotated[str, "The books' currency"],
        on: Annotated[str | None, "Closing date"] = None,
        path: Annotated[str | None, "File"] = None,
        text: Annotated[str | None, "Or CSV"] = None,
        output: Annotated[str | None, "New file"] = None,
        assets: Annotated[str | None, "$=USD"] = None,
        timezone: Annotated[str | None, "Of times"] = None,
        source: Annotated[str | None, "e.g. cfets"] = None,
        **options: Any,
    ) -> Annotated[CallToolResult, json_schema(ExchangeGains)]:
        """Realised and unrealised exchange gains on a list of invoices. Columns are found \
unaided; arguments as in value_file."""
        options |= {"assets": assets, "timezone": timezone, "source": source}
        return await about_file(cambist.exchange_gains, ctx, path, output, quote=quote, text=text, on=on, **options)

    @server.resource(PAGE_LINK, name="valuation", title="Valued rows", mime_type="text/csv")
    async def valuation_page(key: str, page: str, ctx: Context[Any, Any]) -> str:
        """The rows behind a result about a file or holdings. They are kept for an hour, for whoever asked."""
        return await cambist.read_page(key, page, caller_of(ctx))


def _for_http(answer: FileAnswer) -> FileAnswer:
    """No output can be written there, so none is advised."""
    cut = Notice(
        "cut_short",
        f"Only {answer.pages or 0:,} pages are kept. For every row, send the text in parts, or use the command.",
    )
    return replace(answer, warnings=tuple(cut if each.code == cut.code else each for each in answer.warnings))


def _fitted(answer: V) -> V:
    """The longest list loses its last quarter until all fits. The counts and the total stay whole."""
    whole, cut = answer, dict[str, int]()
    while _size(answer) > _RESULT_BYTES - 300:
        lists = {name: items for name in _LISTS if (items := getattr(answer, name, ()))}
        name = max(lists, key=lambda name: len(str(to_json(lists[name]))))
        cut[name] = len(lists[name]) * 3 // 4
        answer = replace(answer, **{name: lists[name][: cut[name]]})
    if not cut:
        return answer
    kept = ", ".join(f"{count} of {len(getattr(whole, name))} {name}" for name, count in cut.items())
    rest = "the link" if answer.link else "the output"
    notice = Notice("truncated", f"Only the first {kept} are listed. The total covers all, and {rest} has every row.")
    return replace(answer, warnings=(*answer.warnings, notice))


def _size(answer: Valuation) -> int:
    structure = json.dumps(answer.to_dict(), ensure_ascii=False, separators=(",", ":"))
    return len(f"{answer}{answer.details()}{structure}".encode(errors="replace"))
