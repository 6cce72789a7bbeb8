"""Types for messages on a byte stream, and the two ways to mark where one ends."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

MAX_MESSAGE_BYTES = 16 * 1024 * 1024


class Framing(StrEnum):
    """How messages are delimited: by MCP's lines, or by the `Content-Length` headers that tutorials teach."""

    LINES = "lines"
    CONTENT_LENGTH = "content-length"

    def wrap(self, body: bytes) -> bytes:
        """Frame a message for sending."""
        if self is Framing.LINES:
            return body + b"\n"
        return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


@dataclass(frozen=True, slots=True)
class Frame:
    """One JSON value. `flaw` says what was wrong with its framing, if it had to be rescued."""

    framing: Framing
    raw: bytes
    value: Any
    flaw: str | None = None


@dataclass(frozen=True, slots=True)
class BadFrame:
    """Bytes that carry no usable value. `raw` may be only their beginning."""

    framing: Framing
    raw: bytes
    reason: str
    too_large: bool = False
