"""Writes a series as price directives for plain-text accounting."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from cambist.model.formatting import format_decimal, one_line
from cambist.model.history import History

_BEANCOUNT_NAME = re.compile(r"(?!(?:TRUE|FALSE|NULL)$)[A-Z][A-Z0-9'._-]*[A-Z0-9]")


def beancount(history: History) -> str:
    """Write a series for Beancount."""
    base, quote = (_beancount_name(code, coin_id) for code, coin_id in _assets(history))
    prices = (f"{point.date} price {base} {format_decimal(point.rate)} {quote}" for point in history.points)
    return "\n".join([*_comments(history), *prices, ""])


def ledger(history: History) -> str:
    """Write a series for Ledger and hledger."""
    base, quote = (_ledger_name(code, coin_id) for code, coin_id in _assets(history))
    prices = (f"P {point.date} {base} {format_decimal(point.rate)} {quote}" for point in history.points)
    return "\n".join([*_comments(history), *prices, ""])


def _comments(history: History) -> Iterator[str]:
    """A book should show where its prices came from, and what was wrong with them."""
    heading = str(history).partition("\n")[0]
    return (f"; {one_line(line, 1000)}" for line in [heading, *history.details().split("\n")])


def _assets(history: History) -> list[tuple[str, str]]:
    """Each side's code and id. A currency's code is its id."""
    base, quote = (unquote(part) for part in history.link.split("/")[3:5])
    return [(history.base, base), (history.quote, quote)]


def _beancount_name(code: str, asset_id: str) -> str:
    """A ticker that is merely trimmed to fit, such as `USD$`, could turn into another asset's."""
    candidates = (code, f"X{code}" if code[0].isdigit() else "", re.sub("[^A-Z0-9]+", "-", asset_id.upper()))
    return next((name for name in candidates if _BEANCOUNT_NAME.fullmatch(name)), f"{candidates[-1]}X")


def _ledger_name(code: str, asset_id: str) -> str:
    if code.isalpha():
        return code
    name = code if re.fullmatch(r"[\w$.:-]+", code) else asset_id
    return f'"{name}"'
