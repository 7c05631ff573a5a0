"""The relevance rules, and which operation gets which.

For one image, a rule is a linear map from a node's relevance to its inputs':

    R_lower += activation * operator.transpose(scale * R_upper)

A rule is made once per node, and then gives the steps of that form for each image.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce

import torch

from corex.crp import routing
from corex.crp.operators import Convolution, Dense, Operator, flatten
from corex.models.graph import Network, Node, Values
from corex.models.operations import WEIGHTED, Kind

EPSILON = 1e-6


@dataclass
class Step:
    """None stands for the identity, or for a factor of one. The identity has no `activation`."""

    upper: str
    lower: str
    operator: Operator | None = None
    activation: torch.Tensor | None = None
    scale: torch.Tensor | None = None


Steps = Callable[[Values], list[Step]]
Rule = Callable[[Network, Node], Steps]


def epsilon(network: Network, node: Node) -> Steps:
    """Share by contribution."""
    return _by_contribution(node, _weighted(network, node, network.weight(node, "weight")))


def z_plus(network: Network, node: Node) -> Steps:
    """Share by positive contribution."""
    weight, bias = network.weight(node, "weight"), network.weight(node, "bias")
    positive = _weighted(network, node, weight.clamp(min=0))
    negative = cache(lambda: _weighted(network, node, weight.clamp(max=0)))
    source = node.inputs[0]

    def steps(values: Values) -> list[Step]:
        inputs = flatten(values[source])
        terms = [(positive, inputs)]
        if inputs.min() < 0:
            terms = [(positive, inputs.clamp(min=0)), (negative(), inputs.clamp(max=0))]
        total = reduce(torch.add, (operator.apply(part[None])[0] for operator, part in terms))
        # The total is never negative, so the stabiliser needs no sign.
        total.view(-1, len(weight)).add_(EPSILON if bias is None else bias.clamp(min=0) + EPSILON)
        total.reciprocal_()
        return [Step(node.name, source, operator, part, total) for operator, part in terms]

    return steps


def flat(network: Network, node: Node) -> Steps:
    """Share equally over the receptive field."""
    operator = _weighted(network, node, torch.ones_like(network.weight(node, "weight")))
    ones = torch.ones(1, math.prod(network.nodes[node.inputs[0]].shape), device=network.device)
    step = Step(node.name, node.inputs[0], operator, scale=_inverse(operator.apply(ones)[0]))
    return lambda values: [step]


def unchanged(network: Network, node: Node) -> Steps:
    return lambda values: [Step(node.name, node.inputs[0])]


def affine(network: Network, node: Node) -> Steps:
    """Epsilon, for a BatchNorm or a constant factor that no layer could absorb."""
    source, factor = node.inputs[0], network.weight(node, "tensor2")
    return lambda values: [
        Step(
            node.name, source, scale=flatten(values[source] * factor * _inverse(values[node.name]))
        )
    ]


def residual(network: Network, node: Node) -> Steps:
    """Each branch of a sum takes its share of it."""

    def steps(values: Values) -> list[Step]:
        inverse = _inverse(flatten(values[node.name]))
        return [Step(node.name, n, scale=flatten(values[n]) * inverse) for n in node.inputs]

    return steps


def move(network: Network, node: Node) -> Steps:
    sources = dict.fromkeys(node.inputs)
    steps = [Step(node.name, name, routing.moved(network, node, name)) for name in sources]
    return lambda values: steps


def average_pool(network: Network, node: Node) -> Steps:
    return _by_contribution(node, routing.average_pooled(network, node))


def average(network: Network, node: Node) -> Steps:
    return _by_contribution(node, routing.reduced(network, node))


def max_pool(network: Network, node: Node) -> Steps:
    """The winner takes all."""
    source = node.inputs[0]
    return lambda values: [Step(node.name, source, routing.max_pooled(network, node, values))]


def maximum(network: Network, node: Node) -> Steps:
    links = routing.reduced(network, node)
    return lambda values: [Step(node.name, node.inputs[0], routing.maxima(links, node, values))]


@dataclass(frozen=True)
class Composite:
    """The rules for layers with weights."""

    first: Rule
    convolution: Rule
    dense: Rule


COMPOSITES = {
    "epsilon_plus_flat": Composite(first=flat, convolution=z_plus, dense=epsilon),
    "epsilon_plus": Composite(first=z_plus, convolution=z_plus, dense=epsilon),
    "epsilon": Composite(first=epsilon, convolution=epsilon, dense=epsilon),
}
_WEIGHTLESS: dict[Kind, Rule] = {
    Kind.ACTIVATION: unchanged,
    Kind.AFFINE: affine,
    Kind.SUM: residual,
    Kind.MOVE: move,
    Kind.AVERAGE_POOL: average_pool,
    Kind.AVERAGE: average,
    Kind.MAX_POOL: max_pool,
    Kind.MAXIMUM: maximum,
}


def rule_for(network: Network, node: Node, composite: Composite) -> Rule:
    if node.kind is Kind.DENSE:
        return composite.dense
    if node.kind is Kind.CONVOLUTION:
        return composite.first if sees_pixels(network, node) else composite.convolution
    if node.kind is Kind.AFFINE and sees_pixels(network, node):
        return unchanged  # a model that normalises its own input
    return _WEIGHTLESS[node.kind]


def sees_pixels(network: Network, node: Node) -> bool:
    """No weights lie between the image and the node."""
    below = network.ancestors(node.name) - {node.name}
    return not any(network.nodes[name].kind in WEIGHTED for name in below)


def _by_contribution(node: Node, operator: Operator) -> Steps:
    source = node.inputs[0]
    return lambda values: [
        Step(
            node.name,
            source,
            operator,
            flatten(values[source]),
            _inverse(flatten(values[node.name])),
        )
    ]


def _weighted(network: Network, node: Node, weight: torch.Tensor) -> Convolution | Dense:
    if node.kind is Kind.DENSE:
        return Dense(weight)
    layout = {key: node.arguments[key] for key in ("stride", "padding", "dilation", "groups")}
    input_shape = network.nodes[node.inputs[0]].shape
    return Convolution(weight, **layout, input_shape=input_shape, output_shape=node.shape)


def _inverse(total: torch.Tensor) -> torch.Tensor:
    """1 / total, with the total moved away from zero."""
    return total.new_tensor(EPSILON).copysign(total).add_(total).reciprocal_()
