"""The relevance rules, and which operation gets which.

For one image, a rule is a linear map from a node's relevance to its inputs':

    R_lower += activation * operator.transpose(scale * R_upper)

A rule is made once per node, and then gives the steps of that form for each batch of images.
Factors that have the length of one image hold for all.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce

import torch

from corex.crp import routing
from corex.crp.operators import Centring, Convolution, Dense, Operator, flatten
from corex.errors import InputError
from corex.models.graph import Network, Node, Values
from corex.models.operations import WEIGHTED, Kind
from corex.models.packing import LAYOUT

EPSILON = 1e-6
_RECTIFIERS = {"gelu", "hardswish", "mish", "relu", "relu6", "silu"}


@dataclass
class Step:
    """None stands for the identity, or for a factor of one. The identity has no `activation`.

    With a `shift`, per channel, the scale is yet to be divided by operator(activation) + shift.
    """

    upper: str
    lower: str
    operator: Operator | None = None
    activation: torch.Tensor | None = None
    scale: torch.Tensor | None = None
    shift: torch.Tensor | None = None

    def divided(self) -> Step:
        if self.shift is None or self.operator is None or self.activation is None:
            return self
        total = _total([(self.operator, self.activation)], self.shift)
        scale = torch.div(1 if self.scale is None else self.scale, total, out=total)
        return replace(self, scale=scale, shift=None)


Steps = Callable[[Values], list[Step]]
Rule = Callable[[Network, Node], Steps]


def epsilon(network: Network, node: Node) -> Steps:
    """Share by contribution."""
    return _by_contribution(node, _weighted(network, node, network.weight(node, "weight")))


def z_plus(network: Network, node: Node) -> Steps:
    """Share by positive contribution."""
    weight, shift = network.weight(node, "weight"), _shift(network, node, 1)
    positive = _weighted(network, node, weight.clamp(min=0))
    negative = cache(lambda: _weighted(network, node, weight.clamp(max=0)))
    source = node.inputs[0]

    def steps(values: Values) -> list[Step]:
        inputs = flatten(values[source])
        if network.nodes[source].function == "relu" or inputs.min() >= 0:
            return [Step(node.name, source, positive, inputs, shift=shift)]
        terms = [(positive, inputs.clamp(min=0)), (negative(), inputs.clamp(max=0))]
        inverse = _total(terms, shift).reciprocal_()
        return [Step(node.name, source, operator, part, inverse) for operator, part in terms]

    return steps


def z_signed(network: Network, node: Node) -> Steps:
    """Share among the contributions that have the output's sign.

    A unit in the shallow dip of a GELU or the like is off, and takes nothing.
    """
    weight = network.weight(node, "weight")
    shifts = {side: _shift(network, node, side) for side in (1, -1)}
    operators = {sign: _weighted(network, node, _part(weight, sign)) for sign in (1, -1)}
    source = node.inputs[0]
    signs = (1,) if network.nodes[source].function in _RECTIFIERS else (1, -1)

    def steps(values: Values) -> list[Step]:
        inputs, outputs = flatten(values[source]), flatten(values[node.name])
        parts = {sign: _part(inputs, sign) for sign in signs}
        found = []
        for side in (1, -1):
            terms = [(operators[side * sign], part) for sign, part in parts.items()]
            scale = (side * outputs > 0) / _total(terms, shifts[side])
            found += [Step(node.name, source, operator, part, scale) for operator, part in terms]
        return found

    return steps


def flat(network: Network, node: Node) -> Steps:
    """Share equally over a convolution's receptive field.

    All of a group's channels share alike, so their relevance is summed first.
    """
    source, sums, groups = node.inputs[0], f"{node.name}:sums", node.arguments["groups"]
    weight, shape = network.weight(node, "weight"), [1, groups, *node.shape[2:]]
    summing = Convolution(
        weight.new_ones(len(weight), 1, 1, 1), [1, 1], [0, 0], [1, 1], groups, shape, node.shape
    )
    field = _convolution(network, node, weight.new_ones(groups, *weight.shape[1:]), shape)
    sizes = field.apply(weight.new_ones(1, math.prod(field.input_shape)))[0]
    steps = [Step(node.name, sums, summing), Step(sums, source, field, scale=_inverse(sizes))]
    return lambda values: steps


def unchanged(network: Network, node: Node) -> Steps:
    return lambda values: [Step(node.name, node.inputs[0])]


def signal_takes_all(network: Network, node: Node) -> Steps:
    """A gate only says how much of the signal passes."""
    return unchanged(network, node)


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
        total = _stable(flatten(values[node.name]))
        return [Step(node.name, n, scale=flatten(values[n]) / total) for n in node.inputs]

    return steps


def signed_residual(network: Network, node: Node) -> Steps:
    """Share among the branches that have the sum's sign."""

    def steps(values: Values) -> list[Step]:
        sign = flatten(values[node.name]).sign()
        parts = [(flatten(values[name]) * sign).clamp_(min=0) for name in node.inputs]
        inverse = _inverse(reduce(torch.add, parts))
        return [
            Step(node.name, name, scale=part * inverse)
            for name, part in zip(node.inputs, parts, strict=True)
        ]

    return steps


def fixed_variance(network: Network, node: Node) -> Steps:
    """Epsilon, for the linear map that a LayerNorm is once its variance is held constant."""
    source, weight = node.inputs[0], network.weight(node, "weight")
    centring = Centring(node.shape[1])

    def steps(values: Values) -> list[Step]:
        inputs = flatten(values[source])
        variance = inputs.view(-1, centring.channels).var(1, correction=0, keepdim=True)
        gain = (variance + node.arguments["eps"]).rsqrt() * (1 if weight is None else weight)
        scale = _inverse(flatten(values[node.name])).view(-1, centring.channels) * gain
        return [Step(node.name, source, centring, inputs, scale.flatten())]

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
    Kind.GATE: signal_takes_all,
    Kind.NORMALISATION: fixed_variance,
}
# Behind a LayerNorm a negative value is as much a feature as a positive one, and a value near zero
# can hold relevance. There z+ follows the wrong inputs, and dividing by a signed total blows up.
_SIGNED: dict[Rule, Rule] = {z_plus: z_signed, residual: signed_residual, fixed_variance: unchanged}
_WORDS: dict[Rule, str] = {
    z_plus: "z+",
    z_signed: "to the contributions with the output's sign",
    signal_takes_all: "the signal takes all",
    affine: "epsilon",
    residual: "by contribution",
    signed_residual: "to the branches with the sum's sign",
    fixed_variance: "epsilon, with the variance held constant",
    move: "follows the neuron",
    average_pool: "by contribution",
    average: "by contribution",
    max_pool: "to the winner",
    maximum: "to the winner",
}


def rule_name(rule: Rule) -> str:
    return _WORDS.get(rule, rule.__name__)


def composite_named(name: str) -> Composite:
    if name not in COMPOSITES:
        raise InputError(
            f"The native engine has no composite {name!r}. "
            f"Give one of {', '.join(COMPOSITES)}, or use --engine zennit-crp."
        )
    return COMPOSITES[name]


def rule_for(network: Network, node: Node, composite: Composite) -> Rule:
    rule = _plain_rule(network, node, composite)
    if rule in _SIGNED and composite.convolution is z_plus and _is_signed(network, node):
        return _SIGNED[rule]
    return rule


def _is_signed(network: Network, node: Node) -> bool:
    """The node is a feature map of a network that has LayerNorms on its feature maps."""
    return _has_positions(node) and any(
        other.kind is Kind.NORMALISATION
        and _has_positions(other)
        and other.name in network.relevant
        for other in network.nodes.values()
    )


def _has_positions(node: Node) -> bool:
    return math.prod(node.shape[2:]) > 1


def _plain_rule(network: Network, node: Node, composite: Composite) -> Rule:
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
    return _convolution(network, node, weight, node.shape)


def _convolution(
    network: Network, node: Node, weight: torch.Tensor, shape: list[int]
) -> Convolution:
    layout = {key: node.arguments[key] for key in LAYOUT}
    input_shape = network.nodes[node.inputs[0]].shape
    return Convolution(weight, **layout, input_shape=input_shape, output_shape=shape)


def _total(terms: Sequence[tuple[Operator, torch.Tensor]], shift: torch.Tensor) -> torch.Tensor:
    total = reduce(torch.add, (operator.apply(part[None])[0] for operator, part in terms))
    return total.view(-1, len(shift)).add_(shift).flatten()


def _shift(network: Network, node: Node, sign: int) -> torch.Tensor:
    """For a total that is never negative, so that the stabiliser needs no sign."""
    weight, bias = network.weight(node, "weight"), network.weight(node, "bias")
    return (weight.new_zeros(len(weight)) if bias is None else _part(bias, sign)) + EPSILON


def _part(values: torch.Tensor, sign: int) -> torch.Tensor:
    """The size of the values that have this sign, and 0 for the others."""
    return (sign * values).clamp_(min=0)


def _inverse(total: torch.Tensor) -> torch.Tensor:
    return _stable(total).reciprocal_()


def _stable(total: torch.Tensor) -> torch.Tensor:
    """Moved away from zero."""
    return total.new_full((), EPSILON).copysign(total).add_(total)
