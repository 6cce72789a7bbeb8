"""Writes values as text and JSON: decimals without exponents, ISO dates and UTC instants, and figures for eyes."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from datetime import UTC, date, datetime
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

MAX_DIGITS = 60
_READABLE_DIGITS = 6
_HALF_UP = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)
_JSON_TYPES = {str: "string", Decimal: "string", date: "string", int: "integer", bool: "boolean"}


def format_decimal(number: Decimal) -> str:
    """Write a number with all its digits and no exponent."""
    text = str(number)  # which takes a third of the time of `format`
    return format(number, "f") if "E" in text or "e" in text else text


def readable(number: Decimal) -> str:
    """Write a rate for a chart or a terminal's table: `14,327,817`, `97,026.51` or `1.08238`.

    It has six significant digits, but all of its whole part, and its cents under 100,000. No digit is ever added.
    """
    magnitude = number.adjusted()
    places = 0 if magnitude >= 5 else max(2, _READABLE_DIGITS - 1 - magnitude)
    given = len(format_decimal(number).partition(".")[2])
    return grouped(_HALF_UP.quantize(number, Decimal(1).scaleb(-min(places, given))))


def grouped(amount: Decimal) -> str:
    """Write an amount for a terminal's table, with all its digits: `1,250,000.50`."""
    return format(amount, ",f")


def readable_change(percentage: Decimal) -> str:
    """Write a change for a chart or a terminal's table: `+2.20%`."""
    cut = _HALF_UP.quantize(percentage, Decimal("0.01"))
    return f"{cut:+,f}%" if cut else "0.00%"


def difference(first: Decimal, second: Decimal) -> Decimal:
    """Subtract without losing a digit, however long the figures are."""
    return _HALF_UP.subtract(first, second)


def counted(count: int, noun: str) -> str:
    """A number with its noun, such as `1 day` or `2 days`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def format_time(when: date) -> str:
    """Write a date in ISO form, or an instant in UTC to the second."""
    if isinstance(when, datetime):
        return when.astimezone(UTC).isoformat()[:19] + "Z"
    return when.isoformat()


def parse_time(text: str) -> date:
    """Read what `format_time` wrote."""
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


def to_json(value: Any) -> Any:
    """Convert a value to JSON types. Fields that are None are left out."""
    return _writer(value.__class__)(value)


@cache
def _writer(kind: type) -> Callable[[Any], Any]:
    if issubclass(kind, Decimal):
        return format_decimal
    if issubclass(kind, date):
        return format_time
    if issubclass(kind, tuple | list):
        return lambda items: list(map(to_json, items))
    if not is_dataclass(kind):
        return lambda value: value
    names = list(_fields(kind))
    return lambda value: {
        name: item if type(item) in (str, bool) else to_json(item)
        for name in names
        if (item := getattr(value, name)) is not None
    }


def json_schema(kind: Any) -> dict[str, Any]:
    """The JSON Schema of what `to_json` makes of this type. Pydantic's would add a twentieth to a server's start."""
    if get_origin(kind) is tuple:
        return {"type": "array", "items": json_schema(get_args(kind)[0])}
    if isinstance(kind, UnionType):
        (present,) = set(get_args(kind)) - {NoneType}
        return json_schema(present)
    if not is_dataclass(kind):
        return {"type": _JSON_TYPES[kind]}
    types = _fields(kind)
    return {
        "type": "object",
        "properties": {name: json_schema(each) for name, each in types.items()},
        "required": [name for name, each in types.items() if not isinstance(each, UnionType)],
    }


def _fields(kind: Any) -> dict[str, Any]:
    """The types of a dataclass's JSON fields, with the figures before the warnings, notes and credits."""
    shown = (field for field in fields(kind) if not field.metadata.get("exclude"))
    return {
        field.name: field.type
        for field in sorted(shown, key=lambda field: field.name in ("warnings", "notes", "credits"))
    }


def one_line(text: object, limit: int = 160) -> str:
    """Reduce outside text to one short line without control characters, so that it cannot pose as ours."""
    words = " ".join("".join(c if c.isprintable() else " " for c in str(text)[: limit * 4]).split())
    return words if len(words) <= limit else words[:limit] + "…"


def digit_count(number: Decimal) -> int:
    """How many digits the number has when written out without an exponent."""
    _, figures, exponent = number.as_tuple()
    assert isinstance(exponent, int), "the number is finite"
    return len(figures) + exponent if exponent >= 0 else max(len(figures), -exponent)


def first_named(names: Sequence[object], most: int = 10) -> str:
    """List the first of some names, and count the rest."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more


def rows_named(numbers: Sequence[int]) -> str:
    """Name some rows of a file, as "row 3" or "rows 3, 4"."""
    return f"{'rows' if len(numbers) > 1 else 'row'} {first_named(numbers)}"
