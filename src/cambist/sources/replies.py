"""Parses sources' replies without losing a digit."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import MAX_PREC, Context, Decimal
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any

from cambist.model.formatting import MAX_DIGITS, digit_count
from cambist.sources.failures import SourceFailure

MAX_REPLY_BYTES = 32 * 2**20
# Every digit is kept, but not a size past any float's: `int` would never finish with 1e999999999.
_EXACT = Context(prec=MAX_PREC, Emax=400)


@dataclass(frozen=True)
class Reply:
    """A source's HTTP response."""

    status: int
    headers: Mapping[str, str]
    body: bytes

    @cached_property
    def data(self) -> Any:
        """The body as JSON, or None where it is not."""
        try:
            return json.loads(self.body, parse_float=_EXACT.create_decimal)
        except (ValueError, ArithmeticError, RecursionError):
            return None

    def json(self) -> Any:
        """The body as JSON. Any other body raises `SourceFailure`."""
        if self.data is None:
            raise SourceFailure("sent something other than JSON" if self.body else "sent an empty reply")
        return self.data

    def field(self, *path: str) -> Any:
        """A nested value, or None: error replies come in every shape."""
        value = self.data
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def retry_after(self, default: float) -> float:
        """The seconds for which the source asks to be left alone, or `default` if it does not say."""
        text = self.headers.get("retry-after", "").strip()
        try:
            if text.isdecimal():
                return int(text)
            return max((parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds(), 0)
        except (TypeError, ValueError):
            return default


def number(value: object) -> Decimal:
    """Read a finite decimal of a sane size. A float is refused, since it has already lost digits."""
    if isinstance(value, bool) or not isinstance(value, str | int | Decimal):
        raise TypeError(f"a {type(value).__name__} stands where a Decimal or its text should")
    parsed = Decimal(value)
    if not parsed.is_finite() or digit_count(parsed) > MAX_DIGITS:
        raise ValueError("a number is out of range")
    return parsed


def optional_number(value: object) -> Decimal | None:
    """Read a decimal that may be absent."""
    return None if value is None else number(value)


def instant(text: str) -> datetime:
    """Read an ISO time, in UTC unless it has an offset."""
    parsed = datetime.fromisoformat(text)
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def rows(data: object) -> list[Any]:
    """Require a list. An error object would otherwise read as a list of its keys, or as no rows."""
    if not isinstance(data, list):
        raise TypeError("the reply is not a list")
    return data
