"""An HTTP server with /healthz, /metrics, tokens, metrics, statuses and draining."""

import asyncio
import math
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import Any

import prometheus_client
import uvicorn
from google.protobuf import json_format
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from corex.errors import CorexError, InputError, NotFoundError, StoppedError
from corex_services.shell import logs
from corex_services.shell.health import Health
from corex_services.shell.metrics import observed
from corex_services.shell.statuses import STATUSES, failure
from corex_services.shell.tokens import Tokens

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


class Guard:
    """ASGI middleware. Without an `app`, it serves /healthz and /metrics alone."""

    def __init__(
        self, app: ASGIApp | None, name: str, tokens: Tokens, scrapers: Tokens, health: Health
    ) -> None:
        self.app, self.name, self.health = app, name, health
        self.tokens, self.scrapers = tokens, scrapers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        authorization = Headers(scope=scope).get("authorization")
        try:
            if scope["path"] == "/healthz":
                await self._health()(scope, receive, send)
            elif scope["path"] == "/metrics":
                self.scrapers.holder(authorization)
                await _metrics()(scope, receive, send)
            else:
                await self._call(authorization, scope, receive, send)
        except CorexError as error:
            await refusal(error)(scope, receive, send)

    async def _call(self, authorization: str | None, scope: Scope, *more: Any) -> None:
        with observed(self.name, "unknown"):
            logs.current()["user"] = self.tokens.holder(authorization)
            self.health.admit()
            if not self.app:
                raise NotFoundError("This port has only /healthz and /metrics.")
            try:
                await self.app(scope, *more)
            except ClientDisconnect as error:
                raise StoppedError("The client went away.") from error

    def _health(self) -> Response:
        if self.health.ready.is_set():
            return JSONResponse({"status": "SERVING"})
        return JSONResponse({"status": "NOT_SERVING"}, 503)


def refusal(error: CorexError) -> Response:
    status, body = STATUSES[error.reason].http, json_format.MessageToDict(failure(error))
    return JSONResponse({"error": body}, status, _HEADERS.get(status))


def _metrics() -> Response:
    kind = prometheus_client.CONTENT_TYPE_LATEST
    return Response(prometheus_client.generate_latest(), media_type=kind)


class _Server(uvicorn.Server):
    def capture_signals(self) -> Any:
        return nullcontext()  # the process has one handler for all of its servers


@asynccontextmanager
async def listening(
    app: ASGIApp, host: str, port: int, tls: ssl.SSLContext | None, health: Health
) -> AsyncIterator[int]:
    """Gives the port. On the way out, running requests get the time that is left."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Give a port that is free."
        ) from error
    # asyncio sets this only on sockets of its own, and without it each response waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="off",
        ws="none",
        ssl_context_factory=(lambda *_: tls) if tls else None,
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield listener.getsockname()[1]
    finally:
        config.timeout_graceful_shutdown = math.ceil(health.drain_seconds_left())
        server.should_exit = True
        await serving
