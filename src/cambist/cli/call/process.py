"""Talks to a spawned server, and diagnoses what it writes."""

import os
import queue
import subprocess
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO

from cambist.cli.call.connection import CallFailed, Message, Trace, encode, excerpt, is_message
from cambist.transport.decoder import Decoder
from cambist.transport.frames import BadFrame, Frame, Framing

_STALL_SECONDS = 1.0
_WAIT_AFTER_FAULT = 3.0  # the fault has probably swallowed the answer
_EXIT_SECONDS = 2.0
_MAX_FAULTS = 5
_STDERR_LINES = 40


class StdioConnection:
    """A `Connection` to a child process."""

    def __init__(self, command: list[str], framing: Framing, trace: Trace) -> None:
        self.faults: list[str] = []
        self._framing = framing
        self._trace = trace
        self._decoder = Decoder()
        self._messages: deque[Message] = deque()
        self._chunks: queue.Queue[bytes] = queue.Queue(maxsize=64)
        self._stderr: deque[bytes] = deque(maxlen=_STDERR_LINES)
        self._ended = False
        self._heard = False
        self._fault_deadline = float("inf")
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        assert self._process.stdin is not None
        self._stdin = self._process.stdin
        # A thread for each pipe, so that a server which neglects one cannot hang us.
        self._writes = ThreadPoolExecutor(max_workers=1)
        threading.Thread(target=self._pump_stdout, args=[self._process.stdout], daemon=True).start()
        self._listener = threading.Thread(target=self._pump_stderr, args=[self._process.stderr], daemon=True)
        self._listener.start()

    @property
    def stderr(self) -> str:
        return b"".join(list(self._stderr)).decode(errors="backslashreplace")

    def send(self, message: Message, deadline: float) -> None:
        data = self._framing.wrap(encode(message))
        self._trace("-->", data.removesuffix(b"\n"))
        self._fault_deadline = float("inf")
        self._writes.submit(self._write, data)  # a broken pipe shows as the server's death, with more detail

    def receive(self, deadline: float) -> Message:
        while not self._messages:
            if self._ended:
                raise CallFailed(self._exit_reason())
            if time.monotonic() >= self._fault_deadline:
                raise CallFailed("No answer followed.")
            if time.monotonic() >= deadline:
                raise TimeoutError(self._timeout_advice())
            self._read(min(deadline, self._fault_deadline))
        return self._messages.popleft()

    def close(self) -> None:
        self._writes.submit(self._stdin.close)
        # Read on to the end, since a buffered print() comes out only as the server exits.
        deadline = time.monotonic() + _EXIT_SECONDS
        while not self._ended and time.monotonic() < deadline:
            self._read(deadline)
        self._wait(deadline - time.monotonic())
        for stop in (self._process.terminate, self._process.kill):
            if self._process.poll() is None:
                stop()
                self._wait(_EXIT_SECONDS)
        self._writes.shutdown(wait=False)
        self._listener.join(_STALL_SECONDS)

    def _read(self, deadline: float) -> None:
        try:
            chunk = self._chunks.get(timeout=max(0, min(_STALL_SECONDS, deadline - time.monotonic())))
        except queue.Empty:
            frames = self._decoder.stall()
        else:
            self._ended = not chunk
            frames = self._decoder.feed(chunk) if chunk else self._decoder.end()
        for frame in frames:
            self._take(frame)

    def _take(self, frame: Frame | BadFrame) -> None:
        header = b"(Content-Length frame) " if frame.framing is Framing.CONTENT_LENGTH else b""
        self._trace("<--", header + frame.raw.rstrip(b"\r\n"))
        if isinstance(frame, Frame) and is_message(frame.value):
            self._heard = True
            self._messages.append(frame.value)
        if fault := _fault(frame, self._framing):
            self._fault_deadline = min(self._fault_deadline, time.monotonic() + _WAIT_AFTER_FAULT)
            if len(self.faults) < _MAX_FAULTS:
                self.faults.append(f"{fault}\n  It wrote: {excerpt(frame.raw)}")

    def _exit_reason(self) -> str:
        self._wait(_EXIT_SECONDS)
        code = self._process.returncode
        if code is None:
            return "The server closed its stdout before it answered."
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return f"The server {how} before it answered."

    def _timeout_advice(self) -> str:
        if lacking := self._decoder.waiting_for:
            return f"Still waiting for {lacking}.\n  It wrote: {excerpt(self._decoder.unfinished)}"
        if self._heard:
            return "Allow it longer with --timeout."
        other = next(framing for framing in Framing if framing is not self._framing)
        return f"Check that it serves stdio and flushes stdout, or try --framing {other}."

    def _wait(self, seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(max(0, seconds))

    def _write(self, data: bytes) -> None:
        self._stdin.write(data)
        self._stdin.flush()

    def _pump_stdout(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 65536):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def _pump_stderr(self, pipe: IO[bytes]) -> None:
        with pipe:
            while line := pipe.readline(4096):
                self._stderr.append(line)
                self._trace("err", line.rstrip(b"\r\n"))


def _fault(frame: Frame | BadFrame, sent_as: Framing) -> str | None:
    """What a host would trip over in this frame."""
    if isinstance(frame, BadFrame) and frame.too_large:
        return f"The server wrote a message that is too large. {frame.reason}"
    if isinstance(frame, BadFrame) and frame.framing is Framing.CONTENT_LENGTH:
        return f"The server's Content-Length frame does not hold JSON: {frame.reason}."
    if isinstance(frame, BadFrame) or not is_message(frame.value):
        return "The server wrote junk to stdout, where only JSON-RPC messages may go. Print to stderr instead."
    if frame.flaw:
        verb = "miscounted a length" if frame.framing is Framing.CONTENT_LENGTH else "left a line open"
        return f"The server {verb}. {frame.flaw}"
    if frame.framing is Framing.CONTENT_LENGTH and sent_as is Framing.LINES:
        return "The server answered a line with a Content-Length frame. Hosts read one JSON message a line."
    if frame.framing is Framing.LINES and b"\n" in frame.raw.strip():
        return "The server spread a message over several lines. Hosts read one JSON message a line."
    return None
