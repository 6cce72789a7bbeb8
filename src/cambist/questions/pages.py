"""Rows that do not fit in a tool's result, kept for a while for whoever asked."""

import hashlib
from collections.abc import Sequence

from cambist.model.errors import InvalidArgument
from cambist.model.moments import HOUR
from cambist.questions.common.services import Services

PAGE_LINK = "cambist://valuation/{key}/{page}"
_KEEP = HOUR
_PAGES_A_MEMO = 64


async def keep_pages(services: Services, pages: Sequence[str], caller: str | None) -> str:
    """Returns the first page's link. The same rows get the same link, so that a rerun gives the same result."""
    digest = hashlib.sha256(repr(caller).encode())
    for page in pages:
        digest.update(page.encode(errors="surrogatepass"))
    key = digest.hexdigest()[:20]
    for shelf, start in enumerate(range(0, len(pages), _PAGES_A_MEMO)):
        own = pages[start : start + _PAGES_A_MEMO]
        await services.store.key_values.put(_name(caller, key, shelf), own, services.clock().timestamp(), _KEEP)
    return PAGE_LINK.format(key=key, page=1)


async def read_page(services: Services, key: str, page: str, caller: str | None) -> str:
    if page.isascii() and page.isdigit() and len(page) < 10:
        shelf, place = divmod(int(page) - 1, _PAGES_A_MEMO)
        pages: list[str] = (
            await services.store.key_values.get(_name(caller, key, shelf), services.clock().timestamp()) or []
        )
        if place < len(pages):
            return pages[place]
    raise InvalidArgument(
        "There is no such page. Pages count from 1, and are kept for an hour for whoever asked. Call the tool again."
    )


def _name(caller: str | None, key: str, shelf: int) -> str:
    return f"pages {(caller, key, shelf)!r}"
