"""One job from its order to its outcome. This is workflow code, so it must be deterministic."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import Message

from corex import pipeline, stages
from corex.batches import sequence
from corex.errors import StoppedError
from corex.progress import RUNS_STAGE
from corex.stages import Stage
from corex.v1 import gateway_pb2 as api
from corex.v1.common_pb2 import Artifact
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import JobOutcome, JobRecord, MissingRuns
from corex_services.shell.statuses import failure, public

ATTEMPTS, LONGEST_RETRY_SECONDS = 10, 30  # for a call that a fault has ended
WINDOW = 64  # batches in flight, and so the replicas that one job can use
REPORT_SECONDS = 1  # each report is a write to Temporal's database
MAX_BATCHES = 128  # per stage, which keeps a workflow's history far below Temporal's limit


async def in_window[Item](
    items: Sequence[Item], work: Callable[[Item], Awaitable[object]], window: int
) -> None:
    """Work on so many at a time, in their order. The first error ends all."""
    waiting = iter(items)

    async def keep_working() -> None:
        for item in waiting:
            await work(item)

    workers = [asyncio.create_task(keep_working()) for _ in items[:window]]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()


@dataclass(frozen=True)
class RunsAsJobs(sequence.Runs):
    """A batch's runs, by an engine's ways to do what `Bookkeeper` does, and to see one through."""

    find_missing: Callable[[], Awaitable[MissingRuns]]
    see_through: Callable[[JobRecord], Awaitable[None]]
    write_ledger: Callable[[], Awaitable[Artifact]]
    report: Callable[[api.JobProgress], object]
    count: int

    async def perform(self) -> None:
        missing = await self.find_missing()
        done = self.count - len(missing.runs)
        progress = api.JobProgress(stage=RUNS_STAGE, done=done, total=self.count)
        self.report(progress)

        async def work(run: JobRecord) -> None:
            await self.see_through(run)
            progress.done += 1
            self.report(progress)

        await in_window(missing.runs, work, missing.at_once)

    async def ledger(self) -> Artifact:
        return await self.write_ledger()


class FanOut(pipeline.Runner):
    """`call` runs a batch of a stage's requests, one after the other."""

    def __init__(
        self,
        call: Callable[[Stage, Sequence[Any]], Awaitable[list[Any]]],
        report: Callable[[api.JobProgress], object],
        clock: Callable[[], float],
    ) -> None:
        self.call, self.report, self.clock = call, report, clock
        self.seconds: dict[str, float] = {}

    async def fulfil(self, order: Order) -> JobOutcome:
        return await self._outcome(pipeline.mending(lambda: self._work(order)))

    async def conduct(self, runs: RunsAsJobs) -> JobOutcome:
        """A batch succeeds if it gets its table, whatever became of its runs."""

        async def work() -> JobOutcome:
            table = await sequence.conduct(runs, self)
            return JobOutcome(files=table.documents, tally=table.tally)

        return await self._outcome(work())

    async def _outcome(self, work: Awaitable[JobOutcome]) -> JobOutcome:
        try:
            outcome = await work
        except Exception as error:
            return failed(error)
        outcome.MergeFrom(JobOutcome(state=api.JOB_STATE_SUCCEEDED, seconds=self.seconds))
        return outcome

    async def _work(self, order: Order) -> JobOutcome:
        if order.HasField("ablation"):
            return JobOutcome(ablation=await pipeline.ablate(order.ablation, self))
        if order.HasField("repair"):
            return JobOutcome(repaired=await self.one(stages.REPAIR_MODEL, order.repair))
        if order.HasField("extraction"):
            found = await self.one(stages.EXTRACT, order.extraction)
            return JobOutcome(files=found.documents, metrics=found.metrics)
        if order.HasField("comparison"):
            return JobOutcome(files=await pipeline.compare(order.comparison, self))
        appraisal = None
        if order.appraise:
            conclusion, appraisal = await sequence.audit(order, self)
        elif order.HasField("suggestion"):
            conclusion = await pipeline.suggest(order.suggestion, self)
        elif order.HasField("evidence"):
            conclusion = await pipeline.relearn(order, self)
        else:
            conclusion = await pipeline.explain(await pipeline.prepare(order, self), self)
        return JobOutcome(
            study=conclusion.study, documents=conclusion.documents, appraisal=appraisal
        )

    async def each[Request: Message, Response: Message](
        self, stage: Stage[Request, Response], requests: Sequence[Request]
    ) -> list[Response]:
        began, size = self.clock(), math.ceil(len(requests) / MAX_BATCHES)
        starts = range(0, len(requests), size)
        responses: dict[int, list[Response]] = {}
        progress = api.JobProgress(stage=stage.label, total=len(requests))
        self.report(progress)
        reported = began

        async def work(start: int) -> None:
            nonlocal reported
            responses[start] = await self.call(stage, requests[start : start + size])
            progress.done += len(responses[start])
            if self.clock() >= reported + REPORT_SECONDS:
                reported = self.clock()
                self.report(progress)

        await in_window(starts, work, WINDOW)
        earlier = self.seconds.get(stage.label, 0)
        self.seconds[stage.label] = round(earlier + self.clock() - began, 3)
        return [response for start in starts for response in responses[start]]


def failed(error: Exception) -> JobOutcome:
    if isinstance(error, StoppedError):
        return JobOutcome(state=api.JOB_STATE_CANCELLED)
    return JobOutcome(state=api.JOB_STATE_FAILED, error=failure(public(error)))
