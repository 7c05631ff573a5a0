"""A gateway as the place where the job of `corex.explain` is done."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from corex.client import Client
from corex.desk import Desk
from corex.errors import CorexError, InputError
from corex.images.folder import Listing
from corex.names import take_up_names
from corex.paths import PathLike
from corex.progress import Progress
from corex.runs import Run
from corex.settings import options_in
from corex.store import digest, lasting_store
from corex.v1.common_pb2 import Artifact, ModelClass
from corex.v1.gateway_pb2 import CreateJobRequest
from corex.v1.job_pb2 import JobSettings


def check_server(url: str, device: str) -> None:
    """A wrong URL or token shows before a model is loaded."""
    if device != "auto":
        raise InputError("A server chooses its own device. Leave out --device or --server.")
    with Client(url) as client:
        client.limits()


@contextmanager
def waiting_for(job: str, client: Client, progress: Progress) -> Iterator[None]:
    """Ctrl-C cancels the job."""
    try:
        progress.say(f"Job {job}")
        yield
    except KeyboardInterrupt:
        client.patience = 0
        try:
            client.cancel_job(job)
        except CorexError as error:
            progress.say(f"The job {job} could not be cancelled, and may go on. {error}")
        raise


class Server:
    """The model goes there as a traced network, so the server needs none of its code."""

    def __init__(self, url: str, store: PathLike | None, device: str, progress: Progress) -> None:
        check_server(url, device)
        self.url, self.store, self.progress, self.network = url, store, progress, b""
        self._uploaded: list[str] = []  # the ids of the model and the data sets

    def take(self, network: bytes) -> Artifact:
        self.network = network
        return Artifact(digest=digest(network))

    def explain(self, settings: JobSettings, listing: Listing) -> Run:
        with Client(self.url) as client:
            job = self._create(client, settings, listing)
            with waiting_for(job, client, self.progress):
                run = client.wait(job, self.progress.show)
        return self._with_own_names(replace(run, network_bytes=lambda: self.network))

    def _create(self, client: Client, settings: JobSettings, listing: Listing) -> str:
        self._uploaded = self._uploaded or [
            client.upload_model(self.network, name=settings.model_name).id,
            *(client.upload_dataset(part).id for part in listing.parts()),
        ]
        model, dataset, *held_out = self._uploaded
        request = CreateJobRequest(
            model=model,
            dataset=dataset,
            target=_spelled(settings.decision.target),
            options=options_in(settings),
        )
        if held_out:
            request.holdout_dataset = held_out[0]
            request.options.ClearField("holdout")
        if settings.decision.HasField("contrast"):
            request.contrast = _spelled(settings.decision.contrast)
        return client.submit(request).id

    def _with_own_names(self, run: Run) -> Run:
        """Those that were given on this machine, which the server does not know."""
        settings = run.settings
        take_up_names(settings, lasting_store(self.store))
        if settings == run.settings:
            return run
        desk = Desk(run, self.store)
        return desk.rewritten(desk.study())


def _spelled(model_class: ModelClass) -> str:
    return f"{model_class.name}={model_class.index}"
