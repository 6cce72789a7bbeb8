"""Installs a bundle as a host would, and calls its tools: `python packaging/check.py BUNDLE NPM_PREFIX`.

NPM_PREFIX is where npm installed `@anthropic-ai/mcpb`. uv must be on the PATH, and downloads the dependencies.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

# The package's own code fills in the manifest's variables.
_LAUNCH_CONFIG = """
import { readFileSync } from "node:fs";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
const [extensionPath, settings] = process.argv.slice(1);
const manifest = JSON.parse(readFileSync(`${extensionPath}/manifest.json`, "utf8"));
const options = { manifest, extensionPath, userConfig: JSON.parse(settings), systemDirs: {}, pathSeparator: "/" };
console.log(JSON.stringify(await getMcpConfigForManifest(options)));
"""
_STATEMENT = "Date,Amount,Currency\n2024-03-05,100,EUR\n"
_IN_DOLLARS = "108.49"  # at the ECB's 1.0849 of that day


def check(bundle: Path, npm_prefix: Path, scratch: Path) -> None:
    """Validate and unpack the bundle, then run it with no settings and with some."""
    mcpb, installed = npm_prefix / "node_modules/.bin/mcpb", scratch / "Claude Extensions" / "cambist"
    subprocess.run([mcpb, "unpack", bundle, installed], check=True)
    subprocess.run([mcpb, "validate", installed / "manifest.json"], check=True)
    statements = [scratch / name / "bank.csv" for name in ("Smith, Jones & Co", "對帳單", "Private")]
    for statement in statements:
        statement.parent.mkdir()
        statement.write_text(_STATEMENT)

    def call(settings: dict[str, Any], calls: list[tuple[str, dict[str, str]]]) -> list[str]:
        script = ["node", "--input-type=module", "--eval", _LAUNCH_CONFIG, installed, json.dumps(settings)]
        config = json.loads(subprocess.check_output(script, cwd=npm_prefix))
        inherited = {name: text for name, text in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
        env = inherited | {"CAMBIST_HOME": str(scratch / "home"), "CAMBIST_OFFLINE": "1"} | config["env"]
        server = StdioServerParameters(command=config["command"], args=config["args"], env=env, cwd=scratch)
        return asyncio.run(_answers(server, calls))

    convert = ("convert", {"amount": "100", "base": "EUR", "quote": "USD", "on": "2024-03-05"})
    valuations = [("value_file", {"path": str(statement), "quote": "USD"}) for statement in statements]
    _expect(call({}, [convert, valuations[2]]), [_IN_DOLLARS, _IN_DOLLARS])
    chosen = {"folders": [str(statement.parent) for statement in statements[:2]], "tz": "Asia/Taipei"}
    _expect(call(chosen, valuations), [_IN_DOLLARS, _IN_DOLLARS, "not_allowed"])


async def _answers(server: StdioServerParameters, calls: list[tuple[str, dict[str, str]]]) -> list[str]:
    async with asyncio.timeout(600), stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        return [(await session.call_tool(name, arguments)).content[0].text for name, arguments in calls]


def _expect(answers: list[str], wanted: list[str]) -> None:
    for answer, part in zip(answers, wanted, strict=True):
        if part not in answer:
            sys.exit(f"The bundle should have answered with {part}, but said: {answer}")
        print(answer.splitlines()[0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        check(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), Path(folder))
