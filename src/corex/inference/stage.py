"""The inference stage: the model's decision on each frame."""

import pyarrow as pa

from corex.concepts import check_channels
from corex.decision import margin
from corex.images.frames import load_frames
from corex.memory import remembered
from corex.models.cache import NetworkCache, plain_torch
from corex.models.layers import default_layer, layer_node
from corex.store import Store
from corex.v1.inference_pb2 import PredictRequest, PredictResponse
from corex.watcher import advance


@remembered(PredictResponse, version=1)
def predict(request: PredictRequest, store: Store, networks: NetworkCache) -> PredictResponse:
    network = networks.get(request.network)
    masked: dict[str, list[int]] = {}
    for mask in request.masks:
        layer = mask.layer or default_layer(network)
        node = layer_node(network, layer)
        check_channels(mask.channels, layer, node.shape[1])
        masked.setdefault(node.name, []).extend(mask.channels)
    margins = []
    with plain_torch():
        for frame in load_frames(store, request.frames):
            logits = network(network.normalise(frame), masked)
            margins.append(margin(request.decision, logits.flatten().cpu().numpy()))
            advance(1)
    return PredictResponse(margins=store.put_table(pa.table({"margin": margins})))
