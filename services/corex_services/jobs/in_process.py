"""Jobs as tasks of the gateway's own process."""

import asyncio
import copy
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from google.protobuf.message import Message

from corex.errors import CorexError, UnavailableError
from corex.stages import Stage
from corex.store import Store
from corex.v1.gateway_pb2 import JOB_STATE_CANCELLED, JobProgress
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import JobOutcome, JobRecord
from corex_services.jobs.batches import Bookkeeper
from corex_services.jobs.fulfilment import (
    ATTEMPTS,
    LONGEST_RETRY_SECONDS,
    FanOut,
    RunsAsJobs,
    failed,
)
from corex_services.jobs.outcomes import Outcomes
from corex_services.shell import logs
from corex_services.stages.caller import Caller

MAX_DEATHS = 5


@dataclass
class _Running:
    job: JobRecord
    progress: JobProgress
    task: asyncio.Task
    service: str = ""  # the one that it called last


class InProcessEngine:
    def __init__(self, caller: Caller, store: Store) -> None:
        self.caller, self.outcomes = caller, Outcomes(store)
        self._running: dict[str, _Running] = {}

    async def start(self, job: JobRecord, order: Order) -> JobRecord:
        if (id := job.info.id) not in self._running:
            progress = JobProgress()
            task = asyncio.create_task(self._run(job, order, progress))
            task.add_done_callback(lambda _: self._running.pop(id))
            self._running[id] = _Running(job, progress, task)
        return self._running[id].job

    async def progress(self, job: JobRecord) -> JobProgress | None:
        if not (running := self._own(job)):
            return None
        progress = copy.deepcopy(running.progress)
        progress.problem = self.caller.problem(running.service) if running.service else ""
        return progress

    async def stop(self, job: JobRecord) -> None:
        try:
            await self.outcomes.settle(job.uid, JobOutcome(state=JOB_STATE_CANCELLED))
        finally:
            if running := self._own(job):
                await _cancel([running.task])

    async def aclose(self) -> None:
        """This settles nothing, so the next start resumes these jobs."""
        await _cancel([running.task for running in self._running.values()])

    def _own(self, job: JobRecord) -> _Running | None:
        running = self._running.get(job.info.id)
        return running if running and running.job.uid == job.uid else None

    async def _run(self, job: JobRecord, order: Order, progress: JobProgress) -> None:
        runner = FanOut(partial(self._call, job.info.id), progress.CopyFrom, time.monotonic)
        with logs.fields(job_id=job.info.id):
            # A batch counts no deaths, so that it outlives a run that kills the server.
            if order.HasField("batch"):
                await self._settle(job, await runner.conduct(self._runs(job, runner)))
                return
            async with self._counting_deaths(job) as deaths:
                if deaths < MAX_DEATHS:
                    outcome = await runner.fulfil(order)
                else:
                    outcome = failed(
                        CorexError(
                            f"The server died {deaths} times while this job ran, perhaps for want "
                            "of memory. Give it more, or try a smaller model or size."
                        )
                    )
                await self._settle(job, outcome)

    async def _settle(self, job: JobRecord, outcome: JobOutcome) -> None:
        await _patiently(partial(self.outcomes.settle, job.uid, outcome), math.inf)

    def _runs(self, batch: JobRecord, runner: FanOut) -> RunsAsJobs:
        books = Bookkeeper(self.outcomes)

        async def see_through(run: JobRecord) -> None:
            if order := await _patiently(partial(books.take_up, run), math.inf):
                await self.start(run, order)
                await asyncio.wait([self._running[run.info.id].task])

        return RunsAsJobs(
            partial(_patiently, partial(books.missing, batch), math.inf),
            see_through,
            partial(_patiently, partial(books.ledger, batch), math.inf),
            runner.report,
            batch.info.run_count,
        )

    @asynccontextmanager
    async def _counting_deaths(self, job: JobRecord) -> AsyncIterator[int]:
        """Or a job that kills the server would do so at every start."""
        store, key = self.outcomes.store, f"records/starts/{job.uid}"

        def count() -> int:
            deaths = int(store.read(key) or 0)
            store.write(key, b"%d" % (deaths + 1))
            return deaths

        try:
            yield await _patiently(partial(asyncio.to_thread, count), math.inf)
        finally:
            with suppress(UnavailableError):
                await asyncio.to_thread(store.delete, key)

    async def _call(self, id: str, stage: Stage, requests: Sequence[Message]) -> list[Message]:
        self._running[id].service = stage.service
        return [
            await _patiently(partial(self.caller.call, stage, one), ATTEMPTS) for one in requests
        ]


async def _patiently[Result](step: Callable[[], Awaitable[Result]], attempts: float) -> Result:
    """Outlast a restart of the store or of a service, as Temporal would."""
    pause = 1
    while (attempts := attempts - 1) > 0:
        with suppress(UnavailableError):
            return await step()
        await asyncio.sleep(pause)
        pause = min(2 * pause, LONGEST_RETRY_SECONDS)
    return await step()


async def _cancel(tasks: list[asyncio.Task]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
