"""Chooses the warnings of an answer that has many rates, and is read for its total."""

from collections.abc import Iterable

from cambist.model.assets import Asset
from cambist.model.legs import Notice
from cambist.questions.common.caveats import condensed

_SAID_ONCE = ("closed_day", "not_central_parity")


def for_books(quote: Asset, notices: Iterable[Notice], caveats: Iterable[Notice], each: int = 3) -> list[Notice]:
    """Condense the rates' notices and caveats, and drop those that change nothing for books kept in `quote`."""
    # Caveats come as their rates arrive, and a rerun must give the same answer.
    in_order = [*notices, *sorted(caveats, key=lambda notice: (notice.code, notice.message))]
    kept = [notice for notice in in_order if notice.code != "not_central_parity" or quote.id == "CNY"]
    once = condensed((notice for notice in kept if notice.code in _SAID_ONCE), each=1)
    return [*once, *condensed((notice for notice in kept if notice.code not in _SAID_ONCE), each)]
