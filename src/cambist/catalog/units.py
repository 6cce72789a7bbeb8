"""Fixed parts of an asset, such as pence, satoshis and grams of gold. Each is an asset of its own."""

import re
from decimal import Decimal
from typing import NamedTuple

from cambist.catalog.coins import BY_CODE
from cambist.catalog.currencies import CURRENT
from cambist.model.assets import Asset


class Part(NamedTuple):
    """What a unit is a part of: one `whole` is `per_whole` of it."""

    whole: Asset
    per_whole: Decimal


GRAMS_PER_TROY_OUNCE = Decimal("31.1034768")

# The code, the name, the whole, how many make one, the places of a result, and other spellings in any letter case.
_SUBUNITS = (
    ("GBX", "Penny sterling", "GBP", 100, 2, "pence|penny|便士"),
    ("US cent", "US cent", "USD", 100, 2, "us cents|美分"),
    ("ZAC", "South African cent", "ZAR", 100, 2, ""),
    ("ILA", "Israeli agora", "ILS", 100, 2, "agorot"),
    ("satoshi", "Satoshi", "BTC", 10**8, 0, "sat|sats|satoshis|聪|聰"),
    ("msat", "Millisatoshi", "BTC", 10**11, 0, "msats|millisat|millisats|millisatoshi|millisatoshis|毫聪|毫聰"),
    ("bits", "Microbitcoin", "BTC", 10**6, 2, "μbtc|microbitcoin|microbitcoins"),
    ("mBTC", "Millibitcoin", "BTC", 1000, 5, "millibitcoin|millibitcoins"),
    ("mLTC", "Millilitecoin", "LTC", 1000, 5, ""),
    ("litoshi", "Litoshi", "LTC", 10**8, 0, "litoshis"),
    ("mBCH", "Milli Bitcoin Cash", "BCH", 1000, 5, ""),
    ("gwei", "Gwei", "ETH", 10**9, 9, ""),
    ("wei", "Wei", "ETH", 10**18, 0, ""),
    ("lamports", "Lamport", "SOL", 10**9, 0, "lamport"),
)
# In another letter case these are pounds, or a token.
_EXACT_SPELLINGS = {"GBp": "gbx", "uBTC": "bits"}
_TICKERS = frozenset({"SATS"})

METALS = {
    "XAU": "gold|黄金|黃金|金",
    "XAG": "silver|白银|白銀|银|銀",
    "XPT": "platinum|铂金|鉑金",
    "XPD": "palladium|钯金|鈀金",
}
"""A metal's code stands for one troy ounce of it."""
_WEIGHTS = {
    "g": "g|gram|grams|gramme|grammes|克|公克",
    "kg": "kg|kgs|kilo|kilos|kilogram|kilograms|公斤|千克",
    "oz": "oz|ozt|oz t|troy oz|ounce|ounces|troy ounce|troy ounces|盎司|金衡盎司|安士",
}
# How many make a troy ounce, and the places of a result.
_METRIC = {"g": (GRAMS_PER_TROY_OUNCE, 6), "kg": (GRAMS_PER_TROY_OUNCE / 1000, 9)}

_WEIGHT_OF = {word: symbol for symbol, words in _WEIGHTS.items() for word in words.split("|")}
_METAL_OF = {word: code for code, words in METALS.items() for word in (code.lower(), *words.split("|"))}
WEIGHT = "|".join(sorted(_WEIGHT_OF, key=len, reverse=True))
"""A pattern for any word for a weight, in small letters."""
_METAL = "|".join(_METAL_OF)
_BY_WEIGHT = (
    rf"(?P<weight>{WEIGHT})(?:\.? (?:of )?|的|(?<![a-z])|(?![a-z]))(?P<metal>{_METAL})",
    rf"(?P<metal>{_METAL})(?:[ /(_-]+(?:per |in )?|每|(?<![a-z])|(?![a-z]))(?P<weight>{WEIGHT})\)?",
)

PARTS: dict[Asset, Part] = {}
_SPELLINGS: dict[str, Asset] = {}
for _code, _name, _whole, _count, _places, _others in _SUBUNITS:
    # An id with a colon is a coin's.
    _id = f"unit:{_code.lower()}" if _whole in BY_CODE else _code
    _unit = Asset(id=_id, code=_code, name=_name, minor_units=_places)
    PARTS[_unit] = Part(BY_CODE.get(_whole) or CURRENT[_whole], Decimal(_count))
    _SPELLINGS |= {spelling.casefold(): _unit for spelling in (_id, _code, *_others.split("|")) if spelling}
for _whole in METALS:
    for _symbol, (_per_ounce, _places) in _METRIC.items():
        _code = f"{_symbol} {_whole}"
        _unit = Asset(id=_code, code=_code, name=f"{CURRENT[_whole].name} ({_symbol})", minor_units=_places)
        PARTS[_unit] = Part(CURRENT[_whole], _per_ounce)
        _SPELLINGS[_code.casefold()] = _unit


def unit_named(name: str) -> Asset | None:
    """The sub-unit, or the weight of a metal, that goes by this name. An ounce is the metal itself."""
    if name in _TICKERS:
        return None
    folded = _EXACT_SPELLINGS.get(name) or name.casefold()
    if folded in _SPELLINGS:
        return _SPELLINGS[folded]
    for form in _BY_WEIGHT if len(folded) > 3 or not folded.isascii() else ():
        if parts := re.fullmatch(form, folded):
            symbol, metal = _WEIGHT_OF[parts["weight"]], _METAL_OF[parts["metal"]]
            return _SPELLINGS[f"{symbol} {metal}".casefold()] if symbol in _METRIC else CURRENT[metal]
    return None


def is_weight(word: str) -> bool:
    """Tell whether a word is a weight alone, which needs a metal to be an asset."""
    return word.casefold() in _WEIGHT_OF


def whole_of(asset: Asset) -> Asset:
    """The asset of which this is a unit, or else itself."""
    return PARTS[asset].whole if asset in PARTS else asset
