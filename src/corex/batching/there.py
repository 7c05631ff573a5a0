"""A batch as a job on a gateway, and its runs fetched from there."""

import copy
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from corex.batches.folder import BatchFolder
from corex.batching.inputs import Inputs, reason
from corex.client import Client
from corex.errors import CorexError, InputError, MissingArtifactError, NotFoundError, TokenError
from corex.output import BATCH, as_json
from corex.remote import check_server, waiting_for
from corex.store import digest
from corex.v1.gateway_pb2 import Batching, CreateJobRequest

_MAX_ERROR = 900  # a request has room for some dozens of these


def batch_on(url: str, inputs: Inputs, folder: BatchFolder, device: str) -> dict[str, Any]:
    check_server(url, device)
    inputs.listings  # noqa: B018 (bad input leaves an earlier table as it is)
    folder.begin()
    with Client(url) as client:
        job = job_for(client, _uploaded(client, inputs), folder.job)
        folder.begin(job)
        with waiting_for(job, client, inputs.bars):
            artifacts = client.finish(job, inputs.bars.show).artifacts
        files = {name: client.artifact(job, name) for name in artifacts}
        _fetch(client, json.loads(files[BATCH.index])["runs"], folder, inputs)
    return folder.end(files, job)


def _uploaded(client: Client, inputs: Inputs) -> Batching:
    """The matrix with the server's ids."""
    matrix = copy.deepcopy(inputs.plan.matrix)
    ids: dict[object, list[str]] = {}
    for images in (own for own in matrix.datasets if own.name in inputs.listings):
        with _noting_refusal(images):
            if (folders := inputs.plan.folders[images.name]) not in ids:
                inputs.bars.say(f"Uploading {images.name}")
                parts = inputs.listings[images.name].parts()
                ids[folders] = [client.upload_dataset(part, images.name).id for part in parts]
            images.id, images.holdout_dataset = [*ids[folders], ""][:2]
    for model in (own for own in matrix.models if own.name in inputs.models):
        with _noting_refusal(model):
            network = inputs.network(model.name).to_bytes()
            model.id = client.upload_model(network, name=model.name).id
    return matrix


@contextmanager
def _noting_refusal(entry: Batching.Model | Batching.Images) -> Iterator[None]:
    try:
        yield
    except TokenError:
        raise
    except InputError as error:
        entry.id, entry.error = "", reason(error)[:_MAX_ERROR]


def job_for(client: Client, matrix: Batching, earlier: str) -> str:
    """The earlier job, if it is still at work on this very matrix. Ids go by content."""
    if earlier:
        with suppress(NotFoundError):
            job = client.job(earlier)
            job.request.batch.ClearField("earlier")
            if job.request.batch == matrix and not job.HasField("end_time"):
                return earlier
            matrix.earlier = earlier
    return client.submit(CreateJobRequest(batch=matrix)).id


def _fetch(client: Client, rows: list[dict[str, Any]], folder: BatchFolder, inputs: Inputs) -> None:
    with inputs.bars.stage("download", len(rows), "run") as bar:
        for number, row in enumerate(rows):
            try:
                if row["folder"]:
                    run = client.run(row["job"])
                    if not folder.kept(number, key := digest(as_json(run.result))):
                        folder.save(number, run, key)
                else:
                    folder.clear(number)
            except NotFoundError:
                inputs.bars.say(f"Run {number + 1} has been deleted, and so gets no folder.")
                folder.clear(number)
            except MissingArtifactError as error:  # which is no fault of the batch's file
                raise CorexError(f"Run {number + 1} cannot be fetched. {error}") from error
            bar.update()
