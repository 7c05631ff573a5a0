"""The crp stage: each frame's most relevant concepts and their regions."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import torch

from corex.concepts import MAX_CONCEPTS, Concepts
from corex.crp import regions
from corex.crp.native import NativeAttribution, NativeEngine
from corex.decision import direction
from corex.errors import LimitError
from corex.images.frames import load_frames
from corex.memory import remembered
from corex.models.cache import NetworkCache, plain_torch
from corex.models.graph import Network, Node
from corex.models.layers import default_layer, layer_node
from corex.store import Store
from corex.v1.common_pb2 import Artifact, Decision
from corex.v1.crp_pb2 import (
    ConceptSettings,
    FindConceptsRequest,
    FindConceptsResponse,
    PrepareRequest,
    PrepareResponse,
)
from corex.watcher import advance

if TYPE_CHECKING:
    from corex.crp.zennit_engine import ZennitEngine

Engine: TypeAlias = "NativeEngine | ZennitEngine"


def make_engine(network: Network, layer: Node, settings: ConceptSettings) -> Engine:
    """Also checks the settings against the network."""
    kept = layer.shape[1] * (1 - settings.quantile)
    if settings.HasField("quantile") and kept > MAX_CONCEPTS:
        raise LimitError(
            f"The quantile {settings.quantile} keeps {kept:.0f} of {layer.shape[1]} concepts an "
            f"image, and the limit is {MAX_CONCEPTS}. Give a higher --quantile."
        )
    if settings.engine == "native":
        return NativeEngine(network, layer, settings.composite)
    from corex.crp.zennit_engine import ZennitEngine  # importing it takes seconds

    return ZennitEngine(network, layer, settings.composite)


@remembered(PrepareResponse, version=1)
@plain_torch()
def prepare(request: PrepareRequest, store: Store, networks: NetworkCache) -> PrepareResponse:
    """Refuses now what would fail minutes later."""
    network, layer, _ = _loaded_engine(networks, request.network, request.settings)
    return PrepareResponse(
        layer=request.settings.layer or default_layer(network),
        preprocessing=network.preprocessing,
        channel_count=layer.shape[1],
    )


@remembered(FindConceptsResponse, version=1)
def find_concepts(
    request: FindConceptsRequest, store: Store, networks: NetworkCache
) -> FindConceptsResponse:
    frames = load_frames(store, request.frames)
    found, _ = concepts_in(frames, networks, request.network, request.decision, request.settings)
    return FindConceptsResponse(concepts=found.save(store))


@plain_torch()
def concepts_in(
    frames: np.ndarray,
    networks: NetworkCache,
    artifact: Artifact,
    decision: Decision,
    settings: ConceptSettings,
) -> tuple[Concepts, list[np.ndarray]]:
    """Also each frame's logits."""
    network, layer, engine = _loaded_engine(networks, artifact, settings)
    start = torch.from_numpy(direction(decision, network.logit_count)).to(network.device)
    size = (frames.shape[1], frames.shape[2])
    spacing = max(np.divide(size, layer.shape[2:]))

    rows, channels, outlines, logits = [], [], [], []
    relevances: list[float] = []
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
        logits.append(attribution.logits.cpu().numpy())
        del attribution  # or two images' activations would be held at once
        advance(1)
    found = Concepts(
        np.array(rows, int),
        np.array(channels, int),
        np.array(relevances, np.float32),
        np.array(outlines, object),
        len(frames),
        size,
    )
    return found, logits


def _loaded_engine(
    networks: NetworkCache, artifact: Artifact, settings: ConceptSettings
) -> tuple[Network, Node, Engine]:
    def derive(network: Network) -> tuple[Network, Node, Engine]:
        node = layer_node(network, layer)
        return network, node, make_engine(network, node, settings)

    layer = settings.layer or default_layer(networks.get(artifact))
    return networks.derived(
        artifact, (layer, settings.engine, settings.composite, settings.quantile), derive
    )


def most_relevant(relevance: torch.Tensor, settings: ConceptSettings) -> torch.Tensor:
    """Channels by falling absolute relevance. One without relevance is never a concept."""
    strength, channels = relevance.nan_to_num(0, 0, 0).abs().sort(descending=True, stable=True)
    if settings.HasField("quantile"):
        above = strength >= strength.quantile(settings.quantile)
        return channels[above & (strength > 0)][:MAX_CONCEPTS]
    return channels[strength > 0][: settings.count]
