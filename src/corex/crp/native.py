"""Our own engine: one forward pass per image, then one linear map for all of its concepts."""

import math
from functools import reduce

import torch

from corex.crp import moments, regions
from corex.crp.flow import DenseFlow, Path
from corex.crp.operators import flatten, unflatten
from corex.crp.rules import composite_named
from corex.crp.sparse import Buffers, SparseFlow, has_kernels
from corex.models.graph import INPUT, Network, Node

CONCEPTS_AT_ONCE = 32
NEURONS_AT_ONCE = 2**27  # of the images that are side by side; each takes some 20 bytes


class NativeEngine:
    """Relevance for one layer of one network."""

    @torch.inference_mode()
    def __init__(self, network: Network, layer: Node, composite: str) -> None:
        rules = composite_named(composite)
        self.network, self.layer = network, layer
        self.head = Path(network, network.output.name, layer.name, rules)
        self.trunk = Path(network, layer.name, INPUT, rules)
        self.sizes = {name: math.prod(node.shape) for name, node in network.nodes.items()}
        self.images_at_once = NEURONS_AT_ONCE // network.neuron_count
        self.buffers = Buffers() if network.device.type == "cpu" else None

    def attribute(self, image: torch.Tensor, direction: torch.Tensor) -> "NativeAttribution":
        return NativeAttribution(self, image, direction)


class NativeAttribution:
    """The relevance of `direction` times the logits, on one image."""

    @torch.inference_mode()
    def __init__(self, engine: NativeEngine, image: torch.Tensor, direction: torch.Tensor) -> None:
        self.engine = engine
        self.values = engine.network.run(image)
        self.shape = list(image.shape)
        self.logits = flatten(self.values[engine.network.output.name])
        start = self.logits * direction
        outputs = torch.arange(len(start), device=start.device)
        head = DenseFlow(engine.head.steps(self.values), outputs, engine.sizes)
        self.neuron_relevance = head.down(start[None]).view(-1, engine.layer.shape[1])
        self.relevance = self.neuron_relevance.sum(0)

    @torch.inference_mode()
    def even_out(self) -> None:
        """From now on, a heatmap shows all places where its concept counts, either way."""
        activation = flatten(self.values[self.engine.layer.name]).view_as(self.neuron_relevance)
        self.neuron_relevance = regions.evened(self.neuron_relevance, activation)

    @torch.inference_mode()
    def heatmaps(self, channels: torch.Tensor) -> torch.Tensor:
        """[concepts, height, width], summed over colours."""
        flow, channel, relevance = self._flow(channels)
        starts = (relevance * (channel == own[:, None]) for own in channels.split(CONCEPTS_AT_ONCE))
        # Adding the colours one by one is far faster than `sum` across such short strides.
        return torch.cat(
            [reduce(torch.add, unflatten(flow.down(own), self.shape).unbind(1)) for own in starts]
        )

    @torch.inference_mode()
    def fast_heatmaps(self, channels: torch.Tensor, grid: tuple[int, int]) -> torch.Tensor:
        """[concepts, *grid], each up to a positive factor."""
        flow, channel, relevance = self._flow(channels)
        sums = flow.up(moments.pixel_functions(self.shape, channels.device))
        frame = (self.shape[2], self.shape[3])
        maps = relevance.new_zeros(len(channels), *grid)
        for index, own in enumerate(channel == channels[:, None]):
            if own.any():
                maps[index] = moments.gaussian_map(sums[:, own], relevance[own], frame, grid)
        return maps

    def _flow(
        self, channels: torch.Tensor
    ) -> tuple[DenseFlow | SparseFlow, torch.Tensor, torch.Tensor]:
        """The flow from these channels' relevant neurons, and each one's channel and relevance."""
        engine = self.engine
        chosen = torch.zeros_like(self.relevance, dtype=torch.bool).index_fill_(0, channels, True)
        neurons = ((self.neuron_relevance != 0) & chosen).flatten().nonzero()[:, 0]
        steps = engine.trunk.steps(self.values)
        flow = (
            DenseFlow(steps, neurons, engine.sizes)
            if engine.buffers is None or not has_kernels(steps)
            else SparseFlow(steps, neurons, engine.sizes, engine.buffers)
        )
        return flow, neurons % len(chosen), self.neuron_relevance.flatten()[neurons]
