"""Splits a list of assets as people write it: `BTC, ETH and SOL`, `美元、日圓和歐元` or `USD EUR JPY`."""

import re
from datetime import date

from cambist.model.errors import AmbiguousAsset, CambistError
from cambist.parse.assets import clean_name, resolve_asset

_SEPARATOR = re.compile(r"[,;，；、\n]")
# These may also stand inside one name, as in Trinidad and Tobago dollar.
_CONJUNCTION = re.compile(r"(?i)(?:^|\s)(?:and|or|vs\.?|&|\+)(?=\s)|以及|[和与與及跟]")
_WRAPPING = " \t\r[]\"'"
_LONGEST_ENTRY = 2000


def split_assets(text: str, day: date) -> list[str]:
    """Return the names in a list, in order. They need not be known ones."""
    entries = filter(None, (entry.strip(_WRAPPING) for entry in _SEPARATOR.split(text)))
    return [name for entry in entries for name in _names_in(entry, day)]


def _names_in(entry: str, day: date) -> list[str]:
    if len(entry) > _LONGEST_ENTRY or is_known(entry, day):
        return [entry]
    parts = [part.strip() for part in _CONJUNCTION.split(entry) if part.strip()]
    if parts != [entry] and any(is_known(part, day) or _are_codes(part, day) for part in parts):
        return [name for part in parts for name in _names_in(part, day)]
    return entry.split() if _are_codes(entry, day) else [entry]


def _are_codes(text: str, day: date) -> bool:
    """Only codes are split at spaces, since Bitcoin Gold is a coin of its own."""

    def is_code(word: str) -> bool:
        try:
            found = resolve_asset(word, day)
        except CambistError:
            return False
        return found is not None and word.upper() in (found.asset.code, *found.asset.former_codes)

    return all(map(is_code, text.split()))


def is_known(name: str, day: date) -> bool:
    """Tell whether the catalog has one asset or more of this name."""
    try:
        return resolve_asset(clean_name(name, "asset"), day) is not None
    except CambistError as error:
        return isinstance(error, AmbiguousAsset)
