"""Prints the output of `cambist call`: answers on stdout, and everything else on stderr."""

import json
import textwrap
from typing import Any

import click

from cambist.cli.call.connection import Message, printable
from cambist.transport.schema import for_input, inlined


def show_tools(tools: list[Message], *, as_json: bool) -> None:
    """Print each tool's usage and summary."""
    if as_json:
        _show_json({"tools": tools})
        return
    if not tools:
        click.echo("The server has no tools.", err=True)
    for tool in tools:
        schema = for_input(inlined(tool.get("inputSchema") or {}))
        required = schema.get("required") or ()
        usage = [
            f"{name}=<{field['type']}>" if name in required else f"[{name}=<{field['type']}>]"
            for name, field in schema.get("properties", {}).items()
        ]
        click.echo(printable(" ".join([str(tool.get("name")), *usage])))
        if summary := " ".join(str(tool.get("description") or "").strip().split("\n\n")[0].split()):
            click.echo(textwrap.indent(textwrap.fill(printable(summary), 96), "    "))


def show_result(result: Message, *, as_json: bool) -> None:
    """Print a tool's result, on stderr if it is an error."""
    failed = bool(result.get("isError"))
    blocks = result.get("content")
    if not isinstance(blocks, list) or not blocks or (as_json and not failed):
        _show_json(result.get("structuredContent", result), err=failed)
        return
    for block in blocks:
        # Each block gets its own line here, so one that guards against being joined needs no blank one.
        click.echo(_text_of(block).removeprefix("\n"), err=failed)


def show_faults(faults: list[str], stderr: str) -> None:
    """Print what the server did wrong, and the end of its log."""
    for fault in faults:
        click.echo(f"Error: {fault}", err=True)
    if stderr.strip():
        click.echo("The server's stderr ends:", err=True)
        for line in stderr.splitlines():
            click.echo(f"  {printable(line.expandtabs())}", err=True)


def _text_of(block: Any) -> str:
    if not isinstance(block, dict):
        return str(block)
    if "text" in block:
        return str(block["text"])
    if isinstance(block.get("resource"), dict):
        return _text_of({"type": "resource"} | block["resource"])
    return f"[{' '.join(str(block[key]) for key in ('type', 'mimeType', 'uri') if key in block)}]"


def _show_json(value: Any, *, err: bool = False) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2), err=err)
