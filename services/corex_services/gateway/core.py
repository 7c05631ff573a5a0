"""The gateway's operations, by the names of their RPCs. They know no transport."""

import re
from collections.abc import Awaitable
from typing import Any

from corex.v1 import gateway_pb2
from corex_services.gateway.jobs import Jobs
from corex_services.gateway.results import Results
from corex_services.gateway.sweeping import Sweeper
from corex_services.gateway.uploads import Uploads

SERVICE = gateway_pb2.DESCRIPTOR.services_by_name["GatewayService"]


class Gateway:
    def __init__(self, uploads: Uploads, jobs: Jobs, sweeper: Sweeper) -> None:
        self.limits, self.sweeper = uploads.limits, sweeper
        self._operations = {}
        parts = uploads, jobs, Results(jobs)
        for method in SERVICE.methods:
            name = re.sub("(?<=.)(?=[A-Z])", "_", method.name).lower()
            self._operations[method.name] = next(
                getattr(p, name) for p in parts if hasattr(p, name)
            )

    def call(self, method: str, request: Any, context: object = None) -> Any:
        """An awaitable response, or an async iterator of them. This is also the gRPC servicer."""
        answer = self._operations[method](request)
        return self._then_sweep(answer) if method.startswith("Delete") else answer

    async def _then_sweep(self, deletion: Awaitable[Any]) -> Any:
        response = await deletion
        await self.sweeper.order()
        return response
