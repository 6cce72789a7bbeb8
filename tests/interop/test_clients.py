"""Each official client lists Cambist's tools and calls one."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

pytestmark = pytest.mark.heavy

HERE = Path(__file__).parent
SERVE = [sys.executable, "-m", "cambist", "serve"]
QUESTION = {"base": "USD", "quote": "CNY", "on": "2024-03-05"}
ANSWER = "1 USD = 7.19918886533 CNY @ 2024-03-05"
ERAS = [("legacy", "2025-11-25"), ("auto", "2026-07-28")]


@pytest.fixture
def node(node_program, tmp_path):
    """Runs a script, and parses what it prints."""

    def run(*words):
        environment = os.environ | {"HOME": str(tmp_path)}  # where the Inspector keeps its state
        done = subprocess.run([node_program, *words], capture_output=True, env=environment, timeout=120)
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(done.stdout)

    return run


@pytest.mark.parametrize(("mode", "revision"), ERAS)
def test_the_python_client(mode, revision):
    async def converse():
        server = StdioServerParameters(command=SERVE[0], args=SERVE[1:], env=dict(os.environ))
        async with Client(server, mode=mode) as client:
            assert client.protocol_version == revision
            assert "fx_rate" in [tool.name for tool in (await client.list_tools()).tools]
            return await client.call_tool("fx_rate", QUESTION)

    assert asyncio.run(converse()).content[0].text == ANSWER


@pytest.mark.parametrize(("mode", "revision"), ERAS)
def test_the_typescript_client(node, mode, revision):
    seen = node(HERE / "client.mjs", mode, *SERVE)
    assert seen["revision"] == revision
    assert "fx_rate" in [tool["name"] for tool in seen["tools"]]
    assert seen["result"]["content"][0]["text"] == ANSWER


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector(node, tmp_path, era):
    config = tmp_path / "servers.json"
    environment = {name: value for name, value in os.environ.items() if name.startswith(("CAMBIST_", "PYTHON"))}
    entry = {"command": SERVE[0], "args": SERVE[1:], "env": environment}
    config.write_text(json.dumps({"mcpServers": {"cambist": entry}}))
    package = HERE / "node_modules" / "@modelcontextprotocol" / "inspector"
    program = package / json.loads((package / "package.json").read_bytes())["bin"]["mcp-inspector"]
    inspect = [program, "--cli", "--config", config, "--server", "cambist", "--protocol-era", era, "--method"]

    assert "fx_rate" in [tool["name"] for tool in node(*inspect, "tools/list", "--strict")["tools"]]
    pairs = [f"{name}={value}" for name, value in QUESTION.items()]
    result = node(*inspect, "tools/call", "--tool-name", "fx_rate", "--tool-arg", *pairs)
    assert result["content"][0]["text"] == ANSWER
