"""Runs several worker processes on one socket. They are forked, since a server's closures cannot be pickled."""

import logging
import multiprocessing
import signal
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

logger = logging.getLogger(__name__)

_STOP = (signal.SIGTERM, signal.SIGINT)
_FAILED = 1


def supervise(work: Callable[[], None], count: int, stop_listening: Callable[[], None]) -> None:
    """Keep `count` workers running until a signal comes. One that is killed is replaced; one that fails stops all."""
    signals: list[int] = []
    previous = {number: signal.signal(number, lambda number, _: signals.append(number)) for number in _STOP}
    workers: list[BaseProcess] = []
    failed = False
    try:
        while not (signals or failed):
            workers += [_start(work) for _ in range(count - len(workers))]
            wait([worker.sentinel for worker in workers], timeout=0.1)
            for worker in [worker for worker in workers if not worker.is_alive()]:
                workers.remove(worker)
                failed |= worker.exitcode == _FAILED  # the next would fail in the same way
                if not signals:
                    logger.warning("Worker %s ended with code %s", worker.pid, worker.exitcode)
                    time.sleep(0.5)
    finally:
        stop_listening()  # or connections would queue up here, with nobody to accept them
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join()
        for number, handler in previous.items():
            signal.signal(number, handler)
    if failed:
        raise SystemExit(_FAILED)


def _start(work: Callable[[], None]) -> BaseProcess:
    def run() -> None:
        for number in _STOP:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP)
        try:
            work()
        except Exception:
            logger.exception("A worker failed")
            raise SystemExit(_FAILED) from None

    # A signal that came before the worker has its own handlers would run ours, and be lost.
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOP)
    try:
        worker = multiprocessing.get_context("fork").Process(target=run)
        worker.start()
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP)
    return worker
