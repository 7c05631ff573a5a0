"""A stage's function as a gRPC method."""

import asyncio
import contextvars
import pkgutil
import threading
import traceback
from collections.abc import Callable, Collection, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import Message

from corex.errors import InputError, StoppedError
from corex.host import Host
from corex.stages import PREDICT_ROWS, SERVICES, STAGES, Stage
from corex.store import Store
from corex.watcher import Watcher, watching
from corex_services.shell.grpc_server import Servicer, metadata_of
from corex_services.shell.metrics import IMAGES, LOOKUPS
from corex_services.shell.process import Options
from corex_services.shell.slots import Slots
from corex_services.stages.checks import complete

ADMITTED = "corex-admitted"  # initial metadata, sent once a call has its slot
URGENT = "corex-urgent"  # someone waits for this call, so it may queue at a busy server
URGENT_QUEUE = 8
WITH_TORCH = ("inference", "crp")


class Lane:
    """Threads, and a slot for each."""

    def __init__(self, name: str, concurrency: int) -> None:
        self.slots, self.threads = Slots(name, concurrency), ThreadPoolExecutor(concurrency, name)


class StageServices:
    """Some of the five services. Those with torch share threads, since each call uses all cores."""

    def __init__(self, names: Collection[str], store: Store, options: Options) -> None:
        self.host, self.options, self.names = Host(store), options, names
        heavy = [name for name in names if name in WITH_TORCH]
        lanes = {name: Lane(name, options.concurrency or 2) for name in {*names} - {*heavy}}
        if heavy:
            lanes |= dict.fromkeys(heavy, Lane("+".join(heavy), options.concurrency or 1))
        self.lanes = {own: lanes[own.service] for own in STAGES.values() if own.service in names}
        if PREDICT_ROWS in self.lanes:
            # An extractor asks hundreds of small questions, and each would wait for a whole shard.
            self.lanes[PREDICT_ROWS] = Lane("rows", 2)

    def ask_through(self, call: Callable[..., Coroutine]) -> None:
        """`call` is a caller's. Extractors then query models through the inference service."""
        loop = asyncio.get_running_loop()
        self.host.inference = lambda request: asyncio.run_coroutine_threadsafe(
            call(PREDICT_ROWS, request, urgent=True), loop
        ).result()

    @property
    def servicers(self) -> dict[ServiceDescriptor, Servicer]:
        return {SERVICES[name]: self._serve for name in self.names}

    async def load(self) -> None:
        for stage, lane in self.lanes.items():
            await asyncio.wrap_future(lane.threads.submit(self._load, stage))

    def _load(self, stage: Stage) -> None:
        if (service := stage.service) in WITH_TORCH and not self.host.networks:
            try:
                from corex.models.cache import NetworkCache, keep_full_precision
            except ModuleNotFoundError as error:
                raise InputError(
                    f"The {service} service needs {error.name}. Install corex-xai with its "
                    f"dependencies, or set COREX_{service.upper()}_ADDRESS to one that has them."
                ) from error
            keep_full_precision()
            self.host.networks = NetworkCache(
                self.host.store, self.options.device, self.options.models
            )
        pkgutil.resolve_name(stage.function)

    async def _serve(self, method: str, request: Message, context: grpc.aio.ServicerContext) -> Any:
        stage, stop = STAGES[method], threading.Event()
        lane = self.lanes[stage]
        complete(request)
        with ExitStack() as admission:
            admission.enter_context(
                lane.slots.take(URGENT_QUEUE * (URGENT in metadata_of(context)))
            )
            await context.send_initial_metadata([(ADMITTED, "1")])
            work = asyncio.get_running_loop().run_in_executor(
                lane.threads, contextvars.copy_context().run, self._run, stage, request, stop
            )
            # The slot is the thread's, which outlives a cancelled call until it next looks up.
            work.add_done_callback(_then(admission.pop_all().close))
        try:
            return await asyncio.shield(work)
        finally:
            stop.set()

    def _run(self, stage: Stage, request: Message, stop: threading.Event) -> Message:
        def advance(images: int) -> None:
            if images:
                IMAGES.labels(stage.service, stage.method).inc(images)
            if stop.is_set():
                raise StoppedError("The call was cancelled.")

        def looked_up(cache: str, hit: bool) -> None:
            LOOKUPS.labels(cache, "hit" if hit else "miss").inc()

        advance(0)
        try:
            with watching(Watcher(advance, looked_up)):
                return self.host.run(stage, request)
        except BaseException as error:
            _free_frames(error)
            raise


def _free_frames(error: BaseException | None) -> None:
    """An error lives until the next full collection, and its frames may hold a whole model."""
    while error:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__


def _then(release: Callable[[], object]) -> Callable[[asyncio.Future], None]:
    def done(work: asyncio.Future) -> None:
        release()
        work.exception()  # or asyncio would log the error of a call that nobody waits for

    return done
