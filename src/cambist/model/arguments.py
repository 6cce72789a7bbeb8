"""The arguments that say how to read a file, declared once for MCP, the command line and Python."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

_IN_TERMINAL = ContextVar("in_terminal", default=False)
_OTHER_FLAGS = {"overwrite": "--force"}


def _option(metavar: str, description: str) -> Any:
    return field(default=None, metadata={"metavar": metavar, "help": description})


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read any table. A field added here becomes a tool's argument, a flag and a keyword."""

    date_column: str | None = _option("COLUMN", "Header or letter. Columns are found unaided: omit unless asked")
    date_order: str | None = _option("ORDER", "dmy, mdy or ymd")
    decimal_mark: str | None = _option("MARK", ". or ,")
    sheet: str | None = _option("SHEET", "Name or number")


@dataclass(frozen=True, kw_only=True)
class EntryOptions(TableOptions):
    """How to read a table of transactions."""

    base: str | None = _option("ASSET", "The rows' currency, where the file has none or only $ or ¥")
    encoding: str | None = _option("NAME", "If misread, e.g. shift_jis")
    amount_column: str | None = _option("COLUMN", "Header or letter")
    asset_column: str | None = _option("COLUMN", "Header or letter")


@dataclass(frozen=True, kw_only=True)
class RateOptions(TableOptions):
    """How to read a table of rates."""

    base: str | None = _option("CURRENCY", "The rates are what 1 of this buys, where the file does not say")
    quote: str | None = _option("CURRENCY", "The rates are prices in this, where the file does not say")
    units: int | None = _option("N", "The rates are for so many units, such as 100")
    rate_column: str | None = _option("COLUMN", "Header or letter")
    currency_column: str | None = _option("COLUMN", "Each row's currency, with --base or --quote as the other")
    expiry_column: str | None = _option("COLUMN", "The last day on which each rate holds")
    on: str | None = _option("WHEN", "The day or period of a table without dates: 2024-03-05, 2024-03, 2024")


def takes(options: type[TableOptions]) -> Callable[[F], F]:
    """Show a function's `**reading` as the fields of `options`, to `help()` and in a tool's schema."""

    def declare(function: F) -> F:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        types = {each.name: Annotated[each.type, each.metadata["help"]] for each in fields(options)}
        keyword = inspect.Parameter.KEYWORD_ONLY
        added = [inspect.Parameter(name, keyword, default=None, annotation=kind) for name, kind in types.items()]
        function.__dict__["__signature__"] = signature.replace(parameters=own + added)
        function.__annotations__ |= types
        return function

    return declare


def argument(name: str, value: object = None) -> str:
    """Spell an argument for a message as its reader types it: `date_order=dmy`, or `--date-order dmy`."""
    if not _IN_TERMINAL.get():
        return name if value is None else f"{name}={value}"
    return flag(name) if value is None else f"{flag(name)} {value}"


def flag(name: str) -> str:
    """Return the command line's flag for an argument."""
    return _OTHER_FLAGS.get(name) or f"--{name.replace('_', '-')}"


@contextmanager
def arguments_as_flags() -> Iterator[None]:
    """Make the messages of the work inside name arguments as flags."""
    token = _IN_TERMINAL.set(True)
    try:
        yield
    finally:
        _IN_TERMINAL.reset(token)
