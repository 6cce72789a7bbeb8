"""Runs blocking tools on threads that other calls, a cancellation and an exit need not wait for."""

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import anyio
from anyio.lowlevel import RunVar

_MAX_THREADS = 256  # not anyio's shared 40, which a few dozen slow calls would use up
_GRACE_SECONDS = 0.5

_limiter: RunVar[anyio.CapacityLimiter] = RunVar("tool_threads")
_busy: set[threading.Thread] = set()


async def run_blocking(call: Callable[[], Any]) -> Any:
    """Run `call` on a thread. Python cannot stop one, so a cancelled call runs on and its result is dropped."""
    if (limiter := _limiter.get(None)) is None:
        _limiter.set(limiter := anyio.CapacityLimiter(_MAX_THREADS))
    return await anyio.to_thread.run_sync(_tracked, call, abandon_on_cancel=True, limiter=limiter)


def _tracked(call: Callable[[], Any]) -> Any:
    _busy.add(threading.current_thread())
    try:
        return call()
    finally:
        _busy.discard(threading.current_thread())


def exit_despite_running_calls() -> None:
    """Let the process end with its main thread, even though an abandoned call is still running."""
    if _busy:
        threading.Thread(target=_exit_after_main, daemon=True).start()


def _exit_after_main() -> None:
    threading.main_thread().join()
    time.sleep(_GRACE_SECONDS)
    if _busy:
        sys.stderr.flush()
        os._exit(0)
