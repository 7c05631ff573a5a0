"""A batch as a Temporal workflow, with a child workflow for each of its runs."""

import asyncio
from contextlib import suppress
from typing import Any

from temporalio import exceptions, workflow

from corex.v1.common_pb2 import Artifact
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import JobRecord, MissingRuns
from corex_services.jobs.fulfilment import RunsAsJobs
from corex_services.jobs.workflow import JOB_MEMO, cause_of, conclude, fan_out, with_store

BATCH_WORKFLOW, RUN_WORKFLOW = "CorexBatch", "CorexBatchRun"
FIND_MISSING, TAKE_UP, WRITE_LEDGER = "FindMissingRuns", "TakeUpRun", "WriteLedger"


@workflow.defn(name=BATCH_WORKFLOW, sandboxed=False)
class Conduct:
    @workflow.run
    async def run(self, batch: JobRecord) -> None:
        runner = fan_out()
        runs = RunsAsJobs(
            lambda: _kept(FIND_MISSING, batch, MissingRuns),
            _as_child,
            lambda: _kept(WRITE_LEDGER, batch, Artifact),
            runner.report,
            batch.info.run_count,
        )
        await conclude(batch.uid, await runner.conduct(runs))


@workflow.defn(name=RUN_WORKFLOW, sandboxed=False)
class Audit:
    @workflow.run
    async def run(self, run: JobRecord) -> None:
        if (order := await with_store(TAKE_UP, run, result_type=Order)) != Order():
            await conclude(run.uid, await fan_out().fulfil(order))


async def _kept(activity: str, batch: JobRecord, result_type: type) -> Any:
    try:
        return await with_store(activity, batch, result_type=result_type)
    except exceptions.ActivityError as error:
        raise cause_of(error) from error


async def _as_child(run: JobRecord) -> None:
    """How it ended is in the store. It is terminated when its parent ends."""

    async def child() -> None:
        with suppress(exceptions.ChildWorkflowError, exceptions.WorkflowAlreadyStartedError):
            await workflow.execute_child_workflow(
                RUN_WORKFLOW, run, id=run.info.id, memo={JOB_MEMO: run}
            )

    # Or cancelling the batch would look like the end of this one run.
    await asyncio.shield(child())
