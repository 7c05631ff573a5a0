"""The Temporal worker: it runs the workflows, and their activities call the stage services."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from google.protobuf.any import unpack_as
from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import Worker

from corex.errors import CorexError, DeadlineError, InputError
from corex.stages import SERVICES, STAGES, Stage
from corex.store import Store
from corex.v1.common_pb2 import Artifact
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import Batch, JobOutcome, JobRecord, MissingRuns
from corex_services.jobs.batch_workflow import FIND_MISSING, TAKE_UP, WRITE_LEDGER, Audit, Conduct
from corex_services.jobs.batches import Bookkeeper
from corex_services.jobs.outcomes import Outcomes
from corex_services.jobs.temporal import TemporalEngine
from corex_services.jobs.workflow import QUEUE, SETTLE, Explain, batch_of, queue_of
from corex_services.shell import logs
from corex_services.shell.metrics import IN_FLIGHT, observed
from corex_services.shell.process import Process
from corex_services.stages.caller import Caller

HEARTBEAT_SECONDS = 2  # an activity learns of its cancellation from the answer to one


async def work(
    engine: TemporalEngine, caller: Caller, store: Store, concurrency: int, process: Process
) -> None:
    """Until the process drains, and running activities have ended or used up their time."""
    if not (client := await engine.connected(process.health.draining)):
        return
    grace = timedelta(seconds=process.options.drain)
    workers = [
        Worker(
            client,
            task_queue=queue_of(service),
            activities=[_activity(s, caller) for s in STAGES.values() if s.service == service],
            max_concurrent_activities=concurrency,
            max_heartbeat_throttle_interval=timedelta(seconds=HEARTBEAT_SECONDS),
            graceful_shutdown_timeout=grace,
        )
        for service in SERVICES
    ]
    workers.append(
        Worker(
            client,
            task_queue=QUEUE,
            workflows=[Explain, Conduct, Audit],
            activities=_store_activities(Outcomes(store)),
            graceful_shutdown_timeout=grace,
        )
    )
    running = [asyncio.create_task(worker.run()) for worker in workers]
    draining = asyncio.create_task(process.health.draining.wait())
    await asyncio.wait([*running, draining], return_when=asyncio.FIRST_COMPLETED)
    pairs = zip(workers, running, strict=True)
    await asyncio.gather(*(worker.shutdown() for worker, task in pairs if not task.done()))
    await asyncio.gather(*running)


def _store_activities(outcomes: Outcomes) -> list[Callable]:
    books = Bookkeeper(outcomes)

    @activity.defn(name=SETTLE)
    async def settle(uid: str, outcome: JobOutcome) -> None:
        with _at_work():
            await outcomes.settle(uid, outcome)

    @activity.defn(name=FIND_MISSING)
    async def find_missing(batch: JobRecord) -> MissingRuns:
        with _at_work():
            return await books.missing(batch)

    @activity.defn(name=TAKE_UP)
    async def take_up(run: JobRecord) -> Order:
        with _at_work():
            return await books.take_up(run) or Order()

    @activity.defn(name=WRITE_LEDGER)
    async def write_ledger(batch: JobRecord) -> Artifact:
        with _at_work():
            return await books.ledger(batch)

    return [settle, find_missing, take_up, write_ledger]


def _activity(stage: Stage, caller: Caller) -> Callable:
    @activity.defn(name=stage.method)
    async def call(batch: Batch) -> Batch:
        requests = [unpack_as(request, stage.request) for request in batch.messages]
        with (
            _at_work(lambda: caller.problem(stage.service)),
            observed("worker", stage.method, job_id=activity.info().workflow_id or ""),
            IN_FLIGHT.labels("activities").track_inprogress(),
        ):
            return batch_of([await caller.call(stage, request) for request in requests])

    return call


@contextmanager
def _at_work(problem: Callable[[], str] = str) -> Iterator[None]:
    """Heartbeat, and tell Temporal which errors are worth another try."""

    async def beat() -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            activity.heartbeat(problem())

    beating = asyncio.create_task(beat())
    try:
        with logs.fields(job_id=activity.info().workflow_id or ""):
            yield
    except CorexError as error:
        hopeless = isinstance(error, InputError | DeadlineError)
        raise ApplicationError(str(error), type=error.reason, non_retryable=hopeless) from None
    finally:
        beating.cancel()
