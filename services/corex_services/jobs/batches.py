"""The runs of a batch as jobs: what they are called, and what the store knows of them."""

import asyncio

from corex.errors import MissingArtifactError
from corex.store import FORMAT, digest
from corex.v1 import gateway_pb2 as api
from corex.v1.batch_pb2 import BatchOrder, Ledger
from corex.v1.common_pb2 import Artifact
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import JobOutcome, JobRecord, MissingRuns
from corex_services.jobs.fulfilment import failed, in_window
from corex_services.jobs.outcomes import Outcomes

RECORDS_AT_ONCE = 8
_STOPPED = "The run was cancelled or deleted."


def run_of(batch: JobRecord, number: int, order: Artifact | None = None) -> JobRecord:
    """Counted from 1, and with no more of its info than its id."""
    return JobRecord(
        info=api.JobInfo(id=f"{batch.info.id}-{number}"),
        uid=digest(f"{batch.uid}-{number}".encode())[:32],
        order=order,
        batch_uid=batch.uid,
    )


def runs_of(batch: JobRecord, order: BatchOrder) -> dict[int, JobRecord]:
    """By their numbers, those that can start."""
    return {
        number: run_of(batch, number, own.order)
        for number, own in enumerate(order.runs, 1)
        if own.HasField("order")
    }


class Bookkeeper:
    """A batch's side effects. Orders go by reference, so that its history stays small."""

    def __init__(self, outcomes: Outcomes) -> None:
        self.outcomes, self.store = outcomes, outcomes.store

    async def order(self, job: JobRecord) -> Order:
        return await asyncio.to_thread(self.store.get_message, job.order, Order)

    async def missing(self, batch: JobRecord) -> MissingRuns:
        order = (await self.order(batch)).batch
        runs, ended = runs_of(batch, order), set()

        async def look(number: int) -> None:
            if await self.outcomes.find(runs[number].uid):
                ended.add(number)

        await in_window(list(runs), look, RECORDS_AT_ONCE)
        missing = [run for number, run in runs.items() if number not in ended]
        return MissingRuns(runs=missing, at_once=order.at_once)

    async def take_up(self, run: JobRecord) -> Order | None:
        """None if it has ended, as one has that was cancelled while it waited for its turn."""
        if not await self.outcomes.find(run.uid):
            try:
                return await self.order(run)
            except MissingArtifactError as error:
                await self.outcomes.settle(run.uid, failed(error))
        return None

    async def ledger(self, batch: JobRecord) -> Artifact:
        order = (await self.order(batch)).batch
        entries = [Ledger.Entry(label=own.label, error=own.error) for own in order.runs]
        runs = runs_of(batch, order)

        async def enter(number: int) -> None:
            run, entry = runs[number], entries[number - 1]
            # One without an outcome was stopped in the engine itself.
            outcome = await self.outcomes.settle(run.uid, JobOutcome(state=api.JOB_STATE_CANCELLED))
            entry.job, entry.error = run.info.id, outcome.error.message or _STOPPED
            if outcome.HasField("appraisal"):
                entry.appraisal.CopyFrom(outcome.appraisal)

        await in_window(list(runs), enter, RECORDS_AT_ONCE)
        ledger = Ledger(format=FORMAT, entries=entries, thresholds=order.thresholds)
        return await asyncio.to_thread(self.store.put_message, ledger)
