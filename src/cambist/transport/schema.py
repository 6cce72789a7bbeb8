"""Rewrites pydantic's JSON Schemas in the plain subset that every host accepts."""

from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]

_NOISE = frozenset({"title", "format", "discriminator"})


def inlined(schema: Schema) -> Schema:
    """Replace each `$ref` by its definition. Where a type contains itself, the inner one is any object."""
    definitions = schema.get("$defs") or schema.get("definitions") or {}

    def resolve(node: Schema | bool, within: tuple[str, ...]) -> Schema:
        if isinstance(node, bool):  # a schema too, for "anything" or "nothing"
            return {}
        rest = {key: value for key, value in node.items() if key not in ("$ref", "$defs")}
        if "$ref" not in node:
            return _map_children(rest, lambda child: resolve(child, within))
        name = node["$ref"].rpartition("/")[2]
        if name not in definitions:
            return rest
        if name in within:
            return {"type": definitions[name].get("type", "object")} | rest
        return resolve(definitions[name] | rest, (*within, name))

    return resolve(schema, ())


def alternatives(schema: Schema) -> list[Schema]:
    """List the members of a union, or else the schema itself."""
    if members := schema.get("anyOf") or schema.get("oneOf"):
        return [leaf for member in members for leaf in alternatives(member)]
    if isinstance(schema.get("type"), list):
        return [schema | {"type": name} for name in schema["type"]]
    return [schema]


def for_input(schema: Schema) -> Schema:
    """Give everything in an inlined schema exactly one type. The result may offer less than the tool accepts."""
    members = [member for member in alternatives(schema) if member.get("type") != "null"] or [{}]
    plain = _tidy(_widest(members) | _outside_union(schema))
    if "const" in plain:
        plain["enum"] = [plain.pop("const")]
    if "enum" in plain:
        plain["enum"] = [value for value in plain["enum"] if value is not None]
    plain.setdefault("type", "string")
    if positions := plain.pop("prefixItems", None):
        plain["items"] = {"anyOf": positions}
    if plain["type"] == "array":
        plain.setdefault("items", {})  # VS Code refuses an array without it
    return _map_children(plain, for_input)


def _widest(members: list[Schema]) -> Schema:
    """The member that can stand for the others best: text can spell any scalar."""
    kinds = [member.get("type") for member in members]
    kind = next((kind for kind in ("string", "number") if kind in kinds), kinds[0])
    same = [member for member in members if member.get("type") == kind]
    if len(same) == 1:
        return same[0]
    if all("enum" in member or "const" in member for member in same):
        values = [value for member in same for value in member.get("enum") or [member["const"]]]
        return {"type": kind, "enum": values}
    return {key: value for key, value in same[0].items() if all(other.get(key) == value for other in same)}


def for_output(schema: Schema) -> Schema:
    """Make each nullable property of an inlined schema optional instead. Results must pass `without_nulls`."""
    plain = _tidy(schema)
    for name, field in schema.get("properties", {}).items():
        members = alternatives(field)
        present = [member for member in members if member.get("type") != "null"]
        if present and len(present) < len(members):
            field = (present[0] if len(present) == 1 else {"anyOf": present}) | _outside_union(field)
            plain["properties"] = plain["properties"] | {name: field}
            plain["required"] = [other for other in plain.get("required", []) if other != name]
    return _map_children(plain, for_output)


def with_fractions(schema: Schema) -> Schema:
    """Allow any number wherever an inlined schema has an integer."""
    widened = schema | {"type": "number"} if schema.get("type") == "integer" else schema
    return _map_children(widened, with_fractions)


def without_nulls(value: Any, schema: Schema) -> Any:
    """Drop from `value` the null properties that `for_output` made optional in `schema`."""
    if not isinstance(value, dict | list):
        return value
    if "type" not in schema and (members := schema.get("anyOf") or schema.get("oneOf")):
        for member in members:
            value = without_nulls(value, member)
        return value
    if isinstance(value, list):
        schemas = schema.get("prefixItems") or [schema.get("items", {})] * len(value)
        return [*map(without_nulls, value, schemas), *value[len(schemas) :]]
    fields, others = schema.get("properties", {}), schema.get("additionalProperties")
    others = others if isinstance(others, dict) else {}
    return {
        name: item if type(item) in (str, bool) else without_nulls(item, fields.get(name, others))
        for name, item in value.items()
        if item is not None or name not in fields or name in schema.get("required", ())
    }


def _outside_union(schema: Schema) -> Schema:
    return {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf", "type")}


def _tidy(schema: Schema) -> Schema:
    return {k: v for k, v in schema.items() if k not in _NOISE and not (k == "default" and v is None)}


def _map_children(schema: Schema, rewrite: Callable[[Schema], Schema]) -> Schema:
    result = dict(schema)
    for key in ("items", "additionalProperties", "propertyNames"):
        if isinstance(schema.get(key), dict):
            result[key] = rewrite(schema[key])
    for key in ("anyOf", "oneOf", "allOf", "prefixItems"):
        if key in schema:
            result[key] = [rewrite(child) for child in schema[key]]
    for key in ("properties", "patternProperties"):
        if key in schema:
            result[key] = {name: rewrite(child) for name, child in schema[key].items()}
    return result
