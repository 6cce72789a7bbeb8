"""A small MCP client. The SDK's own would hide the faults that `cambist call` looks for."""

import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from cambist.cli.call.connection import CallFailed, Connection, Message, encode, excerpt, printable

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"

_LAST_WITH_HANDSHAKE = "2025-11-25"
_STATELESS = "2026-07-28"
_METHOD_NOT_FOUND = -32601
_UNSUPPORTED_VERSION = -32022
_HANDSHAKE_SECONDS = 30.0
_CALL_SECONDS = 60.0


class RpcError(CallFailed):
    """The server answered with a JSON-RPC error."""

    def __init__(self, method: str, error: Any) -> None:
        error = error if isinstance(error, dict) else {"message": error}
        self.code = error.get("code")
        super().__init__(printable(f"The server refused {method} with error {self.code}: {error.get('message')}"))


class Client:
    """Sends requests over a connection, one at a time, and checks the answers."""

    def __init__(self, connection: Connection, timeout: float | None) -> None:
        self._connection = connection
        self._timeout = timeout
        self._ids = itertools.count(1)
        self._envelope: Message = {}

    def handshake(self, revision: str | None) -> None:
        """Agree on a revision. Unless one is named, `initialize` comes first: older servers accept nothing else."""
        identity = {"name": "cambist-call", "version": version("cambist")}
        if revision != _STATELESS:
            offer = {
                "protocolVersion": revision or _LAST_WITH_HANDSHAKE,
                "capabilities": {},
                "clientInfo": identity,
            }
            try:
                self._request("initialize", offer, _HANDSHAKE_SECONDS)
            except RpcError as error:
                if revision or error.code not in (_METHOD_NOT_FOUND, _UNSUPPORTED_VERSION):
                    raise
            else:
                with self._within(_HANDSHAKE_SECONDS, "notifications/initialized") as deadline:
                    self._connection.send({"jsonrpc": "2.0", "method": "notifications/initialized"}, deadline)
                return
        self._envelope = {
            "_meta": {
                VERSION_KEY: _STATELESS,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": identity,
            }
        }
        self._request("server/discover", {}, _HANDSHAKE_SECONDS)

    def list_tools(self) -> list[Message]:
        """Fetch every page of the server's tools."""
        tools: list[Message] = []
        cursors: list[object] = []
        while True:
            page = self._request("tools/list", {"cursor": cursors[-1]} if cursors else {}, _CALL_SECONDS)
            listed = page.get("tools")
            if not isinstance(listed, list) or not all(isinstance(tool, dict) for tool in listed):
                raise CallFailed(f"The answer to tools/list has no list of tools: {excerpt(encode(page))}")
            tools += listed
            if not (cursor := page.get("nextCursor")):
                return tools
            if cursor in cursors:
                raise CallFailed(f"The pages of tools/list never end: the cursor {cursor!r} came twice.")
            cursors.append(cursor)

    def call_tool(self, name: str, arguments: Message) -> Message:
        """Call a tool, and return its result."""
        result = self._request("tools/call", {"name": name, "arguments": arguments}, _CALL_SECONDS)
        if result.get("resultType") == "input_required":
            raise CallFailed(f"{name} asks the user for more input, which this client cannot give. Use a host.")
        return result

    @contextmanager
    def _within(self, usual_wait: float, method: str) -> Iterator[float]:
        wait = self._timeout or usual_wait
        try:
            yield time.monotonic() + wait
        except TimeoutError as advice:
            raise CallFailed(f"The server stayed silent: no answer to {method} in {wait:g} s. {advice}") from None

    def _request(self, method: str, params: Message, usual_wait: float) -> Message:
        request_id = next(self._ids)
        request = {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params | self._envelope}
        with self._within(usual_wait, method) as deadline:
            self._connection.send(request, deadline)
            answer = self._next_answer(deadline)
        if answer.get("error") is not None:  # whatever its id: an unreadable request's error has none
            raise RpcError(method, answer["error"])
        if answer.get("id") != request_id or not isinstance(answer.get("result"), dict):
            raise CallFailed(
                f"The answer to {method} must have the id {request_id} and an object as its result."
                f"\n  It wrote: {excerpt(encode(answer))}"
            )
        result: Message = answer["result"]
        return result

    def _next_answer(self, deadline: float) -> Message:
        while "method" in (message := self._connection.receive(deadline)):
            if "id" in message:
                unknown = {"error": {"code": _METHOD_NOT_FOUND, "message": "Method not found"}}
                reply = {"result": {}} if message["method"] == "ping" else unknown
                self._connection.send({"jsonrpc": "2.0", "id": message["id"], **reply}, deadline)
        return message
