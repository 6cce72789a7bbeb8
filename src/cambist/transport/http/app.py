"""Assembles the ASGI application of one process."""

import asyncio
import copy
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

from sse_starlette.sse import AppStatus
from starlette.responses import JSONResponse, Response
from starlette.routing import Router
from starlette.types import Message, Receive, Scope, Send

from cambist.transport import sdk
from cambist.transport.http.admission import Admission
from cambist.transport.http.auth import Authenticator
from cambist.transport.http.guard import Guard
from cambist.transport.http.metrics import Metrics
from cambist.transport.http.recorder import CallRecorder
from cambist.transport.http.settings import HttpSettings
from cambist.transport.http.sse import SseEndpoint
from cambist.transport.http.streamable import StreamableEndpoint
from cambist.transport.service import Service

logger = logging.getLogger(__name__)

_REFRESH_SECONDS = 1


class App:
    """The ASGI application, which also reports readiness and ends its streams when the server stops."""

    def __init__(
        self, service: Service, settings: HttpSettings, authenticator: Authenticator, shared: Path | None
    ) -> None:
        self._service = service
        self._metrics = Metrics(shared)
        if service.health:
            self._metrics.registry.register(service.health)
        self._recorder = CallRecorder(service.protocol, service.has_tool, self._metrics)
        self._protocol = copy.copy(service.protocol)
        admission = Admission()
        sdk.add_middleware(self._protocol, admission)
        sdk.add_middleware(self._protocol, self._recorder)
        self._endpoint = (SseEndpoint if settings.transport == "sse" else StreamableEndpoint)(
            self._protocol, settings.max_body
        )
        self._guard = Guard(
            settings, authenticator, admission, self._endpoint, Router(service.routes), self._metrics, self._readiness
        )
        self._working: Mapping[str, bool] = {}
        self._open_posts = 0
        self.is_stopping = False

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run the server's lifespan, the endpoint and the background tasks for the length of the block."""
        # By default sse-starlette cuts every event stream at the signal to stop, and answers travel on those.
        AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]
        AppStatus.should_exit = False
        async with self._service.protocol.lifespan(self._service.protocol) as state:
            # The SDK would enter the lifespan for each manager and each SSE client, and close what all of them share.
            self._protocol.lifespan = lambda _: nullcontext(state)
            async with self._endpoint.running(), asyncio.TaskGroup() as background:
                tasks = [background.create_task(self._check_health()), background.create_task(self._share_metrics())]
                yield
                for task in tasks:
                    task.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_post = scope["method"] == "POST"
        unfinished = False

        async def send_tracked(event: Message) -> None:
            nonlocal unfinished
            unfinished = event.get("more_body", event["type"] == "http.response.start")
            if self.is_stopping and event["type"] == "http.response.start":
                others = [header for header in event.get("headers", ()) if header[0].lower() != b"connection"]
                event["headers"] = [*others, (b"connection", b"close")]
            await send(event)

        self._open_posts += int(is_post)
        try:
            await self._guard(scope, receive, send_tracked)
        finally:
            self._open_posts -= int(is_post)
        if unfinished and self.is_stopping:  # a stream that was ended, which must not look like a lost connection
            await send({"type": "http.response.body"})

    async def end_streams(self) -> None:
        """End the event streams, after the calls whose answers they may still carry."""
        while self._open_posts or self._recorder.open:
            self._service.end_streams()
            await asyncio.sleep(0.05)
        await asyncio.sleep(0.05)  # for the last answer to be written
        AppStatus.should_exit = True

    def _readiness(self) -> Response:
        """Answer `/readyz`. A fault leaves it at 200: replicas share their faults, and would all be withdrawn."""
        if self.is_stopping:
            return JSONResponse({"status": "stopping"}, 503)
        return JSONResponse({"status": "ok" if all(self._working.values()) else "degraded", **self._working})

    async def _check_health(self) -> None:
        while self._service.health:
            try:
                self._working = await self._service.health.check()
            except Exception:
                logger.exception("The readiness check failed")
            await asyncio.sleep(_REFRESH_SECONDS)

    async def _share_metrics(self) -> None:
        while True:
            try:
                self._metrics.share()
            except OSError as error:
                logger.warning("This worker's metrics cannot be shared: %s", error)
            await asyncio.sleep(_REFRESH_SECONDS)
