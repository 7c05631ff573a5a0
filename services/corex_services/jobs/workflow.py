"""A job as a Temporal workflow, whose activities are batches of calls to the stage services."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from google.protobuf.any import pack, unpack_as
from google.protobuf.message import Message
from temporalio import exceptions, workflow
from temporalio.common import RetryPolicy

from corex.errors import CorexError, StoppedError, UnavailableError, error_for
from corex.stages import Stage
from corex.v1.gateway_pb2 import JOB_STATE_SUCCEEDED, JobProgress
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import Batch, JobOutcome
from corex_services.jobs.fulfilment import ATTEMPTS, LONGEST_RETRY_SECONDS, FanOut

WORKFLOW, SETTLE = "CorexExplain", "Settle"
QUEUE = "corex"
JOB_MEMO, PROGRESS_MEMO = "job", "progress"
HEARTBEAT_TIMEOUT = timedelta(seconds=15)


def queue_of(service: str) -> str:
    """One per service, so that a backlog at one holds up no other, and shows which to scale."""
    return f"{QUEUE}-{service}"


def batch_of(messages: Iterable[Message]) -> Batch:
    return Batch(messages=map(pack, messages))


# The sandbox would import the whole library anew for each job. A test replays a history instead.
@workflow.defn(name=WORKFLOW, sandboxed=False)
class Explain:
    @workflow.run
    async def run(self, uid: str, order: Order) -> None:
        await conclude(uid, await fan_out().fulfil(order))


def fan_out() -> FanOut:
    return FanOut(_call, _report, workflow.time)


async def conclude(uid: str, outcome: JobOutcome) -> None:
    await with_store(SETTLE, uid, outcome)
    if outcome.state != JOB_STATE_SUCCEEDED:
        raise exceptions.ApplicationError(outcome.error.message, type=outcome.error.reason)


async def with_store(activity: str, *arguments: object, result_type: type | None = None) -> Any:
    """An activity of the worker's own, which waits for as long as the store is down."""
    return await workflow.execute_activity(
        activity,
        args=arguments,
        result_type=result_type,
        start_to_close_timeout=timedelta(hours=1),
        heartbeat_timeout=HEARTBEAT_TIMEOUT,
        retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=10)),
    )


async def _call(stage: Stage, requests: Sequence[Message]) -> list[Message]:
    try:
        responses: Batch = await workflow.execute_activity(
            stage.method,
            batch_of(requests),
            result_type=Batch,
            task_queue=queue_of(stage.service),
            # Each call has a deadline of its own; this bounds the wait for a busy service.
            start_to_close_timeout=timedelta(days=1),
            heartbeat_timeout=HEARTBEAT_TIMEOUT,
            retry_policy=RetryPolicy(
                maximum_interval=timedelta(seconds=LONGEST_RETRY_SECONDS), maximum_attempts=ATTEMPTS
            ),
        )
    except exceptions.ActivityError as error:
        raise cause_of(error) from error
    return [unpack_as(response, stage.response) for response in responses.messages]


def cause_of(error: exceptions.ActivityError) -> CorexError:
    if isinstance(error.cause, exceptions.ApplicationError):
        return error_for(error.cause.type, error.cause.message)
    if isinstance(error.cause, exceptions.CancelledError):
        return StoppedError("The workflow was cancelled.")
    return UnavailableError(f"Workers died or hung on {error.activity_type}, {ATTEMPTS} times.")


def _report(progress: JobProgress) -> None:
    # A memo can be read while no worker runs, which a query cannot.
    workflow.upsert_memo({PROGRESS_MEMO: progress})
