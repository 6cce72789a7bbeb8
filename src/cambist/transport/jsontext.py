"""Parses strict JSON: UTF-8 only, no NaN, bounded size, and numbers that keep their digits."""

import json
import re
from typing import Any, NoReturn, Self

MAX_DEPTH = 64
MAX_VALUES = 250_000
"""Parsed, a value takes 64 bytes or more, however short its text."""

_SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")
_CUT_TOKEN = re.compile(r"[\w.+\\-]{0,6}")  # what may remain of `false`, `1e-` or `\u00e9` after a cut


class PastLimit(ValueError):
    """The text may be good JSON, but would cost too much to hold."""


class TooManyValues(PastLimit):
    """The text has over `MAX_VALUES` values."""

    def __init__(self) -> None:
        super().__init__(f"The message has over {MAX_VALUES:,} values. Send fewer at a time.")


class TooDeep(PastLimit):
    """The value is nested past `MAX_DEPTH`."""

    def __init__(self) -> None:
        super().__init__(f"The message is nested more than {MAX_DEPTH} deep. Flatten it.")


class Unfinished(ValueError):
    """The text is good so far, but stops before its value does."""


class Number(float):
    """A float that keeps the literal it came from, for readers who need it exact."""

    __slots__ = ("literal",)
    literal: str

    def __new__(cls, literal: str) -> Self:
        number = super().__new__(cls, literal)
        number.literal = literal
        return number


def _integer(literal: str) -> int | Number:
    # `int` refuses very long literals. That should fail one argument, not the whole message.
    return int(literal) if len(literal) < 1000 else Number(literal)


def _refuse(literal: str) -> NoReturn:
    raise ValueError(f"{literal} is not a JSON value")


_DECODER = json.JSONDecoder(parse_float=Number, parse_int=_integer, parse_constant=_refuse)


def parse(raw: bytes) -> Any:
    """Parse one JSON value. Raises `ValueError` with a reason that can be shown to the sender."""
    _check_count(raw)
    try:
        value = _DECODER.decode(raw.decode("utf-8").removeprefix("\ufeff"))
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start} is not UTF-8") from None
    except RecursionError:
        raise TooDeep from None
    if raw.count(b"{") + raw.count(b"[") > MAX_DEPTH:
        _check_depth(value)
    if _SURROGATE_ESCAPE.search(raw):
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise ValueError("a string holds half of a surrogate pair") from None
    return value


def count_values(raw: bytes | bytearray) -> int:
    """Count a text's values, at every depth, without building them. Past `MAX_VALUES` the count is rough."""
    if b"\\" in raw:
        raw = raw.replace(b"\\\\", b"").replace(b'\\"', b"")
    if (strings := raw.count(b'"') // 2) > 2 * MAX_VALUES:  # at most every other one is a member's name
        return strings
    bare = b"0".join(raw.split(b'"')[::2])
    # A value is the first in its container, or follows a comma.
    return 1 + sum(map(bare.count, (b",", b"[", b"{"))) - bare.count(b"[]") - bare.count(b"{}")


def _check_count(raw: bytes | bytearray) -> None:
    if len(raw) > MAX_VALUES and count_values(raw) > MAX_VALUES:
        raise TooManyValues


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    if level:
        raise TooDeep


def first_value_end(raw: bytes | bytearray) -> int:
    """Return the offset just past the first value. Raises `Unfinished`, or `ValueError` if it is broken."""
    _check_count(raw)
    text = raw.decode("latin-1")  # one character a byte, so offsets carry over
    start = len(text) - len(text.lstrip("\xef\xbb\xbf \t\r\n"))
    try:
        return _DECODER.raw_decode(text, start)[1]
    except json.JSONDecodeError as error:
        # A string is in its place after these marks, so the only fault at its opening quote is that it never closes.
        is_open_string = text.startswith('"', error.pos) and text[start : error.pos].rstrip()[-1:] in "{[,:"
        if is_open_string or _CUT_TOKEN.fullmatch(text, error.pos):
            raise Unfinished from None
        raise
    except RecursionError:
        raise TooDeep from None
