"""Whether this process can do its work now."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable

from grpc_health.v1.health import aio
from grpc_health.v1.health_pb2 import HealthCheckResponse

from corex.errors import UnavailableError
from corex_services.shell.statuses import public

Probe = Callable[[], Awaitable[object]]  # raises unless all is well
LIVENESS = "liveness"
SECONDS_WHEN_READY, SECONDS_WHEN_NOT = 3, 0.5
PROBE_SECONDS = 10
log = logging.getLogger(__name__)


class Health:
    """The name "" and each service's name stand for readiness. LIVENESS is always served."""

    def __init__(self) -> None:
        self.servicer = aio.HealthServicer()
        self.ready, self.draining = asyncio.Event(), asyncio.Event()
        self._names, self._drain_ends = {""}, 0.0

    async def register(self, names: Iterable[str]) -> None:
        self._names.update(names)
        await self.publish(self.ready.is_set())

    async def keep_probing(self, probes: dict[str, Probe]) -> None:
        known: str | None = None
        while True:
            problem = await _problem(probes)
            if problem != known:
                log.log(logging.WARNING if problem else logging.INFO, problem or "ready")
                await self.publish(not problem)
            known = problem
            await asyncio.sleep(SECONDS_WHEN_NOT if problem else SECONDS_WHEN_READY)

    def drain_seconds_left(self) -> float:
        return max(self._drain_ends - time.monotonic(), 0)

    def admit(self) -> None:
        if self.draining.is_set():
            raise UnavailableError("The server is shutting down. Try again.")

    async def drain(self, seconds: float) -> None:
        self._drain_ends = time.monotonic() + seconds
        self.draining.set()
        await self.publish(False)

    async def publish(self, ready: bool) -> None:
        ready = ready and not self.draining.is_set()
        (self.ready.set if ready else self.ready.clear)()
        await self.servicer.set(LIVENESS, HealthCheckResponse.SERVING)
        for name in list(self._names):
            await self.servicer.set(
                name, HealthCheckResponse.SERVING if ready else HealthCheckResponse.NOT_SERVING
            )


async def _problem(probes: dict[str, Probe]) -> str:
    for name, probe in probes.items():
        try:
            await asyncio.wait_for(probe(), PROBE_SECONDS)
        except TimeoutError:
            return f"not ready: {name} does not answer"
        except Exception as error:
            return f"not ready: {public(error)}"
    return ""
