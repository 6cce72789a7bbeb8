"""The arguments, hints and form of result that all the tools share."""

from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from cambist.model.answers import Answer
from cambist.model.progress import Progress

Base = Annotated[str, "From: a currency or coin, as code or name (USD, 美元, BTC)"]
Quote = Annotated[str, "To: a currency or coin"]
On = Annotated[str | None, "2024-03-05, 2024-03-05 14:30, last Friday, 3天前. Omit for now"]
Timezone = Annotated[str | None, "Zone of `on`: Asia/Taipei or +08:00. Default UTC"]
Source = Annotated[str | None, "Use only these, e.g. cfets (人民币中间价) or kraken. Usually omit"]

ASKS_SOURCES = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=True)
LOCAL = ASKS_SOURCES.model_copy(update={"open_world_hint": False})
# It only ever adds a file, and asked again with the same output it refuses.
MAY_WRITE = ASKS_SOURCES.model_copy(update={"read_only_hint": False, "idempotent_hint": False})


def progress_of(ctx: Context[Any, Any]) -> Progress | None:
    """Return the call's progress callback, or None if a program called the tool outside a request."""
    return ctx.report_progress if ctx.protocol_version else None


def tool_result(answer: Answer) -> CallToolResult:
    """Present an answer as both text and structure, each complete, since a host may show the model only one."""
    first = TextContent(type="text", text=str(answer))
    return CallToolResult(content=[first, later_text(answer.details())], structured_content=answer.to_dict())


def later_text(text: str) -> TextContent:
    """Make a block that follows another. Some clients join blocks as they are, which would fuse two figures."""
    return TextContent(type="text", text=f"\n{text}")
