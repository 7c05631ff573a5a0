"""The inference stages: the model's decision on each frame, as it is or under many masks."""

import pyarrow as pa

from corex.decision import margin
from corex.images.frames import load_frames
from corex.memory import remembered
from corex.models.cache import NetworkCache, plain_torch
from corex.models.masking import Variants, masked
from corex.store import Store
from corex.v1.inference_pb2 import (
    MaskingPlan,
    PredictMaskedRequest,
    PredictMaskedResponse,
    PredictRequest,
    PredictResponse,
)
from corex.watcher import advance


@remembered(PredictResponse, version=1)
@plain_torch()
def predict(request: PredictRequest, store: Store, networks: NetworkCache) -> PredictResponse:
    network = masked(networks.get(request.network), request.masks)
    margins = []
    for frame in load_frames(store, request.frames):
        logits = network(network.normalise(frame))
        margins.append(margin(request.decision, logits.flatten().cpu().numpy()))
        advance(1)
    return PredictResponse(margins=store.put_table(pa.table({"margin": margins})))


@remembered(PredictMaskedResponse, version=1)
@plain_torch()
def predict_masked(
    request: PredictMaskedRequest, store: Store, networks: NetworkCache
) -> PredictMaskedResponse:
    base, plan = request.prediction, store.get_message(request.plan, MaskingPlan)
    network = networks.get(base.network)
    variants = Variants(network, [[*base.masks, *variant.masks] for variant in plan.variants])
    margins = []
    for frame in load_frames(store, base.frames):
        logits = variants(network.normalise(frame)).cpu().numpy()
        margins.append([margin(base.decision, own) for own in logits])
        advance(1)
    return PredictMaskedResponse(margins=store.put_table(pa.table({"margins": margins})))
