"""The arguments that several questions share, declared once for MCP, the command line and Python."""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
G = TypeVar("G", "ConventionOptions", "InvoiceOptions")

_IN_TERMINAL = ContextVar("in_terminal", default=False)
_OTHER_FLAGS = {"overwrite": "--force"}


def _option(metavar: str, description: str, default: str | bool | None = None) -> Any:
    return field(default=default, metadata={"metavar": metavar, "help": description})


@dataclass(frozen=True, kw_only=True)
class ConventionOptions:
    """Which rate a day takes, and how it is rounded. A field added here reaches every question that takes these."""

    rule: str | None = _option("RULE", "A tax office's rate: de-vat, uk-monthly, us-fbar… see list_sources")
    method: str = _option(
        "NAME",
        "daily_close (coins: faster), previous_day, month_start, previous_month_end, "
        "{month,year}_end, {month,quarter,year}_average",
        default="spot",
    )
    rate_decimals: int | None = _option("N", "Round the rate first")

    @property
    def is_plain(self) -> bool:
        """Whether each moment takes its own rate, unrounded."""
        return not self.rule and self.method == "spot" and self.rate_decimals is None


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read any table. A field added here becomes a tool's argument, a flag and a keyword."""

    date_column: str | None = _option("COLUMN", "Header or letter. Columns are found unaided: omit unless asked")
    date_order: str | None = _option("ORDER", "dmy, mdy or ymd")
    decimal_mark: str | None = _option("MARK", ". or ,")
    sheet: str | None = _option("SHEET", "Name or number")


@dataclass(frozen=True, kw_only=True)
class EntryOptions(TableOptions):
    """How to read a table of transactions, and how to write it out again."""

    base: str | None = _option("ASSET", "The rows' currency, where the file has none or only $ or ¥")
    encoding: str | None = _option("NAME", "If misread, e.g. shift_jis")
    amount_column: str | None = _option("COLUMN", "Header or letter")
    asset_column: str | None = _option("COLUMN", "Header or letter, or none")
    debit_column: str | None = _option("COLUMN", "Money out")
    credit_column: str | None = _option("COLUMN", "Money in")
    sign_column: str | None = _option("COLUMN", "Tells in from out")
    negative: str | None = _option("VALUES", "Those of sign_column that mean out: Sell,Send")
    fee_column: str | None = _option("COLUMN", "A cost to take off each row")
    where: str | None = _option("CONDITIONS", "Rows to keep: Type=Staking,Reward; txid!=")
    period: str | None = _option("PERIOD", "Keep rows dated in it: 2024, 2024-04-06..2025-04-05")
    group_by: str | None = _option("COLUMN", "Column to subtotal by, in by_type")
    keep_format: bool = _option("", "CSV output keeps the input's ; and decimal comma", default=False)


@dataclass(frozen=True, kw_only=True)
class InvoiceOptions:
    """What a list of invoices holds, and the columns that it may have besides its dates and amounts."""

    side: str | None = _option("SIDE", "What a positive amount is: receivable or payable")
    settled_column: str | None = _option("COLUMN", "Date paid; blank if open")
    received_column: str | None = _option("COLUMN", "Sum really paid, in quote")
    booked_column: str | None = _option("COLUMN", "Book value, in quote")
    booked_rate_column: str | None = _option("COLUMN", "Rate it was booked at: quote for 1 unit")
    booked_rate_inverted: bool = _option("", "Those rates are units for 1 quote, as the ECB's", default=False)


NOT_FOR_INVOICES = ("fee_column", "group_by")
"""The fields of `EntryOptions` that mean nothing for a list of invoices."""
NOT_FOR_FRAMES = ("sheet", "encoding", "keep_format")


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


Options = type[TableOptions] | type[ConventionOptions] | type[InvoiceOptions]


def takes(
    *groups: Options, without: Collection[str] = (), described: Mapping[str, str] | None = None
) -> Callable[[F], F]:
    """Show a function's `**options` as the fields of these groups, to `help()` and in a tool's schema.

    Args:
        without: The fields that it does not take.
        described: Descriptions to use instead of the fields' own.
    """
    options = [each for group in groups for each in fields(group) if each.name not in without]
    texts = {each.name: each.metadata["help"] for each in options} | dict(described or {})

    def declare(function: F) -> F:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        types = {each.name: Annotated[each.type, texts[each.name]] for each in options}
        keyword = inspect.Parameter.KEYWORD_ONLY
        added = [inspect.Parameter(o.name, keyword, default=o.default, annotation=types[o.name]) for o in options]
        function.__dict__["__signature__"] = signature.replace(parameters=own + added)
        function.__annotations__ |= types
        return function

    return declare


def taken_from(options: dict[str, Any], group: type[G]) -> G:
    """Remove a group's arguments from keywords that hold others too."""
    return group(**{each.name: options.pop(each.name) for each in fields(group) if each.name in options})


def refuse(options: Mapping[str, Any], names: Collection[str]) -> None:
    """Fail as Python does at an unknown keyword, if `**options` has one that was left out `without`."""
    for name in names:
        if name in options:
            raise TypeError(f"got an unexpected keyword argument {name!r}")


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
