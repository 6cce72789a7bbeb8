"""Checks every HTTP request, and then routes it."""

from collections.abc import Callable

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response
from starlette.routing import Match, Router
from starlette.types import Message, Receive, Scope, Send

from cambist.transport import sdk
from cambist.transport.callers import token_owner
from cambist.transport.http.access_log import log_event
from cambist.transport.http.admission import Admission, Ticket
from cambist.transport.http.auth import METADATA_PATH, Authenticator
from cambist.transport.http.batches import checked_batch, serve_batch
from cambist.transport.http.bodies import HEADERS, LONG_TEXT, MESSAGE, NO_OPERATION, without_long_arguments
from cambist.transport.http.errors import HttpError
from cambist.transport.http.limits import RateLimit, parse_body, read_body
from cambist.transport.http.metrics import CONTENT_TYPE, Metrics
from cambist.transport.http.origins import check_host, check_origin, with_cors
from cambist.transport.http.settings import HttpSettings
from cambist.transport.http.sse import SseEndpoint
from cambist.transport.http.streamable import StreamableEndpoint


class Guard:
    """The ASGI layer that checks host, origin, token, rate and size before the MCP endpoint sees a request."""

    def __init__(
        self,
        settings: HttpSettings,
        authenticator: Authenticator,
        admission: Admission,
        endpoint: SseEndpoint | StreamableEndpoint,
        own_routes: Router,
        metrics: Metrics,
        readiness: Callable[[], Response],
    ) -> None:
        self._settings = settings
        self._authenticator = authenticator
        self._admission = admission
        self._endpoint = endpoint
        self._own_routes = own_routes
        self._metrics = metrics
        self._probes = {"/healthz": lambda: JSONResponse({"status": "ok"}), "/readyz": readiness}
        self._rate = RateLimit(settings.rate_limit)
        # Inside the CORS layer, so that a page can read why it was refused.
        self._with_cors = with_cors(self._route, settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if probe := self._probes.get(scope["path"]):  # an orchestrator has no token, and sends any Host
            await probe()(scope, receive, send)
            return
        headers = scope[HEADERS] = _headers(scope)
        try:
            check_host(headers.get("host", ""), self._settings)
            if "origin" in headers:
                check_origin(headers["origin"], self._settings)
        except HttpError as error:
            await self._refuse(error, scope, receive, send)
        else:
            await self._with_cors(scope, receive, send)

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"]
        try:
            if path in self._endpoint.paths:
                await self._serve(scope, receive, send)
            elif path == "/metrics":
                await self._authenticate(scope)
                await Response(self._metrics.text(), media_type=CONTENT_TYPE)(scope, receive, send)
            elif path.startswith(METADATA_PATH) and self._authenticator.metadata:
                await JSONResponse(self._authenticator.metadata)(scope, receive, send)
            elif any(route.matches(scope)[0] is not Match.NONE for route in self._own_routes.routes):
                await self._own_routes(scope, receive, send)
            else:
                raise HttpError(404, "path", f"invalid_argument: Nothing is here. MCP is at {self._settings.path}.")
        except HttpError as error:
            await self._refuse(error, scope, receive, send)
        except ClientDisconnect:
            pass

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        user = await self._authenticate(scope)
        caller = token_owner(user.access_token) if user else _address(scope)
        self._rate.take(caller)
        with self._admission.request(caller, scope) as ticket, sdk.signed_in(user):
            await self._pass_on(ticket, scope, receive, send)

    async def _pass_on(self, ticket: Ticket, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":
            await self._endpoint.serve(scope, b"", receive, send)
            return
        body = await read_body(receive, scope[HEADERS].get("content-length", ""), self._settings.max_body, ticket)
        value = await parse_body(body, ticket)
        is_large = ticket.size > LONG_TEXT
        try:
            if isinstance(value, dict):
                body = without_long_arguments(value, body) if is_large else body
                # In a copy of the scope, since an idle connection keeps its last one.
                await self._endpoint.serve({**scope, MESSAGE: value}, body, receive, send)
            else:
                batch = checked_batch(value, scope, self._settings.transport)
                self._rate.take(ticket.caller, len(batch) - 1)
                await serve_batch(self._endpoint.serve, batch, scope, receive, send)
        finally:
            if is_large and self._endpoint.is_in_session(scope):
                await self._endpoint.serve(scope, NO_OPERATION, receive, _discard)

    async def _authenticate(self, scope: Scope) -> AuthenticatedUser | None:
        if not self._settings.has_auth:
            return None
        token = await self._authenticator.authenticate(scope[HEADERS].get("authorization", ""))
        user = scope["user"] = AuthenticatedUser(token)
        return user

    async def _refuse(self, error: HttpError, scope: Scope, receive: Receive, send: Send) -> None:
        self._metrics.refusals.labels(error.reason).inc()
        caller = token_owner(scope["user"].access_token) if "user" in scope else None
        log_event(
            "refused", reason=error.reason, status=error.response.status_code, caller=caller, client=_address(scope)
        )
        await error.response(scope, receive, send)


async def _discard(_: Message) -> None:
    pass


def _headers(scope: Scope) -> dict[str, str]:
    """Read the headers into a dict. One that is sent twice is joined, so that it fails its check."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def _address(scope: Scope) -> str:
    return str(client[0]) if (client := scope.get("client")) else "unknown"
