"""The resources, and the subscription to a rate."""

import json
from datetime import UTC, datetime
from typing import Any

from cambist.api import Cambist
from cambist.catalog import coins
from cambist.catalog.changeovers import REPLACED
from cambist.catalog.currencies import CURRENT, known_currency
from cambist.parse.assets import clean_name, resolve_asset
from cambist.transport.server import ToolServer

_RATE = "cambist://rate/{base}/{quote}"
_JSON = "application/json"


def add_resources(server: ToolServer, cambist: Cambist, keyless: Cambist, poll: float) -> None:
    """Register the resources. Rates come from `keyless`, and are polled every `poll` seconds for subscribers."""

    @server.resource("cambist://sources", title="Sources", mime_type=_JSON)
    async def sources() -> str:
        """Each data source's coverage, key status, health and credit."""
        return _json((await cambist.sources()).to_dict())

    @server.resource("cambist://currencies", title="Currencies", mime_type=_JSON)
    async def currencies() -> str:
        """The currencies with their minor units, those replaced at a legal rate, and the major coins."""
        return _json(
            {
                "currencies": [
                    {"code": code, "name": money.name, "minor_units": money.minor_units}
                    for code, money in sorted(CURRENT.items())
                ],
                "replaced": [{"code": code, "name": known_currency(code).name} for code in sorted(REPLACED)],
                "coins": [{"code": coin.code, "name": coin.name, "id": coin.id} for coin in coins.BY_ID.values()],
            }
        )

    @server.resource(_RATE, title="Latest rate", mime_type=_JSON)
    async def rate(base: str, quote: str) -> str:
        """The latest rate of a pair, from sources that need no key. Subscribe to hear when it changes."""
        return _json((await keyless.rate(base, quote)).to_dict())

    async def figure(base: str, quote: str) -> object:
        return (await keyless.rate(base, quote)).rate

    async def check(base: str, quote: str) -> None:
        """A pair that the catalog knows is watched even in an outage. Any other must have a rate now."""
        if not (_is_in_catalog(base) and _is_in_catalog(quote)):
            await keyless.rate(base, quote)

    server.watch(_RATE, figure, every=poll, check=check)


def _is_in_catalog(name: str) -> bool:
    resolved = resolve_asset(clean_name(name, "The asset"), datetime.now(UTC).date())
    return resolved is not None and (not resolved.asset.is_coin or resolved.asset.id in coins.BY_ID)


def _json(content: dict[str, Any]) -> str:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"))
