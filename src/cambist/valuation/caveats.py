"""Warnings about what a reader might wrongly assume of a rate that is itself right."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from cambist.catalog.changeovers import REDENOMINATED
from cambist.model.assets import Asset
from cambist.model.legs import Leg, Notice, market_legs
from cambist.model.moments import Moment
from cambist.routing.source_order import SourceOrder
from cambist.sources.frankfurter_providers import PROVIDER_PREFIX, provider_facts


def caveats(base: Asset, quote: Asset, moment: Moment, legs: Sequence[Leg], order: SourceOrder) -> Iterator[Notice]:
    """The warnings that these legs earn as the rate of a pair at a moment."""
    kinds = {leg.kind for leg in legs}
    if "blend" in kinds:
        yield Notice("blend", "This uses Frankfurter's blend of central banks' rates, which is no official rate.")
    yield from _provider_digits(legs)
    if ("fixing" in kinds or "blend" in kinds) and not moment.is_day:
        what = "a live or a dealing one" if moment.is_now else "the rate at that time of day"
        # Only whoever asks for two currencies at a time of day expects a rate of that very time.
        is_routine = moment.is_now or base.is_coin or quote.is_coin
        yield Notice("daily_fixing", f"The currency rate is a daily reference rate, not {what}.", is_routine=is_routine)
    if not (base.is_coin or quote.is_coin):
        yield from _yuan(legs, order)
        yield from _cross(legs)
    for code in (base.id, quote.id):
        if legs and (change := REDENOMINATED.get(code)):
            yield Notice(
                "redenominated",
                f"{code} kept its code when {change.units:,} old units became one on {change.day}. "
                "An amount is taken to be in the unit of its own date.",
            )


def caveat_grounds(base: Asset, quote: Asset, moment: Moment, legs: Sequence[Leg]) -> Hashable:
    """Return all that `caveats` looks at, so that a long job can work them out once for each route."""
    grounds: list[Hashable] = [base.id, quote.id, moment.is_now, moment.instant is None]
    for leg in legs:
        grounds += leg.source, leg.kind, leg.base, leg.quote, leg.source.startswith(PROVIDER_PREFIX) and leg.as_of
    return tuple(grounds)


def condensed(notices: Iterable[Notice], each: int = 3) -> list[Notice]:
    """Each warning once. Of a kind that comes more than `each` times, the first stands for the rest."""
    by_code: defaultdict[tuple[str, bool], list[Notice]] = defaultdict(list)
    for notice in dict.fromkeys(notices):
        by_code[notice.code, notice.is_routine].append(notice)
    kept: list[Notice] = []
    for own in by_code.values():
        if len(own) > each:
            own = [replace(own[0], message=f"{own[0].message} Others like it: {len(own) - 1}.")]
        kept += own
    return kept


def _provider_digits(legs: Sequence[Leg]) -> Iterator[Notice]:
    """Warn where a provider's last digits may not be its own.

    Frankfurter rounds a provider's rate unless it is asked in the direction that the provider prints.
    """
    for leg in legs:
        if not leg.source.startswith(PROVIDER_PREFIX):
            continue
        facts, *others = provider_facts(leg.source.removeprefix(PROVIDER_PREFIX))
        if not any(each.is_as_printed(leg.base, leg.quote, leg.as_of) for each in (facts, *others)):
            if facts.direction:
                why = (
                    f"it does not print {leg.base}/{leg.quote}, which an earlier Cambist stored as Frankfurter "
                    "rounded it. `cambist refresh` replaces that figure"
                )
            else:
                why = "the direction in which it prints them is not known, and Frankfurter rounds the other"
            yield Notice("digits_unverified", f"The last digits may not be those of {facts.key.upper()}: {why}.")
            return


def _cross(legs: Sequence[Leg]) -> Iterator[Notice]:
    """Warn that a rate crosses two publishers. It names no pair, so that a file of many currencies says it once."""
    if len(legs) > 1 and len(sources := {leg.source for leg in market_legs(legs)}) > 1:
        whose = " and ".join(sorted(sources))
        yield Notice("unpublished_cross", f"Nobody publishes this rate: it is a cross of the rates of {whose}.")


def _yuan(legs: Sequence[Leg], order: SourceOrder) -> Iterator[Notice]:
    sources = [leg.source for leg in legs if "CNY" in (leg.base, leg.quote)]
    if sources == ["ecb"]:
        what = "a cross of ECB rates" if len(legs) > 1 else "the ECB's reference rate"
    elif sources == ["frankfurter"]:
        what = "a blend of several banks' rates"
    else:
        return
    if order.currency and order.currency[0].name == "cfets":
        yield Notice("not_central_parity", f"This is {what}, not 人民币中间价, as cfets gave none.")
    else:
        yield Notice("not_central_parity", f"This is {what}. For 人民币中间价, pass source=cfets.", is_routine=True)
