"""The examples and the protocol pages do what they say."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from transport.peer import Peer, framed, line, request, text_of, tool_call

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def output_of(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.heavy
@pytest.mark.parametrize("wrap", [line, framed])
def test_the_example_server_adds_and_describes_in_both_framings(wrap):
    with Peer(ROOT / "examples" / "add_server.py") as peer:
        peer.ask(request("initialize", {}), wrap)
        (tool,) = peer.ask(request("tools/list"), wrap)["result"]["tools"]
        described = [field["description"] for field in tool["inputSchema"]["properties"].values()]
        assert described == ["第一个数", "第二个数"]
        assert text_of(peer.ask(tool_call("add", a=7, b=13), wrap)) == "20"
        assert peer.finish() == []


@pytest.mark.heavy
def test_the_example_client_prints_the_rate():
    assert "1 USD = 7.19918886533 CNY @ 2024-03-05\n" in output_of(sys.executable, ROOT / "examples" / "client.py")


@pytest.mark.heavy
def test_the_servers_on_the_own_tools_page_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adder, watcher = re.findall(r"```python\n(.*?)```", page("own-tools.md"), re.DOTALL)
    Path("server.py").write_text(adder)
    assert output_of(*shlex.split(re.search(r"`(cambist call .*?)`", page("own-tools.md"))[1])) == "20\n"

    Path("server.py").write_text(watcher)
    with Peer("server.py") as peer:
        assert peer.shake_hands()["capabilities"]["resources"]["subscribe"]
        Path("today.txt").write_text("Buy tea")
        read = peer.ask(request("resources/read", {"uri": "notes://today"}))
        assert read["result"]["contents"][0]["text"] == "Buy tea"


@pytest.mark.heavy
def test_the_installed_command_starts_from_a_folder_that_shadows_its_modules(tmp_path, monkeypatch):
    entry = json.loads(output_of("cambist", "install", "cursor", "--print"))["mcpServers"]["cambist"]
    (tmp_path / "click.py").write_text("raise SystemExit('shadowed')")
    monkeypatch.chdir(tmp_path)
    assert "fx_rate" in output_of("cambist", "call", "--server", shlex.join([entry["command"], *entry["args"]]))
