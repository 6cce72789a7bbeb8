"""What the client needs of a way to reach a server."""

import json
import time
from typing import Any, Protocol

import click

Message = dict[str, Any]


class CallFailed(Exception):
    """The conversation cannot go on. The text says why, and what to try."""


class Connection(Protocol):
    faults: list[str]
    """What the server did wrong, even where the conversation could go on."""

    @property
    def stderr(self) -> str: ...

    def send(self, message: Message, deadline: float) -> None: ...

    def receive(self, deadline: float) -> Message:
        """Raises `CallFailed` if no message can come, and `TimeoutError` at the monotonic deadline."""

    def close(self) -> None: ...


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
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode()


def is_message(value: object) -> bool:
    return isinstance(value, dict) and "jsonrpc" in value and bool({"method", "result", "error"} & set(value))


def printable(text: str) -> str:
    """One line, with control characters spelled out so that they neither hide nor drive the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def excerpt(data: bytes, limit: int = 200) -> str:
    return printable(data[:limit].decode(errors="backslashreplace")) + ("…" if len(data) > limit else "")
