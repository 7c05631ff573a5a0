"""The inference stage: the model's decision on each frame."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from corex.decision import margin
from corex.errors import InputError
from corex.images.dataset import load_frames
from corex.models.cache import NetworkCache, plain_torch
from corex.stage import remembered
from corex.store import Store
from corex.v1.inference_pb2 import PredictRequest, PredictResponse


@remembered(PredictResponse, version=1)
def predict(
    request: PredictRequest,
    store: Store,
    networks: NetworkCache,
    on_frame: Callable[[], object] = lambda: None,
) -> PredictResponse:
    network = networks.get(request.network)
    margins = []
    with plain_torch():
        for frame in load_frames(store, request.frames):
            logits = network(network.normalise(frame)).flatten().cpu().numpy()
            if not np.isfinite(logits).all():
                raise InputError(
                    "The model's logits are not finite on some images. "
                    "Check its weights, --mean and --std."
                )
            margins.append(margin(request.decision, logits))
            on_frame()
    return PredictResponse(margins=store.put_table(pa.table({"margin": margins})))
