"""The stages as direct calls in this process."""

import itertools
from collections.abc import Coroutine, Iterable, Sequence
from typing import Any

from google.protobuf.message import Message

from corex import pipeline
from corex.host import Host
from corex.images.files import link_files
from corex.images.folder import Listing
from corex.names import take_up_names
from corex.paths import PathLike
from corex.progress import Progress
from corex.runs import Run
from corex.stages import Stage
from corex.store import lasting_store, open_store
from corex.v1.common_pb2 import Artifact, Dataset, Preprocessing
from corex.v1.job_pb2 import Job, JobSettings
from corex.watcher import Watcher, watching
lazy from corex.models.cache import NetworkCache, resolve_device


def finish[Result](steps: Coroutine[Any, Any, Result]) -> Result:
    """Run a pipeline of local stages. They never wait, so this works inside an event loop too."""
    try:
        steps.send(None)
    except StopIteration as end:
        return end.value
    raise RuntimeError("A local stage waited for an event loop.")


class Here:
    """This process as the place where a job is done."""

    def __init__(self, store: PathLike | None, device: str, progress: Progress) -> None:
        if device not in ("auto", "cpu"):
            resolve_device(device)
        self.store, self.names = open_store(store), lasting_store(store)
        self.device, self.progress = device, progress
        self._host = Host(self.store, self._networks)

    def take(self, network: bytes) -> Artifact:
        return self.store.put(network)

    def runner(self, listing: Listing) -> FolderRunner:
        return FolderRunner(self, listing)

    def explain(self, settings: JobSettings, listing: Listing) -> Run:
        take_up_names(settings, self.names)
        runner = self.runner(listing)

        async def steps() -> Run:
            return self.run_of(await pipeline.explain(runner.prepare(settings), runner))

        return finish(pipeline.mending(steps))

    def run_of(self, conclusion: pipeline.Conclusion) -> Run:
        seconds, self.progress.seconds = self.progress.seconds, {}
        return Run.of(conclusion.study, conclusion.documents, self.store, seconds)

    def call[Request: Message, Response: Message](
        self, stage: Stage[Request, Response], request: Request
    ) -> Response:
        return self._host.run(stage, request)

    def _networks(self) -> NetworkCache:
        return NetworkCache(self.store, self.device)


class LocalRunner(pipeline.Runner):
    """For shards with these numbers of images. Without any, its bars count shards."""

    def __init__(self, here: Here, sizes: Iterable[int]) -> None:
        self.here, self.ends = here, list(itertools.accumulate(sizes))

    def for_sample(self) -> LocalRunner:
        return LocalRunner(self.here, ())

    async def each[Request: Message, Response: Message](
        self, stage: Stage[Request, Response], requests: Sequence[Request]
    ) -> list[Response]:
        by_image = stage.sharded and bool(self.ends)
        responses, unit = [], "image" if by_image else "part" if stage.sharded else "test"
        # From the end, since a shard without a readable image drops out after decoding.
        ends = self.ends[-len(requests) :] if by_image else range(1, len(requests) + 1)
        total = ends[-1] if by_image or len(requests) > 1 else None
        with (
            self.here.progress.stage(stage.label, total, unit) as bar,
            watching(Watcher(lambda images: bar.update(images * by_image))),
        ):
            for request, end in zip(requests, ends, strict=True):
                responses.append(self.here.call(stage, request))
                bar.update(end - bar.n)  # a remembered shard reports no images
        return responses


class FolderRunner(LocalRunner):
    """For the images of one listing, which are read where they lie."""

    def __init__(self, here: Here, listing: Listing) -> None:
        self.parts = [link_files(part, here.store) for part in listing.parts()]
        super().__init__(here, (len(shard.packs) for part in self.parts for shard in part.shards))

    def prepare(self, settings: JobSettings) -> Job:
        return finish(pipeline.prepare(pipeline.order_of(settings, *self.parts), self))

    def decode(self, preprocessing: Preprocessing) -> Dataset:
        order = pipeline.order_of(JobSettings(preprocessing=preprocessing), *self.parts)
        return self.here.store.get_message(finish(pipeline.decode(order, self)).dataset, Dataset)
