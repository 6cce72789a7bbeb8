"""Reads a call's arguments. Unknown names are refused, and the ways in which models misspell values are accepted."""

import json
import math
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from pydantic import ValidationError

from cambist.model.errors import InvalidArgument, TooLarge, quoted
from cambist.transport import jsontext
from cambist.transport.jsontext import Number
from cambist.transport.schema import Schema, alternatives

_FLOAT_DIGITS = 15  # any more, and the sender's own floats may already have changed the number
_MAX_DIGITS = 60
_BLANKS = (None, "", "null")
_SHOWN = 5
# Gemini CLI adds the first, and n8n the others.
_HOST_ADDITIONS = frozenset({"wait_for_previous", "toolCallId", "sessionId", "action", "chatInput", "tool"})
_WRAPPER = "arguments"


class Parameters:
    """A tool's parameters: `accepted` as its signature has them, `published` as hosts see them."""

    def __init__(self, tool: str, accepted: Schema, published: Schema) -> None:
        self._tool = tool
        self._accepted: dict[str, Schema] = accepted.get("properties", {})
        self._required: list[str] = accepted.get("required", [])
        listed = ", ".join(
            f"{name} ({field['type']}{', required' if name in self._required else ''})"
            for name, field in published.get("properties", {}).items()
        )
        self._usage = f"{tool} takes: {listed}." if listed else f"{tool} takes no arguments."

    def read(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Check the arguments and prepare them for pydantic. A blank optional one gets its default."""
        arguments = without_host_additions(arguments, self._accepted)
        if unknown := [quoted(name) for name in arguments if name not in self._accepted]:
            raise self._invalid(f"There is no argument {' or '.join(unknown[:_SHOWN])}")
        if missing := [name for name in self._required if name not in arguments]:
            raise self._invalid(f"Missing {' and '.join(missing)}")
        return {
            name: self._value(name, value, self._accepted[name])
            for name, value in arguments.items()
            if name in self._required or value not in _BLANKS
        }

    def explain(self, error: ValidationError) -> InvalidArgument:
        """Turn pydantic's error into one that names each bad argument and lists the tool's own."""
        problems: dict[str, str] = {}
        for problem in error.errors(include_url=False):
            name, *path = problem["loc"] or ("arguments",)
            where = ".".join(str(part)[:60] for part in (name, *path))
            problems.setdefault(str(name), f"{where}: {problem['msg'].rstrip('.')}")
        return self._invalid("; ".join(problems.values()))

    def _invalid(self, problem: str) -> InvalidArgument:
        return InvalidArgument(f"{problem}. {self._usage}")

    def _value(self, name: str, value: Any, schema: Schema) -> Any:
        if value is None or isinstance(value, str):
            return value
        members = {member.get("type"): member for member in alternatives(schema)}
        if isinstance(value, list):
            items = members.get("array", {}).get("items", {})
            return [self._value(name, item, items) for item in value]
        if isinstance(value, dict):
            fields = members.get("object", {}).get("properties", {})
            return {key: self._value(name, item, fields.get(key, {})) for key, item in value.items()}
        if isinstance(value, bool):
            if "boolean" not in members and None not in members:  # pydantic would read it as 1 or 0
                raise self._invalid(f"{name} cannot be true or false")
            return value
        return self._number(name, value, set(members)) if isinstance(value, int | float) else value

    def _number(self, name: str, value: float, kinds: set[str | None]) -> Any:
        if isinstance(value, int) and kinds & {"integer", "number", None}:
            return value
        if kinds & {"number", None} and "string" not in kinds:
            if not math.isfinite(value):
                raise TooLarge(f"{name} is beyond the range of a float. Send a smaller number.")
            return float(value)
        exact = _exact(name, value)
        if "integer" in kinds and exact == exact.to_integral_value():
            return int(exact)
        if "string" not in kinds:
            if "integer" in kinds:  # as a float it might look whole
                raise self._invalid(f"{name} must be a whole number")
            return value
        text = _digits(name, exact)
        return float(value) if "number" in kinds else text


def without_host_additions(arguments: dict[str, Any], accepted: Collection[str]) -> dict[str, Any]:
    """Drop the arguments that hosts add, and open a second `arguments` wrapper. A tool's own names are left alone."""
    ignored = _HOST_ADDITIONS.difference(accepted)
    outer = {name: value for name, value in arguments.items() if name not in ignored}
    if _WRAPPER in accepted or (inner := _as_object(outer.get(_WRAPPER))) is None:
        return outer
    del outer[_WRAPPER]
    if twice := [quoted(name) for name in inner if outer.get(name, inner[name]) != inner[name]]:
        raise InvalidArgument(f"{twice[0]} has one value inside {_WRAPPER} and another beside it. Send it once.")
    if _WRAPPER in inner:
        raise InvalidArgument(f"{_WRAPPER} is wrapped more than twice. Send the arguments themselves.")
    return outer | {name: value for name, value in inner.items() if name not in ignored}


def _as_object(value: object) -> dict[str, Any] | None:
    if isinstance(value, str):
        with suppress(ValueError):
            value = jsontext.parse(value.encode())
    return value if isinstance(value, dict) else None


def as_json_text(name: str, value: Any) -> Any:
    """Write a list or an object as JSON, with each number as a string of its digits. Other values stay as they are."""

    def exactly(item: Any) -> Any:
        if isinstance(item, list):
            return list(map(exactly, item))
        if isinstance(item, dict):
            return {key: exactly(member) for key, member in item.items()}
        is_number = isinstance(item, int | float) and not isinstance(item, bool)
        return _digits(name, _exact(name, item)) if is_number else item

    return json.dumps(exactly(value), ensure_ascii=False) if isinstance(value, list | dict) else value


def _digits(name: str, exact: Decimal) -> str:
    text = f"{exact:f}"
    if len(text.replace(".", "").strip("-0")) > _FLOAT_DIGITS:
        raise InvalidArgument(
            f"{name} has more than {_FLOAT_DIGITS} significant digits, which a JSON number "
            "cannot be trusted to carry. Send it as a string."
        )
    return text


def _exact(name: str, value: float) -> Decimal:
    """The number as it was written, where the transport kept that."""
    with suppress(InvalidOperation):  # an exponent too large even for a Decimal
        exact = Decimal(value.literal if isinstance(value, Number) else repr(value))
        if not exact.is_finite():
            raise InvalidArgument(f"{name} is not a finite number. Send one that is.")
        if max(exact.adjusted() + 1, 1) + max(-int(exact.as_tuple().exponent), 0) <= _MAX_DIGITS:
            return exact
    raise TooLarge(f"{name} would take more than {_MAX_DIGITS} digits to write out. Send fewer.")
