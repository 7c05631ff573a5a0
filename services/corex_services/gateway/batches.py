"""A batch's runs, each with the record of an ordinary job."""

import asyncio
from contextlib import suppress
from importlib.metadata import version

from corex.batches.matrix import at_once, cells_of
from corex.errors import ConflictError, InputError, MissingArtifactError
from corex.v1 import gateway_pb2 as api
from corex.v1.batch_pb2 import BatchOrder
from corex.v1.job_pb2 import Order
from corex.v1.records_pb2 import JobOutcome, JobRecord
from corex_services.gateway.catalog import Catalog
from corex_services.gateway.marking import artifacts_in
from corex_services.gateway.orders import check_request_id, order_for
from corex_services.gateway.uploads import Uploads
from corex_services.jobs.batches import RECORDS_AT_ONCE, Bookkeeper, run_of, runs_of
from corex_services.jobs.fulfilment import in_window
from corex_services.jobs.outcomes import Outcomes
from corex_services.shell.statuses import failure


class NewBatch:
    """The steps of creating a batch, in their order."""

    def __init__(
        self, request: api.CreateJobRequest, uploads: Uploads, jobs: Catalog[JobRecord]
    ) -> None:
        self.request, self.uploads, self.jobs = request, uploads, jobs
        self.store, self.outcomes = uploads.store, Outcomes(uploads.store)
        self._infos: dict[int, api.JobInfo] = {}
        self._version = version("corex-xai")

    async def plan(self) -> Order:
        """A run that does not fit its model, or a limit, is a failed row and refuses no other."""
        matrix, id = self.request.batch, self.request.request_id
        cells = await asyncio.to_thread(cells_of, matrix)
        check_request_id(f"{id}-{len(cells)}")
        await self._check_ids([cell.request for cell in cells if not cell.error])
        order = BatchOrder(
            runs=[BatchOrder.Run(label=cell.label, error=cell.error) for cell in cells],
            thresholds=matrix.thresholds,
            at_once=at_once(matrix),
        )

        async def plan_run(number: int) -> None:
            request, run = cells[number - 1].request, order.runs[number - 1]
            request.request_id = f"{id}-{number}"
            if (other := await self.jobs.find(request.request_id)) and other.info.batch != id:
                raise ConflictError(
                    f"A run would get the id {other.info.id}, which a job has. Give the batch "
                    "another id."
                )
            try:
                own = await order_for(request, self.uploads)
            except InputError as error:
                run.error = failure(error).message
                return
            own.appraise, own.version = True, self._version
            own.settings.model_name = run.label.model
            run.order.CopyFrom(await asyncio.to_thread(self.store.put_message, own))
            self._infos[number] = api.JobInfo(
                id=request.request_id,
                request=request,
                model_name=run.label.model,
                decision=own.settings.decision,
                batch=id,
            )

        numbers = [number for number, cell in enumerate(cells, 1) if not cell.error]
        await in_window(numbers, plan_run, RECORDS_AT_ONCE)
        return Order(batch=order)

    async def inherit(self, batch: JobRecord, order: Order) -> None:
        """The outcome of each run that succeeded in the earlier batch, on the very same order."""
        if not (earlier := await self.jobs.find(self.request.batch.earlier)):
            return
        known = {run.order.digest: run.uid for run in await recorded_runs(earlier, self.jobs)}

        async def inherit_run(run: JobRecord) -> None:
            outcome = await self.outcomes.find(known[run.order.digest]) or JobOutcome()
            if await asyncio.to_thread(self._is_whole_success, outcome):
                outcome.ClearField("end_time")
                await self.outcomes.overwrite(run.uid, outcome)

        runs = [run for run in runs_of(batch, order.batch).values() if run.order.digest in known]
        await in_window(runs, inherit_run, RECORDS_AT_ONCE)

    async def record(self, batch: JobRecord) -> None:
        """For the batch that the engine has taken, which may be another call's with this id."""
        if batch.info.request != self.request:
            return
        runs = runs_of(batch, (await Bookkeeper(self.outcomes).order(batch)).batch)

        async def record_run(number: int) -> None:
            info = runs[number].info
            info.MergeFrom(self._infos.get(number, api.JobInfo(batch=batch.info.id)))
            info.creator = batch.info.creator
            # So that a listing has the batch, and then its runs in their order.
            info.create_time.FromNanoseconds(batch.info.create_time.ToNanoseconds() - number)
            await self.jobs.add(runs[number])

        await in_window(list(runs), record_run, RECORDS_AT_ONCE)

    def _is_whole_success(self, outcome: JobOutcome) -> bool:
        """The store drops a damaged artifact when it is read, and only a new run makes it anew."""
        with suppress(MissingArtifactError):
            used = artifacts_in(outcome, self.store, set())
            return outcome.state == api.JOB_STATE_SUCCEEDED and all(map(self.store.has, used))
        return False

    async def _check_ids(self, requests: list[api.CreateJobRequest]) -> None:
        for id in {own.model for own in requests}:
            await self.uploads.image_model(id)
        held_out = {own.holdout_dataset for own in requests if own.holdout_dataset}
        for id in held_out | {own.dataset for own in requests}:
            await self.uploads.datasets.get(id)


async def recorded_runs(batch: JobRecord, jobs: Catalog[JobRecord]) -> list[JobRecord]:
    """Those that have not been deleted. Any other job has none."""
    runs = []

    async def find(number: int) -> None:
        if (run := await jobs.find(run_of(batch, number).info.id)) and run.batch_uid == batch.uid:
            runs.append(run)

    await in_window(range(1, batch.info.run_count + 1), find, RECORDS_AT_ONCE)
    return runs
