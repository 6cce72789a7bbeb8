"""Currencies by code: ISO 4217's present ones, and CLDR's past ones."""

from datetime import date
from functools import cache

from iso4217 import Currency

from cambist.model.assets import Asset

# Placeholders that no one can hold.
_NOT_MONEY = {"XTS", "XXX"}
# ISO's list has no withdrawn currencies, and CLDR's digits are not ISO's.
_WITHDRAWN_WITHOUT_CENTS = {"BEF", "BYR", "ESP", "GRD", "ITL", "LUF", "PTE", "TRL"}

CURRENT = {
    entry.code: Asset(
        id=entry.code,
        code=entry.code,
        name=entry.currency_name,
        minor_units=8 if entry.exponent is None else entry.exponent,
    )
    for entry in Currency
    if entry.code not in _NOT_MONEY
} | {"CNH": Asset(id="CNH", code="CNH", name="Chinese Yuan (offshore)", minor_units=2)}

USD = CURRENT["USD"]


def currency(code: str) -> Asset | None:
    """The present or past currency with this code, if any."""
    return CURRENT.get(code) or (past_currencies().get(code) if len(code) == 3 else None)


def known_currency(code: str) -> Asset:
    """The currency with a code that is known to exist. Any other raises `KeyError`."""
    return CURRENT.get(code) or past_currencies()[code]


@cache
def past_currencies() -> dict[str, Asset]:
    """The withdrawn currencies, by code."""
    from babel import Locale

    return {
        code: Asset(id=code, code=code, name=name, minor_units=0 if code in _WITHDRAWN_WITHOUT_CENTS else 2)
        for code, name in Locale("en").currencies.items()
        if code not in CURRENT and code not in _NOT_MONEY
    }


def withdrawn_on(code: str) -> date | None:
    """The last day on which a past currency was money anywhere."""
    return None if code in CURRENT else _last_days().get(code)


@cache
def _last_days() -> dict[str, date]:
    from babel.core import get_global

    last: dict[str, date] = {}
    for history in get_global("territory_currencies").values():
        for code, _, end, _ in history:
            last[code] = max(last.get(code, date.min), date(*end) if end else date.max)
    return last
