"""Which neurons an operation without weights links, found by running it on probes."""

import math

import torch

from corex.crp.operators import Routing, flatten, unflatten
from corex.models.graph import Network, Node, Values


def moved(network: Network, node: Node, source: str) -> Routing:
    """Number the source's neurons, and see where the numbers end up."""
    shape = network.nodes[source].shape
    numbers = torch.arange(1, math.prod(shape) + 1, dtype=torch.float64, device=network.device)
    blank = {name: numbers.new_zeros(network.nodes[name].shape) for name in node.inputs}
    blank |= network.weights
    origins = node.evaluate(blank | {source: unflatten(numbers, shape)}) - node.evaluate(blank)
    origins = flatten(origins).nan_to_num(0).round().long()  # padding with -inf gives NaN
    outputs = origins.nonzero()[:, 0]
    return Routing.unweighted(outputs, origins[outputs] - 1, (len(origins), len(numbers)))


def average_pooled(network: Network, node: Node) -> Routing:
    """Windows are rectangles, so probing with whole rows and whole columns finds them."""
    source = node.inputs[0]
    height, width = pooled_shape(network, node)[2:]
    channels, _, out_width = node.shape[1:]
    eye = torch.eye(max(height, width), device=network.device)
    stripes = eye[:height, None, :height, None], eye[:width, None, None, :width]
    rows, columns = (node.evaluate({source: s.expand(-1, 1, height, width)}) for s in stripes)
    y, out_y = rows[:, 0].amax(2).nonzero().T[:, :, None, None]
    x, out_x = columns[:, 0].amax(1).nonzero().T[:, None, :, None]
    channel = torch.arange(channels, device=network.device)
    outputs = ((out_y * out_width + out_x) * channels + channel).flatten()
    inputs = ((y * width + x) * channels + channel).flatten()
    return _averaging(network, node, outputs, inputs)


def reduced(network: Network, node: Node) -> Routing:
    """For an operation that reduces whole dimensions."""
    shape = network.nodes[node.inputs[0]].shape
    dimensions = node.arguments["dim"]
    dimensions = [dimensions] if isinstance(dimensions, int) else dimensions or range(len(shape))
    kept = list(shape)
    for dimension in dimensions:
        kept[dimension] = 1
    numbers = unflatten(torch.arange(math.prod(node.shape), device=network.device), node.shape)
    outputs = flatten(numbers.reshape(kept).expand(shape))
    return _averaging(network, node, outputs, torch.arange(len(outputs), device=network.device))


def max_pooled(network: Network, node: Node, values: Values) -> Routing:
    """Each window's winner."""
    shape = pooled_shape(network, node)
    pixels = node.call(values)[1]
    channel = torch.arange(shape[1], device=network.device).view(1, -1, 1, 1)
    first = torch.arange(len(pixels), device=network.device).view(-1, 1, 1, 1) * math.prod(shape)
    inputs = flatten(pixels * shape[1] + (first + channel))
    outputs = torch.arange(len(inputs), device=network.device)
    return Routing.unweighted(outputs, inputs, (len(inputs), len(pixels) * math.prod(shape)))


def maxima(links: Routing, node: Node, values: Values) -> Routing:
    """Those of `links` that carry their output's value, with equal shares among ties."""
    upper, lower = flatten(values[node.name]), flatten(values[node.inputs[0]])
    images = torch.arange(len(upper) // links.shape[0], device=upper.device)[:, None]
    outputs = (images * links.shape[0] + links.outputs).flatten()
    inputs = (images * links.shape[1] + links.inputs).flatten()
    wins = lower[inputs] == upper[outputs]
    outputs = outputs[wins]
    return Routing(outputs, inputs[wins], 1 / outputs.bincount()[outputs], (len(upper), len(lower)))


def _averaging(
    network: Network, node: Node, outputs: torch.Tensor, inputs: torch.Tensor
) -> Routing:
    """Weigh each output's links equally, so that an input of ones gives what the node gives."""
    ones = torch.ones(network.nodes[node.inputs[0]].shape, device=network.device)
    totals = flatten(node.evaluate({node.inputs[0]: ones}))
    weights = (totals / outputs.bincount(minlength=len(totals)))[outputs]
    return Routing(outputs, inputs, weights, (len(totals), ones.numel()))


def pooled_shape(network: Network, node: Node) -> list[int]:
    shape = network.nodes[node.inputs[0]].shape
    if len(shape) != 4 or shape[0] != 1:
        raise node.refuse(
            f"has no relevance rule for the shape {shape}",
            "Pool tensors of [images, channels, height, width].",
        )
    return shape
