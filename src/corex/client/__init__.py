"""A client for the gateway's REST API. It needs no torch."""

import itertools
import json
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

import httpx2
from google.protobuf.json_format import MessageToDict

from corex.archive import Archive
from corex.client.uploads import Uploads, content_of
from corex.connection import parsed, route
from corex.errors import StoppedError, UnavailableError, error_for, summary
from corex.forms import read_forms, save_sheet, sheet_options
from corex.inquiries import view_of
from corex.notebook import View
from corex.output import EVIDENCE_FILE, RUN
from corex.paths import PathLike
from corex.progress import Progress
from corex.runs import Run
from corex.settings import explain_options, listed, relearning
from corex.store import NETWORK_FILE, replacing
from corex.suggesting.words import words_of
from corex.table_settings import table_options
from corex.v1 import gateway_pb2 as api
from corex.v1.verbalization_pb2 import Explanation, Portrait, Ratings, Sheet, SheetKey

_UNFINISHED = (api.JOB_STATE_QUEUED, api.JOB_STATE_RUNNING)


class Client(Uploads):
    """Returns the messages of protos/corex/v1/gateway.proto, and raises the server's errors.

    Every call is safe to repeat, so one that finds the server busy or gone is tried again for
    `patience` seconds.
    """

    def create_job(
        self,
        model: str,
        dataset: str,
        *,
        target: str | int,
        contrast: str | int | None = None,
        holdout_dataset: str | None = None,
        request_id: str | None = None,
        **settings: Any,
    ) -> api.JobInfo:
        """`model` and `dataset` are ids, and `settings` the fields of `Settings`."""
        request = api.CreateJobRequest(
            request_id=request_id,
            model=model,
            dataset=dataset,
            target=str(target),
            contrast="" if contrast is None else str(contrast),
            holdout_dataset=holdout_dataset,
            options=explain_options(settings),
        )
        return self.submit(request)

    def create_class_jobs(
        self,
        model: str,
        dataset: str,
        *,
        targets: Iterable[str | int],
        holdout_dataset: str | None = None,
        request_id: str | None = None,
        **settings: Any,
    ) -> list[api.JobInfo]:
        """One job for each target, against all other classes."""
        job = api.CreateJobRequest(
            request_id=request_id or uuid.uuid4().hex,
            model=model,
            dataset=dataset,
            holdout_dataset=holdout_dataset,
            options=explain_options(settings),
        )
        names = [targets] if isinstance(targets, str) else map(str, targets)
        request = MessageToDict(api.CreateClassJobsRequest(job=job, targets=names))
        return list(self._ask(api.CreateClassJobsResponse, "POST", "class-jobs", json=request).jobs)

    def batch(self, *, request_id: str | None = None, **matrix: Any) -> api.JobInfo:
        """A new job with a job for each of its runs. `matrix` has the fields of `Batching`."""
        request = api.CreateJobRequest(request_id=request_id, batch=api.Batching(**matrix))
        return self.submit(request)

    def rules(
        self,
        table: str,
        model: str = "",
        *,
        method: str = "",
        max_literals: int | None = None,
        request_id: str | None = None,
        **options: Any,
    ) -> api.JobInfo:
        """A new job on these ids, with the options of `corex.rules`."""
        source = api.TableChoice(table=table, model=model, options=table_options(**options))
        wishes = api.Extracting(source=source, method=method, max_literals=max_literals)
        return self.submit(api.CreateJobRequest(request_id=request_id, rules=wishes))

    def compare(
        self,
        tables: Iterable[tuple[str, str]] = (),
        *,
        jobs: Iterable[str] = (),
        methods: str | Iterable[str] = (),
        request_id: str | None = None,
        **options: Any,
    ) -> api.JobInfo:
        """A new job on pairs of a table's id and its model's, and on earlier jobs on images."""
        wishes = api.Comparing(jobs=listed(jobs), methods=listed(methods))
        for table, model in tables:
            wishes.tables.add(table=table, model=model, options=table_options(**options))
        return self.submit(api.CreateJobRequest(request_id=request_id, compare=wishes))

    def relearn(self, id: str, *, request_id: str | None = None, **options: Any) -> api.JobInfo:
        """A new job on the facts of the job `id`, with the options of `corex.relearn`."""
        request = api.CreateJobRequest(request_id=request_id, relearn=relearning(**options))
        request.relearn.job = id
        return self.submit(request)

    def ablate(
        self, id: str, *, controls: int | None = None, request_id: str | None = None
    ) -> api.JobInfo:
        """A new job. `finish` gives it with its `ablation`."""
        ablating = api.Ablating(job=id, controls=controls)
        return self.submit(api.CreateJobRequest(request_id=request_id, ablate=ablating))

    def verify(
        self, id: str, *, sample: int | None = None, request_id: str | None = None
    ) -> api.JobInfo:
        """A new job, whose findings have the verification and the revised rules."""
        verifying = api.Verifying(job=id, sample=sample)
        return self.submit(api.CreateJobRequest(request_id=request_id, verify=verifying))

    def repair(
        self,
        id: str,
        *,
        mask: str | Iterable[str] = (),
        refit: bool = False,
        request_id: str | None = None,
    ) -> api.JobInfo:
        """A new job. `finish` gives it with its `repair`, and its artifacts are the new model."""
        repairing = api.Repairing(job=id, mask=listed(mask), refit=refit)
        return self.submit(api.CreateJobRequest(request_id=request_id, repair=repairing))

    def suggest_names(
        self,
        id: str,
        concepts: str | Iterable[str] = (),
        *,
        words: PathLike | Iterable[str] | None = None,
        request_id: str | None = None,
    ) -> api.JobInfo:
        """A new job, with the findings and files of the job `id` and the suggested names."""
        suggesting = api.Suggesting(job=id, concepts=listed(concepts), words=words_of(words))
        return self.submit(api.CreateJobRequest(request_id=request_id, suggest=suggesting))

    def submit(self, request: api.CreateJobRequest) -> api.JobInfo:
        body = {"requestId": uuid.uuid4().hex} | MessageToDict(request)
        return self._ask(api.JobInfo, "POST", "jobs", json=body)

    def job(self, id: str) -> api.JobInfo:
        return self._ask(api.JobInfo, "GET", route("jobs", id))

    def jobs(self) -> Iterator[api.JobInfo]:
        return self._listed(api.ListJobsResponse, "jobs")

    def cancel_job(self, id: str) -> api.JobInfo:
        return self._ask(api.JobInfo, "POST", route("jobs", id, "cancel"))

    def delete_job(self, id: str) -> None:
        self._send("DELETE", route("jobs", id))

    def watch(self, id: str) -> Iterator[api.JobInfo]:
        """The job as it changes, until it has ended. This outlasts a restart of the server."""
        while True:
            events = self._send("GET", route("jobs", id, "events"), stream=True, timeout=60)
            with closing(events), suppress(httpx2.TransportError):
                for before, line in itertools.pairwise(events.iter_lines()):
                    if before == "event: job":
                        job = parsed(api.JobInfo, line.removeprefix("data: "))
                        yield job
                        if job.state not in _UNFINISHED:
                            return
            time.sleep(0.5)

    def finish(self, id: str, progress: bool = False) -> api.JobInfo:
        """The job, once it has succeeded. If it has not, its error is raised."""
        Progress(progress).follow(job.progress for job in self.watch(id))
        job = self.job(id)
        if job.state == api.JOB_STATE_CANCELLED:
            raise StoppedError(f"The job {id} was cancelled.")
        if job.state != api.JOB_STATE_SUCCEEDED:
            raise error_for(job.error.reason, job.error.message)
        return job

    def wait(self, id: str, progress: bool = False) -> Run:
        """The run of a job that `finish` has waited for."""
        self.finish(id, progress)
        return self.run(id)

    def run(self, id: str) -> Run:
        """Of a job that has succeeded."""

        # Each with a client of its own, since the run may be used after this one has closed.
        def network_bytes() -> bytes:
            with Client(self.url, self._token) as client:
                return client.artifact(id, NETWORK_FILE)

        def archive() -> Archive:
            with Client(self.url, self._token) as client, tempfile.TemporaryDirectory() as folder:
                client.download(id, EVIDENCE_FILE, Path(folder, EVIDENCE_FILE))
                return Archive.open(Path(folder, EVIDENCE_FILE))  # which holds it open

        return Run(
            json.loads(self.artifact(id, RUN.index)),
            self.artifact(id, "theory.pl").decode(),
            self.artifact(id, "report.html").decode(),
            network_bytes,
            cache(archive),
        )

    def artifact(self, id: str, name: str) -> bytes:
        return self._send("GET", route("jobs", id, "artifacts", name)).content

    def download(self, id: str, name: str, file: PathLike) -> None:
        """For an artifact that may not fit in memory."""
        response = self._send("GET", route("jobs", id, "artifacts", name), stream=True)
        with closing(response), replacing(Path(file)) as scratch, scratch.open("wb") as stream:
            try:
                stream.writelines(response.iter_bytes())
            except httpx2.TransportError as error:
                raise UnavailableError(
                    f"The download of {name} broke off ({summary(error)}). Try it again."
                ) from error

    def explain_image(self, id: str, image: PathLike | bytes) -> api.ExplainImageResponse:
        path = route("jobs", id, "explain")
        return self._ask(api.ExplainImageResponse, "POST", path, content=content_of(image))

    def why(self, id: str, image: PathLike | bytes, *, prove: bool = False) -> Explanation:
        """For a file or its bytes, or else for the job's image with this path."""
        path, params = route("jobs", id, "why"), {"prove": str(prove).lower()}
        if isinstance(image, bytes) or Path(image).is_file():
            return self._ask(Explanation, "POST", path, params=params, content=content_of(image))
        return self._ask(Explanation, "POST", path, params=params | {"path": str(image)})

    def view(self, id: str, name: str | None = None, **options: Any) -> View:
        """With the options of `corex.view`."""
        wanted, content = view_of(name, **options)
        if content is not None:
            path, params = route("jobs", id, "views", "image"), {"caption": wanted.path}
            seen = self._ask(api.ViewImageResponse, "POST", path, params=params, content=content)
            return View(wanted.name, seen.html)
        params = MessageToDict(wanted)
        path = route("jobs", id, "views", params.pop("name"))
        return View(wanted.name, self._ask(api.GetViewResponse, "GET", path, params=params).html)

    def clusters(self, id: str) -> api.GetClustersResponse:
        return self._ask(api.GetClustersResponse, "GET", route("jobs", id, "clusters"))

    def describe_concepts(
        self, id: str, concepts: str | Iterable[str] = (), *, references: int | None = None
    ) -> list[Portrait]:
        params = {
            "concepts": listed(concepts),
            "references": [] if references is None else references,
        }
        path = route("jobs", id, "concepts")
        return list(self._ask(api.GetConceptsResponse, "GET", path, params=params).concepts)

    def name_concepts(
        self, id: str, names: Mapping[str, str] | None = None, *, language: str | None = None
    ) -> api.JobInfo:
        given = [{"concept": concept, "name": name} for concept, name in (names or {}).items()]
        body = {"names": given, "language": language}
        return self._ask(api.JobInfo, "POST", route("jobs", id, "names"), json=body)

    def rating_sheet(
        self,
        id: str,
        out: PathLike | None = None,
        *,
        items: int | None = None,
        descriptions: str | Iterable[str] = (),
        seed: int = 0,
    ) -> Sheet:
        body = {"options": MessageToDict(sheet_options(items, descriptions, seed))}
        sheet = self._ask(Sheet, "POST", route("jobs", id, "sheet"), json=body)
        if out is not None:
            save_sheet(sheet, out)
        return sheet

    def score_ratings(
        self, key: SheetKey | PathLike, forms: PathLike | Iterable[PathLike]
    ) -> Ratings:
        return self._ask(Ratings, "POST", "ratings", json=MessageToDict(read_forms(key, forms)))
