"""A server whose tools let a test hold calls open, and misbehave in the usual ways."""

import asyncio
import atexit
import subprocess
import sys
import threading
import tracemalloc
import warnings
from collections import Counter, defaultdict
from contextlib import asynccontextmanager
from typing import Annotated

from mcp.server.mcpserver import Context
from pydantic import BaseModel

from cambist.model.errors import NoRate
from cambist.transport.server import ToolServer, run

gates = defaultdict(threading.Event)
levels = Counter()


def log(text):
    sys.stderr.write(f"{text}\n")


@asynccontextmanager
async def lifespan(_):
    try:
        yield
    finally:
        await asyncio.sleep(0.01)
        log("cleaned up")


mcp = ToolServer("sample", lifespan=lifespan)


@mcp.tool()
def add(a: Annotated[int, "第一个数"], b: Annotated[int, "第二个数"]) -> str:
    return str(a + b)


@mcp.tool()
async def echo(text: str, quote: str = "USD", on: str | None = None, times: int = 1) -> str:
    return text * times if (quote, on) == ("USD", None) else f"{text} {quote} {on}"


@mcp.tool()
async def nap(seconds: float) -> str:
    log(f"napping {seconds}")
    try:
        await asyncio.sleep(seconds)
    except asyncio.CancelledError:
        log(f"woken from {seconds}")
        raise
    return "rested"


@mcp.tool()
def block(gate: str) -> str:
    log(f"blocked at {gate}")
    gates[gate].wait()
    return gate


@mcp.tool()
def release(gate: str) -> str:
    gates[gate].set()
    return "released"


@mcp.tool()
def noisy() -> str:
    print("from print")
    atexit.register(print, "from atexit")
    subprocess.run([sys.executable, "-c", "import sys; print('from a child', sys.stdin.read())"], check=True)
    return "done"


@mcp.tool()
async def fail(expected: bool) -> str:
    raise NoRate("Nobody published one. Try another day.") if expected else RuntimeError("a secret")


@mcp.tool()
async def peak_memory() -> str:
    """The peak since the first call."""
    tracemalloc.start()
    return str(tracemalloc.get_traced_memory()[1])


@mcp.tool()
async def half_a_surrogate() -> str:
    return "\udc80"


class Name(BaseModel):
    name: str


@mcp.tool()
async def greet(ctx: Context) -> str:
    return f"Hello, {(await ctx.elicit('Who?', Name)).data.name}"


@mcp.tool()
async def chatter(ctx: Context) -> str:
    await ctx.report_progress(1, 2)
    with warnings.catch_warnings(action="ignore"):
        await ctx.debug("detail")
        await ctx.error("trouble")
    return "done"


@mcp.tool()
async def raise_level(tank: str) -> str:
    levels[tank] += 1
    return "raised"


@mcp.resource("tank://{tank}")
async def level(tank: str) -> str:
    return str(levels[tank])


mcp.watch("tank://{tank}", level, every=0.02)

if __name__ == "__main__":
    print("before run")
    run(mcp)
