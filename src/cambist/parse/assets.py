"""Turns a code, a name or an id into an asset, as far as the catalog alone can tell."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date

from cambist.catalog import coins, names
from cambist.catalog.chains import chain_name
from cambist.catalog.currencies import CURRENT, currency
from cambist.model.assets import Asset
from cambist.model.errors import AmbiguousAsset, InvalidArgument, UnknownAsset, quoted
from cambist.model.legs import Notice

_LONGEST = 200
_BARE_ADDRESS = re.compile(r"0x[0-9a-f]{40}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Resolved:
    """An asset, with any warnings about how its name was understood."""

    asset: Asset
    notices: tuple[Notice, ...] = ()


def clean_name(text: str, argument: str) -> str:
    """Normalise an asset's name, or refuse one that is empty, too long or unprintable."""
    name = " ".join(unicodedata.normalize("NFKC", str(text)[: _LONGEST + 1]).split())
    if not name or len(str(text)) > _LONGEST or not name.isprintable():
        raise InvalidArgument(f"{argument} {quoted(name)} is not a name. Pass a code such as USD or BTC.")
    return name


def resolve_asset(name: str, day: date, *, prefer_coin: bool = False) -> Resolved | None:
    """Return the asset that a name meant on a day. None means that only a coin directory can tell."""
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
    if money:
        message = f"{code} is taken as the currency {money.name}. For a coin with this ticker, see find_asset."
        return Resolved(money, (Notice("shared_code", message),) * prefer_coin)
    return _by_name(name)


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
    if found:
        return Resolved(found[0])
    if _BARE_ADDRESS.fullmatch(name):
        raise AmbiguousAsset(f"One address can be another token on each chain. Pass it as ethereum:{name}.")
    if pair := re.fullmatch(r"(\w+) ?[-/] ?(\w+)", name.upper()):
        _refuse_pair(name, pair[1], pair[2])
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
    if scheme == "cmc" and re.fullmatch(r"[1-9][0-9]{0,9}", rest):
        return coin_with_id(f"cmc:{rest}")
    if scheme in ("coin", "coingecko", "cmc"):
        raise InvalidArgument(f"{quoted(name)} is not an id. Write it like coin:bitcoin or cmc:1.")
    if re.fullmatch(r"[a-z][a-z0-9_-]*", scheme) and re.fullmatch(r"\w[\w:.-]{19,}", rest, re.ASCII):
        # Hexadecimal addresses have no letter case; Solana's and Tron's do.
        return coin_with_id(f"{chain_name(scheme)}:{rest.lower() if _BARE_ADDRESS.fullmatch(rest) else rest}")
    return None


def coin_with_id(coin_id: str) -> Asset:
    """Return the coin of an id. Outside the table, the id is its code and name until a directory gives them."""
    cmc_id = int(coin_id[4:]) if coin_id.startswith("cmc:") else None
    return coins.table_coin(coin_id) or Asset(id=coin_id, code=coin_id, name=coin_id, cmc_id=cmc_id)


def unknown_asset(name: str, why: str) -> UnknownAsset:
    """Make the error for a name that nobody knows. One that is a pair, such as BTCUSD, raises its own."""
    for cut in range(2, len(name) - 2):
        _refuse_pair(name, name[:cut].upper(), name[cut:].upper())
    return UnknownAsset(f"{quoted(name)} is not a known currency or major coin, and {why}. {suggestion(name)}")


def suggestion(name: str) -> str:
    """Write the advice for a name that may be misspelt."""
    close = " or ".join(f"{asset.code} ({asset.name})" for asset in names.resembling(name))
    return f"Did you mean {close}?" if close else "Check the spelling, or pass coin:<CoinGecko id>."


def _refuse_pair(name: str, base: str, quote: str) -> None:
    if all(code in coins.BY_CODE or code in CURRENT for code in (base, quote)):
        raise UnknownAsset(f"{quoted(name)} is a pair, not an asset. Pass {base}, with {quote} as quote.")
