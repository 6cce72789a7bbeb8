"""Carry our coded errors to the client, past the SDK's wrapping of every exception."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.shared.exceptions import MCPError
from mcp_types import INTERNAL_ERROR, INVALID_PARAMS

from cambist.model.errors import CambistError, SourceUnavailable


def coded_cause(error: BaseException | None) -> CambistError | None:
    """The `CambistError` that `error` wraps, if that is all it is."""
    while error is not None and not isinstance(error, CambistError):
        if isinstance(error, BaseExceptionGroup):  # from a task group
            causes = [coded_cause(member) for member in error.exceptions]
            return causes[0] if all(causes) else None
        error = error.__cause__
    return error


@contextmanager
def as_protocol_error() -> Iterator[None]:
    """For resources and prompts, whose results have no way to say that they failed."""
    try:
        yield
    except MCPError:
        raise
    except Exception as error:
        if (cause := coded_cause(error)) is None:
            raise
        code = INTERNAL_ERROR if isinstance(cause, SourceUnavailable) else INVALID_PARAMS
        raise MCPError(code, str(cause)) from None
