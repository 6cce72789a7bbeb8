"""Cuts a byte stream into frames, in whichever framing each one uses. It does no I/O, and needs no SDK."""

import re
from collections.abc import Callable

from cambist.transport import jsontext
from cambist.transport.frames import MAX_MESSAGE_BYTES, BadFrame, Frame, Framing

_GAP = re.compile(rb"(?:[ \t\r\n]|\xef\xbb\xbf)*+")  # PowerShell puts a BOM before what it pipes
_FIRST_HEADER = re.compile(rb"content-(?:length|type)[ \t]*:", re.IGNORECASE)
_HEADER = re.compile(rb"([\w-]+)[ \t]*:(.*)", re.DOTALL)
_LENGTH_HEADER = re.compile(rb"content-length[ \t]*:[ \t]*\d+\r?\n", re.IGNORECASE)
_NEXT_FRAME = re.compile(_LENGTH_HEADER.pattern + rb"|\n\{", re.IGNORECASE)
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')
_EXCERPT_BYTES = 512
_TOO_LARGE = f"The message is over {MAX_MESSAGE_BYTES // 2**20} MiB. Send less at a time."


class Decoder:
    """A state machine that turns reads of any size into frames, and recovers after a bad one.

    It holds about one message at most. Each `_in_*` method is a state, which returns False to wait for more input.
    """

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._frames: list[Frame | BadFrame] = []
        self._state: Callable[[], bool] = self._in_gap
        self._searched = 0  # the buffer has no newline before this offset
        self._length: int | None = None  # what the current headers declared
        self._block = bytearray()  # the lines so far of a message that spans several
        self._depth = 0
        self._stalled = False
        self._ended = False

    def feed(self, data: bytes) -> list[Frame | BadFrame]:
        """Add `data`, and return the frames that it completes."""
        self._buffer += data
        while self._state():
            pass
        frames, self._frames = self._frames, []
        return frames

    def stall(self) -> list[Frame | BadFrame]:
        """Note that input has paused, and return the frames that more input is unlikely to change."""
        self._stalled = True
        frames = self.feed(b"")
        self._stalled = False
        return frames

    def end(self) -> list[Frame | BadFrame]:
        """Note that input has ended, and return all the remaining frames."""
        self._ended = True
        return self.stall()

    @property
    def waiting_for(self) -> str | None:
        """What the unfinished frame lacks, in words. None between frames."""
        if self._state == self._in_body:
            return f"the rest of a body: Content-Length says {self._length} bytes, and {len(self._buffer)} came"
        if self._state == self._in_headers:
            return "the blank line that ends the headers"
        if self._state == self._in_block:
            return "the bracket that closes a message"
        return "the newline that ends a message" if self._state == self._in_line else None

    @property
    def unfinished(self) -> bytes:
        """The beginning of the unfinished frame."""
        return bytes((self._block or self._buffer)[:_EXCERPT_BYTES])

    def _in_gap(self) -> bool:
        if gap := _GAP.match(self._buffer):
            self._drop(gap.end())
        if b"\xef\xbb".startswith(self._buffer):  # nothing, or a BOM cut short
            return False
        return self._enter(self._in_line)

    def _in_line(self) -> bool:
        end = self._line_end()
        if (end or len(self._buffer)) > MAX_MESSAGE_BYTES + len(b"\r\n"):
            self._refuse_size(Framing.LINES, self._buffer)
            return self._enter(self._in_oversized_line)
        if not end:
            return self._stalled and self._rescue(Framing.LINES)
        if _FIRST_HEADER.match(self._buffer):
            self._length = None
            return self._enter(self._in_headers)
        line = self._take(end)
        frame = _read(Framing.LINES, line)
        if isinstance(frame, BadFrame):
            if line[:1] in b"{[" and _is_unfinished(line):
                self._block += line
                self._depth = _depth_change(line)
                return self._enter(self._in_block)
            if header := _LENGTH_HEADER.search(line, 1):  # junk ran into the next frame
                self._buffer[:0] = line[header.start() :]
        self._frames.append(frame)
        return self._enter(self._in_gap)

    def _in_block(self) -> bool:
        """A pretty-printed message, or else a line that was cut short."""
        end = self._line_end()
        if len(self._block) + (end or len(self._buffer)) > MAX_MESSAGE_BYTES:
            self._refuse_size(Framing.LINES, self._block)
            self._block.clear()
            self._length = None
            return self._enter(self._in_oversized_body)
        if not end and self._stalled and self._depth + _depth_change(bytes(self._buffer)) <= 0:
            end = len(self._buffer)  # only the last newline is missing
        if not end:
            # A lone brace opens a message that somebody may still be typing.
            typing = self._block.startswith((b"{\n", b"{\r\n")) and not self._ended
            return self._stalled and not typing and self._close_block()
        line = bytes(self._buffer[:end])
        if _FIRST_HEADER.match(line) or (self._block.startswith(b"{") and _is_message_line(line)):
            return self._close_block()
        self._block += self._take(end)
        self._depth += _depth_change(line)
        return self._depth > 0 or self._close_block()

    def _close_block(self) -> bool:
        block = bytes(self._block)
        self._block.clear()
        self._frames.append(_read(Framing.LINES, block))
        if self._depth > 0:  # it never closed, so it may have swallowed good messages
            lines = block.splitlines()[1:]
            self._frames += [_read(Framing.LINES, line) for line in lines if _is_message_line(line)]
        return self._enter(self._in_gap)

    def _in_headers(self) -> bool:
        end = self._line_end()
        if not end and not self._ended and len(self._buffer) < _EXCERPT_BYTES:
            return False
        line = bytes(self._buffer[:end])
        if header := _HEADER.match(line):
            name, value = header[1].lower(), header[2].strip()
            if name == b"content-length" and value.isdigit():
                self._length = int(value.lstrip(b"0")[:18] or b"0")  # a position must fit in 63 bits
            self._drop(end)
            return True
        if line.isspace():
            self._drop(end)
        if self._length is not None and self._length > MAX_MESSAGE_BYTES:
            self._refuse_size(Framing.CONTENT_LENGTH, bytearray())
            return self._enter(self._in_oversized_body)
        return self._enter(self._in_body)

    def _in_body(self) -> bool:
        length = self._length or 0
        if len(self._buffer) < length and not self._stalled:
            return False
        if len(self._buffer) >= length:
            frame = _read(Framing.CONTENT_LENGTH, bytes(self._buffer[:length]))
            if isinstance(frame, Frame) or frame.too_large:
                self._drop(length)
                self._frames.append(frame)
                return self._enter(self._in_gap)
        if self._rescue(Framing.CONTENT_LENGTH):
            return True
        # The body is broken, or else its length was too short and the rest is on its way.
        header = _LENGTH_HEADER.search(self._buffer)
        if len(self._buffer) < length:
            if not header and not self._ended:
                return False
        elif not self._stalled and len(self._buffer) < MAX_MESSAGE_BYTES and _is_unfinished(self._buffer):
            return False
        body = self._take(min(length, header.start()) if header else length)
        self._frames.append(_read(Framing.CONTENT_LENGTH, body))
        return self._enter(self._in_gap)

    def _rescue(self, framing: Framing) -> bool:
        """Go by where the JSON ends, when the framing does not say or says wrong."""
        try:
            end = jsontext.first_value_end(self._buffer)
        except ValueError:
            return False
        if not self._buffer.endswith((b"}", b"]"), 0, end):
            return False
        if framing is Framing.LINES:
            flaw = "A message did not end with a newline."
        elif self._length is None:
            flaw = f"The headers give no usable Content-Length. The body has {end} bytes."
        else:
            flaw = f"Content-Length says {self._length}, but the body has {end} bytes. Count its UTF-8 bytes."
        self._frames.append(_read(framing, self._take(end), flaw))
        return self._enter(self._in_gap)

    def _in_oversized_line(self) -> bool:
        end = self._line_end()
        self._drop(end or len(self._buffer))
        return self._enter(self._in_gap) if end else False

    def _in_oversized_body(self) -> bool:
        # A length this large is often a mistake, so the start of another frame ends the body too.
        left = len(self._buffer) + 1 if self._length is None else self._length
        following = _NEXT_FRAME.search(self._buffer, 0, left) if b"\n" in self._buffer else None
        if following or len(self._buffer) >= left:
            self._drop(following.start() if following else left)
            return self._enter(self._in_gap)
        dropped = max(0, len(self._buffer) - 64)  # the tail may be half a header
        self._drop(dropped)
        if self._length is not None:
            self._length -= dropped
        return False

    def _enter(self, state: Callable[[], bool]) -> bool:
        self._state = state
        return True

    def _line_end(self) -> int:
        """The offset past the first line, or 0 if it is not all here."""
        end = self._buffer.find(b"\n", self._searched) + 1
        if end:
            return end
        self._searched = len(self._buffer)
        return len(self._buffer) if self._ended else 0

    def _take(self, count: int) -> bytes:
        taken = bytes(self._buffer[:count])
        self._drop(count)
        return taken

    def _drop(self, count: int) -> None:
        del self._buffer[:count]
        self._searched = 0

    def _refuse_size(self, framing: Framing, raw: bytearray) -> None:
        self._frames.append(BadFrame(framing, bytes(raw[:_EXCERPT_BYTES]), _TOO_LARGE, too_large=True))


def _read(framing: Framing, raw: bytes, flaw: str | None = None) -> Frame | BadFrame:
    try:
        return Frame(framing, raw, jsontext.parse(raw), flaw)
    except ValueError as error:
        return BadFrame(framing, raw[:_EXCERPT_BYTES], str(error), isinstance(error, jsontext.PastLimit))


def _is_unfinished(raw: bytes | bytearray) -> bool:
    try:
        jsontext.first_value_end(raw)
    except ValueError as error:
        return isinstance(error, jsontext.Unfinished)
    return False


def _is_message_line(line: bytes) -> bool:
    return line.startswith(b"{") and b'"jsonrpc"' in line


def _depth_change(line: bytes) -> int:
    bare = _STRING.sub(b"", line)
    return bare.count(b"{") + bare.count(b"[") - bare.count(b"}") - bare.count(b"]")
