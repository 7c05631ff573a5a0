"""What can be had from a job that has learned rules."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Iterator, Sequence

import numpy as np
from google.protobuf import json_format
from google.protobuf.message import Message

from corex import inquiries, pipeline, stages
from corex.errors import InputError, NotFoundError
from corex.induction.theories import is_weighted, probability, says_target
from corex.names import keep_names, naming_of, take_up_names
from corex.output import REPAIRED, RUN
from corex.runs import DOCUMENTS, Run
from corex.stages import Stage
from corex.v1 import gateway_pb2 as api
from corex.v1.records_pb2 import JobOutcome
from corex.v1.verbalization_pb2 import ReadRatingsRequest, View, WriteSheetRequest
from corex.verbalization.casebook import Casebook
from corex.verbalization.export import EXPORTS, exported
from corex.verbalization.ratings import MAX_BYTES
from corex_services.gateway.jobs import Jobs
from corex_services.gateway.limits import check_limit, checked_name
from corex_services.shell.slots import Slots
from corex_services.stages.caller import Caller

CHUNK_BYTES = 2**20
QUESTIONS_AT_ONCE, DOCUMENTS_AT_ONCE, LARGE_FILES_AT_ONCE = 32, 32, 4
MAX_QUESTION_BYTES, MAX_NAMING_BYTES = 2**16, 2**18
log = logging.getLogger(__name__)


class _Urgent(pipeline.Runner):
    """Someone waits for these calls."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller

    async def each[Request: Message, Response: Message](
        self, stage: Stage[Request, Response], requests: Sequence[Request]
    ) -> list[Response]:
        return [await self.caller.call(stage, request, urgent=True) for request in requests]


class Results:
    """Each public method is the RPC of its name."""

    def __init__(self, jobs: Jobs) -> None:
        self.jobs, self.store, self.limits = jobs, jobs.store, jobs.uploads.limits
        self._run, self._naming = _Urgent(jobs.uploads.caller), asyncio.Lock()
        self._questions = Slots("questions", QUESTIONS_AT_ONCE)
        self._documents = Slots("document downloads", DOCUMENTS_AT_ONCE)
        self._large_files = Slots("large downloads", LARGE_FILES_AT_ONCE)

    async def read_artifact(
        self, request: api.ReadArtifactRequest
    ) -> AsyncIterator[api.ReadArtifactResponse]:
        _, outcome = await self.jobs.learned(request.id, or_files=True)
        files = REPAIRED.files if outcome.HasField("repaired") else (*RUN.files, *EXPORTS)
        if request.name not in (names := dict.fromkeys(outcome.files.names or files)):
            raise NotFoundError(f"A job has no such artifact. Give one of {', '.join(names)}.")
        with (self._documents if request.name in DOCUMENTS else self._large_files).take():
            chunks = _chunked(self._pieces(outcome, request.name))
            while chunk := await asyncio.to_thread(next, chunks, b""):
                yield api.ReadArtifactResponse(chunk=chunk)

    async def explain_image(self, request: api.ExplainImageRequest) -> api.ExplainImageResponse:
        check_limit(len(request.image), self.limits.image_bytes, "bytes in one image")
        with self._questions.take():
            _, outcome = await self.jobs.learned(request.id)
            seen = await inquiries.examine(outcome.study, request.image, self._run)
        theory = outcome.study.theory
        chance = float(probability(theory, np.isin(range(len(theory.rules)), seen.rules)))
        return api.ExplainImageResponse(
            model=seen.margin > 0,
            explainer=bool(says_target(chance)),
            margin=seen.margin,
            rules=seen.rules,
            sentences=[outcome.documents.findings.rules[number] for number in seen.rules],
            concepts=seen.concepts,
            probability=chance if is_weighted(theory) else None,
        )

    async def contrast_image(self, request: api.ContrastImageRequest) -> api.ContrastImageResponse:
        check_limit(len(request.image), self.limits.image_bytes, "bytes in one image")
        check_limit(len(request.path), MAX_QUESTION_BYTES, "characters in a path")
        if bool(request.image) == bool(request.path):
            raise InputError("Give either an image, or the path of one of the job's own.")
        with self._questions.take():
            study, image = await self.jobs.study(request.id), request.image or request.path
            explanation = await inquiries.contrast(study, image, request.prove, self._run)
        return api.ContrastImageResponse(explanation=explanation)

    async def get_clusters(self, request: api.GetClustersRequest) -> api.GetClustersResponse:
        def read(outcome: JobOutcome) -> api.GetClustersResponse:
            result = json.loads(self.store.get(outcome.documents.result))
            own = {key: result[key] for key in ("clusters", "uncovered")}
            return json_format.ParseDict(own, api.GetClustersResponse())

        with self._documents.take():
            return await asyncio.to_thread(read, (await self.jobs.learned(request.id))[1])

    async def get_concepts(self, request: api.GetConceptsRequest) -> api.GetConceptsResponse:
        check_limit(request.ByteSize(), MAX_QUESTION_BYTES, "bytes in a request for concepts")
        references = request.references if request.HasField("references") else None
        with self._questions.take():
            study = await self.jobs.study(request.id)
            portraits = await inquiries.portray(study, request.concepts, references, self._run)
        return api.GetConceptsResponse(concepts=portraits)

    async def get_view(self, request: api.GetViewRequest) -> api.GetViewResponse:
        check_limit(request.ByteSize(), MAX_QUESTION_BYTES, "bytes in the request for a view")
        with self._questions.take():
            study = await self.jobs.study(request.id)
            return api.GetViewResponse(html=await inquiries.render(study, request.view, self._run))

    async def view_image(self, request: api.ViewImageRequest) -> api.ViewImageResponse:
        check_limit(len(request.image), self.limits.image_bytes, "bytes in one image")
        caption = checked_name(request.caption) or "A new image"
        view = View(name="image", path=caption, controls=request.controls)
        with self._questions.take():
            study = await self.jobs.study(request.id)
            html = await inquiries.render(study, view, self._run, request.image)
        return api.ViewImageResponse(html=html)

    async def name_concepts(self, request: api.NameConceptsRequest) -> api.NameConceptsResponse:
        check_limit(request.ByteSize(), MAX_NAMING_BYTES, "bytes of names in one call")
        with self._questions.take():
            # In turn, or the slower of two calls would undo the other's sentences.
            async with self._naming:
                job, outcome = await self.jobs.learned(request.id)
                study = inquiries.reworded(outcome.study, request.language)
                pairs = ((own.concept, own.name) for own in request.names)
                naming = naming_of(pairs, study.settings)
                await asyncio.to_thread(keep_names, naming, study.settings, self.store)
                await asyncio.to_thread(take_up_names, study.settings, self.store)
                outcome.documents.CopyFrom((await pipeline.verbalize(study, self._run)).documents)
                outcome.study.CopyFrom(study)
                await self.jobs.outcomes.overwrite(job.uid, outcome)
        log.info("concepts named")
        return api.NameConceptsResponse(job=await self.jobs.info(job))

    async def create_sheet(self, request: api.CreateSheetRequest) -> api.CreateSheetResponse:
        check_limit(request.ByteSize(), MAX_QUESTION_BYTES, "bytes in the request for a sheet")
        with self._questions.take():
            order = WriteSheetRequest(
                study=await self.jobs.study(request.id), options=request.options
            )
            written = await self._run.one(stages.WRITE_SHEET, order)
        return api.CreateSheetResponse(sheet=written.sheet)

    async def score_ratings(self, request: api.ScoreRatingsRequest) -> api.ScoreRatingsResponse:
        check_limit(request.ByteSize(), 2 * MAX_BYTES, "bytes of forms and key")
        with self._questions.take():
            forms = ReadRatingsRequest(key=request.key, files=request.files)
            read = await self._run.one(stages.READ_RATINGS, forms)
        return api.ScoreRatingsResponse(ratings=read.ratings)

    def _pieces(self, outcome: JobOutcome, name: str) -> Iterator[bytes]:
        if outcome.HasField("files"):
            yield self.store.get(outcome.files.files[list(outcome.files.names).index(name)])
        elif outcome.HasField("repaired"):
            yield from inquiries.repaired_files(outcome.repaired, self.store)[name]
        elif name in RUN.files:
            run = Run.of(outcome.study, outcome.documents, self.store, outcome.seconds)
            if outcome.HasField("appraisal"):
                run = run.measured(outcome.appraisal.metrics)
            yield from run.pieces(name)
        else:
            yield from exported(Casebook(outcome.study, self.store), name)


def _chunked(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Small pieces are joined, and large ones cut."""
    rest = b""
    for piece in pieces:
        data = rest + piece
        end = len(data) - len(data) % CHUNK_BYTES
        yield from (data[start : start + CHUNK_BYTES] for start in range(0, end, CHUNK_BYTES))
        rest = data[end:]
    yield rest
