"""One image's steps between two nodes, and running them with plain tensor operations."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import torch

from corex.crp.operators import Operator
from corex.crp.rules import Composite, Step, rule_for
from corex.models.graph import Network, Values


class Path:
    """All ways from the node `top` down to the node `bottom`."""

    def __init__(self, network: Network, top: str, bottom: str, composite: Composite) -> None:
        members = network.carriers(top, bottom)
        self.outside = network.nodes.keys() - members
        self.rules = {
            name: rule_for(network, node, composite)(network, node)
            for name, node in reversed(network.nodes.items())
            if name in members and name != bottom
        }

    def steps(self, values: Values) -> list[Step]:
        """From the top down. A node that only scales relevance is merged into the next steps."""
        arriving: dict[str, list[Step]] = defaultdict(list)
        steps: list[Step] = []
        for name, rule in self.rules.items():
            leaving = [step for step in rule(values) if step.lower not in self.outside]
            match arriving.pop(name, []):
                case [Step(operator=None) as only]:
                    steps = [step for step in steps if step is not only]
                    leaving = [
                        replace(step, upper=only.upper, scale=_product(only.scale, step.scale))
                        if step.upper == name
                        else step
                        for step in leaving
                    ]
            for step in leaving:
                arriving[step.lower].append(step)
            steps += leaving
        return steps


@dataclass
class Transfer:
    """A step in one direction: target += after * operator(before * source)."""

    source: str
    target: str
    operator: Operator | None
    before: torch.Tensor | None
    after: torch.Tensor | None
    downward: bool
    shift: torch.Tensor | None = None  # upward only, as in `Step`
    last_read: bool = False  # no later transfer reads the source


def transfers(steps: list[Step], downward: bool) -> list[Transfer]:
    """The steps as they stand, or their transpose, which runs from the pixels up."""
    ordered = [
        Transfer(step.upper, step.lower, step.operator, step.scale, step.activation, True)
        if downward
        else Transfer(
            step.lower, step.upper, step.operator, step.activation, step.scale, False, step.shift
        )
        for step in (steps if downward else reversed(steps))
    ]
    for transfer in {transfer.source: transfer for transfer in ordered}.values():
        transfer.last_read = True
    return ordered


class DenseFlow:
    """The linear map between some `neurons` at a path's top and all neurons at its bottom."""

    def __init__(self, steps: list[Step], neurons: torch.Tensor, sizes: Mapping[str, int]) -> None:
        self.steps, self.neurons, self.sizes = [own.divided() for own in steps], neurons, sizes

    def down(self, relevance: torch.Tensor) -> torch.Tensor:
        """[count, top neurons] to [count, bottom neurons]."""
        start = relevance.new_zeros(len(relevance), self.sizes[self.steps[0].upper])
        start[:, self.neurons] = relevance
        return self._run(transfers(self.steps, downward=True), start)

    def up(self, functions: torch.Tensor) -> torch.Tensor:
        """The transpose: each top neuron's sum of the functions, over where its relevance lands."""
        return self._run(transfers(self.steps, downward=False), functions)[:, self.neurons]

    @staticmethod
    def _run(ordered: list[Transfer], start: torch.Tensor) -> torch.Tensor:
        state = {ordered[0].source: start}
        for transfer in ordered:
            vectors = state.pop(transfer.source) if transfer.last_read else state[transfer.source]
            if transfer.before is not None:
                vectors = vectors * transfer.before
            if operator := transfer.operator:
                vectors = (operator.transpose if transfer.downward else operator.apply)(vectors)
            if transfer.after is not None:
                vectors = vectors * transfer.after
            earlier = state.get(transfer.target)
            state[transfer.target] = vectors if earlier is None else earlier + vectors
        return state[ordered[-1].target]


def _product(first: torch.Tensor | None, second: torch.Tensor | None) -> torch.Tensor | None:
    return second if first is None else first if second is None else first * second
