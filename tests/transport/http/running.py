"""A spawned service, and a bare-handed client for it."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx2
from loopback import eventually
from prometheus_client.parser import text_string_to_metric_families
from transport.peer import PATIENCE, STATELESS, notification, request, text_of, tool_call

CAMBIST = ("-m", "cambist", "serve", "--transport", "http", "--port", "0")
SAMPLE = (str(Path(__file__).with_name("sample_service.py")),)
ALICE, BOB = "alice-0123456789abcdef", "bob-0123456789abcdefgh"
# The ECB published 1.0849 USD and 7.8104 CNY for a euro that day.
QUESTION = {"amount": "1250", "base": "USD", "quote": "CNY", "on": "2024-03-05"}
ANSWER = "1250 USD = 8998.99 CNY @ 2024-03-05"
ACCEPT = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def stateless(message, **meta):
    """The body and headers of `message` in 2026-07-28."""
    params = message.get("params", {})
    headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": message["method"]}
    if name := params.get("name") or params.get("uri"):
        headers["Mcp-Name"] = name
    return {"json": message | {"params": params | {"_meta": STATELESS | meta}}, "headers": headers}


def events(lines):
    return (json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data: {"))


def messages_of(response):
    is_stream = response.headers["content-type"].startswith("text/event-stream")
    return list(events(response.text.splitlines())) if is_stream else [response.json()]


class Caller:
    def __init__(self, url, token=None):
        self.url = url
        limits = httpx2.Limits(max_connections=None)
        self.http = httpx2.Client(
            base_url=url.rpartition("/")[0],
            headers=ACCEPT | bearer(token),
            timeout=PATIENCE,
            limits=limits,
            trust_env=False,
            verify=False,  # there is no TLS here, and certificates are slow to load
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()

    def post(self, message, headers=None):
        sent = stateless(message)
        return self.http.post(self.url, json=sent["json"], headers=sent["headers"] | (headers or {}))

    def convert(self, headers=None):
        return self.post(tool_call("convert", **QUESTION), headers)

    def ask(self, message, headers=None):
        return messages_of(self.post(message, headers).raise_for_status())[-1]

    def result(self, tool, /, **arguments):
        return self.ask(tool_call(tool, **arguments))["result"]

    def call(self, tool, /, **arguments):
        return text_of(self.ask(tool_call(tool, **arguments)))

    def open_session(self, revision="2025-11-25", **capabilities):
        """The headers for its requests."""
        offer = {"protocolVersion": revision, "capabilities": capabilities, "clientInfo": {"name": "t", "version": "1"}}
        opened = self.http.post(self.url, json=request("initialize", offer)).raise_for_status()
        assert messages_of(opened)[0]["result"]["protocolVersion"] == revision
        session = {"Mcp-Session-Id": opened.headers["mcp-session-id"], "MCP-Protocol-Version": revision}
        assert self.in_session(session, notification("notifications/initialized")).status_code == 202
        return session

    def in_session(self, session, message):
        return self.http.post(self.url, json=message, headers=session)

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        families = text_string_to_metric_families(self.http.get("/metrics").raise_for_status().text)
        samples = (sample for family in families for sample in family.samples)
        return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


class Running(Caller):
    """It starts when it is made and is ready once entered, so that several can start together."""

    def __init__(self, *words, token=None, **settings):
        self._token = token
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        environment = os.environ | {"CAMBIST_DRAIN": "0"} | settings
        self.process = subprocess.Popen(
            [sys.executable, *(words or CAMBIST)], stderr=self._log, env=environment, start_new_session=True
        )

    def __enter__(self):
        try:
            super().__init__(self.await_log("listening")["url"].replace("0.0.0.0", "127.0.0.1"), self._token)
        except BaseException:
            self._end()
            raise
        return self

    def __exit__(self, *_):
        super().__exit__()
        self._end()

    @property
    def stderr(self):
        return Path(self._log.name).read_text()

    def logged(self, message):
        """Every whole line must be JSON."""
        lines = map(json.loads, self.stderr.split("\n")[:-1])
        return [line for line in lines if line["message"].startswith(message)]

    def await_log(self, message, count=1):
        def seen():
            has_ended = self.process.poll() is not None
            assert self.stderr.startswith("{") or not has_ended, self.stderr
            lines = self.logged(message)
            assert len(lines) >= count or not has_ended, self.stderr
            return len(lines) >= count and lines[count - 1]

        return eventually(seen)

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def _end(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self._log.close()
