"""Reads stdin and writes stdout, each on a thread, which is the one way that also works on Windows."""

import asyncio
import queue
import threading
from collections.abc import Callable
from contextlib import suppress

from cambist.transport.stdio.descriptors import write_some

_READS_AHEAD = 2
_UNSENT_BYTES = 1024 * 1024


def _from_thread(loop: asyncio.AbstractEventLoop, callback: Callable[..., object], *args: object) -> None:
    with suppress(RuntimeError):  # the loop has closed, so nobody is waiting
        loop.call_soon_threadsafe(callback, *args)


class Reader:
    """Reads only a little ahead, so that a client that outruns the server blocks on its own pipe."""

    def __init__(self, read_some: Callable[[], bytes]) -> None:
        self._read_some = read_some
        self._loop = asyncio.get_running_loop()
        self._chunks: asyncio.Queue[bytes] = asyncio.Queue()
        self._room = threading.Semaphore(_READS_AHEAD)
        threading.Thread(target=self._pump, name="stdin", daemon=True).start()

    async def read(self) -> bytes:
        """Return the next bytes, or none at the end of input."""
        chunk = await self._chunks.get()
        self._room.release()
        return chunk

    def _pump(self) -> None:
        while self._room.acquire():
            chunk = self._read_some()
            _from_thread(self._loop, self._chunks.put_nowait, chunk)
            if not chunk:
                return


class Writer:
    """Writes in order without blocking the loop. `on_broken` is called if the host stops listening."""

    def __init__(self, descriptor: int, on_broken: Callable[[], None]) -> None:
        self._descriptor = descriptor
        self._on_broken = on_broken
        self._loop = asyncio.get_running_loop()
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        # Each counter has one thread that changes it, so they need no lock.
        self._accepted = 0
        self._written = 0
        self._awaited = False
        self._progress = asyncio.Event()
        self._broken = False
        threading.Thread(target=self._pump, name="stdout", daemon=True).start()

    def write(self, data: bytes) -> None:
        """Queue bytes for writing."""
        self._accepted += len(data)
        self._chunks.put(data)

    async def drain(self, down_to: int = _UNSENT_BYTES) -> None:
        """Wait while more than `down_to` bytes are unsent."""
        while self._accepted - self._written > down_to and not self._broken:
            self._progress.clear()
            self._awaited = True
            # Look again: the thread may have finished just before it could see the flag.
            if self._accepted - self._written > down_to:
                await self._progress.wait()

    def _pump(self) -> None:
        try:
            while True:
                chunks = [self._chunks.get()]
                while not self._chunks.empty():
                    chunks.append(self._chunks.get())
                self._write_all(memoryview(b"".join(chunks)))
                if self._awaited:  # waking the loop after every write would slow each round trip
                    self._awaited = False
                    _from_thread(self._loop, self._progress.set)
        except OSError:
            self._broken = True
            _from_thread(self._loop, self._progress.set)
            _from_thread(self._loop, self._on_broken)

    def _write_all(self, data: memoryview) -> None:
        while data:
            count = write_some(self._descriptor, data)
            data = data[count:]
            self._written += count
