"""Relevance by zennit-crp, with any of zennit's composites.

zennit picks rules by module class, and gives the plain gradient to whatever it does not know. So it
gets the traced network, rebuilt from modules whose classes select the right rules.
"""

from collections.abc import Callable

import numpy as np
import torch
from crp.attribution import CondAttribution
from crp.concepts import ChannelConcept
from torch import nn
from zennit import composites
from zennit.core import Composite
from zennit.layer import Sum
from zennit.rules import Epsilon
from zennit.types import Linear

from corex.crp import regions
from corex.crp.rules import sees_pixels
from corex.errors import InputError
from corex.models.graph import INPUT, Network, Node
from corex.models.operations import Kind

COMPOSITE_NAMES = sorted({*composites.COMPOSITES, "epsilon"})


class _Call(nn.Module):
    """Runs a node."""

    def __init__(self, network: Network, node: Node) -> None:
        nn.Module.__init__(self)
        self.node, self.weights = node, network.weights

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.node.evaluate(self.weights | dict(zip(self.node.inputs, inputs, strict=True)))


class _Rectifier(_Call, nn.ReLU): ...


class _Passing(_Call, nn.Tanh): ...


class _ByContribution(_Call, Sum): ...


class _Gated(nn.Module):
    """The product, with all of its gradient handed to the signal."""

    def forward(self, signal: torch.Tensor, gate: torch.Tensor) -> torch.Tensor:
        return (signal * gate).detach() + (signal - signal.detach())


def _module(network: Network, node: Node) -> nn.Module:
    if node.kind in (Kind.CONVOLUTION, Kind.DENSE):
        weight, bias = network.weight(node, "weight"), network.weight(node, "bias")
        layer: nn.Module = nn.Linear(1, 1, device="meta")
        if node.kind is Kind.CONVOLUTION:
            layout = {key: node.arguments[key] for key in ("stride", "padding", "dilation")}
            groups = node.arguments["groups"]
            layer = nn.Conv2d(groups, groups, 1, groups=groups, device="meta", **layout)
        layer.weight = nn.Parameter(weight.clone())
        layer.bias = None if bias is None else nn.Parameter(bias.clone())  # type: ignore[assignment]
        return layer
    if node.kind is Kind.SUM:
        return Sum()
    if node.kind is Kind.GATE:
        return _Gated()
    if node.kind is Kind.NORMALISATION:
        raise node.refuse("has no relevance rule in zennit", "Use --engine native.")
    if node.operation == "relu.default":
        return _Rectifier(network, node)
    if node.kind is Kind.ACTIVATION or (node.kind is Kind.AFFINE and sees_pixels(network, node)):
        return _Passing(network, node)
    if node.kind in (Kind.AFFINE, Kind.AVERAGE, Kind.AVERAGE_POOL):
        return _ByContribution(network, node)
    return _Call(network, node)  # moves and maxima: their gradient is their rule


class _Rebuilt(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.nodes = list(network.nodes.values())[1:]
        for node in self.nodes:
            self.add_module(node.name, _module(network, node))

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        values = {INPUT: image}
        for node in self.nodes:
            inputs = [values[name] for name in node.inputs]
            if node.kind is Kind.SUM:
                inputs = [torch.stack(inputs, -1)]  # a hook follows only one input
            values[node.name] = self.get_submodule(node.name)(*inputs)
        return values[self.nodes[-1].name].reshape(1, -1)


class ZennitEngine:
    images_at_once = 1  # its hooks keep their state on the model

    def __init__(self, network: Network, layer: Node, composite: str) -> None:
        if composite not in COMPOSITE_NAMES:
            raise InputError(
                f"zennit has no composite {composite!r}. Give one of {', '.join(COMPOSITE_NAMES)}."
            )
        self.layer = layer.name
        self.attribution = CondAttribution(_Rebuilt(network).eval())
        self.composite = _composite(composite, network)

    def attribute(self, image: torch.Tensor, direction: torch.Tensor) -> ZennitAttribution:
        return ZennitAttribution(self, image, direction)


class ZennitAttribution:
    def __init__(self, engine: ZennitEngine, image: torch.Tensor, direction: torch.Tensor) -> None:
        self.engine, self.image = engine, image
        self.outputs = {"y": direction.nonzero()[:, 0].tolist()}
        self.options = {"composite": engine.composite, "init_rel": lambda y: y * direction}
        with torch.enable_grad():
            whole = engine.attribution(
                self._leaf(), [self.outputs], record_layer=[engine.layer], **self.options
            )
        self.logits = whole.prediction[0].detach()
        self.relevance = whole.relevances[engine.layer][0].sum((1, 2))
        self._neurons = whole.relevances[engine.layer][0], whole.activations[engine.layer][0]

    def even_out(self) -> None:
        signs = regions.evened(*(own.flatten(1).T for own in self._neurons)).T.sign()

        def mask_map(row: int, channels: list[int], layer: str) -> Callable:
            mask = ChannelConcept.mask(row, channels, layer)
            # zennit-crp applies a mask twice, so this sets the signs and does not flip them.
            return lambda relevance: mask(relevance.abs() * signs.reshape(relevance.shape))

        self.options["mask_map"] = mask_map

    @torch.enable_grad()
    def heatmaps(self, channels: torch.Tensor) -> torch.Tensor:
        conditions = [self.outputs | {self.engine.layer: [c]} for c in channels.tolist()]
        # The network's shapes are those of one image.
        results = self.engine.attribution.generate(
            self._leaf(), conditions, batch_size=1, verbose=False, **self.options
        )
        return torch.cat([result.heatmap for result in results])

    def _leaf(self) -> torch.Tensor:
        return self.image.detach().clone().requires_grad_()


def _composite(name: str, network: Network) -> Composite:
    if name == "epsilon":
        return composites.LayerMapComposite([*composites.LAYER_MAP_BASE, (Linear, Epsilon())])
    if name != "epsilon_gamma_box":
        return composites.COMPOSITES[name]()
    # The box is what black and white become on their way to the first convolution.
    first = next(node for node in network.nodes.values() if node.kind is Kind.CONVOLUTION)
    _, channels, height, width = network.nodes[INPUT].shape
    black = np.zeros((height, width, channels), np.uint8)
    stem = network.up_to(first.inputs[0])
    ends = torch.cat([stem(network.normalise(frame)) for frame in (black, ~black)])
    return composites.COMPOSITES[name](low=ends.amin(0, True), high=ends.amax(0, True))
