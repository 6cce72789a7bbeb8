"""Rates that hold by law or by definition."""

from datetime import date
from decimal import Decimal

from cambist.catalog.changeovers import introduction, replacement
from cambist.catalog.coins import BY_CODE, FIRST_COIN_DAY, LOTS, NEW_LUNA_DAY
from cambist.catalog.currencies import known_currency, withdrawn_on
from cambist.catalog.pegs import peg_on
from cambist.catalog.units import PARTS
from cambist.model.arguments import argument
from cambist.model.assets import Asset
from cambist.model.errors import NoRate
from cambist.model.legs import Leg

_NEW_LUNA = BY_CODE["LUNA"]


def to_traded(asset: Asset, day: date) -> tuple[tuple[Leg, ...], Asset]:
    """The legs from an asset to the one that markets quote in its place, and that one."""
    if part := PARTS.get(asset):
        onward, traded = to_traded(part.whole, day)
        return (_defined(part.whole, asset, part.per_whole, day).flipped(), *onward), traded
    if asset.is_coin:
        if day < FIRST_COIN_DAY:
            raise NoRate(f"No coin existed before {FIRST_COIN_DAY}. Ask for a later day.")
        if asset == _NEW_LUNA and day < NEW_LUNA_DAY:
            # Binance's candles under this ticker go on back into the old coin's.
            raise NoRate(f"LUNA ({asset.id}) began on {NEW_LUNA_DAY}. For earlier days, ask for LUNC.")
        return ((lot_leg(asset, day),), LOTS[asset][0]) if asset in LOTS else ((), asset)
    if change := replacement(asset.code, day):
        leg = Leg(
            base=change.new, quote=change.old, rate=change.rate, inverted=False, source="law", kind="fixed", as_of=day
        )
        return (leg.flipped(),), known_currency(change.new)
    _check_existence(asset, day)
    return (), asset


def exists_on(asset: Asset, day: date) -> bool:
    """Tell whether an asset had begun by a day, and had not been withdrawn without a legal rate."""
    try:
        to_traded(asset, day)
    except NoRate:
        return False
    return True


def era(asset: Asset, day: date) -> object:
    """A value that changes on the days when the asset's route does, as at a changeover, and never comes back."""
    try:
        return [leg.rate for leg in to_traded(asset, day)[0]], peg_on(asset.id, day)
    except NoRate as error:
        return error.message


def lot_leg(lot: Asset, day: date) -> Leg:
    """The leg from a lot, such as 1000SATS, to its coin."""
    coin, count = LOTS[lot]
    return _defined(lot, coin, Decimal(count), day)


def _defined(base: Asset, quote: Asset, rate: Decimal, day: date) -> Leg:
    return Leg(
        base=base.code, quote=quote.code, rate=rate, inverted=False, source="definition", kind="fixed", as_of=day
    )


def _check_existence(currency: Asset, day: date) -> None:
    """Feeds go on quoting dead codes, sometimes in the successor's unit."""
    code = currency.code
    if (first := introduction(code)) and day < first.day:
        instead = "a national currency, such as DEM" if code == "EUR" else first.old
        raise NoRate(f"{code} began on {first.day}. For earlier days, ask for {instead}.")
    if (last := withdrawn_on(code)) and day > last:
        raise NoRate(
            f"{code} ({currency.name}) was withdrawn on {last}. "
            f"Ask for an earlier day or for its successor, which {argument('assets')} can give a file's rows. "
            "For a coin with this ticker, see find_asset."
        )
