"""Opens the connection that `--server` names."""

import os
import shlex
import shutil
import sys

import click

from cambist.cli.call.connection import Connection, Trace
from cambist.cli.call.process import StdioConnection
from cambist.transport.frames import Framing


def connect(server: str | None, framing: Framing, headers: tuple[str, ...], trace: Trace) -> Connection:
    """Connect to a URL, or start a command. With no `server`, start Cambist's own."""
    if server and server.lower().startswith(("http://", "https://")):
        if framing is not Framing.LINES:
            raise click.UsageError("--framing is for stdio. Leave it out with a URL.")
        from cambist.cli.call.http import HttpConnection

        return HttpConnection(server, _headers(headers), trace)
    if headers:
        raise click.UsageError("--header is for a URL. A spawned server gets your environment instead.")
    # With -P, a file in the current folder cannot stand in for a module.
    command = [sys.executable, "-P", "-m", "cambist", "serve"] if server is None else _split(server)
    try:
        return StdioConnection(command, framing, trace)
    except OSError as error:
        raise click.ClickException(
            f"Could not start {command[0]!r}: {error.strerror}. "
            f"Give a program that is on PATH, or its path. The Python that has Cambist is {sys.executable}."
        ) from None


def _split(command: str) -> list[str]:
    try:
        # POSIX rules would eat the backslashes of a Windows path.
        words = [w.strip('"') for w in shlex.split(command, posix=False)] if os.name == "nt" else shlex.split(command)
    except ValueError as error:
        raise click.BadParameter(f"{error}.", param_hint="--server") from None
    if not words:
        raise click.BadParameter("Give a command or a URL.", param_hint="--server")
    return [shutil.which(words[0]) or words[0], *words[1:]]  # `which` finds npx.cmd for npx


def _headers(texts: tuple[str, ...]) -> dict[str, str]:
    """Read the `--header` flags, and refuse a name that comes twice, since only one of its values would be sent."""
    headers: dict[str, str] = {}
    for name, value in map(_header, texts):
        if name.lower() in map(str.lower, headers):
            raise click.BadParameter(f"{name} is given twice. Keep one.", param_hint="--header")
        headers[name] = value
    return headers


def _header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    if not colon or not name.strip() or not (text.isascii() and text.isprintable()):
        raise click.BadParameter("Write it in ASCII, as 'Authorization: Bearer TOKEN'.", param_hint="--header")
    return name.strip(), value.strip()
