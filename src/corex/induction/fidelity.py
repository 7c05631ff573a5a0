"""How often a theory gives the model's decision."""

import math

import numpy as np

from corex.induction.examples import Outcomes
from corex.v1.induction_pb2 import Fidelity

Z_95 = 1.959964


def fidelity(outcomes: Outcomes) -> Fidelity:
    examples = outcomes.examples
    held_out = examples.held_out
    agrees = outcomes.explained == examples.decided
    rate = float(agrees[held_out].mean())
    low, high = wilson(rate, effective_size(agrees[held_out], examples.group[held_out]))
    target_share = examples.decided[held_out].mean()
    return Fidelity(
        held_out=rate,
        low=low,
        high=high,
        fit=None if held_out.all() else agrees[~held_out].mean(),
        majority=max(target_share, 1 - target_share),
    )


def effective_size(agrees: np.ndarray, groups: np.ndarray) -> float:
    """How many independent images would tell as much. Those of one group tend to err together."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    rate = agrees.mean()
    spread = np.square(np.bincount(group, agrees) - rate * sizes).sum() / len(agrees) ** 2
    if spread < 1e-15:
        return len(sizes)
    return min(len(agrees), rate * (1 - rate) / spread)


def wilson(rate: float, size: float) -> tuple[float, float]:
    pull = Z_95**2 / size
    centre = (rate + pull / 2) / (1 + pull)
    half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return min(max(centre - half, 0), rate), max(min(centre + half, 1), rate)
