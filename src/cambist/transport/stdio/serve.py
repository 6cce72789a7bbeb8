"""Runs a server on the process's own stdin and stdout."""

import asyncio
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import anyio
from mcp.server.lowlevel import Server

from cambist.transport.sdk import rebind_std_handle_to_fd
from cambist.transport.stdio.instant_start import instant_start
from cambist.transport.stdio.pipes import Reader, Writer
from cambist.transport.stdio.session import Session
from cambist.transport.threads import exit_despite_running_calls

logger = logging.getLogger(__name__)

_FLUSH_SECONDS = 0.5
_GRACE_SECONDS = 3.0


async def serve_stdio(server: Server[Any], end_streams: Callable[[], None]) -> None:
    """Serve until the input ends, the output is closed, or a signal comes."""
    start = instant_start()
    for descriptor in (0, 1):
        rebind_std_handle_to_fd(descriptor)
    serving = anyio.CancelScope()
    with _on_signal(serving.cancel):
        writer = Writer(start.stdout, on_broken=serving.cancel)
        # Outside the cancel scope, so that the author's clean-up may still await.
        async with server.lifespan(server) as state:
            _announce(server)
            with serving:
                await Session(Reader(start.read), writer, end_streams, start.was_answered).run(server, state)
                await writer.drain(down_to=0)
            with anyio.move_on_after(_FLUSH_SECONDS):
                await writer.drain(down_to=0)
    exit_despite_running_calls()


def _announce(server: Server[Any]) -> None:
    name = f"{server.name} {server.version}".strip()
    with suppress(OSError):
        print(f"{name} is serving MCP on stdio (JSON lines or Content-Length frames).", file=sys.stderr)


@contextmanager
def _on_signal(stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` on SIGTERM or SIGINT. Not through the loop's own handlers, which Windows lacks."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    loop = asyncio.get_running_loop()

    def handle(*_: object) -> None:
        loop.call_soon_threadsafe(stop)
        deadline = threading.Timer(_GRACE_SECONDS, _exit_now)
        deadline.daemon = True
        deadline.start()

    previous = {number: signal.signal(number, handle) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _exit_now() -> None:
    logger.error("Still busy %g seconds after the signal to stop. Exiting now.", _GRACE_SECONDS)
    os._exit(1)
