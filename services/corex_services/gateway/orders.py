"""From a user's request for a job to its order, refusing all that can be known to be wrong."""

import asyncio
import copy
import re
from collections.abc import Sequence

from google.protobuf import json_format

from corex import inquiries, pipeline
from corex.decision import MAX_CLASSES, check_classes, parse_decision
from corex.errors import InputError
from corex.names import take_up_names
from corex.settings import Settings, arities, check_constraints, check_one_holdout
from corex.store import Store
from corex.v1.common_pb2 import Decision, Files
from corex.v1.gateway_pb2 import CreateClassJobsRequest, CreateJobRequest, ExplainOptions
from corex.v1.induction_pb2 import Evidence
from corex.v1.job_pb2 import JobSettings, Order, Study
from corex.v1.records_pb2 import ModelRecord
from corex_services.gateway.limits import check_limit
from corex_services.gateway.uploads import Uploads

MAX_REQUEST_BYTES, MAX_BATCH_BYTES = 2**15, 2**17
# More would not fit Temporal's payloads.
MAX_PACKS = 16_000
MAX_REPEATED_BYTES = 3_000_000


def check_request(request: CreateJobRequest) -> None:
    limit = MAX_BATCH_BYTES if request.HasField("batch") else MAX_REQUEST_BYTES
    check_limit(request.ByteSize(), limit, "bytes in the request for a job")
    check_request_id(request.request_id)
    if kind := kind_of(request):
        given = {field.name for field, value in request.ListFields() if value != ExplainOptions()}
        if others := given - {"request_id", kind}:
            raise InputError(f"With {kind}, all else is said there. Leave out {min(others)}.")
        if request.WhichOneof("follow_up") and not earlier_job(request):
            raise InputError(f"The request to {kind} names no job. Give its id.")
        return
    for name in ("model", "dataset", "target"):
        if not getattr(request, name):
            raise InputError(f"The job has no {name}. Give one.")


def check_request_id(id: str) -> None:
    if not re.fullmatch("[A-Za-z0-9][A-Za-z0-9._-]{0,127}", id):
        raise InputError(
            "The request id cannot be used. Give up to 128 letters, digits, dots, dashes and "
            "underscores, and start with a letter or digit."
        )


def kind_of(request: CreateJobRequest) -> str:
    """Empty for a new job on images."""
    batch = "batch" if request.HasField("batch") else ""
    return request.WhichOneof("follow_up") or request.WhichOneof("on_tables") or batch


def earlier_job(request: CreateJobRequest) -> str:
    kind = request.WhichOneof("follow_up")
    return getattr(request, kind).job if kind else ""


async def class_requests(
    request: CreateClassJobsRequest, uploads: Uploads
) -> list[CreateJobRequest]:
    """Checked together, so that a wrong class starts no job."""
    if request.job.target or request.job.contrast or kind_of(request.job):
        raise InputError(
            "Each of the targets is explained against the rest. Give the job no target, contrast "
            "or follow-up."
        )
    check_limit(len(request.targets), MAX_CLASSES, "classes in one call")
    requests = [copy.deepcopy(request.job) for _ in request.targets]
    for number, (own, target) in enumerate(zip(requests, request.targets, strict=True), 1):
        own.request_id, own.target = f"{own.request_id}-{number}", target
        check_request(own)
    record = await uploads.image_model(request.job.model)
    check_classes([_decision(own, record) for own in requests])
    return requests


async def order_for(request: CreateJobRequest, uploads: Uploads) -> Order:
    options = {field.name: value for field, value in request.options.ListFields()}
    check_one_holdout(options.get("holdout"), request.holdout_dataset or None)
    settings = Settings(**options).message()
    record = await uploads.image_model(request.model)
    settings.decision.CopyFrom(_decision(request, record))
    settings.model_name = record.info.name
    settings.network.CopyFrom(record.model.network)
    await asyncio.to_thread(take_up_names, settings, uploads.store)

    ids = filter(None, (request.dataset, request.holdout_dataset))
    datasets = [await uploads.datasets.get(id) for id in ids]
    count = sum(dataset.info.image_count for dataset in datasets)
    check_limit(count, uploads.limits.files, "images in one job")
    parts = [await asyncio.to_thread(uploads.store.get_message, d.files, Files) for d in datasets]
    shards = [shard for part in parts for shard in part.shards]
    packs = sum(len(shard.packs) for shard in shards)
    check_limit(packs, MAX_PACKS, "packs in one job, each of up to 32 images or 16 MiB")
    _check_settings(settings, shards)
    return pipeline.order_of(settings, *parts)


async def follow_up_order(request: CreateJobRequest, study: Study, store: Store) -> Order:
    if request.HasField("repair"):
        wishes = request.repair
        return Order(repair=inquiries.repair_request(study, wishes.mask, wishes.refit))
    if request.HasField("suggest"):
        concepts, words = request.suggest.concepts, request.suggest.words
        return Order(suggestion=inquiries.suggestion_order(study, concepts, words))
    evidence = await asyncio.to_thread(store.get_message, study.evidence, Evidence)
    if request.HasField("verify"):
        sample = request.verify.sample if request.verify.HasField("sample") else None
        return inquiries.verifying_order(study, evidence, sample)
    if request.HasField("ablate"):
        controls = request.ablate.controls if request.ablate.HasField("controls") else None
        return Order(ablation=inquiries.ablation_order(study, evidence, controls))
    order = inquiries.relearning_order(study, evidence, request.relearn)
    _check_settings(order.settings, evidence.shards)
    return order


def _decision(request: CreateJobRequest, record: ModelRecord) -> Decision:
    labels = [names.names for names in record.model.labels]
    return parse_decision(
        request.target, request.contrast or None, labels, record.model.logit_count
    )


def _check_settings(settings: JobSettings, shards: Sequence[object]) -> None:
    if settings.domain.predicates or not settings.domain.program:
        check_constraints(settings.learner, arities(settings.relations.sets, settings.domain))
    # The request for each shard repeats them.
    repeated = JobSettings(domain=settings.domain, masks=settings.masks)
    size = len(json_format.MessageToJson(repeated, indent=None)) * len(shards)
    check_limit(size, MAX_REPEATED_BYTES, "bytes of domain theory and masks, times the shards")
