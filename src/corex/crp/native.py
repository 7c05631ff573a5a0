"""Our own engine: one forward pass per image, then one linear map for all of its concepts."""

import math
from functools import reduce

import torch
from torch.nn import functional

from corex.crp import moments, regions
from corex.crp.flow import DenseFlow, Path
from corex.crp.operators import flatten, unflatten
from corex.crp.rules import composite_named
from corex.crp.sparse import Buffers, SparseFlow, has_kernels
from corex.models.graph import INPUT, Network, Node
from corex.models.parallel import batch_size, shrinking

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
        self.images_at_once = max(NEURONS_AT_ONCE // network.neuron_count, batch_size(network))
        self.buffers = Buffers() if network.device.type == "cpu" else None

    def attribute(self, images: torch.Tensor, direction: torch.Tensor) -> NativeAttribution:
        return NativeAttribution(self, images, direction)


class NativeAttribution:
    """The relevance of `direction` times the logits, on a batch of images.

    Its concepts are numbered through: first one image's channels, then the next one's.
    """

    @torch.inference_mode()
    def __init__(self, engine: NativeEngine, images: torch.Tensor, direction: torch.Tensor) -> None:
        self.engine = engine
        values = engine.network.run(images)
        self.shape = list(images.shape)
        self.logits = flatten(values[engine.network.output.name])
        start = self.logits * direction.repeat(len(images))
        outputs = torch.arange(len(start), device=start.device)
        head = DenseFlow(engine.head.steps(values), outputs, len(start))
        # [image, position, channel]
        self.neuron_relevance = head.down(start[None]).view(len(images), -1, engine.layer.shape[1])
        self.relevance = self.neuron_relevance.sum(1).flatten()
        self.activation = flatten(values[engine.layer.name]).view_as(self.neuron_relevance)
        self.steps = engine.trunk.steps(values)  # they keep less than half of the values alive

    @torch.inference_mode()
    def even_out(self) -> None:
        """From now on, a heatmap shows all places where its concept counts, either way."""
        self.neuron_relevance = regions.evened(self.neuron_relevance, self.activation)

    @torch.inference_mode()
    def heatmaps(self, concepts: torch.Tensor) -> torch.Tensor:
        """[concepts, height, width], summed over colours."""
        flow, concept, relevance = self._flow(concepts)
        image_count, _, channel_count = self.neuron_relevance.shape
        # One concept of each image goes down together, as a row of this table.
        image = concepts // channel_count
        row = functional.one_hot(image, image_count).cumsum(0).gather(1, image[:, None])[:, 0] - 1
        table = concepts.new_full((int(row.max()) + 1, image_count), -1)
        table[row, image] = concepts

        def down(rows: torch.Tensor) -> torch.Tensor:
            pixels = flow.down(relevance * (concept == rows[:, concept // channel_count]))
            # Adding the colours one by one is far faster than `sum` across such short strides.
            return reduce(torch.add, unflatten(pixels, self.shape).unbind(1))

        maps = [part for rows in table.split(CONCEPTS_AT_ONCE) for part in shrinking(down, rows)]
        return torch.cat(maps)[row * image_count + image]

    @torch.inference_mode()
    def fast_heatmaps(self, concepts: torch.Tensor, grid: tuple[int, int]) -> torch.Tensor:
        """[concepts, *grid], each up to a positive factor."""
        flow, concept, relevance = self._flow(concepts)
        sums = flow.up(moments.pixel_functions(self.shape, concepts.device))
        places = torch.empty_like(self.relevance, dtype=torch.long)
        places[concepts] = torch.arange(len(concepts), device=concepts.device)
        frame = (self.shape[2], self.shape[3])
        return moments.gaussian_maps(
            sums, relevance, places[concept], (len(concepts), *grid), frame
        )

    def _flow(
        self, concepts: torch.Tensor
    ) -> tuple[DenseFlow | SparseFlow, torch.Tensor, torch.Tensor]:
        """The flow from these concepts' relevant neurons, and each one's concept and relevance."""
        engine, steps, relevance = self.engine, self.steps, self.neuron_relevance
        image_count, _, channel_count = relevance.shape
        chosen = torch.zeros_like(self.relevance, dtype=torch.bool).index_fill_(0, concepts, True)
        neurons = ((relevance != 0) & chosen.view(image_count, 1, -1)).flatten().nonzero()[:, 0]
        flow = (
            SparseFlow(steps, neurons, engine.sizes, engine.buffers)
            if engine.buffers and image_count == 1 and has_kernels(steps)
            else DenseFlow(steps, neurons, relevance.numel())
        )
        concept = neurons // relevance[0].numel() * channel_count + neurons % channel_count
        return flow, concept, relevance.flatten()[neurons]
