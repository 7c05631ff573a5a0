"""The order of the stages, written once for any way of running them.

It passes references only, and touches no file, clock or random number, so that a workflow engine
can replay it.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from corex import stages
from corex.concepts import check_channels, concept_channel
from corex.stages import Request, Response, Stage
from corex.v1.common_pb2 import Artifact, Files
from corex.v1.crp_pb2 import FindConceptsRequest, PrepareRequest
from corex.v1.induction_pb2 import (
    AssembleRequest,
    AssembleResponse,
    EvaluateRequest,
    EvaluateResponse,
    InduceRequest,
    SplitRequest,
    SplitSettings,
)
from corex.v1.inference_pb2 import DecodeRequest, PredictRequest
from corex.v1.job_pb2 import Job, JobSettings, Order
from corex.v1.relations_pb2 import RelateRequest
from corex.v1.theory_pb2 import Theory
from corex.v1.verbalization_pb2 import VerbalizeRequest, VerbalizeResponse


class Runner(ABC):
    """A way to run stages."""

    @abstractmethod
    async def each(
        self, stage: Stage[Request, Response], requests: Sequence[Request]
    ) -> list[Response]:
        """The responses, in the order of the requests."""

    async def one(self, stage: Stage[Request, Response], request: Request) -> Response:
        return (await self.each(stage, [request]))[0]


@dataclass(frozen=True)
class Observations:
    examples: Artifact
    concepts: list[Artifact]
    facts: list[Artifact]


def order_of(settings: JobSettings, files: Files, held_out_files: Files | None = None) -> Order:
    return Order(settings=settings, files=files, held_out_files=held_out_files)


async def prepare(order: Order, run: Runner) -> Job:
    """Refuse settings that do not fit the model, and only then decode the images."""
    order = copy.deepcopy(order)
    settings = order.settings
    prepared = await run.one(
        stages.PREPARE, PrepareRequest(network=settings.network, settings=settings.concepts)
    )
    forbidden = map(concept_channel, settings.learner.forbid)
    check_channels(forbidden, prepared.layer, prepared.channel_count)
    settings.concepts.layer = prepared.layer
    settings.preprocessing.CopyFrom(prepared.preprocessing)
    assembled = await decode(order, run)
    return Job(settings=settings, dataset=assembled.dataset, shards=assembled.shards)


async def decode(order: Order, run: Runner) -> AssembleResponse:
    decoded = await run.each(
        stages.DECODE,
        [
            DecodeRequest(packs=shard.packs, preprocessing=order.settings.preprocessing)
            for shard in (*order.files.shards, *order.held_out_files.shards)
        ],
    )
    return await run.one(
        stages.ASSEMBLE,
        AssembleRequest(
            manifest=order.files.manifest,
            held_out_manifest=order.held_out_files.manifest,
            shards=decoded,
        ),
    )


async def explain(job: Job, run: Runner) -> VerbalizeResponse:
    seen = await observe(job, job.settings.split, run)
    learned = await run.one(
        stages.INDUCE,
        InduceRequest(examples=seen.examples, facts=seen.facts, settings=job.settings.learner),
    )
    return await run.one(
        stages.VERBALIZE,
        VerbalizeRequest(
            job=job,
            concepts=seen.concepts,
            theory=learned.theory,
            evaluation=await _evaluate(seen, learned.theory, run),
        ),
    )


async def apply(job: Job, theory: Theory, run: Runner) -> EvaluateResponse:
    """Try a theory on images that it was not learned from."""
    return await _evaluate(await observe(job, None, run), theory, run)


async def observe(job: Job, split: SplitSettings | None, run: Runner) -> Observations:
    network, decision = job.settings.network, job.settings.decision
    predictions = await run.each(
        stages.PREDICT,
        [PredictRequest(network=network, frames=shard, decision=decision) for shard in job.shards],
    )
    # Splitting before the slow stage refuses a hopeless job early.
    divided = await run.one(
        stages.SPLIT,
        SplitRequest(
            dataset=job.dataset,
            margins=[response.margins for response in predictions],
            decision=decision,
            settings=split,
        ),
    )
    found = await run.each(
        stages.FIND_CONCEPTS,
        [
            FindConceptsRequest(
                network=network, frames=shard, decision=decision, settings=job.settings.concepts
            )
            for shard in job.shards
        ],
    )
    concepts = [response.concepts for response in found]
    related = await run.each(
        stages.RELATE,
        [RelateRequest(concepts=shard, settings=job.settings.relations) for shard in concepts],
    )
    return Observations(divided.examples, concepts, [response.facts for response in related])


async def _evaluate(seen: Observations, theory: Theory, run: Runner) -> EvaluateResponse:
    return await run.one(
        stages.EVALUATE, EvaluateRequest(examples=seen.examples, facts=seen.facts, theory=theory)
    )
