"""From a user's request for a job to its order, refusing all that can be known to be wrong."""

import asyncio
import re

from corex import pipeline
from corex.decision import parse_decision
from corex.errors import InputError
from corex.settings import Settings, check_one_holdout
from corex.v1.common_pb2 import Files
from corex.v1.gateway_pb2 import CreateJobRequest
from corex.v1.job_pb2 import Order
from corex_services.gateway.limits import check_limit
from corex_services.gateway.uploads import Uploads

MAX_REQUEST_BYTES = 8192
MAX_PACKS = 16_000  # the references to more would not fit one of Temporal's payloads


def check_request(request: CreateJobRequest) -> None:
    check_limit(request.ByteSize(), MAX_REQUEST_BYTES, "bytes in the request for a job")
    if not re.fullmatch("[A-Za-z0-9][A-Za-z0-9._-]{0,127}", request.request_id):
        raise InputError(
            "The request id cannot be used. Give up to 128 letters, digits, dots, dashes and "
            "underscores, and start with a letter or digit."
        )
    for name in ("model", "dataset", "target"):
        if not getattr(request, name):
            raise InputError(f"The job has no {name}. Give one.")


async def order_for(request: CreateJobRequest, uploads: Uploads) -> Order:
    options = {field.name: value for field, value in request.options.ListFields()}
    check_one_holdout(options.get("holdout"), request.holdout_dataset or None)
    settings = Settings(**options).message()
    record = await uploads.models.get(request.model)
    labels = [names.names for names in record.model.labels]
    settings.decision.CopyFrom(
        parse_decision(request.target, request.contrast or None, labels, record.model.logit_count)
    )
    settings.model_name = record.info.name
    settings.network.CopyFrom(record.model.network)

    ids = filter(None, (request.dataset, request.holdout_dataset))
    datasets = [await uploads.datasets.get(id) for id in ids]
    count = sum(dataset.info.image_count for dataset in datasets)
    check_limit(count, uploads.limits.files, "images in one job")
    parts = [await asyncio.to_thread(uploads.store.get_message, d.files, Files) for d in datasets]
    packs = sum(len(shard.packs) for part in parts for shard in part.shards)
    check_limit(packs, MAX_PACKS, "packs in one job, each of up to 32 images or 16 MiB")
    return pipeline.order_of(settings, *parts)
