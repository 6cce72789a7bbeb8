"""Keeps the rows that do not fit in a tool's result, for a while and for whoever asked."""

import hashlib
from collections.abc import Sequence

from cambist.model.errors import InvalidArgument
from cambist.model.moments import HOUR
from cambist.questions.common.services import Services

PAGE_LINK = "cambist://valuation/{key}/{page}"
_KEEP_SECONDS = HOUR
_PAGES_A_VALUE = 64


async def keep_pages(services: Services, pages: Sequence[str], caller: str | None) -> str:
    """Store pages, and return the first one's link. A rerun with the same rows gets the same link."""
    digest = hashlib.sha256(repr(caller).encode())
    for page in pages:
        digest.update(page.encode(errors="surrogatepass"))
    key = digest.hexdigest()[:20]
    for group, start in enumerate(range(0, len(pages), _PAGES_A_VALUE)):
        own = pages[start : start + _PAGES_A_VALUE]
        await services.store.key_values.put(_name(caller, key, group), own, services.clock().timestamp(), _KEEP_SECONDS)
    return PAGE_LINK.format(key=key, page=1)


async def read_page(services: Services, key: str, page: str, caller: str | None) -> str:
    """Return a stored page, or fail if it has expired or is another caller's."""
    if page.isascii() and page.isdigit() and len(page) < 10:
        group, index = divmod(int(page) - 1, _PAGES_A_VALUE)
        pages: list[str] = (
            await services.store.key_values.get(_name(caller, key, group), services.clock().timestamp()) or []
        )
        if index < len(pages):
            return pages[index]
    raise InvalidArgument(
        "There is no such page. Pages count from 1, and are kept for an hour for whoever asked. Call the tool again."
    )


def _name(caller: str | None, key: str, group: int) -> str:
    return f"pages {(caller, key, group)!r}"
