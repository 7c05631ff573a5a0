"""Jobs as Temporal workflows, as the gateway sees them."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from temporalio.api.enums.v1 import PendingActivityState
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client, WorkflowExecutionDescription, WorkflowExecutionStatus
from temporalio.envconfig import ClientConfig
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode

from corex.errors import ConflictError, MissingArtifactError, StoppedError, UnavailableError
from corex.v1.gateway_pb2 import JobProgress
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import JobRecord
from corex_services.jobs.batch_workflow import BATCH_WORKFLOW, RUN_WORKFLOW
from corex_services.jobs.workflow import JOB_MEMO, PROGRESS_MEMO, QUEUE, WORKFLOW

TIMEOUT = timedelta(seconds=5)
_STOPPED = (WorkflowExecutionStatus.CANCELED, WorkflowExecutionStatus.TERMINATED)


class TemporalEngine:
    """A job's id is its workflow's id. The SDK's own TEMPORAL_* variables set all but `address`."""

    def __init__(self, address: str) -> None:
        self._settings = ClientConfig.load_client_connect_config(disable_file=True)
        self._settings["target_host"] = address
        # Or the SDK's core would write its own format to standard error.
        forwarding = LogForwardingConfig(logging.getLogger("temporalio.core"))
        logs = LoggingConfig(LoggingConfig.default.filter, forwarding)
        self._runtime = Runtime(telemetry=TelemetryConfig(logging=logs))
        self._client: Client | None = None

    async def check(self) -> None:
        client = await self._connect()
        with _reaching():
            await client.workflow_service.describe_namespace(
                DescribeNamespaceRequest(namespace=client.namespace), timeout=TIMEOUT
            )

    async def connected(self, draining: asyncio.Event) -> Client | None:
        """Waits for a Temporal that starts later than this process."""
        while not draining.is_set():
            with suppress(UnavailableError):
                await self.check()
                return await self._connect()
            await asyncio.sleep(0.5)
        return None

    async def start(self, job: JobRecord, order: Order) -> JobRecord:
        client = await self._connect()
        is_batch = order.HasField("batch")  # whose order may not fit a payload
        with _reaching(), suppress(WorkflowAlreadyStartedError):
            await client.start_workflow(
                BATCH_WORKFLOW if is_batch else WORKFLOW,
                args=[job] if is_batch else [job.uid, order],
                id=job.info.id,
                task_queue=QUEUE,
                memo={JOB_MEMO: job},
                rpc_timeout=TIMEOUT,
            )
            return job
        if running := await _job_of(await self._describe(job)):
            return running
        raise ConflictError(f"Another program's workflow has the id {job.info.id}. Use another.")

    async def progress(self, job: JobRecord) -> JobProgress | None:
        own = await self._own(job)
        if not own:
            return None
        if own.status in _STOPPED:
            raise StoppedError("The workflow was stopped in Temporal.")
        if own.status is not WorkflowExecutionStatus.RUNNING:
            raise MissingArtifactError(
                "The job's workflow has ended, but its outcome is not in the gateway's store. "
                "Give the worker the same COREX_STORE, and create another job."
            )
        progress = await own.memo_value(PROGRESS_MEMO, JobProgress(), type_hint=JobProgress)
        for pending in own.raw_description.pending_activities:
            if pending.state == PendingActivityState.PENDING_ACTIVITY_STATE_SCHEDULED:
                problems = [pending.last_failure.message]
            else:
                problems = await own.data_converter.decode(pending.heartbeat_details.payloads)
            progress.problem = progress.problem or "".join(problems)
        return progress

    async def stop(self, job: JobRecord) -> None:
        """Terminating needs no worker, and activities notice it at their next heartbeat."""
        own = await self._own(job)
        if own and own.status is WorkflowExecutionStatus.RUNNING:
            handle = (await self._connect()).get_workflow_handle(own.id, run_id=own.run_id)
            with _reaching(RPCStatusCode.NOT_FOUND):
                await handle.terminate(reason="Cancelled at the gateway", rpc_timeout=TIMEOUT)

    async def _own(self, job: JobRecord) -> WorkflowExecutionDescription | None:
        """The workflow of this very job, and not of a deleted one with its id."""
        found = await self._describe(job)
        known = await _job_of(found)
        return found if known and known.uid == job.uid else None

    async def _describe(self, job: JobRecord) -> WorkflowExecutionDescription | None:
        handle = (await self._connect()).get_workflow_handle(job.info.id)
        with _reaching(RPCStatusCode.NOT_FOUND):
            return await handle.describe(rpc_timeout=TIMEOUT)
        return None

    async def _connect(self) -> Client:
        if self._client is None:
            try:
                self._client = await Client.connect(
                    **self._settings, runtime=self._runtime, connect_timeout=TIMEOUT
                )
            except RuntimeError as error:
                raise UnavailableError("Temporal cannot be reached.") from error
        return self._client


async def _job_of(found: WorkflowExecutionDescription | None) -> JobRecord | None:
    if found is None or found.workflow_type not in (WORKFLOW, BATCH_WORKFLOW, RUN_WORKFLOW):
        return None
    return await found.memo_value(JOB_MEMO, type_hint=JobRecord)


@contextmanager
def _reaching(harmless: RPCStatusCode | None = None) -> Iterator[None]:
    """The status `harmless` just ends the block."""
    try:
        yield
    except RPCError as error:
        if error.status is not harmless:
            raise UnavailableError(
                f"Temporal cannot be used ({error.status.name}). Check its address and namespace."
            ) from error
