"""The interface of a connection to a server, and helpers that show its traffic."""

import json
import time
from typing import Any, Protocol

import click

Message = dict[str, Any]


class CallFailed(Exception):
    """The exchange with the server cannot go on. The text says why, and what to try."""


class Connection(Protocol):
    """A way to exchange messages with a server. Deadlines are on the monotonic clock."""

    faults: list[str]
    """What the server did wrong, even where the conversation could go on."""

    @property
    def stderr(self) -> str:
        """The end of the server's log, if we can see it."""

    def send(self, message: Message, deadline: float) -> None:
        """Send one message."""

    def receive(self, deadline: float) -> Message:
        """Return the next message. Raises `CallFailed` if none can come, and `TimeoutError` at the deadline."""

    def close(self) -> None:
        """End the connection, and the server if we started it."""


class Trace:
    """Shows the traffic on stderr, in milliseconds since the start."""

    def __init__(self, *, enabled: bool) -> None:
        self._enabled = enabled
        self._started = time.monotonic()

    def __call__(self, direction: str, data: bytes) -> None:
        if self._enabled:
            elapsed = (time.monotonic() - self._started) * 1000
            click.echo(f"{elapsed:8.1f} ms {direction} {printable(data.decode(errors='backslashreplace'))}", err=True)


def encode(message: Message) -> bytes:
    """Serialise a message as compact JSON."""
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode()


def is_message(value: object) -> bool:
    """Say whether a JSON value looks like a JSON-RPC message."""
    return isinstance(value, dict) and "jsonrpc" in value and bool({"method", "result", "error"} & set(value))


def printable(text: str) -> str:
    """Escape control characters, so that the text is one line and cannot drive the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def excerpt(data: bytes, limit: int = 200) -> str:
    """Return the start of some bytes as printable text."""
    return printable(data[:limit].decode(errors="backslashreplace")) + ("…" if len(data) > limit else "")
