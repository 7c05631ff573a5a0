"""Jobs, from their creation to their end."""

import asyncio
import copy
import logging
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import suppress

from corex.errors import (
    ConflictError,
    MissingArtifactError,
    NoResultError,
    StoppedError,
    StoreError,
    UnavailableError,
)
from corex.names import take_up_names
from corex.output import REPAIRED, RUN
from corex.v1 import gateway_pb2 as api
from corex.v1.job_pb2 import JobSettings, Order, Study
from corex.v1.records_pb2 import JobOutcome, JobRecord
from corex_services.gateway.batches import NewBatch, recorded_runs
from corex_services.gateway.catalog import MAX_PAGE_SIZE, Catalog
from corex_services.gateway.orders import (
    check_request,
    class_requests,
    earlier_job,
    follow_up_order,
    kind_of,
    order_for,
)
from corex_services.gateway.table_orders import table_order
from corex_services.gateway.uploads import Uploads
from corex_services.jobs.batches import RECORDS_AT_ONCE
from corex_services.jobs.engine import Engine
from corex_services.jobs.fulfilment import failed, in_window
from corex_services.jobs.outcomes import Outcomes
from corex_services.shell import logs

FIRST_PAUSE, LONGEST_PAUSE = 0.05, 1.0  # between two looks at a job that is watched
REPEAT_SECONDS = 14  # proxies close a silent stream
CREATION_SECONDS = 120  # by then a batch has its record, or its gateway has died
_WITHOUT_RULES = {
    "ablate": "a masking study, and has its figures in `ablation`",
    "repair": "a repair, and has its figures in `repair`",
    "rules": "on a table, and has its rules in its artifacts",
    "compare": "a comparison, and has its report in its artifacts",
    "batch": "a batch, and has its table in its artifacts",
}
log = logging.getLogger(__name__)


class Jobs:
    """Each public method that takes a request is the RPC of its name."""

    def __init__(self, uploads: Uploads, engine: Engine, draining: asyncio.Event) -> None:
        self.uploads, self.engine, self.draining = uploads, engine, draining
        self.store = uploads.store
        self.jobs, self.outcomes = Catalog(self.store, JobRecord), Outcomes(self.store)

    async def resume(self) -> None:
        """Looking at a job starts it again, if it has neither ended nor an engine that runs it."""
        request = api.ListJobsRequest(page_size=MAX_PAGE_SIZE)
        while token := (await self.list_jobs(request)).next_page_token:
            request.page_token = token

    async def create_job(self, request: api.CreateJobRequest) -> api.CreateJobResponse:
        request.request_id = request.request_id or uuid.uuid4().hex
        check_request(request)
        logs.current()["job_id"] = request.request_id
        # Shielded, since a client that hangs up must not leave a job that runs without a record.
        job = await self.jobs.find(request.request_id) or await asyncio.shield(self._new(request))
        if _normal(job.info.request) != _normal(request):
            raise ConflictError(
                f"The request id {request.request_id} belongs to a job with other settings. "
                "Give another id, or delete that job."
            )
        return api.CreateJobResponse(job=await self.info(job))

    async def create_class_jobs(
        self, request: api.CreateClassJobsRequest
    ) -> api.CreateClassJobsResponse:
        request.job.request_id = request.job.request_id or uuid.uuid4().hex
        requests = await class_requests(request, self.uploads)
        return api.CreateClassJobsResponse(jobs=[(await self.create_job(r)).job for r in requests])

    async def get_job(self, request: api.GetJobRequest) -> api.GetJobResponse:
        return api.GetJobResponse(job=await self.info(await self._get(request.id)))

    async def list_jobs(self, request: api.ListJobsRequest) -> api.ListJobsResponse:
        jobs, token = await self.jobs.page(request.page_size, request.page_token)
        infos = await asyncio.gather(*map(self._listed, jobs))
        return api.ListJobsResponse(jobs=infos, next_page_token=token)

    async def watch_job(self, request: api.WatchJobRequest) -> AsyncIterator[api.WatchJobResponse]:
        job = await self._get(request.id)
        sent, sent_at, pause = None, 0.0, FIRST_PAUSE
        while not self.draining.is_set():
            info = await self.info(job)
            if sent is None or info.progress.stage != sent.progress.stage:
                pause = FIRST_PAUSE
            if info != sent or time.monotonic() > sent_at + REPEAT_SECONDS:
                sent, sent_at = info, time.monotonic()
                yield api.WatchJobResponse(job=info)
            if info.HasField("end_time"):
                return
            await asyncio.sleep(pause)
            pause = min(pause * 1.2, LONGEST_PAUSE)
        raise UnavailableError("The server is shutting down. The job goes on; watch it again.")

    async def cancel_job(self, request: api.CancelJobRequest) -> api.CancelJobResponse:
        job = await self._get(request.id)
        await self._stop(job)
        log.info("job cancelled")
        return api.CancelJobResponse(job=await self.info(job))

    async def delete_job(self, request: api.DeleteJobRequest) -> api.DeleteJobResponse:
        job = await self._get(request.id)
        runs = await self._stop(job, StoreError)  # a full store takes no outcome
        await in_window(runs, self.jobs.remove, RECORDS_AT_ONCE)
        await self.jobs.remove(job)
        log.info("job deleted")
        return api.DeleteJobResponse()

    async def learned(self, id: str, or_files: bool = False) -> tuple[JobRecord, JobOutcome]:
        """A job that has ended with rules on images or, if that will do, with any files."""
        job = await self._get(id)
        kind, earlier = kind_of(job.info.request), earlier_job(job.info.request)
        if kind in _WITHOUT_RULES and not (or_files and kind != "ablate"):
            remedy = (
                f"For rules and their files, use the job {earlier}" if earlier else "Give another"
            )
            raise NoResultError(f"The job {id} is {_WITHOUT_RULES[kind]}. {remedy}.")
        if not (outcome := await self.outcomes.find(job.uid)):
            raise NoResultError(f"The job {id} has not ended yet. Wait for it.")
        if outcome.state != api.JOB_STATE_SUCCEEDED:
            raise NoResultError(f"The job {id} failed or was cancelled. Create another.")
        return job, outcome

    async def study(self, id: str) -> Study:
        """With the names that its model's concepts have now."""
        _, outcome = await self.learned(id)
        await asyncio.to_thread(take_up_names, outcome.study.settings, self.store)
        return outcome.study

    async def _new(self, request: api.CreateJobRequest) -> JobRecord:
        batch = None
        if request.HasField("batch"):
            batch = NewBatch(request, self.uploads, self.jobs)
            order, settings = await batch.plan(), JobSettings()
        elif earlier := earlier_job(request):
            study = await self.study(earlier)
            order, settings = await follow_up_order(request, study, self.store), study.settings
        else:
            order = await (
                table_order(request, self.uploads, self.study)
                if kind_of(request)
                else order_for(request, self.uploads)
            )
            settings = order.settings
        logs.current()["job_id"] = request.request_id
        info = api.JobInfo(
            id=request.request_id,
            request=request,
            creator=logs.current()["user"],
            model_name=settings.model_name,
            decision=settings.decision if settings.HasField("decision") else None,
            run_count=len(order.batch.runs),
        )
        info.create_time.GetCurrentTime()
        artifact = await asyncio.to_thread(self.store.put_message, order)
        job = JobRecord(info=info, uid=uuid.uuid4().hex, order=artifact)
        if batch:
            await batch.inherit(job, order)
        # The engine comes first: it alone can choose between two requests with one id.
        job = await self.engine.start(job, order)
        if batch:
            await batch.record(job)
        await self.jobs.add(job)
        if job.info == info:
            log.info("job created")
        return job

    async def _get(self, id: str) -> JobRecord:
        job = await self.jobs.get(id)
        logs.current()["job_id"] = id
        return job

    async def _stop(self, job: JobRecord, *harmless: type[Exception]) -> list[JobRecord]:
        """And with a batch all of its runs, which it gives."""

        async def stop(own: JobRecord) -> None:
            if await self.outcomes.find(own.uid):
                return
            with suppress(*harmless):
                # In this order, so that no job is shown as cancelled while it runs on.
                await self.engine.stop(own)
                await self.outcomes.settle(own.uid, JobOutcome(state=api.JOB_STATE_CANCELLED))
                if own is job and job.batch_uid:
                    await self.engine.stop(job)  # its turn may have come just before that

        await stop(job)
        runs = await recorded_runs(job, self.jobs)
        await in_window(runs, stop, RECORDS_AT_ONCE)
        return runs

    async def _listed(self, job: JobRecord) -> api.JobInfo:
        """Without a state, if that cannot be known now. The jobs that have ended still show."""
        try:
            return await self.info(job)
        except UnavailableError:
            return job.info

    async def exists(self, job: JobRecord) -> bool:
        found = await self.jobs.find(job.info.id)
        return found is not None and found.uid == job.uid

    async def info(self, job: JobRecord) -> api.JobInfo:
        info = copy.deepcopy(job.info)
        state = await self.outcomes.find(job.uid) or await self._unsettled(job)
        if isinstance(state, api.JobProgress):
            info.state = api.JOB_STATE_RUNNING if state.stage else api.JOB_STATE_QUEUED
            info.progress.CopyFrom(state)
            return info
        info.MergeFrom(api.JobInfo(state=state.state, end_time=state.end_time))
        if state.state == api.JOB_STATE_FAILED:
            info.error.CopyFrom(state.error)
        elif state.HasField("ablation"):
            info.ablation.CopyFrom(state.ablation)
        elif state.HasField("files"):
            info.MergeFrom(
                api.JobInfo(
                    artifacts=state.files.names,
                    metrics=state.metrics if state.HasField("metrics") else None,
                    tally=state.tally if state.HasField("tally") else None,
                )
            )
        elif state.HasField("repaired"):
            info.repair.CopyFrom(state.repaired.repair)
            info.artifacts.extend(REPAIRED.files)
        elif state.state == api.JOB_STATE_SUCCEEDED:
            info.findings.CopyFrom(state.documents.findings)
            info.artifacts.extend(RUN.files)
            if state.HasField("appraisal"):
                info.metrics.CopyFrom(state.appraisal.metrics)
        return info

    async def _unsettled(self, job: JobRecord) -> api.JobProgress | JobOutcome:
        try:
            # It may have ended since its outcome was last looked for.
            if state := await self.engine.progress(job) or await self.outcomes.find(job.uid):
                return state
            if job.batch_uid:
                return await self._waiting(job)
            if not await self.exists(job):
                raise StoppedError("The job was deleted.")
            order = await asyncio.to_thread(self.store.get_message, job.order, Order)
        except (StoppedError, MissingArtifactError) as error:
            outcome = failed(error)
            with suppress(StoreError):  # it has ended, even if a full store cannot say so
                outcome = await self.outcomes.settle(job.uid, outcome)
            return outcome
        await self.engine.start(job, order)
        log.info("job resumed", extra={"job_id": job.info.id})
        return api.JobProgress()

    async def _waiting(self, run: JobRecord) -> api.JobProgress:
        """Only its batch starts a run. A batch that has just been created has no record yet."""
        if (batch := await self.jobs.find(run.info.batch)) and batch.uid == run.batch_uid:
            await self.info(batch)  # which resumes or settles it
        elif time.time() > run.info.create_time.seconds + CREATION_SECONDS:
            raise StoppedError("Its batch was never created.")
        if await self.outcomes.find(run.batch_uid):
            raise StoppedError("Its batch has ended.")
        return api.JobProgress()


def _normal(request: api.CreateJobRequest) -> api.CreateJobRequest:
    """Empty options are the same as none."""
    request = copy.deepcopy(request)
    request.options.SetInParent()
    return request
