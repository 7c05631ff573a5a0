"""The stages as direct calls in this process."""

import itertools
from collections.abc import Coroutine, Sequence
from typing import Any, TypeVar

from corex import pipeline
from corex.host import Host
from corex.images.files import link_files
from corex.images.folder import Listing
from corex.models.cache import NetworkCache
from corex.paths import PathLike
from corex.progress import Progress
from corex.runs import Run
from corex.stages import Request, Response, Stage
from corex.store import open_store
from corex.v1.common_pb2 import Artifact, Dataset, Preprocessing
from corex.v1.job_pb2 import Job, JobSettings
from corex.watcher import Watcher, watching

Result = TypeVar("Result")


def finish(steps: Coroutine[Any, Any, Result]) -> Result:
    """Run a pipeline of local stages. They never wait, so this works inside an event loop too."""
    try:
        steps.send(None)
    except StopIteration as end:
        return end.value
    raise RuntimeError("A local stage waited for an event loop.")


class Here:
    """This process as the place where a job is done."""

    def __init__(self, store: PathLike | None, device: str, progress: Progress) -> None:
        self.store, self.progress = open_store(store), progress
        self.networks = NetworkCache(self.store, device)

    def take(self, network: bytes) -> Artifact:
        return self.store.put(network)

    def runner(self, listing: Listing) -> "LocalRunner":
        return LocalRunner(listing, Host(self.store, self.networks), self.progress)

    def explain(self, settings: JobSettings, listing: Listing) -> Run:
        runner = self.runner(listing)
        documents = finish(pipeline.explain(runner.prepare(settings), runner))
        return Run.of(documents, self.store, self.progress.seconds)


class LocalRunner(pipeline.Runner):
    """For the images of one listing, which are read where they lie."""

    def __init__(self, listing: Listing, host: Host, progress: Progress) -> None:
        self.host, self.progress = host, progress
        self.parts = [link_files(part, host.store) for part in listing.parts()]
        sizes = (len(shard.packs) for part in self.parts for shard in part.shards)
        self.ends = list(itertools.accumulate(sizes))

    def prepare(self, settings: JobSettings) -> Job:
        return finish(pipeline.prepare(pipeline.order_of(settings, *self.parts), self))

    def decode(self, preprocessing: Preprocessing) -> Dataset:
        order = pipeline.order_of(JobSettings(preprocessing=preprocessing), *self.parts)
        return self.host.store.get_message(finish(pipeline.decode(order, self)).dataset, Dataset)

    async def each(
        self, stage: Stage[Request, Response], requests: Sequence[Request]
    ) -> list[Response]:
        responses = []
        with (
            self.progress.stage(stage.label, self.ends[-1] if stage.sharded else None) as bar,
            watching(Watcher(bar.update)),
        ):
            # From the end, since a shard without a readable image drops out after decoding.
            for request, end in zip(requests, self.ends[-len(requests) :], strict=True):
                responses.append(self.host.run(stage, request))
                bar.update(end - bar.n)  # a remembered shard reports no images
        return responses
