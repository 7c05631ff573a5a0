"""The order of the stages, written once for any way of running them.

It passes references only, and touches no file, clock or random number, so that a workflow engine
can replay it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from corex.v1.common_pb2 import Artifact
from corex.v1.crp_pb2 import FindConceptsRequest, FindConceptsResponse
from corex.v1.induction_pb2 import (
    EvaluateRequest,
    EvaluateResponse,
    InduceRequest,
    InduceResponse,
    SplitRequest,
    SplitResponse,
    SplitSettings,
)
from corex.v1.inference_pb2 import PredictRequest, PredictResponse
from corex.v1.job_pb2 import Job
from corex.v1.relations_pb2 import RelateRequest, RelateResponse
from corex.v1.theory_pb2 import Theory
from corex.v1.verbalization_pb2 import VerbalizeRequest, VerbalizeResponse


class Stages(Protocol):
    """A stage that works on shards gets all of its requests at once, and answers in their order."""

    async def predict(self, requests: Sequence[PredictRequest]) -> list[PredictResponse]: ...

    async def split(self, request: SplitRequest) -> SplitResponse: ...

    async def find_concepts(
        self, requests: Sequence[FindConceptsRequest]
    ) -> list[FindConceptsResponse]: ...

    async def relate(self, requests: Sequence[RelateRequest]) -> list[RelateResponse]: ...

    async def induce(self, request: InduceRequest) -> InduceResponse: ...

    async def evaluate(self, request: EvaluateRequest) -> EvaluateResponse: ...

    async def verbalize(self, request: VerbalizeRequest) -> VerbalizeResponse: ...


@dataclass(frozen=True)
class Observations:
    examples: Artifact
    concepts: list[Artifact]
    facts: list[Artifact]


async def explain(job: Job, stages: Stages) -> VerbalizeResponse:
    seen = await observe(job, job.settings.split, stages)
    learned = await stages.induce(
        InduceRequest(examples=seen.examples, facts=seen.facts, settings=job.settings.learner)
    )
    evaluation = await stages.evaluate(
        EvaluateRequest(examples=seen.examples, facts=seen.facts, theory=learned.theory)
    )
    return await stages.verbalize(
        VerbalizeRequest(
            job=job, concepts=seen.concepts, theory=learned.theory, evaluation=evaluation
        )
    )


async def apply(job: Job, theory: Theory, stages: Stages) -> EvaluateResponse:
    """Try a theory on images that it was not learned from."""
    seen = await observe(job, None, stages)
    return await stages.evaluate(
        EvaluateRequest(examples=seen.examples, facts=seen.facts, theory=theory)
    )


async def observe(job: Job, split: SplitSettings | None, stages: Stages) -> Observations:
    network, decision = job.settings.network, job.settings.decision
    predictions = await stages.predict(
        [PredictRequest(network=network, frames=shard, decision=decision) for shard in job.shards]
    )
    # Splitting before the slow stage refuses a hopeless job early.
    divided = await stages.split(
        SplitRequest(
            dataset=job.dataset,
            margins=[response.margins for response in predictions],
            decision=decision,
            settings=split,
        )
    )
    found = await stages.find_concepts(
        [
            FindConceptsRequest(
                network=network, frames=shard, decision=decision, settings=job.settings.concepts
            )
            for shard in job.shards
        ]
    )
    concepts = [response.concepts for response in found]
    related = await stages.relate(
        [RelateRequest(concepts=shard, settings=job.settings.relations) for shard in concepts]
    )
    return Observations(divided.examples, concepts, [response.facts for response in related])
