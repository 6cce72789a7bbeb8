"""The fuzz target for sources' replies: the stand-in's own, damaged, through the real parsers and the store."""

import asyncio
import json
import os
import tempfile
from datetime import timedelta
from functools import cache
from random import Random

from faults.mutations import damaged, reshaped
from sources.test_contract import COIN_SOURCES, DAY, KEYS
from standin import NOW, SOURCES, StandIn
from standin.replies import encode
from standin.world import TOKEN
from sums import codes

from cambist import Cambist, CambistError

_PAIRS = {"ecb": "EUR CNY", "cbc": "USD TWD", "binance": "BTC USDT"}
_WORDS = ["null", "[]", "{}", "e999", "-", "&#0;", "<Cube time='9999-12-31'/>", "<Cube currency='A/B' rate='1'/>"]


def _questions():
    for source in (*SOURCES, "frankfurter:nbp"):
        pair = _PAIRS.get(source, "BTC USD" if source in COIN_SOURCES else "USD CNY").split()
        for on in (None, str(DAY), f"{NOW:%F} 10:00"):
            yield source, "rate" if on else "price", pair, {"on": on}
        yield source, "history", pair, {"period": "9d"}
    for source in ("coingecko", "coinmarketcap"):
        yield from ((source, "price", [name], {}) for name in ("ZORP", TOKEN, "cmc:900002", "coin:zorp"))
        yield from ((source, "top", [3], {}), (source, "find", ["twin"], {}))
        yield from ((source, "top", [3], {"order": "losers"}), (source, "price", ["BTC"], {"details": True}))
    for source in ("coinbase", "kraken", "binance"):
        yield source, "history", _PAIRS.get(source, "BTC USD").split(), {"period": "9d", "candles": True}


_QUESTIONS = list(_questions())


@cache
def _web():
    # Loading the system's certificates would take half of each case, and loopback needs none.
    os.environ |= {"SSL_CERT_FILE": "", "SSL_CERT_DIR": os.environ["CAMBIST_HOME"]}
    web = StandIn().__enter__()
    web.now = NOW
    return web


def _spoiler(source, seed):
    def handler(request):
        random = Random(f"{seed} {request.path}")
        reply = SOURCES[source](request)
        status, body = reply if isinstance(reply, tuple) else (200, reply)
        if source == "cbc" and isinstance(body, list):
            body = body[-20:]  # or the damage would seldom be near the day
        if isinstance(body, bytes) or random.random() < 0.15:
            return status, damaged(random, body if isinstance(body, bytes) else encode(body).encode(), words=_WORDS)
        for _ in range(random.choice([0, 1, 1, 1, 2, 4])):
            body = reshaped(random, body)
        return status, body

    return handler


def _check(answer, options):
    json.dumps([answer.to_dict(), str(answer)], ensure_ascii=False).encode()
    assert "store_unavailable" not in codes(answer)
    for leg in getattr(answer, "legs", ()):
        assert leg.rate > 0
        # A live quote may be dated up to a day ahead, as it is our own clock that may be behind.
        latest = (leg.kind != "live" and options.get("on")) or str(NOW + timedelta(days=1))
        assert str(leg.as_of)[:10] <= latest[:10], "it is of a later day"


async def _ask(settings, method, arguments, options):
    async with Cambist(settings, clock=_web().clock) as cambist:
        for _ in ("from the source", "from the store"):
            try:
                _check(await getattr(cambist, method)(*arguments, **options), options)
            except CambistError as error:
                if "MemoryError" in error.message:  # which a parser's caller takes for a bad reply
                    raise


def replies(random):
    (source, *question), seed = random.choice(_QUESTIONS), random.getrandbits(32)
    yield source, question, seed
    web, name = _web(), source.partition(":")[0]
    web.handlers = SOURCES | {name: _spoiler(name, seed)}
    web.requests.clear()
    with tempfile.TemporaryDirectory(dir=os.environ["CAMBIST_HOME"]) as home:
        settings = web.env | KEYS | {"CAMBIST_HOME": home, "CAMBIST_SOURCES": source, "CAMBIST_TIMEOUT": "40"}
        asyncio.run(_ask(settings, *question))
