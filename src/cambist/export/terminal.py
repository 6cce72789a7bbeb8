"""Keeps a file's text from acting on the terminal that it is written to."""

import re
from typing import BinaryIO

# C0 and C1 controls, but for tabs and line ends. A carriage return alone would let a cell overwrite its row.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def encoded_for(stream: BinaryIO, text: str) -> bytes:
    """Encode text for a stream. On a terminal, control characters are spelt out, as in `\\x1b`."""
    if hasattr(stream, "isatty") and stream.isatty():
        text = _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)
    return text.encode()
