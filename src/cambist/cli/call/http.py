"""Talks to a server at a URL."""

import base64
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import httpx2

from cambist.cli.call.client import VERSION_KEY
from cambist.cli.call.connection import CallFailed, Message, Trace, encode, excerpt, is_message
from cambist.transport import jsontext


class HttpConnection:
    """A `Connection` over Streamable HTTP."""

    stderr = ""

    def __init__(self, url: str, headers: dict[str, str], trace: Trace) -> None:
        self.faults: list[str] = []
        self._url = url
        self._trace = trace
        usual = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
        self._http = httpx2.Client(headers=usual, follow_redirects=True)
        self._http.headers.update(headers)
        self._responses = ExitStack()
        self._bodies: Iterator[bytes] = iter(())
        self._status = ""

    def send(self, message: Message, deadline: float) -> None:
        body = encode(message)
        self._trace("-->", body)
        with self._explained():
            wait = max(deadline - time.monotonic(), 0.001)
            post = self._http.stream("POST", self._url, content=body, headers=_routing(message), timeout=wait)
            response = self._responses.enter_context(post)
        if session := response.headers.get("Mcp-Session-Id"):
            self._http.headers["Mcp-Session-Id"] = session
        if "method" in message and "id" in message:
            self._status = f"HTTP {response.status_code} {response.reason_phrase}"
            self._bodies = _bodies(response)

    def receive(self, deadline: float) -> Message:
        if time.monotonic() >= deadline:
            raise TimeoutError("Allow it longer with --timeout.")
        with self._explained():
            body = next(self._bodies, None)
        if body is None:
            raise CallFailed(f"The server ended its reply ({self._status}) before it answered.")
        self._trace("<--", body)
        message = None
        with suppress(ValueError):
            message = jsontext.parse(body)
        if not isinstance(message, dict) or not is_message(message):
            raise CallFailed(
                f"The server replied {self._status}, but not in JSON-RPC. Check that the URL is a Streamable "
                f"HTTP endpoint, often /mcp, and whether it needs a --header.\n  It wrote: {excerpt(body)}"
            )
        result = message.get("result")
        if isinstance(result, dict) and isinstance(agreed := result.get("protocolVersion"), str):
            self._http.headers["MCP-Protocol-Version"] = agreed
        return message

    def close(self) -> None:
        self._responses.close()
        if "Mcp-Session-Id" in self._http.headers:
            with suppress(httpx2.HTTPError):  # only a courtesy
                self._http.delete(self._url, timeout=2)
        self._http.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except httpx2.ReadTimeout:
            raise TimeoutError("Allow it longer with --timeout.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise CallFailed(f"The connection failed: {error}. Check the URL, and that the server is up.") from None


def _bodies(response: httpx2.Response) -> Iterator[bytes]:
    if response.headers.get("Content-Type", "").startswith("text/event-stream"):
        yield from (event.data.encode() for event in httpx2.EventSource(response) if event.data)
    else:
        yield response.read()


def _routing(message: Message) -> dict[str, str]:
    """The headers in which a request without a handshake repeats parts of its body."""
    params = message.get("params", {})
    if VERSION_KEY not in params.get("_meta", {}):
        return {}
    headers = {"MCP-Protocol-Version": params["_meta"][VERSION_KEY], "Mcp-Method": message["method"]}
    if name := params.get("name"):
        plain = name.isascii() and name.isprintable()
        headers["Mcp-Name"] = name if plain else f"=?base64?{base64.b64encode(name.encode()).decode()}?="
    return headers
