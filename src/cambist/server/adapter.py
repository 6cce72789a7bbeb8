"""Builds an MCP tool from a method of `Cambist`: its schemas, its hints, and the call."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import cache, partial
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, ToolAnnotations

import cambist as public
from cambist.api import Cambist, services_of
from cambist.model.arguments import Argument, arguments_of
from cambist.model.errors import NotAllowed
from cambist.model.formatting import json_schema
from cambist.question_table import Method, Tool
from cambist.server.conventions import tool_result
from cambist.server.deadline import fetch_seconds, within_deadline
from cambist.server.downloads import DownloadName, ask_for_download, download_name
from cambist.transport.apps import is_page_only
from cambist.transport.callers import caller_of
from cambist.transport.schema import Schema
from cambist.transport.server import ToolServer
from cambist.transport.tools import UNLISTED
from cambist.valuation.services import Services


@dataclass(frozen=True)
class Call:
    """One call of a tool, as a hook sees it."""

    cambist: Cambist
    method: Method
    context: Context[Any, Any]

    @property
    def services(self) -> Services:
        return services_of(self.cambist)

    @property
    def caller(self) -> str | None:
        """Who asks over HTTP, or None for the process's own user."""
        return caller_of(self.context)

    async def ask(self, **arguments: Any) -> Any:
        """Call the method, with the host's progress and patience where it takes them."""
        takes = _parameter_names(self.method)
        # A program that calls the tool outside a request has no one to report to.
        if "progress" in takes and self.context.protocol_version:
            arguments.setdefault("progress", self.context.report_progress)
        if "fetch_seconds" in takes:
            arguments["fetch_seconds"] = fetch_seconds(self.services.settings)
        ask = partial(self.method, self.cambist, **arguments)
        if isinstance(output := arguments.get("output"), DownloadName):
            request = self.context.request_context.request
            return await ask_for_download(ask, output.text, self.services, self.caller, request)
        return await ask()


Hook = Callable[..., Coroutine[Any, Any, CallToolResult]]
"""Takes a `Call` and the arguments, and gives the result. A parameter with an `Arg` adds or replaces an argument."""


async def plain(call: Call, **arguments: Any) -> CallToolResult:
    """Ask the question and present its answer. This is the hook of a tool that needs none of its own."""
    return tool_result(await call.ask(**arguments))


def add_tool(
    server: ToolServer,
    cambist: Cambist,
    method: Method,
    tool: Tool,
    hook: Hook,
    meta: dict[str, Any] | None,
    widen: Callable[[Schema], Schema] = dict,
) -> None:
    """Register a question as a tool. Its `path` and `output` reach the hook only once they are allowed.

    `widen` adds to the output schema what the hook may return besides the method's answer.
    """
    declared = {each.name: each for each in (*arguments_of(method), *arguments_of(hook))}
    accepted = [each for each in declared.values() if each.declared.tool != "refused"]
    accepted.sort(key=lambda each: not each.is_required)
    writes_ledgers = "path" not in declared or "accounts" in declared  # prices, or a journal

    async def handler(ctx: Context[Any, Any], **arguments: Any) -> CallToolResult:
        call = Call(cambist, method, ctx)
        for name in ("output", "path"):
            if arguments.get(name):
                arguments[name] = _allowed(call, name, arguments, may_be_ledger=writes_ledgers)
        seconds = call.services.settings.tool_timeout
        return await within_deadline(hook(call, **arguments), method, seconds, has_files="output" in declared)

    # The SDK reads a tool's schemas from its function's signature.
    context = Parameter("ctx", Parameter.KEYWORD_ONLY, annotation=Context[Any, Any])
    # A page knows what its own tool returns, so a host is spared a second copy of the schema.
    returns = (
        CallToolResult if is_page_only(meta) else Annotated[CallToolResult, widen(json_schema(_result_type(method)))]
    )
    parameters = [context, *(_parameter(each) for each in accepted)]
    handler.__dict__["__signature__"] = Signature(parameters, return_annotation=returns)
    handler.__name__ = tool.name
    # A tool only ever adds a file, and asked again with the same output it refuses.
    only_reads = "output" not in declared
    hints = ToolAnnotations(
        read_only_hint=only_reads, destructive_hint=False, idempotent_hint=only_reads, open_world_hint=tool.asks_sources
    )
    server.defer_tool(handler, title=tool.title, description=tool.description, annotations=hints, meta=meta)


def _parameter(argument: Argument) -> Parameter:
    default = Parameter.empty if argument.is_required else argument.default
    kind = argument.kind | None if default is None else argument.kind
    note = UNLISTED if argument.declared.tool == "unlisted" else argument.declared.description
    return Parameter(argument.name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, note])


def _result_type(method: Method) -> Any:
    """Return the class of a method's answer. `api.py` gives most by name, so as not to import them."""
    returns = method.__annotations__["return"]
    return getattr(public, returns) if isinstance(returns, str) else returns


@cache
def _parameter_names(method: Method) -> frozenset[str]:
    return frozenset(signature(method).parameters)


def _allowed(call: Call, name: str, arguments: dict[str, Any], *, may_be_ledger: bool) -> Path | DownloadName:
    from cambist.server.file_arguments import input_file, output_file  # which loads urllib

    path, folders = arguments[name], call.services.settings.allowed_dirs
    if call.caller is None and name == "path":
        return input_file(path, folders, must_exist=not arguments["text"])
    if call.caller is None:
        return output_file(path, folders, may_be_ledger=may_be_ledger)
    if name == "output":
        return download_name(path, may_be_ledger=may_be_ledger)
    raise NotAllowed("Over HTTP, no file is read. Pass the file's content as text.")
