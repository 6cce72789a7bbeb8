"""`cambist call`: a client for trying a server out, and for finding why one does not answer."""

from contextlib import closing

import click

from cambist.model.errors import ERROR_CODE
from cambist.transport.frames import Framing

_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28")


@click.command(short_help="List an MCP server's tools, or call one.")
@click.argument("tool", required=False)
@click.argument("arguments", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--server", metavar="COMMAND|URL", help="The server to talk to.  [default: Cambist's own]")
@click.option(
    "--framing",
    type=click.Choice([framing.value for framing in Framing]),
    default=Framing.LINES.value,
    show_default=True,
    help="How to delimit messages on stdio.",
)
@click.option("--revision", type=click.Choice(_REVISIONS), help="The protocol revision to ask for.")
@click.option("--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="Send it to a URL.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    metavar="SECONDS",
    help="The wait for each answer.  [default: 30 for the handshake, then 60]",
)
@click.option("--trace", is_flag=True, help="Show each message on stderr, with its direction and time.")
@click.option("--json", "as_json", is_flag=True, help="Print the structured result.")
def call(
    tool: str | None,
    arguments: tuple[str, ...],
    server: str | None,
    framing: str,
    revision: str | None,
    headers: tuple[str, ...],
    timeout: float | None,
    trace: bool,
    as_json: bool,
) -> None:
    """Start an MCP server, shake hands, and list its tools or call TOOL.

    \b
      cambist call fx_rate base=USD quote=CNY on=2024-03-05
      cambist call --server "python server.py" --trace add a=7 b=13
    """
    from cambist.cli.call import output
    from cambist.cli.call.arguments import split_pairs, typed
    from cambist.cli.call.client import Client
    from cambist.cli.call.connect import connect
    from cambist.cli.call.connection import CallFailed, Trace

    if tool and "=" in tool:
        raise click.UsageError(f"Name the tool before {tool}. `cambist call` alone lists the tools.")
    given = split_pairs(arguments)
    connection = connect(server, Framing(framing), headers, Trace(enabled=trace))
    failed, is_explained, log_at_start = False, False, ""
    try:
        with closing(connection):
            client = Client(connection, timeout)
            client.handshake(revision)
            tools = client.list_tools()
            log_at_start = connection.stderr
            if tool is None:
                output.show_tools(tools, as_json=as_json)
            else:
                schema = next((each.get("inputSchema") for each in tools if each.get("name") == tool), None)
                result = client.call_tool(tool, typed(given, schema))
                output.show_result(result, as_json=as_json)
                failed = bool(result.get("isError"))
                is_explained = isinstance(meta := result.get("_meta"), dict) and ERROR_CODE in meta
    except CallFailed as problem:
        connection.faults.append(str(problem))
    if connection.faults or failed:
        # A coded error says it all. After any other, the log is of use if the call added to it, as a crash does.
        is_log_useful = connection.faults or (not is_explained and connection.stderr != log_at_start)
        output.show_faults(connection.faults, connection.stderr if is_log_useful else "")
        raise SystemExit(1)
