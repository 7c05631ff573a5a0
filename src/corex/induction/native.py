"""The native learner.

It has up to four ways to learn: tersely with presence alone, with relations too, with signs too,
and robustly. Cross-validation on the fit images chooses among them.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from corex.induction.constraints import Constraints
from corex.induction.literals import Candidate, candidates, meeting
from corex.induction.problem import MIN_COVER, Problem
from corex.induction.search import Bits, Rule, Search
from corex.induction.theories import tidy
from corex.v1.induction_pb2 import LearnerSettings
from corex.v1.theory_pb2 import Theory

FOLDS = 4
TERSE_COST = 1.5  # the images that a literal must set right
ROBUST_COST = 0.2
NOISE = 0.3  # the chance that a noisy copy has a concept as some other image has it
MAX_COPIES = 64
MAX_NOISY_IMAGES = 20_000  # with more real images than this, chance fits are rare anyway


@dataclass(frozen=True)
class Way:
    """Examples to search on, each made from one fit image, and the costs of the literals."""

    bits: Bits
    covers: np.ndarray
    origin: np.ndarray
    costs: np.ndarray
    robust: bool = False


@dataclass(frozen=True)
class Attempt:
    theory: list[Rule]
    right: np.ndarray  # per fit image, when the way is tried without that image's fold
    stable: bool  # at least half of those tries give the same theory
    relational: bool
    robust: bool


def learn(problem: Problem, settings: LearnerSettings, deadline: float) -> Theory:
    constraints = Constraints.of(settings)
    if not (found := candidates(problem, constraints)):
        return Theory()
    learner = Learner(found, constraints, problem.decided, settings.max_literals, deadline)
    rules = learner.best_theory()
    theory = Theory(partial=learner.cut_short)
    for rule in sorted(rules, key=lambda rule: -learner.fires([rule]).sum()):
        theory.rules.add().literals.extend(tidy([found[index].literal for index in rule]))
    return theory


class Learner:
    def __init__(
        self,
        found: Sequence[Candidate],
        constraints: Constraints,
        decided: np.ndarray,
        budget: int,
        deadline: float,
    ) -> None:
        self.found, self.decided, self.budget, self.deadline = found, decided, budget, deadline
        self.holds = np.array([candidate.holds for candidate in found])
        self.required = meeting(constraints.required, found)
        self.cut_short = False
        shuffled = np.random.default_rng(0).permutation(len(decided))
        self.fold = np.empty(len(decided), int)
        self.fold[shuffled[np.argsort(decided[shuffled], kind="stable")]] = (
            np.arange(len(decided)) % FOLDS
        )

    def best_theory(self) -> list[Rule]:
        ways = self._ways()
        best = self._attempt(next(ways))
        while not (self.cut_short or best.right.all()) and (way := next(ways, None)):
            rival = self._attempt(way)
            if rival.theory and not self.cut_short and _displaces(rival, best):
                best = rival
        return best.theory

    def fires(self, theory: Sequence[Rule]) -> np.ndarray:
        fired = np.zeros(len(self.decided), bool)
        for rule in theory:
            fired |= self.holds[list(rule)].all(0)
        return fired

    def _ways(self) -> Iterator[Way]:
        """From the most to the least preferred."""
        images = np.arange(len(self.decided))
        extra = np.array([candidate.extra_cost for candidate in self.found])
        signed = np.array([candidate.signed for candidate in self.found])
        costs = max(TERSE_COST, len(images) / 1000) + extra
        bits = Bits(self.decided)
        covers = bits.pack(self.holds)
        relational = np.array([candidate.relational for candidate in self.found])
        if relational.any():
            yield Way(bits, covers, images, self._without(signed | relational, costs))
        if signed.any():
            yield Way(bits, covers, images, self._without(signed, costs))
        yield Way(bits, covers, images, costs)

        # A head that adds up many weak concepts fits no short theory, and a search then seizes on
        # chance. Rules that must survive noise lean on frequent concepts that back each other up.
        if copies := min(MAX_COPIES, MAX_NOISY_IMAGES // len(images)):
            origin = np.tile(images, copies + 1)
            bits = Bits(self.decided[origin])
            noisy = bits.pack(self._noisy(origin))
            yield Way(bits, noisy, origin, (ROBUST_COST + extra) * (copies + 1), robust=True)

    def _without(self, unwanted: np.ndarray, costs: np.ndarray) -> np.ndarray:
        """But for those that alone can meet a requirement."""
        needed = self.required[~(self.required & ~unwanted).any(1)].any(0)
        return np.where(unwanted & ~needed, np.inf, costs)

    def _noisy(self, origin: np.ndarray) -> np.ndarray:
        """The literals on the images and their copies. Those of one concept change together."""
        subjects = defaultdict(list)
        for index, candidate in enumerate(self.found):
            subjects[frozenset(candidate.literal.concepts)].append(index)
        count = len(self.decided)
        noisy = np.empty((len(self.found), len(origin)), bool)
        for concepts, indices in subjects.items():
            # Seeded by the subject, so that a constraint on one leaves the others' noise as it is.
            random = np.random.default_rng(zlib.crc32(" ".join(sorted(concepts)).encode()))
            # A draw beyond the images leaves the copy as it is.
            source = random.integers(round(count / NOISE), size=len(origin))
            source = np.where(source < count, source, origin)
            source[:count] = origin[:count]
            noisy[indices] = self.holds[indices].take(source, axis=1)
        return noisy

    def _search(self, way: Way, images: np.ndarray) -> list[Rule]:
        examples = way.bits.pack(images[way.origin])
        search = Search(
            way.covers,
            way.bits.boundary,
            examples,
            way.costs,
            self.budget,
            self.deadline,
            self.required,
        )
        theory = search.best_theory()
        self.cut_short |= search.cut_short
        targets = self.decided & images
        return [rule for rule in theory if (self.fires([rule]) & targets).sum() >= MIN_COVER]

    def _attempt(self, way: Way) -> Attempt:
        theory = self._final(way)
        right, repeats = np.zeros(len(self.decided), bool), 0
        for fold in range(FOLDS):
            if not self.cut_short:
                own = self.fold == fold
                without = self._search(way, ~own)
                right[own] = (self.fires(without) == self.decided)[own]
                repeats += set(without) == set(theory)
        relational = any(self.found[index].relational for rule in theory for index in rule)
        return Attempt(theory, right, repeats >= FOLDS / 2, relational, way.robust)

    def _final(self, way: Way) -> list[Rule]:
        """Learn from all fit images, again and again until every relation earns its place."""
        while True:
            theory = self._search(way, np.ones(len(self.decided), bool))
            used = {index for rule in theory for index in rule}
            idle = {index for index in used if self._is_idle(index, theory)}
            if not idle:
                return theory
            if self.cut_short:
                return [rule for rule in theory if idle.isdisjoint(rule)]
            pairs = [set(self.found[index].literal.concepts) for index in idle]
            banned = [
                index not in used - idle
                and candidate.both_present is not None
                and set(candidate.literal.concepts) in pairs
                for index, candidate in enumerate(self.found)
            ]
            way = replace(way, costs=np.where(banned, np.inf, way.costs))

    def _is_idle(self, index: int, theory: list[Rule]) -> bool:
        """It is a relation, and in some rule the mere presence of its concepts fits as well."""
        both = self.found[index].both_present
        if both is None:
            return False
        agreeing = (self.fires(theory) == self.decided).sum()
        for rule in theory:
            if index in rule:
                loosened = both & self.fires([tuple(other for other in rule if other != index)])
                if ((self.fires(theory) | loosened) == self.decided).sum() >= agreeing:
                    return True
        return False


def _displaces(rival: Attempt, best: Attempt) -> bool:
    wins, losses = (rival.right & ~best.right).sum(), (best.right & ~rival.right).sum()
    chance = 2 * np.sqrt(wins + losses)
    if best.relational:
        # A sign can hide a position, so only a clearly better theory displaces a relation.
        return wins - losses > max(chance, 0.02 * len(best.right))
    if rival.robust and not rival.relational and not best.stable:
        # A terse theory that changes with the images owes its lead, if it is small, to luck.
        return wins - losses > -chance
    return wins > losses
