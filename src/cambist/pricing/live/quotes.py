"""Judging a live quote, and its stored form."""

from dataclasses import asdict
from datetime import datetime
from typing import Any, TypeVar

from cambist.model.formatting import format_time, to_json
from cambist.model.legs import Leg
from cambist.model.moments import DAY
from cambist.model.observations import Quote, SoundQuote
from cambist.pricing.results import LiveLeg
from cambist.pricing.stored_names import live_name
from cambist.routing.route import Hop
from cambist.sources.failures import NotPublished, SourceFailure
from cambist.sources.replies import optional_number
from cambist.store.key_values import Memo

Q = TypeVar("Q", bound=Quote)

_KEEP_LAST = 30 * DAY
_NUMBERS = ("price", "change_24h_pct", "volume_24h", "market_cap", "high_24h", "low_24h")


def checked_quote(quote: Quote, now: datetime, max_age: int) -> SoundQuote:
    """The quote with a time, unless it comes from a dead market."""
    if quote.price is None or quote.price <= 0:
        raise SourceFailure("sent no usable price (zero, negative or none)")
    if quote.flaw:
        raise NotPublished(quote.flaw)
    # Our own clock may be behind by a zone's offset, but not by more.
    if quote.time and not 0 < quote.time.timestamp() <= now.timestamp() + DAY:
        raise SourceFailure(f"sent a price dated {quote.time.date()}, which cannot be true")
    if quote.time and (now - quote.time).total_seconds() > max_age:
        raise SourceFailure(outdated(quote.time))
    fields: dict[str, Any] = {**asdict(quote), "time": (quote.time or now).replace(microsecond=0)}
    return SoundQuote(**fields)


def outdated(time: datetime) -> str:
    """The reason for passing over a quote of this time."""
    return f"sent an outdated price, from {format_time(time)}"


def live_leg(hop: Hop, quote: SoundQuote) -> LiveLeg:
    """A market's quote as a leg."""
    base, source = hop.base.code, hop.source.name
    leg = Leg(
        base=base, quote=hop.quote.code, rate=quote.price, inverted=False, source=source, kind="live", as_of=quote.time
    )
    return LiveLeg(leg, quote, hop)


def quote_entry(live: LiveLeg, fetched: datetime) -> Memo:
    """A quote in its stored form."""
    content = {"quote": to_json(live.quote), "fetched": fetched.timestamp()}
    return Memo(live_name(live.hop), content, live.hop.source.retention or _KEEP_LAST)


def restored_quote(fields: dict[str, Any], shape: type[Q]) -> Q:
    """A quote from its stored fields."""
    return shape(
        time=datetime.fromisoformat(fields["time"]) if "time" in fields else None,
        volume_in_coins=fields["volume_in_coins"],
        flaw=fields.get("flaw"),
        **{name: optional_number(fields.get(name)) for name in _NUMBERS},
    )
