"""Learning one counting literal, for a head that adds up many weak concepts.

The conditions are those whose count correlates best with the model's decision. Each one's own
variance counts twice, which favours frequent concepts that back each other up over a chance fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from corex.concepts import parse_concept
from corex.induction.literals import CONTRARY_COST, Candidate
from corex.relations.counting import at_least
from corex.relations.definitions import PRESENCE
from corex.v1.theory_pb2 import Literal
from corex.watcher import advance

SHORTLIST = 400
SLACK = 1e-9


@dataclass(frozen=True)
class Vote:
    literal: Literal
    lead: np.ndarray  # per fit image, how many more conditions hold than must


class Ballot:
    """The votes that can be learned from some of the fit `images`."""

    def __init__(self, found: Sequence[Candidate], decided: np.ndarray, images: np.ndarray) -> None:
        advance()
        usable = [
            own
            for own in found
            if own.literal.relation == PRESENCE and own.extra_cost < CONTRARY_COST
        ]
        holds = np.array([own.holds for own in usable], bool).reshape(len(usable), len(decided))
        self.images, self.target = images, decided[images]
        # In whole numbers, so that every machine makes the same choices.
        size, counts = int(images.sum()), holds[:, images].sum(1)
        support = holds[:, images & decided].sum(1) * size - counts * self.target.sum()
        kept = np.argsort(-support, kind="stable")[: min(SHORTLIST, (support > 0).sum())]
        self.literals = [usable[index].literal for index in kept]
        self.holds, self.support = holds[kept], support[kept].astype(float)
        own = self.holds[:, images].astype(np.float32)
        self.covariance = (own @ own.T).astype(float) * size - np.outer(counts[kept], counts[kept])
        self.covariance[np.diag_indices(len(kept))] *= 2
        self.subjects = np.unique([x.concepts[0] for x in self.literals], return_inverse=True)[1]

    def vote(self, budget: int) -> Vote | None:
        """None where it would only be a conjunction or a disjunction."""
        members = self._members(budget)
        tallies = self.holds[members].sum(0)
        count = self._count(tallies, len(members))
        if not 1 < count < len(members):
            return None
        chosen = [self.literals[index] for index in members]
        chosen.sort(key=lambda own: (own.negated, parse_concept(own.concepts[0])))
        return Vote(at_least(count, chosen), tallies - count)

    def _members(self, budget: int) -> list[int]:
        """Add the best one while that helps, and then exchange or drop one while that helps."""
        members: list[int] = []
        score, changed = 0.0, bool(self.literals)
        while changed:
            changed = False
            for place in range(budget):
                others = members[:place] + members[place + 1 :]
                rival, rival_score = self._extended(others)
                if rival_score > score + SLACK:
                    members = others[:place] + rival + others[place:]
                    score, changed = rival_score, True
        return members

    def _extended(self, members: list[int]) -> tuple[list[int], float]:
        """The best one to add, or none, and the correlation then, up to a constant factor."""
        support, shared = self.support[members].sum(), self.covariance[members].sum(0)
        variance = shared[members].sum()
        scores = (support + self.support) / np.sqrt(
            variance + 2 * shared + self.covariance.diagonal()
        )
        scores[np.isin(self.subjects, self.subjects[members])] = 0
        alone = support / np.sqrt(variance) if members else 0
        return ([int(scores.argmax())], scores.max()) if scores.max() > alone else ([], alone)

    def _count(self, tallies: np.ndarray, most: int) -> int:
        """With the fewest errors, where a near miss counts as part of one."""
        lead = tallies[self.images, None] - np.arange(most + 1) + 0.5
        errors = expit(-2 * np.where(self.target[:, None], lead, -lead)).sum(0)
        return int(errors.round(6).argmin())
