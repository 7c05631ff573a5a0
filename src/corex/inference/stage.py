"""The inference stages: the model's decision on each frame, as it is, masked or edited."""

from functools import lru_cache, partial

import numpy as np
import pyarrow as pa

from corex.decision import margin
from corex.errors import InputError
from corex.images.frames import load_frames
from corex.models.cache import NetworkCache, plain_torch
from corex.models.graph import Network
from corex.models.masking import Variants, masked
from corex.models.parallel import in_batches, side_by_side
from corex.store import Store
from corex.v1.common_pb2 import Artifact, Decision
from corex.v1.inference_pb2 import (
    MaskingPlan,
    PredictEditedRequest,
    PredictEditedResponse,
    PredictMaskedRequest,
    PredictMaskedResponse,
    PredictRequest,
    PredictResponse,
)
from corex.v1.verification_pb2 import Edit, Probe
from corex.verification.editing import edited


@plain_torch()
def predict(request: PredictRequest, store: Store, networks: NetworkCache) -> PredictResponse:
    network = masked(networks.get(request.network), request.masks)
    decide = partial(margins_on, network=network, decision=request.decision)
    margins = in_batches(decide, load_frames(store, request.frames), network)
    return PredictResponse(margins=store.put_table(pa.table({"margin": margins})))


@plain_torch()
def predict_masked(
    request: PredictMaskedRequest, store: Store, networks: NetworkCache
) -> PredictMaskedResponse:
    base, plan = request.prediction, store.get_message(request.plan, MaskingPlan)
    network = networks.get(base.network)
    variants = Variants(network, [[*base.masks, *variant.masks] for variant in plan.variants])

    def decide(frame: np.ndarray) -> list[float]:
        logits = variants(network.normalise(frame)).cpu().numpy()
        return [margin(base.decision, own) for own in logits]

    frames = load_frames(store, base.frames)
    margins = side_by_side(decide, frames, network, at_most=variants.images_at_once)
    return PredictMaskedResponse(margins=store.put_table(pa.table({"margins": margins})))


@plain_torch()
def predict_edited(
    request: PredictEditedRequest, store: Store, networks: NetworkCache
) -> PredictEditedResponse:
    probe = store.get_message(request.probe, Probe)
    network = masked(networks.get(request.network), request.masks)
    frames = lru_cache(1)(lambda digest: load_frames(store, Artifact(digest=digest)))

    def version(trial: Probe.Trial, edit: Edit) -> np.ndarray:
        if trial.row >= len(shard := frames(trial.frames.digest)):
            raise InputError("The probe names no frame of its shard. Give the one from the plan.")
        return edited(shard[trial.row], edit)

    def decide(batch: list[tuple[Probe.Trial, Edit]]) -> list[float]:
        return margins_on(np.stack([version(*own) for own in batch]), network, request.decision)

    edits = [(trial, edit) for trial in probe.trials for edit in trial.edits]
    found = iter(in_batches(decide, edits, network, counted=False))
    margins = [[next(found) for _ in trial.edits] for trial in probe.trials]
    return PredictEditedResponse(margins=store.put_table(pa.table({"margins": margins})))


def margins_on(frames: np.ndarray, network: Network, decision: Decision) -> list[float]:
    logits = network(network.normalise(frames)).reshape(len(frames), -1)
    return [margin(decision, own) for own in logits.cpu().numpy()]
