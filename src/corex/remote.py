"""A gateway as the place where the job of `corex.explain` is done."""

from dataclasses import replace

from corex.client import Client
from corex.errors import CorexError, InputError
from corex.images.folder import Listing
from corex.progress import Progress
from corex.runs import Run
from corex.settings import options_in
from corex.store import digest
from corex.v1.common_pb2 import Artifact, ModelClass
from corex.v1.job_pb2 import JobSettings


class Server:
    """The model goes there as a traced network, so the server needs none of its code."""

    def __init__(self, url: str, device: str, progress: Progress) -> None:
        if device != "auto":
            raise InputError("A server chooses its own device. Leave out --device or --server.")
        self.url, self.progress, self.network = url, progress, b""
        with Client(url) as client:
            client.limits()  # a wrong URL or token shows before the model is loaded

    def take(self, network: bytes) -> Artifact:
        self.network = network
        return Artifact(digest=digest(network))

    def explain(self, settings: JobSettings, listing: Listing) -> Run:
        with Client(self.url) as client:
            job = self._create(client, settings, listing)
            self.progress.say(f"Job {job}")
            try:
                run = client.wait(job, self.progress.show)
            except KeyboardInterrupt:
                client.patience = 0
                try:
                    client.cancel_job(job)
                except CorexError as error:
                    self.progress.say(
                        f"The job {job} could not be cancelled, and may go on. {error}"
                    )
                raise
        return replace(run, network_bytes=lambda: self.network)

    def _create(self, client: Client, settings: JobSettings, listing: Listing) -> str:
        model = client.upload_model(self.network, name=settings.model_name)
        dataset, *held_out = (client.upload_dataset(part).id for part in listing.parts())
        options = options_in(settings)
        if held_out:
            options |= {"holdout": None, "holdout_dataset": held_out[0]}
        if settings.decision.HasField("contrast"):
            options["contrast"] = _spelled(settings.decision.contrast)
        target = _spelled(settings.decision.target)
        return client.create_job(model.id, dataset, target=target, **options).id


def _spelled(model_class: ModelClass) -> str:
    return f"{model_class.name}={model_class.index}"
