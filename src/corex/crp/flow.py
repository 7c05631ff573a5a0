"""A batch's steps between two nodes, and running them with plain tensor operations."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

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


class _Scaled(NamedTuple):
    """Vectors, and a factor that waits for the next one, which saves a pass over them."""

    vectors: torch.Tensor
    factor: torch.Tensor | None = None

    def times(self, factor: torch.Tensor | None) -> _Scaled:
        return _Scaled(self.vectors, _product(self.factor, factor))

    def value(self) -> torch.Tensor:
        return self.vectors if self.factor is None else _times(self.vectors, self.factor)

    def plus(self, other: _Scaled) -> _Scaled:
        first, second = (other, self) if other.factor is None else (self, other)
        if second.factor is None:
            return _Scaled(first.vectors + second.vectors)
        a, b = (own.reshape(-1, len(second.factor)) for own in (first.value(), second.vectors))
        return _Scaled(a.addcmul(b, second.factor).view(self.vectors.shape))


class DenseFlow:
    """The linear map between some `neurons` at a path's top and all neurons at its bottom."""

    def __init__(self, steps: list[Step], neurons: torch.Tensor, top_size: int) -> None:
        self.steps = [own.divided() for own in steps]
        self.neurons, self.top_size = neurons, top_size

    def down(self, relevance: torch.Tensor) -> torch.Tensor:
        """[count, top neurons] to [count, bottom neurons]."""
        start = relevance.new_zeros(len(relevance), self.top_size)
        start[:, self.neurons] = relevance
        return self._run(transfers(self.steps, downward=True), start)

    def up(self, functions: torch.Tensor) -> torch.Tensor:
        """The transpose: each top neuron's sum of the functions, over where its relevance lands."""
        return self._run(transfers(self.steps, downward=False), functions)[:, self.neurons]

    @staticmethod
    def _run(ordered: list[Transfer], start: torch.Tensor) -> torch.Tensor:
        state = {ordered[0].source: _Scaled(start)}
        for transfer in ordered:
            carried = state.pop(transfer.source) if transfer.last_read else state[transfer.source]
            carried = carried.times(transfer.before)
            if operator := transfer.operator:
                send = operator.transpose if transfer.downward else operator.apply
                carried = _Scaled(send(carried.value()))
            carried = carried.times(transfer.after)
            earlier = state.get(transfer.target)
            state[transfer.target] = carried if earlier is None else earlier.plus(carried)
        return state[ordered[-1].target].value()


def _product(first: torch.Tensor | None, second: torch.Tensor | None) -> torch.Tensor | None:
    if first is None or second is None:
        return second if first is None else first
    return _times(first, second) if len(first) >= len(second) else _times(second, first)


def _times(values: torch.Tensor, factor: torch.Tensor) -> torch.Tensor:
    """The factor may be one image's, for all."""
    return (values.reshape(-1, len(factor)) * factor).view(values.shape)
