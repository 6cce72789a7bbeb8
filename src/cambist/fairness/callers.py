"""Names the caller whom the running task serves."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_current: ContextVar[str | None] = ContextVar("caller", default=None)


def current_caller() -> str | None:
    """Return the caller over the network, or None for the process's own user: STDIO, the command and Python."""
    return _current.get()


@contextmanager
def serving(caller: str | None) -> Iterator[None]:
    """Count the work in the block, and in the tasks that it starts, as this caller's."""
    previous = _current.set(caller)
    try:
        yield
    finally:
        _current.reset(previous)
