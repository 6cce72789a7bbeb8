"""Claims, reads and writes the process's stdin and stdout. It imports nothing slow, as the instant start needs it."""

import os
import sys
import time

_READ_BYTES = 64 * 1024
_RETRY_SECONDS = 0.002  # for a pipe that the parent left non-blocking


def claim_stdio() -> tuple[int, int]:
    """Duplicate stdin and stdout for the protocol. Other code then reads nothing and prints to stderr.

    They are never restored, or what is printed while the interpreter exits would reach the host.
    """
    if sys.__stdin__ is None or sys.__stdout__ is None:  # descriptors 0 and 1 may be other files by now
        raise SystemExit("Cannot serve on stdio with stdin or stdout closed. Start this with both open.")
    descriptors = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null if sys.stderr is None else 2, 1)
    os.close(null)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return descriptors


def read_some(descriptor: int) -> bytes:
    """Wait for the next bytes, and return them. Return none at the end of input."""
    while True:
        try:
            return os.read(descriptor, _READ_BYTES)
        except BlockingIOError:
            time.sleep(_RETRY_SECONDS)
        except OSError:
            return b""


def write_some(descriptor: int, data: memoryview) -> int:
    """Wait until some of `data` is written, and return how much. Raises `OSError` if the host stopped listening."""
    while True:
        try:
            return os.write(descriptor, data)
        except BlockingIOError:
            time.sleep(_RETRY_SECONDS)
