"""Every request enters here: it is checked, and then routed."""

from collections.abc import Callable

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response
from starlette.routing import Match, Router
from starlette.types import Receive, Scope, Send

from cambist.transport import sdk
from cambist.transport.callers import bearer_of
from cambist.transport.http.batches import checked_batch, serve_batch
from cambist.transport.http.bearers import METADATA_PATH, Bearers
from cambist.transport.http.bodies import HEADERS, MESSAGE
from cambist.transport.http.journal import note
from cambist.transport.http.limits import RateLimit, parse_body, read_body
from cambist.transport.http.metrics import CONTENT_TYPE, Metrics
from cambist.transport.http.options import Options
from cambist.transport.http.origins import check_host, check_origin, with_cors
from cambist.transport.http.refusals import Refusal
from cambist.transport.http.sse import Sse
from cambist.transport.http.streamable import Streamable


class Door:
    def __init__(
        self,
        options: Options,
        bearers: Bearers,
        endpoint: Sse | Streamable,
        own_routes: Router,
        metrics: Metrics,
        readiness: Callable[[], Response],
    ) -> None:
        self._options = options
        self._bearers = bearers
        self._endpoint = endpoint
        self._own_routes = own_routes
        self._metrics = metrics
        self._probes = {"/healthz": lambda: JSONResponse({"status": "ok"}), "/readyz": readiness}
        self._rate = RateLimit(options.rate_limit)
        # Inside the CORS layer, so that a page can read why it was refused.
        self._with_cors = with_cors(self._enter, options)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if probe := self._probes.get(scope["path"]):  # an orchestrator has no token, and uses any name
            await probe()(scope, receive, send)
            return
        headers = scope[HEADERS] = _headers(scope)
        try:
            check_host(headers.get("host", ""), self._options)
            if "origin" in headers:
                check_origin(headers["origin"], self._options)
        except Refusal as refusal:
            await self._refuse(refusal, scope, receive, send)
        else:
            await self._with_cors(scope, receive, send)

    async def _enter(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"]
        try:
            if path in self._endpoint.paths:
                await self._serve(scope, receive, send)
            elif path == "/metrics":
                await self._admit(scope)
                await Response(self._metrics.text(), media_type=CONTENT_TYPE)(scope, receive, send)
            elif path.startswith(METADATA_PATH) and self._bearers.metadata:
                await JSONResponse(self._bearers.metadata)(scope, receive, send)
            elif any(route.matches(scope)[0] is not Match.NONE for route in self._own_routes.routes):
                await self._own_routes(scope, receive, send)
            else:
                raise Refusal(404, "path", f"invalid_argument: Nothing is here. MCP is at {self._options.path}.")
        except Refusal as refusal:
            await self._refuse(refusal, scope, receive, send)
        except ClientDisconnect:
            pass

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        user = await self._admit(scope)
        caller = bearer_of(user.access_token) if user else _address(scope)
        self._rate.take(caller)
        body, batch = b"", None
        if scope["method"] == "POST":
            body = await read_body(receive, scope[HEADERS].get("content-length", ""), self._options.max_body)
            value = await parse_body(body)
            if isinstance(value, dict):
                scope[MESSAGE] = value
            else:
                batch = checked_batch(value, scope, self._options.transport)
                self._rate.take(caller, len(batch) - 1)
        with sdk.signed_in(user):
            if batch:
                await serve_batch(self._endpoint.serve, batch, scope, receive, send)
            else:
                await self._endpoint.serve(scope, body, receive, send)

    async def _admit(self, scope: Scope) -> AuthenticatedUser | None:
        if not self._options.has_auth:
            return None
        user = scope["user"] = AuthenticatedUser(await self._bearers.admit(scope[HEADERS].get("authorization", "")))
        return user

    async def _refuse(self, refusal: Refusal, scope: Scope, receive: Receive, send: Send) -> None:
        self._metrics.refusals.labels(refusal.reason).inc()
        caller = bearer_of(scope["user"].access_token) if "user" in scope else None
        note(
            "refused", reason=refusal.reason, status=refusal.response.status_code, caller=caller, client=_address(scope)
        )
        await refusal.response(scope, receive, send)


def _headers(scope: Scope) -> dict[str, str]:
    """A header that is sent twice is joined, and then passes no check."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def _address(scope: Scope) -> str:
    return str(client[0]) if (client := scope.get("client")) else "unknown"
