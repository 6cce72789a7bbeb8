import json
import re
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from transport.peer import SAMPLE

from cambist.cli.call import call

HERE = Path(__file__).parent
FX_RATE = ["fx_rate", "base=USD", "quote=CNY", "on=2024-03-05"]


def run(*words, env=None):
    return CliRunner().invoke(call, words, env=env, catch_exceptions=False)


def spawning(script, *words):
    return "--server", shlex.join([sys.executable, str(script), *words])


def faulty(mistake):
    return spawning(HERE / "faulty_server.py", mistake)


@pytest.fixture(scope="module")
def url():
    with subprocess.Popen([sys.executable, HERE / "http_server.py"], stdout=subprocess.PIPE) as server:
        yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        server.kill()


@pytest.mark.heavy
def test_the_default_server_is_ours_and_gets_the_environment(tmp_path):
    result = run(*FX_RATE, env={"CAMBIST_OFFLINE": "1", "CAMBIST_HOME": str(tmp_path)})
    assert result.exit_code == 0, result.stderr
    assert result.stdout.splitlines()[0] == "1 USD = 7.19918886533 CNY @ 2024-03-05"


def test_without_a_tool_it_lists_every_page_of_them():
    result = run(*faulty("none"))
    assert result.exit_code == 0
    assert result.stdout.startswith("mirror [amount=<string>] [count=<integer>]")
    assert result.stdout.endswith("\n    镜子\n")


def test_values_are_typed_by_the_schema_and_not_by_their_looks():
    words = ["amount=0.10", "count=3", "ratio=0.5", "flag=true", 'tags=["a"]', "other=1=1", "unlisted=2"]
    sent = {
        "amount": "0.10",
        "count": 3,
        "ratio": 0.5,
        "flag": True,
        "tags": ["a"],
        "other": "1=1",
        "unlisted": "2",
    }
    assert json.loads(run(*faulty("none"), "mirror", *words).stdout) == sent


@pytest.mark.heavy
def test_trace_shows_both_directions_in_the_other_framing_and_json_the_structure():
    environment = {"PYTHONUNBUFFERED": None}
    words = ["--framing", "content-length", "--trace", "--json", "add", "a=7", "b=13"]
    result = run(*spawning(SAMPLE), *words, env=environment)
    assert (result.exit_code, json.loads(result.stdout)) == (0, {"result": "20"})
    assert re.search(r"\d ms --> Content-Length: \d+\\r\\n\\r\\n.*tools/call", result.stderr)
    assert re.search(r'\d ms <-- \(Content-Length frame\) .*"20"', result.stderr)


def test_a_server_without_the_handshake_is_spoken_to_statelessly():
    result = run(*faulty("no-handshake"), "--trace", "mirror")
    assert result.exit_code == 0
    assert re.search(r"tools/call.*2026-07-28", result.stderr)


@pytest.mark.parametrize(
    ("mistake", "diagnosis"),
    [
        ("junk", r"wrote junk to stdout.*\n  It wrote: Server started!\\n"),
        ("late-junk", r"wrote junk to stdout.*\n  It wrote: Goodbye"),
        ("characters", r"miscounted a length. Content-Length says 61, but the body has 65 bytes.*\n.*你好"),
        ("too-long", r"miscounted a length. Content-Length says 68, but the body has 65 bytes"),
        ("framed", r"answered a line with a Content-Length frame"),
        ("pretty", r"spread a message over several lines"),
        ("wrong-id", r"must have the id 1"),
        ("dies", r"(?s)exited with code 1 before it answered.*no API key"),
    ],
)
def test_a_servers_mistake_is_named_with_its_bytes_and_its_stderr(mistake, diagnosis):
    result = run(*faulty(mistake))
    assert result.exit_code == 1
    assert re.search(diagnosis, result.stderr), result.stderr
    assert "The server's stderr ends:\n  warming up" in result.stderr


@pytest.mark.heavy
def test_a_silent_server_is_given_up_on():
    result = run(*faulty("silent"), "--timeout", "0.5")
    assert result.exit_code == 1
    assert "stayed silent: no answer to initialize in 0.5 s" in result.stderr
    assert "--framing content-length" in result.stderr
    assert "warming up" in result.stderr


def test_a_command_that_does_not_exist_fails_plainly(tmp_path):
    result = run("--server", shlex.quote(str(tmp_path / "absent")))
    assert result.exit_code == 1
    assert "Could not start" in result.stderr


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["mirror", "count"], "is not NAME=VALUE"),
        (["count=1"], "Name the tool"),
        (["mirror", "count=1", "count=2"], "given twice"),
        (["mirror", "reading=fee=Fee", "reading=date_order=dmy"], 'Join the values: reading="fee=Fee; date_order=dmy"'),
        (["mirror", "count=1.5"], "count must be a whole number"),
        (["mirror", "ratio=1e999"], "ratio must be a number"),
        (["--header", "A: b"], "is for a URL"),
        (["--server", "'open"], "No closing quotation"),
    ],
)
def test_wrong_usage_exits_2(words, advice):
    result = run(*words) if "--server" in words else run(*faulty("none"), *words)
    assert result.exit_code == 2
    assert advice in result.stderr


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
def test_a_url_is_called_in_either_era(url, revision):
    result = run("--server", f"{url}/mcp", "--revision", revision, "greet", "name=世界")
    assert (result.exit_code, result.stdout) == (0, "Hello, 世界\n")


@pytest.mark.heavy
def test_the_servers_log_is_shown_after_a_crash_but_not_after_a_tools_own_error():
    assert "RuntimeError: a secret" in run(*spawning(SAMPLE), "fail", "expected=false").stderr
    refused = run(*FX_RATE[:3], "on=2999-01-01").stderr
    assert (refused.partition(":")[0], len(refused.splitlines())) == ("future_date", 1)


def test_a_tools_error_goes_to_stderr_and_exits_1(url):
    result = run("--server", f"{url}/mcp", "--json", "greet", "who=me")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith("invalid_argument: There is no argument 'who'")


def test_a_wrong_path_shows_the_status_and_the_body(url):
    result = run("--server", f"{url}/elsewhere")
    assert result.exit_code == 1
    assert re.search(r"HTTP 404.*\n  It wrote: Not Found", result.stderr)


def test_a_port_where_nothing_listens_fails_plainly():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = run("--server", f"http://127.0.0.1:{unused.getsockname()[1]}/mcp")
    assert result.exit_code == 1
    assert "The connection failed" in result.stderr
