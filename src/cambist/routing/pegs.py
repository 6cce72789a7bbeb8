"""Routes through a peg, and the blended figures that stand in their place where an earlier release gave them."""

from datetime import date

from cambist.catalog.currencies import known_currency
from cambist.catalog.pegs import peg_on
from cambist.model.assets import Asset
from cambist.model.legs import Leg
from cambist.routing.currencies import between_currencies
from cambist.routing.route import Chain, Choice, Hop, Reverse, Route, StoredOr
from cambist.routing.source_order import SourceOrder

# The name under which the store's second migration set those figures aside. It is a stored format.
_EARLIER_BLEND = "frankfurter before pegs"


def through_pegs(base: Asset, quote: Asset, day: date, order: SourceOrder) -> Route:
    """The route between two currencies. A peg never overrides a source that the question or the settings name."""
    published = between_currencies(base, quote, order)
    (lead, start), (tail, end) = _to_anchor(base, day), _to_anchor(quote, day)
    if not (lead or tail) or not isinstance(published, Choice):
        return published
    if order.currency_binding or (order.is_configured and published.options):
        return published
    pegged = Chain((*lead, between_currencies(start, end, order), *(leg.flipped() for leg in tail)))
    return unless_given_earlier(base, quote, pegged, order)


def unless_given_earlier(base: Asset, quote: Asset, route: Route, order: SourceOrder) -> Route:
    """The route, but for days on which an earlier release gave the pair from the blend: such a figure must not move."""
    blend = next((source for source in order.currency if source.kind == "blend"), None)
    if blend is None:
        return route
    there, back = (Hop(blend, *pair, stored_as=_EARLIER_BLEND) for pair in ((base, quote), (quote, base)))
    # As a choice it can be booked, which is how a refresh replaces the earlier figure.
    option = StoredOr(there, Reverse(StoredOr(back, Reverse(route))))
    return Choice(base, quote, (option,), order.currency_binding)


def _to_anchor(currency: Asset, day: date) -> tuple[tuple[Leg, ...], Asset]:
    if not (peg := peg_on(currency.id, day)):
        return (), currency
    leg = Leg(base=peg.base, quote=peg.quote, rate=peg.rate, inverted=False, source="peg", kind="fixed", as_of=day)
    if peg.base == currency.id:
        return (leg,), known_currency(peg.quote)
    return (leg.flipped(),), known_currency(peg.base)
