"""Jobs as tasks of the gateway's own process."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass

from google.protobuf.message import Message

from corex.stages import Stage
from corex.v1.gateway_pb2 import JobProgress
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import JobRecord
from corex_services.jobs.fulfilment import FanOut
from corex_services.jobs.outcomes import Outcomes
from corex_services.shell import logs
from corex_services.stages.caller import Caller


@dataclass(frozen=True)
class _Running:
    job: JobRecord
    progress: JobProgress
    task: asyncio.Task


class InProcessEngine:
    def __init__(self, caller: Caller, outcomes: Outcomes) -> None:
        self.caller, self.outcomes = caller, outcomes
        self._running: dict[str, _Running] = {}

    async def start(self, job: JobRecord, order: Order) -> JobRecord:
        if (id := job.info.id) not in self._running:
            progress = JobProgress()
            task = asyncio.create_task(self._run(job, order, progress))
            task.add_done_callback(lambda _: self._running.pop(id))
            self._running[id] = _Running(job, progress, task)
        return self._running[id].job

    async def progress(self, job: JobRecord) -> JobProgress | None:
        running = self._own(job)
        return running.progress if running else None

    async def stop(self, job: JobRecord) -> None:
        if running := self._own(job):
            running.task.cancel()
            await asyncio.wait([running.task])

    async def aclose(self) -> None:
        """This settles nothing, so the next start resumes these jobs."""
        for running in list(self._running.values()):
            await self.stop(running.job)

    def _own(self, job: JobRecord) -> _Running | None:
        running = self._running.get(job.info.id)
        return running if running and running.job.uid == job.uid else None

    async def _run(self, job: JobRecord, order: Order, progress: JobProgress) -> None:
        with logs.fields(job_id=job.info.id):
            outcome = await FanOut(self._call, progress.CopyFrom, time.monotonic).fulfil(order)
            await self.outcomes.settle(job.uid, outcome)

    async def _call(self, stage: Stage, requests: Sequence[Message]) -> list[Message]:
        return [await self.caller.call(stage, request) for request in requests]
