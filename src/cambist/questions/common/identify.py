"""Which asset a name means, asking the directories where the catalog cannot tell."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from cambist.model.assets import Asset
from cambist.model.errors import CambistError, SourceUnavailable, quoted
from cambist.model.observations import Listing
from cambist.parse.assets import Resolved, clean_name, resolve_asset, suggestion, unknown_asset
from cambist.parse.listings import described, is_called, leader
from cambist.pricing.race import Option, Winner, in_turn
from cambist.pricing.results import Miss, NoAnswer, attempt, fallback_notices, in_words
from cambist.questions.common.services import Services
from cambist.sources.contract import Directory
from cambist.sources.failures import NotPublished


async def identify(
    services: Services,
    text: str,
    argument: str,
    day: date,
    source: str | None,
    deadline: float,
    *,
    is_past: bool = False,
) -> Resolved:
    """The asset that `text` names on `day`. `argument` is what an error calls it."""
    name = clean_name(text, argument)
    if resolved := resolve_asset(name, day, prefer_coin=argument == "symbol"):
        if resolved.asset.is_coin and resolved.asset.code == resolved.asset.id:
            return Resolved(await with_name(services, resolved.asset, source))
        return resolved
    directories = services.source_orders.lookups(source)
    try:
        found = await search(services, directories, name, lambda x: is_called(x, name), deadline)
    except NoAnswer as failure:
        raise not_found(services, name, failure) from None
    chosen, skipped = leader(name, found.value), fallback_notices(found.passed, directories[found.index].label)
    if skipped and is_past:
        # Each directory has its own ids, which lead to other sources, and so to another figure for the same day.
        raise SourceUnavailable(
            f"{quoted(name)} could not be looked up as usual: {in_words(found.passed)}. "
            f"Try again, or pass {chosen.asset.id} for {chosen.asset.name}."
        )
    return Resolved(chosen.asset, (*skipped, *chosen.notices))


async def search(
    services: Services, directories: Sequence[Directory], name: str, wanted: Callable[[Listing], bool], deadline: float
) -> Winner[list[Listing]]:
    """The listings of the first directory that has a wanted one."""

    async def ask(directory: Directory) -> list[Listing]:
        listings = await attempt(directory, services.directories.search(directory, name), deadline)
        if not any(map(wanted, listings)):
            raise NoAnswer([Miss(directory.label, NotPublished("lists no such coin"))])
        return listings

    return await in_turn([Option(directory.label, partial(ask, directory)) for directory in directories])


async def with_name(services: Services, coin: Asset, source: str | None = None) -> Asset:
    """The coin with its name, if a directory gives that within a moment. Its id is enough to price it."""
    deadline = services.deadline(0.5)
    for directory in services.source_orders.lookups(source):
        if directory.can_describe(coin):
            try:
                return described(
                    coin, await attempt(directory, services.directories.describe(directory, coin), deadline)
                )
            except NoAnswer:
                continue
    return coin


def not_found(services: Services, name: str, failure: NoAnswer) -> CambistError:
    """The error for a name that no directory found: unknown, or not looked up."""
    if services.settings.offline:
        return unknown_asset(name, "CAMBIST_OFFLINE keeps other coins from being looked up")
    if not failure.misses:
        return unknown_asset(name, "CAMBIST_SOURCES has no source that looks other coins up")
    # Only the first directory's silence counts on its own: CoinMarketCap finds coins by ticker alone.
    if not failure.misses[0].failed:
        answered = [miss.source for miss in failure.misses if not miss.failed]
        return unknown_asset(name, f"no such coin is listed by {' or '.join(answered)}")
    return SourceUnavailable(
        f"{quoted(name)} is not a known currency or major coin, and could not be looked up: {failure}. "
        f"{suggestion(name)}"
    )
