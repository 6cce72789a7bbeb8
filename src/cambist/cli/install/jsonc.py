"""Edits JSON with comments in place, so that its comments, order and layout survive."""

import json
import re
from collections.abc import Sequence
from typing import Any

_STRING = r'"(?:[^"\\]|\\.)*+"'
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])", re.DOTALL)
_PUNCTUATION = re.compile(r"[\s,:]*")
_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)
_DECODER = json.JSONDecoder()


def loads(text: str) -> Any:
    """Parse JSON that may have comments and trailing commas."""
    plain = _plain(text)
    return json.loads(plain) if plain.strip() else {}


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    """Return `text` with `value` at `path`. Objects that are missing on the way are added."""
    plain = _plain(text)
    if not plain.strip():  # only comments
        return with_value(text + "\n{}\n", path, value)
    unit = found[1] if (found := _INDENT.search(plain)) else "  "
    start, end = plain.index("{"), len(plain.rstrip())
    for depth, key in enumerate(path, start=1):
        members = _members(plain, start)
        if key not in members:
            for outer in reversed(path[depth:]):
                value = {outer: value}
            member = f"{json.dumps(key)}: {_render(value, unit, depth)}"
            last = max((span[1] for span in members.values()), default=None)
            return _append(text, member, last, end - 1, unit, depth)
        start, end = members[key]
    return text[:start] + _render(value, unit, len(path)) + text[end:]


def _append(text: str, member: str, last: int | None, brace: int, unit: str, depth: int) -> str:
    """Add `member` to the object whose last value ends at `last`, below any comment that follows it."""
    head = text[:brace].rstrip()
    closing = text[len(head) : brace] if "\n" in text[len(head) : brace] else "\n" + unit * (depth - 1)
    if last is not None and "," not in _blank(_STRING_OR_COMMENT, head[last:]):
        head = f"{head[:last]},{head[last:]}"
    return f"{head}\n{unit * depth}{member}{closing}{text[brace:]}"


def _members(plain: str, start: int) -> dict[str, tuple[int, int]]:
    """Where each value of the object at `start` begins and ends. Of two equal keys the last counts."""
    spans = {}
    position = _skip(plain, start + 1)
    while plain[position] != "}":
        key, position = _DECODER.raw_decode(plain, position)
        begin = _skip(plain, position)
        spans[key] = begin, _DECODER.raw_decode(plain, begin)[1]
        position = _skip(plain, spans[key][1])
    return spans


def _skip(plain: str, position: int) -> int:
    punctuation = _PUNCTUATION.match(plain, position)
    return punctuation.end() if punctuation else position


def _render(value: Any, unit: str, depth: int) -> str:
    indent = unit if isinstance(value, dict) else None
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + unit * depth)


def _plain(text: str) -> str:
    """Strict JSON of the same length, with spaces for comments and trailing commas."""
    return _blank(_STRING_OR_LAST_COMMA, _blank(_STRING_OR_COMMENT, text))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
