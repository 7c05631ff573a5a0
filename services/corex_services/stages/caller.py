"""Calling the stage services, each of which may have many replicas."""

import asyncio
import json
import logging
import random
import time
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass

import grpc
from google.protobuf.message import Message

from corex.errors import BusyError, CorexError, DeadlineError, TokenError, UnavailableError
from corex.stages import SERVICES, Stage
from corex_services.shell import logs
from corex_services.shell.grpc_server import JOB_ID, MAX_IMAGE_BYTES
from corex_services.shell.statuses import sent_error
from corex_services.stages.servicer import ADMITTED, URGENT

CALL_SECONDS = 3600
PATIENCE_SECONDS, URGENT_PATIENCE_SECONDS = 180, 5  # with a service that cannot be reached
FIRST_PAUSE, LONGEST_PAUSE = 0.005, 0.5
_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "healthCheckConfig": {"serviceName": ""},
}
_OPTIONS = [
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_receive_message_length", MAX_IMAGE_BYTES),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2000),
    # A node that lost its power closes no connection.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Endpoint:
    target: str
    token: str
    credentials: grpc.ChannelCredentials | None = None


class Caller:
    def __init__(self, endpoints: Mapping[str, Endpoint]) -> None:
        self._lines = {name: _Line(name, endpoint) for name, endpoint in endpoints.items()}

    async def call[Request: Message, Response: Message](
        self, stage: Stage[Request, Response], request: Request, urgent: bool = False
    ) -> Response:
        """Waits for as long as all replicas are busy, unless the call is `urgent`."""
        return await self._lines[stage.service].call(stage, request, urgent)

    def problem(self, service: str) -> str:
        """Why its last call came to nothing and will be tried again, unless it was only busy."""
        return self._lines[service].problem

    async def aclose(self) -> None:
        for line in self._lines.values():
            await line.channel.close()


class _Line:
    """The calls to one service. Only the first in line knocks, so waiting costs next to nothing."""

    def __init__(self, service: str, endpoint: Endpoint) -> None:
        self.service, self.token = service, endpoint.token
        self.channel = (
            grpc.aio.secure_channel(endpoint.target, endpoint.credentials, _OPTIONS)
            if endpoint.credentials
            else grpc.aio.insecure_channel(endpoint.target, _OPTIONS)
        )
        self.turn, self.freed = asyncio.Lock(), asyncio.Event()
        self.last_answer = 0.0
        self.problem = ""
        self.running = self.room = 0  # of the calls in line: how many run, and how many last fitted

    async def call[Request: Message, Response: Message](
        self, stage: Stage[Request, Response], request: Request, urgent: bool
    ) -> Response:
        began = time.monotonic()
        async with nullcontext() if urgent else self.turn:
            call = await self._admitted(stage, request, urgent, began)
        self.running += not urgent
        self.room = max(self.room, self.running)
        try:
            (response,) = [response async for response in call]
            return response
        except grpc.aio.AioRpcError as error:
            if isinstance(failure := self._error(error), UnavailableError):
                self.problem = str(failure)
            raise failure from error
        finally:
            call.cancel()
            self.running -= not urgent
            self.freed.set()

    async def _admitted[Request: Message](
        self, stage: Stage, request: Request, urgent: bool, began: float
    ) -> grpc.aio.UnaryStreamCall:
        # The same on the wire as a unary call, which would hold back the initial metadata.
        method = self.channel.unary_stream(
            f"/{SERVICES[self.service].full_name}/{stage.method}",
            stage.request.SerializeToString,
            stage.response.FromString,
        )
        metadata = [
            ("authorization", f"Bearer {self.token}"),
            (JOB_ID, logs.current().get("job_id", "")),
            *[(URGENT, "1")] * urgent,
        ]
        pause, knocks = FIRST_PAUSE, 0
        while True:
            self.freed.clear()
            call = method(request, metadata=metadata, timeout=CALL_SECONDS)
            try:
                if ADMITTED in await call.initial_metadata():
                    self.last_answer, self.problem = time.monotonic(), ""
                    return call
                await call.read()
            except grpc.aio.AioRpcError as error:
                self._raise_unless_passing(self._error(error), urgent, began)
            except asyncio.CancelledError:
                call.cancel()
                raise
            # If there should be room, go once round the replicas to find it.
            if (knocks := knocks + 1) < self.room and self.running < self.room:
                continue
            self.room, knocks = self.room if urgent else self.running, 0
            pause = LONGEST_PAUSE if self.running else min(2 * pause, LONGEST_PAUSE)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.freed.wait(), pause * random.uniform(0.5, 1))

    def _raise_unless_passing(self, error: CorexError, urgent: bool, began: float) -> None:
        if isinstance(error, BusyError):
            self.last_answer, self.problem = time.monotonic(), ""
        elif isinstance(error, UnavailableError):
            self.problem = str(error)
        else:
            raise error
        if urgent and time.monotonic() > began + URGENT_PATIENCE_SECONDS:
            raise error
        if time.monotonic() > max(began, self.last_answer) + PATIENCE_SECONDS:
            raise error

    def _error(self, error: grpc.aio.AioRpcError) -> CorexError:
        name, sent = f"The {self.service} service", sent_error(error)
        if isinstance(sent, TokenError):
            return CorexError(f"{name} refused its caller. Give both one COREX_SERVICE_TOKEN.")
        if sent:
            return sent
        if not self.problem:
            log.warning("%s gave %s: %s", name, error.code().name, error.details())
        if error.code() is grpc.StatusCode.DEADLINE_EXCEEDED:
            return DeadlineError(f"{name} took more than {CALL_SECONDS} seconds for one call.")
        if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
            return UnavailableError(f"{name} cannot be reached, is not ready, or has died.")
        return CorexError(f"{name} gave {error.code().name}. Check its address and its version.")
