"""The two ways to mark where a message ends on a byte stream."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

MAX_MESSAGE_BYTES = 16 * 1024 * 1024


class Framing(StrEnum):
    """`LINES` is MCP's standard. Tutorials borrow `CONTENT_LENGTH` from the Language Server Protocol."""

    LINES = "lines"
    CONTENT_LENGTH = "content-length"

    def wrap(self, body: bytes) -> bytes:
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
