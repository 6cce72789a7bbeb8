"""Measures how long a user waits while sources hang, with the default settings."""

import asyncio
import tempfile
import time

from standin import StandIn

from cambist import Cambist, SourceUnavailable


def measure() -> list[tuple[str, float, str]]:
    """Give each figure's label, value and target."""
    return [
        ("A live price while the first source hangs, worst of 5, s", _worst("coinbase", 5), "under 2"),
        ("The error while all sources hang, worst of 2, s", _worst("*", 2), "under 10"),
    ]


def _worst(hanging: str, rounds: int) -> float:
    return round(max(asyncio.run(_wait(hanging)) for _ in range(rounds)), 2)


async def _wait(hanging: str) -> float:
    with StandIn() as web, tempfile.TemporaryDirectory() as home:
        web.fail(hanging, "hang")
        async with Cambist(web.env | {"CAMBIST_HOME": home}) as cambist:
            started = time.perf_counter()
            try:
                await cambist.price("BTC")
            except SourceUnavailable:
                if hanging != "*":
                    raise
            return time.perf_counter() - started
