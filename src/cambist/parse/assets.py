"""Turns a code, a name or an id into an asset, as far as the catalog alone can tell."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date

from cambist.catalog import coins, names, units
from cambist.catalog.chains import chain_name
from cambist.catalog.coins import coin_with_id
from cambist.catalog.currencies import CURRENT, currency
from cambist.catalog.shared_codes import EXCHANGE_FIAT, is_likelier_a_coin, is_out_of_use, is_shared
from cambist.model.assets import UNLISTED, Asset, unlisted_coin
from cambist.model.errors import AmbiguousAsset, InvalidArgument, UnknownAsset, quoted
from cambist.model.legs import Notice

_LONGEST = 200
_PARTS_OF_ANY_MONEY = frozenset({"cent", "cents", "分", "角", "毛"})
_DIRECTION_MARKS = dict.fromkeys((0x200E, 0x200F))
_BARE_ADDRESS = re.compile(r"0x[0-9a-f]{40}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Resolved:
    """An asset, with any warnings about how its name was understood."""

    asset: Asset
    notices: tuple[Notice, ...] = ()


def clean_name(text: str, argument: str) -> str:
    """Normalise an asset's name, or refuse one that is empty, too long or unprintable."""
    name = " ".join(unicodedata.normalize("NFKC", str(text)[: _LONGEST + 1]).translate(_DIRECTION_MARKS).split())
    if not name or len(str(text)) > _LONGEST or not name.isprintable():
        raise InvalidArgument(f"{argument} {quoted(name)} is not a name. Pass a code such as USD or BTC.")
    return name


def resolve_asset(name: str, day: date, *, prefer_coin: bool = False) -> Resolved | None:
    """Return the asset that a name meant on a day. None means that only a coin directory can tell."""
    if unit := units.unit_named(name):
        return Resolved(unit, _unit_notices(name, unit))
    if ":" in name and (by_id := _by_id(name)):
        return Resolved(by_id)
    code = name.upper()
    coin = coins.BY_CODE.get(code)
    # A withdrawn currency never shadows a major coin.
    money = CURRENT.get(code) if coin else currency(code)
    if coin and money:
        chosen, other, use = (coin, money, f"currency:{code}") if prefer_coin else (money, coin, coin.id)
        message = f"{code} is taken as {chosen.name}. For {other.name}, pass {use}."
        return Resolved(chosen, (Notice("shared_code", message),))
    if coin:
        return _coin_on(coin, code, day)
    if not money:
        return _by_name(name)
    if prefer_coin and is_likelier_a_coin(code, day):
        return None
    if (prefer_coin and code not in EXCHANGE_FIAT) or is_shared(code, day) or is_out_of_use(code, day):
        return taken_as_currency(money)
    return Resolved(money, _unit_notices(name, money))


def taken_as_currency(money: Asset) -> Resolved:
    """Return a currency, with the warning that its code may have meant a coin."""
    message = f"{money.code} is taken as the currency {money.name}. For a coin with this ticker, see find_asset."
    return Resolved(money, (Notice("shared_code", message), *_unit_notices(money.code, money)))


def _unit_notices(name: str, asset: Asset) -> tuple[Notice, ...]:
    """Say how much of a metal is meant, and what was made of a unit that is written like a ticker."""
    whole = units.whole_of(asset)
    if whole.id in units.METALS:
        message = f"1 {whole.code} is a troy ounce of {whole.name.lower()}, which is {units.GRAMS_PER_TROY_OUNCE} g."
        return (Notice("troy_ounce", f'{message} A gram is "g {whole.code}".'),)
    if asset.is_coin and asset != whole and name.isupper():
        message = f"{name} is taken as a unit of {whole.code}. For a coin with this ticker, see find_asset."
        return (Notice("similar_coin", message),)
    return ()


def _coin_on(coin: Asset, code: str, day: date) -> Resolved:
    if code == "LUNA" and day < coins.NEW_LUNA_DAY:
        message = f"Before {coins.NEW_LUNA_DAY}, LUNA was the coin now called LUNC, so that is priced."
        return Resolved(coins.BY_CODE["LUNC"], (Notice("renamed", message),))
    if code != coin.code:
        return Resolved(coin, (Notice("renamed", f"{code} is now called {coin.code}. It is the same coin."),))
    if code in coins.LOOKALIKES:
        return Resolved(coin, (Notice("similar_coin", coins.LOOKALIKES[code]),))
    return Resolved(coin)


def _by_name(name: str) -> Resolved | None:
    found = names.named(name)
    if len(found) > 1:
        candidates = ", ".join(f"{asset.code} ({asset.name})" for asset in found)
        raise AmbiguousAsset(f"{quoted(name)} can be {candidates}, or another. Pass the code.")
    if found and name.upper() in coins.LOOKALIKES:
        return Resolved(found[0], (Notice("similar_coin", coins.LOOKALIKES[name.upper()]),))
    if found:
        return Resolved(found[0], _unit_notices(name, found[0]))
    if units.is_weight(name) and not name.isupper():
        raise UnknownAsset(f'{quoted(name)} is a weight, not an asset. Name the metal too, as in "{name} XAU".')
    if name in _PARTS_OF_ANY_MONEY:
        advice = "Pass the amount in a whole one: 75 cents as 0.75 USD, or 5毛 as 0.5 CNY."
        raise UnknownAsset(f"{quoted(name)} is a part of many currencies. {advice}")
    if _BARE_ADDRESS.fullmatch(name):
        raise AmbiguousAsset(f"One address can be another token on each chain. Pass it as ethereum:{name}.")
    return None


def _by_id(name: str) -> Asset | None:
    scheme, _, rest = (part.strip() for part in name.partition(":"))
    scheme = scheme.lower()
    if scheme == "currency":
        if money := currency(rest.upper()):
            return money
        raise UnknownAsset(f"{quoted(rest)} is not a currency's code. Use ISO 4217, or see find_asset.")
    if scheme in ("coin", "coingecko") and re.fullmatch(r"\w[\w.-]*", rest):
        return coin_with_id(f"coin:{rest.lower()}")
    if f"{scheme}:" == UNLISTED and rest:
        return unlisted_coin(rest)
    if scheme == "cmc" and re.fullmatch(r"[1-9][0-9]{0,9}", rest):
        return coin_with_id(f"cmc:{rest}")
    if scheme in ("coin", "coingecko", "cmc"):
        raise InvalidArgument(f"{quoted(name)} is not an id. Write it like coin:bitcoin or cmc:1.")
    if re.fullmatch(r"[a-z][a-z0-9_-]*", scheme) and re.fullmatch(r"\w[\w:.-]{19,}", rest, re.ASCII):
        # Hexadecimal addresses have no letter case; Solana's and Tron's do.
        return coin_with_id(f"{chain_name(scheme)}:{rest.lower() if _BARE_ADDRESS.fullmatch(rest) else rest}")
    return None


def unknown_asset(name: str, why: str) -> UnknownAsset:
    """Make the error for a name that nobody knows."""
    return UnknownAsset(f"{quoted(name)} is not a known currency or major coin, and {why}. {suggestion(name)}")


def suggestion(name: str) -> str:
    """Write the advice for a name that may be misspelt."""
    close = " or ".join(f"{asset.code} ({asset.name})" for asset in names.resembling(name))
    return f"Did you mean {close}?" if close else "Check the spelling, or pass coin:<CoinGecko id>."
