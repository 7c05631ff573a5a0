"""The crp stage: each frame's most relevant concepts and their regions."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from corex.concepts import MAX_CONCEPTS, Concepts, Vocabulary
from corex.crp import regions
from corex.crp.native import NativeAttribution, NativeEngine
from corex.decision import direction, margin
from corex.errors import InputError, LimitError
from corex.images.frames import load_frames
from corex.models.cache import NetworkCache, plain_torch
from corex.models.graph import Network, Node
from corex.models.layers import default_layer, is_blind, layer_node
from corex.models.masking import masked
from corex.models.parallel import in_batches
from corex.store import Store
from corex.v1.common_pb2 import Artifact, Decision, Layer, Mask
from corex.v1.crp_pb2 import (
    ConceptSettings,
    FindConceptsRequest,
    FindConceptsResponse,
    PrepareRequest,
    PrepareResponse,
)
lazy from corex.crp.zennit_engine import ZennitAttribution, ZennitEngine

type Engine = NativeEngine | ZennitEngine
type Attribution = NativeAttribution | ZennitAttribution


def make_engine(network: Network, layer: Node, settings: ConceptSettings) -> Engine:
    if settings.engine == "native":
        return NativeEngine(network, layer, settings.composite)
    return ZennitEngine(network, layer, settings.composite)


@dataclass(frozen=True)
class Subject:
    """What to find concepts with: a network in the store, perhaps with masked channels."""

    network: Artifact
    masks: Sequence[Mask]
    settings: ConceptSettings

    def engines(self, networks: NetworkCache) -> tuple[Network, list[tuple[Node, Engine]]]:
        def derive(plain: Network) -> tuple[Network, list[tuple[Node, Engine]]]:
            nodes = [layer_node(plain, name) for name in settings.layers or [default_layer(plain)]]
            _check_layers(nodes, settings)
            network = masked(plain, self.masks)
            return network, [(node, make_engine(network, node, settings)) for node in nodes]

        settings = self.settings
        key = tuple(message.SerializeToString() for message in (settings, *self.masks))
        return networks.derived(self.network, key, derive)


@plain_torch()
def prepare(request: PrepareRequest, store: Store, networks: NetworkCache) -> PrepareResponse:
    """Refuses now what would fail minutes later."""
    network = networks.get(request.network)
    names = request.settings.layers or [default_layer(network)]
    if len(names) > 1 and not all(mask.layer for mask in request.masks):
        raise InputError("With several layers, a mask needs its layer. Write --mask LAYER:c30.")
    masks = [Mask(layer=mask.layer or names[0], channels=mask.channels) for mask in request.masks]
    settings = copy.deepcopy(request.settings)
    settings.layers[:] = list(names)
    _, engines = Subject(request.network, masks, settings).engines(networks)
    return PrepareResponse(
        layers=[
            Layer(
                name=name,
                node=node.name,
                channel_count=node.shape[1],
                blind=is_blind(network, node),
                last=node.name == layer_node(network, default_layer(network)).name,
            )
            for name, (node, _) in zip(names, engines, strict=True)
        ],
        preprocessing=network.preprocessing,
        masks=masks,
    )


def find_concepts(
    request: FindConceptsRequest, store: Store, networks: NetworkCache
) -> FindConceptsResponse:
    subject = Subject(request.network, request.masks, request.settings)
    frames = load_frames(store, request.frames)
    found, logits = concepts_in(frames, subject, request.decision, networks)
    margins = [margin(request.decision, own) for own in logits]
    return FindConceptsResponse(concepts=found.save(store, margins))


class _Found(NamedTuple):
    """In one layer, on one frame."""

    channels: list[int]
    relevances: list[float]
    located: regions.Located
    logits: np.ndarray


@plain_torch()
def concepts_in(
    frames: np.ndarray, subject: Subject, decision: Decision, networks: NetworkCache
) -> tuple[Concepts, list[np.ndarray]]:
    """Also each frame's logits."""
    network, engines = subject.engines(networks)
    vocabulary = Vocabulary.of([Layer(name=name) for name in subject.settings.layers])
    start = torch.from_numpy(direction(decision, network.logit_count)).to(network.device)
    size = (frames.shape[1], frames.shape[2])

    def find(batch: np.ndarray) -> list[tuple[_Found, ...]]:
        images = network.normalise(batch)
        by_layer = [
            _find(engine.attribute(images, start), layer, size, subject.settings)
            for layer, engine in engines
        ]
        return list(zip(*by_layer, strict=True))

    by_frame = in_batches(find, frames, network, at_most=engines[0][1].images_at_once)
    found = [own for layers in by_frame for own in layers]
    counts = [len(own.channels) for own in found]
    numbers = [
        vocabulary.number(index, channel)
        for layers in by_frame
        for index, own in enumerate(layers)
        for channel in own.channels
    ]
    concepts = Concepts(
        np.arange(len(frames)).repeat(len(engines)).repeat(counts),
        np.array(numbers, int),
        np.array([value for own in found for value in own.relevances], np.float32),
        np.array([region for own in found for region in own.located.regions], object),
        np.concatenate([regions.nowhere(size).heat, *(own.located.heat for own in found)]),
        len(frames),
        size,
        vocabulary,
    )
    return concepts, [layers[0].logits for layers in by_frame]


def _find(
    attribution: Attribution, layer: Node, size: tuple[int, int], settings: ConceptSettings
) -> list[_Found]:
    """For each image of the batch."""
    relevances = attribution.relevance.view(-1, layer.shape[1]).cpu()
    logits = attribution.logits.view(len(relevances), -1).cpu().numpy()
    chosen = [most_relevant(own, settings) for own in relevances]
    concepts = torch.cat([own + image * layer.shape[1] for image, own in enumerate(chosen)])
    located = _locate(attribution, concepts.to(attribution.relevance.device), layer, size, settings)
    found, start = [], 0
    for channels, relevance, own_logits in zip(chosen, relevances, logits, strict=True):
        part, start = slice(start, start + len(channels)), start + len(channels)
        places = regions.Located(located.regions[part], located.heat[part])
        found.append(_Found(channels.tolist(), relevance[channels].tolist(), places, own_logits))
    return found


def _locate(
    attribution: Attribution,
    concepts: torch.Tensor,
    layer: Node,
    size: tuple[int, int],
    settings: ConceptSettings,
) -> regions.Located:
    if not len(concepts):
        return regions.nowhere(size)
    attribution.even_out()
    if settings.regions == "fast" and isinstance(attribution, NativeAttribution):
        maps = attribution.fast_heatmaps(concepts, regions.grid_for(size))
    else:
        maps = regions.without_collapsed(attribution.heatmaps(concepts))
    spacing = max(np.divide(size, layer.shape[2:]))
    return regions.find_regions(maps, attribution.relevance[concepts].sign(), size, spacing)


def _check_layers(nodes: Sequence[Node], settings: ConceptSettings) -> None:
    names = [node.name for node in nodes]
    if twins := [
        n for n, node in zip(settings.layers, names, strict=False) if names.count(node) > 1
    ]:
        raise InputError(f"The layers {' and '.join(twins)} have the same concepts. Give only one.")
    kept = sum(node.shape[1] for node in nodes) * (1 - settings.quantile)
    if settings.HasField("quantile") and kept > MAX_CONCEPTS:
        raise LimitError(
            f"The quantile {settings.quantile} keeps {kept:.0f} concepts an image, and the limit "
            f"is {MAX_CONCEPTS}. Give a higher --quantile."
        )


def most_relevant(relevance: torch.Tensor, settings: ConceptSettings) -> torch.Tensor:
    """Channels by falling absolute relevance. One without relevance is never a concept."""
    strength, channels = relevance.nan_to_num(0, 0, 0).abs().sort(descending=True, stable=True)
    if settings.HasField("quantile"):
        above = strength >= strength.quantile(settings.quantile)
        return channels[above & (strength > 0)][:MAX_CONCEPTS]
    return channels[strength > 0][: settings.count]
