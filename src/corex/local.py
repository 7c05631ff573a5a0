"""The stages as direct calls in this process."""

from collections import Counter
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from corex.crp.stage import find_concepts
from corex.images.dataset import build_dataset
from corex.images.folder import Listing
from corex.induction.stage import evaluate, induce, split
from corex.inference.stage import predict
from corex.models.cache import NetworkCache
from corex.progress import Progress
from corex.relations.stage import relate
from corex.store import Store
from corex.v1.crp_pb2 import FindConceptsRequest, FindConceptsResponse
from corex.v1.induction_pb2 import (
    EvaluateRequest,
    EvaluateResponse,
    InduceRequest,
    InduceResponse,
    SplitRequest,
    SplitResponse,
)
from corex.v1.inference_pb2 import PredictRequest, PredictResponse
from corex.v1.job_pb2 import Job, JobSettings
from corex.v1.relations_pb2 import RelateRequest, RelateResponse
from corex.v1.verbalization_pb2 import VerbalizeRequest, VerbalizeResponse
from corex.verbalization.stage import verbalize

Result = TypeVar("Result")


def finish(pipeline: Coroutine[Any, Any, Result]) -> Result:
    """Run a pipeline of local stages. They never wait, so this works inside an event loop too."""
    try:
        pipeline.send(None)
    except StopIteration as end:
        return end.value
    raise RuntimeError("A local stage waited for an event loop.")


class LocalStages:
    """For one job, whose images it first decodes into the store."""

    def __init__(
        self,
        settings: JobSettings,
        listing: Listing,
        store: Store,
        networks: NetworkCache,
        progress: Progress,
    ) -> None:
        self.store, self.networks, self.progress = store, networks, progress
        with progress.stage("images", len(listing.files)) as bar:
            self.dataset = build_dataset(listing, settings.preprocessing, store, bar.update)
        artifact = store.put(self.dataset.SerializeToString())
        self.job = Job(settings=settings, dataset=artifact, shards=self.dataset.shards)
        frames = {(image.shard, image.row) for image in self.dataset.images}
        self.shard_sizes = Counter(shard for shard, _ in frames)

    async def predict(self, requests: Sequence[PredictRequest]) -> list[PredictResponse]:
        return self._each(
            "predict", requests, lambda r, tick: predict(r, self.store, self.networks, tick)
        )

    async def split(self, request: SplitRequest) -> SplitResponse:
        return self._once("split", split, request)

    async def find_concepts(
        self, requests: Sequence[FindConceptsRequest]
    ) -> list[FindConceptsResponse]:
        return self._each(
            "concepts", requests, lambda r, tick: find_concepts(r, self.store, self.networks, tick)
        )

    async def relate(self, requests: Sequence[RelateRequest]) -> list[RelateResponse]:
        return self._each("relations", requests, lambda r, tick: relate(r, self.store))

    async def induce(self, request: InduceRequest) -> InduceResponse:
        return self._once("induction", induce, request)

    async def evaluate(self, request: EvaluateRequest) -> EvaluateResponse:
        return self._once("evaluation", evaluate, request)

    async def verbalize(self, request: VerbalizeRequest) -> VerbalizeResponse:
        return self._once("report", verbalize, request)

    def _once(self, name: str, stage: Callable[[Any, Store], Result], request: object) -> Result:
        with self.progress.stage(name):
            return stage(request, self.store)

    def _each(
        self, name: str, requests: Sequence, stage: Callable[[Any, Callable], Result]
    ) -> list[Result]:
        responses, done = [], 0
        with self.progress.stage(name, self.shard_sizes.total()) as bar:
            for shard, request in enumerate(requests):
                responses.append(stage(request, bar.update))
                done += self.shard_sizes[shard]
                bar.update(done - bar.n)  # a remembered shard reports no frames
        return responses
