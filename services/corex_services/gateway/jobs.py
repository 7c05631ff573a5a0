"""Jobs, from their creation to their results."""

import asyncio
import copy
import logging
import time
import uuid
from collections.abc import AsyncIterator

from corex import stages
from corex.errors import (
    ConflictError,
    MissingArtifactError,
    NoResultError,
    NotFoundError,
    StoppedError,
    UnavailableError,
)
from corex.output import RUN
from corex.runs import Run
from corex.store import NETWORK_FILE
from corex.v1 import gateway_pb2 as api
from corex.v1.crp_pb2 import ExamineRequest
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import JobOutcome, JobRecord
from corex_services.gateway.catalog import MAX_PAGE_SIZE, Catalog
from corex_services.gateway.limits import check_limit
from corex_services.gateway.orders import check_request, order_for
from corex_services.gateway.uploads import Uploads
from corex_services.jobs.engine import Engine
from corex_services.jobs.fulfilment import failed
from corex_services.jobs.outcomes import Outcomes
from corex_services.shell import logs
from corex_services.shell.slots import Slots

CHUNK_BYTES = 2**20
FIRST_PAUSE, LONGEST_PAUSE = 0.05, 1.0  # between two looks at a job that is watched
REPEAT_SECONDS = 14  # proxies close a silent stream
IMAGES_AT_ONCE, DOCUMENTS_AT_ONCE, NETWORKS_AT_ONCE = 32, 32, 4
log = logging.getLogger(__name__)


class Jobs:
    """Each public method but `resume` is the RPC of its name."""

    def __init__(self, uploads: Uploads, engine: Engine, draining: asyncio.Event) -> None:
        self.uploads, self.engine, self.draining = uploads, engine, draining
        self.store = uploads.store
        self.jobs, self.outcomes = Catalog(self.store, JobRecord), Outcomes(self.store)
        self._image_slots = Slots("images", IMAGES_AT_ONCE)
        self._document_slots = Slots("document downloads", DOCUMENTS_AT_ONCE)
        self._network_slots = Slots("network downloads", NETWORKS_AT_ONCE)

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
        return api.CreateJobResponse(job=await self._info(job))

    async def get_job(self, request: api.GetJobRequest) -> api.GetJobResponse:
        return api.GetJobResponse(job=await self._info(await self._get(request.id)))

    async def list_jobs(self, request: api.ListJobsRequest) -> api.ListJobsResponse:
        jobs, token = await self.jobs.page(request.page_size, request.page_token)
        infos = await asyncio.gather(*map(self._listed, jobs))
        return api.ListJobsResponse(jobs=infos, next_page_token=token)

    async def watch_job(self, request: api.WatchJobRequest) -> AsyncIterator[api.WatchJobResponse]:
        job = await self._get(request.id)
        sent, sent_at, pause = None, 0.0, FIRST_PAUSE
        while not self.draining.is_set():
            info = await self._info(job)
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
        return api.CancelJobResponse(job=await self._info(job))

    async def delete_job(self, request: api.DeleteJobRequest) -> api.DeleteJobResponse:
        job = await self._get(request.id)
        await self._stop(job)
        await self.jobs.remove(job)
        # Emptied but not removed, or a call that still holds the record would start the job again.
        await self.outcomes.overwrite(job.uid, JobOutcome(state=api.JOB_STATE_CANCELLED))
        log.info("job deleted")
        return api.DeleteJobResponse()

    async def read_artifact(
        self, request: api.ReadArtifactRequest
    ) -> AsyncIterator[api.ReadArtifactResponse]:
        outcome = await self._success(request.id)
        if request.name not in RUN.files:
            raise NotFoundError(f"A job has no such artifact. Give one of {', '.join(RUN.files)}.")
        # Each download holds its file in memory.
        with (self._network_slots if request.name == NETWORK_FILE else self._document_slots).take():
            run = await asyncio.to_thread(Run.of, outcome.documents, self.store, outcome.seconds)
            data = await asyncio.to_thread(run.file, request.name)
            for start in range(0, len(data), CHUNK_BYTES):
                yield api.ReadArtifactResponse(chunk=data[start : start + CHUNK_BYTES])

    async def explain_image(self, request: api.ExplainImageRequest) -> api.ExplainImageResponse:
        check_limit(len(request.image), self.uploads.limits.image_bytes, "bytes in one image")
        with self._image_slots.take():
            outcome = await self._success(request.id)
            settings, findings = outcome.settings, outcome.documents.findings
            examination = ExamineRequest(
                network=settings.network,
                decision=settings.decision,
                concepts=settings.concepts,
                relations=settings.relations,
                theory=findings.theory,
                image=request.image,
            )
            seen = await self.uploads.caller.call(stages.EXAMINE, examination, urgent=True)
        return api.ExplainImageResponse(
            model=seen.margin > 0,
            explainer=bool(seen.rules),
            margin=seen.margin,
            rules=seen.rules,
            sentences=[findings.rules[number] for number in seen.rules],
            concepts=seen.concepts,
        )

    async def _new(self, request: api.CreateJobRequest) -> JobRecord:
        order = await order_for(request, self.uploads)
        info = api.JobInfo(id=request.request_id, request=request, creator=logs.current()["user"])
        info.create_time.GetCurrentTime()
        artifact = await asyncio.to_thread(self.store.put_message, order)
        # The engine comes first: it alone can choose between two requests with one id.
        job = await self.engine.start(
            JobRecord(info=info, uid=uuid.uuid4().hex, order=artifact), order
        )
        await self.jobs.add(job)
        if job.info == info:
            log.info("job created")
        return job

    async def _get(self, id: str) -> JobRecord:
        job = await self.jobs.get(id)
        logs.current()["job_id"] = id
        return job

    async def _stop(self, job: JobRecord) -> None:
        # In this order, so that no job is shown as cancelled while it runs on.
        await self.engine.stop(job)
        await self.outcomes.settle(job.uid, JobOutcome(state=api.JOB_STATE_CANCELLED))

    async def _success(self, id: str) -> JobOutcome:
        outcome = await self.outcomes.find((await self._get(id)).uid)
        if not outcome:
            raise NoResultError(f"The job {id} has not ended yet. Wait for it.")
        if outcome.state != api.JOB_STATE_SUCCEEDED:
            raise NoResultError(f"The job {id} failed or was cancelled. Create another.")
        return outcome

    async def _listed(self, job: JobRecord) -> api.JobInfo:
        """Without a state, if that cannot be known now. The jobs that have ended still show."""
        try:
            return await self._info(job)
        except UnavailableError:
            return job.info

    async def _info(self, job: JobRecord) -> api.JobInfo:
        info = copy.deepcopy(job.info)
        state = await self.outcomes.find(job.uid) or await self._unsettled(job)
        if isinstance(state, api.JobProgress):
            info.state = api.JOB_STATE_RUNNING if state.stage else api.JOB_STATE_QUEUED
            info.progress.CopyFrom(state)
            return info
        info.MergeFrom(api.JobInfo(state=state.state, end_time=state.end_time))
        if state.state == api.JOB_STATE_FAILED:
            info.error.CopyFrom(state.error)
        elif state.state == api.JOB_STATE_SUCCEEDED:
            info.findings.CopyFrom(state.documents.findings)
            info.artifacts.extend(RUN.files)
        return info

    async def _unsettled(self, job: JobRecord) -> api.JobProgress | JobOutcome:
        try:
            # It may have ended since its outcome was last looked for.
            if state := await self.engine.progress(job) or await self.outcomes.find(job.uid):
                return state
            order = await asyncio.to_thread(self.store.get_message, job.order, Order)
        except (StoppedError, MissingArtifactError) as error:
            return await self.outcomes.settle(job.uid, failed(error))
        await self.engine.start(job, order)
        log.info("job resumed", extra={"job_id": job.info.id})
        return api.JobProgress()


def _normal(request: api.CreateJobRequest) -> api.CreateJobRequest:
    """Empty options are the same as none."""
    request = copy.deepcopy(request)
    request.options.SetInParent()
    return request
