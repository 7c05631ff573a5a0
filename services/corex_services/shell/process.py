"""A server process from start to SIGTERM."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Coroutine, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

from google.protobuf.descriptor import ServiceDescriptor
from starlette.types import ASGIApp

from corex.tls import Tls
from corex_services.shell import http_server
from corex_services.shell.credentials import server_credentials
from corex_services.shell.grpc_server import GrpcServer, Servicer
from corex_services.shell.health import Health, Probe
from corex_services.shell.tokens import Tokens, token_in

EXIT_SECONDS = 4  # after the time to drain
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    """Those of `corex serve` and `corex service`. With None, the default goes by service."""

    host: str = "127.0.0.1"
    port: int | None = None
    grpc_port: int | None = None
    health_port: int | None = None
    metrics_port: int | None = None
    concurrency: int | None = None
    models: int = 2
    drain: int = 25
    device: str = "auto"


class Process(AsyncExitStack):
    """What is entered into it is left in reverse order, once the process is told to stop."""

    def __init__(self, name: str, options: Options, tokens: list[tuple[str, str]]) -> None:
        super().__init__()
        self.name, self.options = name, options
        self.tokens = Tokens(tokens)
        self.scrapers = Tokens(tokens + token_in("COREX_METRICS_TOKEN", "metrics"))
        self.tls, self.health = Tls.from_environment(), Health()
        self.probes: dict[str, Probe] = {}
        self.addresses: dict[str, str] = {}
        self.stopping = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self.stopping.set)

    def guard(self, app: ASGIApp | None) -> ASGIApp:
        return http_server.Guard(app, self.name, self.tokens, self.scrapers, self.health)

    async def serve_http(self, label: str, app: ASGIApp, port: int) -> None:
        options, tls = self.options, self.tls.http_server()
        port = await self.enter_async_context(
            http_server.listening(app, options.host, port, tls, self.health)
        )
        self.addresses[label] = f"{'https' if tls else 'http'}://{self._address(port)}"

    async def serve_grpc(
        self,
        label: str,
        servicers: Mapping[ServiceDescriptor, Servicer],
        port: int,
        plain: bool = False,
    ) -> None:
        credentials = None if plain else server_credentials(self.tls)
        server = GrpcServer(servicers, self.tokens, self.health)
        port = await self.enter_async_context(server.listening(self._address(port), credentials))
        self.addresses[label] = self._address(port)

    async def serve_monitoring(self) -> None:
        """Call it first, so that these ports are the last to close."""
        if self.options.health_port is not None:
            await self.serve_grpc("health", {}, self.options.health_port, plain=True)
        if self.options.metrics_port is not None:
            await self.serve_http("metrics", self.guard(None), self.options.metrics_port)

    def in_background(self, work: Coroutine[Any, Any, None], drains: bool = False) -> None:
        """If it fails, so does the process. It is cancelled at the end, unless it `drains`."""
        task = asyncio.create_task(work)

        def stop_if_failed(task: asyncio.Task) -> None:
            if not task.cancelled() and task.exception():
                self.stopping.set()

        async def end() -> None:
            if not drains:
                task.cancel()
            await asyncio.wait([task])
            if not task.cancelled():
                task.result()

        task.add_done_callback(stop_if_failed)
        self.push_async_callback(end)

    async def run(self) -> None:
        log.info("listening", extra=self.addresses)
        self.in_background(self.health.keep_probing(self.probes))
        await self.stopping.wait()
        log.info("draining")

    async def __aexit__(self, *details: Any) -> Any:
        await self.health.drain(self.options.drain)
        # Temporal's worker waits long for a server that is gone, and a thread cannot be stopped.
        backstop = threading.Timer(self.options.drain + EXIT_SECONDS, os._exit, [1])
        backstop.daemon = True
        backstop.start()
        return await super().__aexit__(*details)

    def _address(self, port: int) -> str:
        host = self.options.host
        return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
