"""Reads `NAME=VALUE` words as arguments. The tool's input schema gives their types, never their looks."""

import json
from contextlib import suppress
from typing import Any

import click

from cambist.model.arguments import LISTS
from cambist.transport import jsontext
from cambist.transport.schema import Schema, alternatives, inlined

_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "integer": ((int,), "a whole number"),
    "number": ((int, jsontext.Number), "a number"),
    "boolean": ((bool,), "true or false"),
    "array": ((list,), "a JSON array"),
    "object": ((dict,), "a JSON object"),
    "null": ((type(None),), "null"),
}


def split_pairs(words: tuple[str, ...]) -> dict[str, str]:
    """Split the words into names and their texts."""
    pairs: dict[str, str] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not name or not equals:
            raise click.UsageError(f"{word!r} is not NAME=VALUE. Quote a value that has spaces.")
        if name in pairs:
            advice = f'Join the values: {name}="{pairs[name]}; {value}"' if name in LISTS else "Keep one."
            raise click.UsageError(f"{name} is given twice. {advice}")
        pairs[name] = value
    return pairs


def typed(pairs: dict[str, str], schema: Schema | None) -> dict[str, Any]:
    """Convert each text to its type in the schema. An unknown name stays text, for the server to judge."""
    fields = inlined(schema).get("properties", {}) if isinstance(schema, dict) else {}
    return {name: _value(name, text, fields.get(name, {})) for name, text in pairs.items()}


def _value(name: str, text: str, field: Schema) -> Any:
    kinds = [member.get("type") for member in alternatives(field)]
    if any(kind not in _KINDS for kind in kinds):
        return text
    expected = [_KINDS[str(kind)] for kind in kinds]
    with suppress(ValueError):
        value = jsontext.parse((text.lower() if text in ("True", "False") else text).encode())
        if any(type(value) in types for types, _ in expected):
            json.dumps(value, allow_nan=False)  # 1e999 has become infinity, which JSON cannot carry
            return value
    raise click.UsageError(f"{name} must be {' or '.join(words for _, words in expected)}, not {text!r}.")
