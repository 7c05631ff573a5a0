"""Setting channels to zero, after their activation."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import torch

from corex.concepts import check_channels
from corex.models.graph import Network, Node, reference
from corex.models.layers import default_layer, layer_node
from corex.v1.common_pb2 import Mask

NUMBERS_AT_ONCE = 2**26  # of activations, over the variants that run together


def masked(network: Network, masks: Iterable[Mask]) -> Network:
    """A network that shares its weights with this one. Relevance avoids the masked channels."""
    factors = _factors(network, masks)
    return _scaled(network, factors) if factors else network


def masked_for_good(network: Network, masks: Iterable[Mask]) -> Network:
    """To be saved. A layer's name now stands for its masked output, which can be masked again."""
    factors = _factors(network, masks)
    scaled = _scaled(network, factors)
    added = (scaled.nodes.keys() | scaled.weights) - (network.nodes.keys() | network.weights)
    names = {name: f"{name}_{len(network.nodes)}" for name in added}
    outputs = {name: names[_masking(name)] for name in factors}
    return replace(
        scaled,
        nodes={names.get(key, key): node.renamed(names) for key, node in scaled.nodes.items()},
        weights={names.get(key, key): value for key, value in scaled.weights.items()},
        layers={path: outputs.get(name, name) for path, name in network.layers.items()},
    )


class Variants:
    """One network under many masks. What lies below all of them runs once for each image."""

    def __init__(self, network: Network, variants: Sequence[Sequence[Mask]]) -> None:
        each = [_factors(network, masks) for masks in variants]
        ones = {name: torch.ones_like(factor) for own in each for name, factor in own.items()}
        self.network, self.count = _scaled(network, ones), len(variants)
        self.factors = {
            _factor(name): torch.stack([own.get(name, one) for own in each])
            for name, one in ones.items()
        }
        above = {node for name in ones for node in self.network.descendants(_masking(name))}
        self.below, self.above = (
            [node for node in list(self.network.nodes.values())[1:] if (node.name in above) is side]
            for side in (False, True)
        )
        self.above = list(map(_batchable, self.above))
        largest = max((math.prod(node.shape) for node in self.above), default=1)
        self.at_once = max(NUMBERS_AT_ONCE // (4 * largest), 1)
        self.images_at_once = self.at_once // max(self.count, 1)

    @torch.inference_mode()
    def __call__(self, image: torch.Tensor) -> torch.Tensor:
        """[variant, logit]"""
        network = self.network
        shared = network.advance(network.start(image), self.below)

        def logits(factors: dict[str, torch.Tensor]) -> torch.Tensor:
            values = network.advance({**shared, **factors}, self.above, Node.evaluate)
            return values[network.output.name].flatten()

        if not self.factors:
            return logits({}).expand(self.count, -1)
        return torch.vmap(logits, chunk_size=self.at_once)(self.factors)


def _batchable(node: Node) -> Node:
    """Under vmap, global pooling would run once per variant, and warn each time."""
    if node.function != "adaptive_avg_pool2d" or math.prod(node.shape[2:]) > 1:
        return node
    arguments = {"self": node.arguments["self"], "dim": [-2, -1], "keepdim": True}
    return replace(node, operation="mean.dim", arguments=arguments)


def _factors(network: Network, masks: Iterable[Mask]) -> dict[str, torch.Tensor]:
    """By node, 0 for each masked channel and 1 for the others."""
    factors: dict[str, torch.Tensor] = {}
    for mask in masks:
        layer = mask.layer or default_layer(network)
        node = layer_node(network, layer)
        check_channels(mask.channels, layer, node.shape[1])
        ones = torch.ones(1, node.shape[1], 1, 1, device=network.device)
        factors.setdefault(node.name, ones)[0, list(mask.channels)] = 0
    return factors


def _scaled(network: Network, factors: dict[str, torch.Tensor]) -> Network:
    nodes, weights = {}, dict(network.weights)
    for node in network.nodes.values():
        nodes[node.name] = _reading(node, factors)
        if node.name in factors:
            name = _masking(node.name)
            weights[_factor(node.name)] = factors[node.name]
            weights[f"{name}_shift"] = torch.zeros_like(factors[node.name])
            read = {"self": f"{name}_shift", "tensor1": node.name, "tensor2": _factor(node.name)}
            arguments = {key: reference(value) for key, value in read.items()}
            nodes[name] = Node(name, "addcmul.default", arguments, [node.name], node.shape)
    scaled = replace(network, nodes=nodes, weights=weights)
    scaled.convolvers = network.convolvers
    return scaled


def _reading(node: Node, masked_nodes: Collection[str]) -> Node:
    return node.renamed({name: _masking(name) for name in node.inputs if name in masked_nodes})


def _masking(node: str) -> str:
    return f"{node}_masked"


def _factor(node: str) -> str:
    return f"{node}_masked_factor"
