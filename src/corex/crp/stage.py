"""The crp stage: each frame's most relevant concepts and their regions."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import torch

from corex.concepts import MAX_CONCEPTS, Concepts
from corex.crp import regions
from corex.crp.native import NativeAttribution, NativeEngine
from corex.decision import direction
from corex.errors import InputError
from corex.images.dataset import load_frames
from corex.models.cache import NetworkCache, plain_torch
from corex.models.graph import Network
from corex.models.layers import layer_node
from corex.stage import remembered
from corex.store import Store
from corex.v1.crp_pb2 import ConceptSettings, FindConceptsRequest, FindConceptsResponse

if TYPE_CHECKING:
    from corex.crp.zennit_engine import ZennitEngine


def make_engine(network: Network, settings: ConceptSettings) -> "NativeEngine | ZennitEngine":
    """Also checks the settings against the network."""
    layer = layer_node(network, settings.layer)
    kept = layer.shape[1] * (1 - settings.quantile)
    if settings.HasField("quantile") and kept > MAX_CONCEPTS:
        raise InputError(
            f"The quantile {settings.quantile} keeps {kept:.0f} of {layer.shape[1]} concepts an "
            f"image, and the limit is {MAX_CONCEPTS}. Give a higher --quantile."
        )
    if settings.engine == "native":
        return NativeEngine(network, layer, settings.composite)
    from corex.crp.zennit_engine import ZennitEngine  # importing it takes seconds

    return ZennitEngine(network, layer, settings.composite)


@remembered(FindConceptsResponse, version=1)
def find_concepts(
    request: FindConceptsRequest,
    store: Store,
    networks: NetworkCache,
    on_frame: Callable[[], object] = lambda: None,
) -> FindConceptsResponse:
    network, settings = networks.get(request.network), request.settings
    engine = make_engine(network, settings)
    start = torch.from_numpy(direction(request.decision, network.logit_count)).to(network.device)
    frames = load_frames(store, request.frames)
    size = (frames.shape[1], frames.shape[2])
    spacing = max(np.divide(size, layer_node(network, settings.layer).shape[2:]))

    rows, channels, outlines = [], [], []
    relevances: list[float] = []
    with plain_torch():
        for row, frame in enumerate(frames):
            attribution = engine.attribute(network.normalise(frame), start)
            chosen = most_relevant(attribution.relevance, settings)
            relevance = attribution.relevance[chosen]
            if len(chosen):
                if settings.regions == "fast" and isinstance(attribution, NativeAttribution):
                    maps = attribution.fast_heatmaps(chosen, regions.grid_for(size))
                else:
                    maps = regions.without_collapsed(attribution.heatmaps(chosen))
                outlines += regions.find_regions(maps, relevance.sign(), size, spacing)
            rows += [row] * len(chosen)
            channels += chosen.tolist()
            relevances += relevance.tolist()
            del attribution  # or two images' activations would be held at once
            on_frame()
    found = Concepts(
        np.array(rows, int),
        np.array(channels, int),
        np.array(relevances, np.float32),
        np.array(outlines, object),
        len(frames),
        size,
    )
    return FindConceptsResponse(concepts=found.save(store))


def most_relevant(relevance: torch.Tensor, settings: ConceptSettings) -> torch.Tensor:
    """Channels by falling absolute relevance. One without relevance is never a concept."""
    strength, channels = relevance.nan_to_num(0, 0, 0).abs().sort(descending=True, stable=True)
    if settings.HasField("quantile"):
        above = strength >= strength.quantile(settings.quantile)
        return channels[above & (strength > 0)][:MAX_CONCEPTS]
    return channels[strength > 0][: settings.count]
