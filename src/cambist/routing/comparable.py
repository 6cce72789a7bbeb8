"""The sources that can each give their own figure for a pair."""

from dataclasses import replace
from datetime import date

from cambist.model.assets import Asset
from cambist.routing.coins import coin_to_usd
from cambist.routing.currencies import currency_options
from cambist.routing.fixed import to_traded
from cambist.routing.route import sources_of
from cambist.routing.source_order import SourceOrder


def comparable_sources(base: Asset, quote: Asset, day: date, order: SourceOrder) -> dict[str, SourceOrder]:
    """For each source that has the pair, an order that uses it alone.

    With a coin in the pair, only the coin sources compete.
    """
    pair = [to_traded(asset, day)[1] for asset in (base, quote)]
    if pair[0] == pair[1]:
        return {}
    if coins := [asset for asset in pair if asset.is_coin]:
        alone = {
            name: replace(order, coin=tuple(s for s in order.coin if s.name == name), coin_binding=name)
            for name in dict.fromkeys(source.name for source in order.coin)
        }
        return {name: own for name, own in alone.items() if coin_to_usd(coins[0], day, own).options}
    groups = [sources_of(option) for option in currency_options(pair[0], pair[1], order.currency)]
    # Two sources make a row only where neither could alone.
    able_alone = {name for group in groups if len(group) == 1 for name in group}
    return {
        "+".join(group): replace(
            order, currency=tuple(s for s in order.currency if s.name in group), currency_binding=",".join(group)
        )
        for group in groups
        if len(group) == 1 or able_alone.isdisjoint(group)
    }
