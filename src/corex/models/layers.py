"""Choosing the layer whose channels are the concepts."""

import difflib
import math
from collections import defaultdict
from collections.abc import Collection

from corex.errors import InputError, UnsupportedModelError
from corex.models.graph import Network, Node
from corex.models.operations import WEIGHTED, Kind


def default_layer(network: Network, headless: bool = False) -> str:
    """The last convolutional feature map, after its activation or its residual sum.

    A `headless` network may lack a classifier.
    """
    features = _below_classifier(network, headless)
    maps = [
        node
        for node in network.nodes.values()
        if node.name in features
        and _is_feature_map(network, node)
        and (node.kind in (Kind.CONVOLUTION, Kind.SUM) or node.function == "cat")
    ]
    if not maps:
        raise UnsupportedModelError(
            "The model has no convolutional feature map before its classifier, so it has no "
            "concepts with a place. Give a CNN, or a larger --size."
        )
    node = _activated(network, maps[-1], (Kind.AFFINE, Kind.MAX_POOL, Kind.AVERAGE_POOL))
    return layer_names(network).get(node.name, node.name)


def layer_names(network: Network) -> dict[str, str]:
    """By node, in running order, the plainest of the module paths that give its concepts."""
    paths = defaultdict(list)
    for path, name in network.layers.items():
        if _is_feature_map(network, network.nodes[name]):
            paths[_activated(network, network.nodes[name]).name].append(path)
    return {
        name: min(
            paths[name],
            key=lambda path: (
                "@" in path or f"{path}@1" in network.layers,
                network.layers[path] != name,
                path.count("."),
            ),
        )
        for name in network.nodes
        if name in paths
    }


def layer_node(network: Network, layer: str) -> Node:
    """The node that `layer` returns, followed through its activation."""
    node = network.nodes.get(network.layers.get(layer, layer))
    if node is None or not _is_feature_map(network, node):
        usable = [
            path
            for path, name in network.layers.items()
            if _is_feature_map(network, network.nodes[name])
        ]
        problem = (
            "is not a convolutional feature map" if node else "is not on the way to the logits"
        )
        if node and node.name not in network.relevant:
            problem = "only feeds a gate, which takes no relevance"
        choices = difflib.get_close_matches(layer, usable) or usable[-3:]
        raise InputError(
            f"The layer {layer!r} {problem}. Name a module such as {', '.join(choices)}, "
            "or leave --layer out."
        )
    return _activated(network, node)


def is_blind(network: Network, layer: Node) -> bool:
    """The next weights see no more of each channel than its mean and its maximum."""
    above = network.descendants(layer.name) - {layer.name}
    weighted = [own for own in network.nodes.values() if own.name in above and own.kind in WEIGHTED]
    sizes = [math.prod(network.nodes[own.inputs[0]].shape) for own in weighted]
    if len(weighted) == 1 and weighted[0].kind is Kind.CONVOLUTION:  # as in SqueezeNet
        return network.weight(weighted[0], "weight").shape[2:] == (1, 1)
    return not sizes or sizes[0] <= 2 * layer.shape[1]


def _is_feature_map(network: Network, node: Node) -> bool:
    if (
        len(node.shape) != 4
        or node.shape[2] * node.shape[3] == 1
        or node.name not in network.relevant
    ):
        return False
    return any(network.nodes[n].kind is Kind.CONVOLUTION for n in network.ancestors(node.name))


def _below_classifier(network: Network, headless: bool) -> set[str]:
    """A convolution that gives the logits themselves, as in SqueezeNet, holds no concepts."""
    weighted = [node for node in network.nodes.values() if node.kind in WEIGHTED]
    if not weighted:
        return set()
    after = (network.nodes[name] for name in network.descendants(weighted[-1].name))
    gives_features = _is_feature_map(network, network.output) or any(
        node.kind in (Kind.ACTIVATION, Kind.SUM) for node in after
    )
    if headless and gives_features and not network.labels:
        return set(network.nodes)
    return network.ancestors(weighted[-1].inputs[0])


def _activated(network: Network, node: Node, past: Collection[Kind] = ()) -> Node:
    """The activation that alone reads the node, directly or `past` some operations, if one does.

    Relevance passes an activation unchanged, so both sides of it hold the same concepts.
    """
    users = network.users[node.name]
    while len(users) == 1 and users[0].kind in past and _is_feature_map(network, users[0]):
        users = network.users[users[0].name]
    activated = node.kind is not Kind.ACTIVATION and [user.kind for user in users] == [
        Kind.ACTIVATION
    ]
    return users[0] if activated else node
