"""Installs Cambist and the servers that it is measured against, each in an environment of its own."""

import shutil
import subprocess
import sys
import venv
from datetime import date, timedelta
from importlib.metadata import version
from pathlib import Path

from standin import ecb_rate

_ROOT = Path(__file__).parents[1]
_FOLDER = _ROOT / "build" / f"peers-{sys.version_info.major}.{sys.version_info.minor}"

# `add` is as tutorials write it. The SDK runs such a function on a thread, which `add_async` is spared.
# At the SDK's default level it would log every request, and be easier to beat.
EMPTY_SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("empty", log_level="WARNING")

@server.tool()
def add(a: int, b: int) -> int:
    return a + b

@server.tool()
async def add_async(a: int, b: int) -> int:
    return a + b
"""

TYPESCRIPT_SERVER = """
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const server = new McpServer({ name: "empty", version: "1" });
const inputSchema = z.object({ a: z.number(), b: z.number() });
server.registerTool("add", { inputSchema }, async ({ a, b }) => ({ content: [{ type: "text", text: `${a + b}` }] }));
await server.connect(new StdioServerTransport());
"""


def cambist() -> str:
    """Install the checkout as it is now, and give its command."""
    scripts = _installed("cambist", str(_ROOT))
    _pip(scripts, str(_ROOT))
    return str(scripts / "cambist")


def empty_server() -> list[str]:
    """Install the SDK alone, and give the command of its emptiest server."""
    return [str(_installed("empty", f"mcp=={version('mcp')}") / "python"), "-c", EMPTY_SERVER + "server.run()"]


def typescript_server() -> list[str] | None:
    """Install the TypeScript SDK and give the command of a server with one tool, or None without Node."""
    if not (npm := shutil.which("npm")):
        print("The TypeScript server is left out: it needs Node.", file=sys.stderr)
        return None
    folder = _FOLDER / "typescript"
    packages = ["@modelcontextprotocol/server@2.3", "zod@4"]
    subprocess.run([npm, "install", "--silent", "--no-package-lock", "--prefix", folder, *packages], check=True)
    (folder / "server.mjs").write_text(TYPESCRIPT_SERVER)
    return ["node", str(folder / "server.mjs")]


def frankfurtermcp() -> list[str] | None:
    """Install frankfurtermcp and give its command, or None if it does not run on this Python."""
    if sys.version_info[:2] not in ((3, 12), (3, 13)):
        print("frankfurtermcp is left out: it needs Python 3.12 or 3.13.", file=sys.stderr)
        return None
    return [str(_installed("frankfurtermcp", "frankfurtermcp==0.5.0") / "frankfurtermcp")]


def _installed(name: str, requirement: str) -> Path:
    scripts, marker = _FOLDER / name / "bin", _FOLDER / name / Path(requirement).name
    if not marker.exists():
        venv.create(scripts.parent, with_pip=True, clear=True, symlinks=True)
        _pip(scripts, requirement)
        marker.touch()
    return scripts


def _pip(scripts: Path, requirement: str) -> None:
    subprocess.run([scripts / "python", "-m", "pip", "install", "-qq", requirement], check=True)


def frankfurter_v1(request):
    """A stand-in's handler for `/v1/DATE`, with the ECB's real rates."""
    day, base, quote = date.fromisoformat(request.path[-10:]), request.query["base"], request.query["symbols"]
    while not ecb_rate(base, day):
        day -= timedelta(days=1)
    rate = round(ecb_rate(quote, day) / ecb_rate(base, day), 5)
    return {"amount": 1, "base": base, "date": str(day), "rates": {quote: rate}}
