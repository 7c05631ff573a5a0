"""The native learner.

It has up to four ways to learn: tersely with presence alone, with relations too, with signs too,
and robustly. Cross-validation on the fit images chooses among them.
"""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from corex.induction.literals import Candidate, candidates
from corex.induction.problem import Problem
from corex.induction.search import Bits, Rule, Search
from corex.relations.definitions import PRESENCE, RELATIONS
from corex.v1.induction_pb2 import LearnerSettings
from corex.v1.theory_pb2 import SIGN_ANY, Literal, Theory

FOLDS = 4
MIN_COVER = 3  # targets; a rule for fewer would be memorising them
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
    found = candidates(problem, settings.forbid)
    if not found:
        return Theory(empty_reason=_why_empty(problem, settings))
    learner = _Learner(found, problem.decided, settings.max_literals, deadline)
    rules = learner.best_theory()
    theory = Theory(partial=learner.cut_short)
    for rule in sorted(rules, key=lambda rule: -learner.fires([rule]).sum()):
        theory.rules.add().literals.extend(_tidy([found[index].literal for index in rule]))
    if not rules and not theory.partial:
        theory.empty_reason = _why_empty(problem, settings)
    return theory


class _Learner:
    def __init__(
        self, found: Sequence[Candidate], decided: np.ndarray, budget: int, deadline: float
    ) -> None:
        self.found, self.decided, self.budget, self.deadline = found, decided, budget, deadline
        self.holds = np.array([candidate.holds for candidate in found])
        self.cut_short = False
        self.random = np.random.default_rng(0)
        shuffled = self.random.permutation(len(decided))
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
            yield Way(bits, covers, images, np.where(signed | relational, np.inf, costs))
        if signed.any():
            yield Way(bits, covers, images, np.where(signed, np.inf, costs))
        yield Way(bits, covers, images, costs)

        # A head that adds up many weak concepts fits no short theory, and a search then seizes on
        # chance. Rules that must survive noise lean on frequent concepts that back each other up.
        if copies := min(MAX_COPIES, MAX_NOISY_IMAGES // len(images)):
            origin = np.tile(images, copies + 1)
            bits = Bits(self.decided[origin])
            noisy = bits.pack(self._noisy(origin))
            yield Way(bits, noisy, origin, (ROBUST_COST + extra) * (copies + 1), robust=True)

    def _noisy(self, origin: np.ndarray) -> np.ndarray:
        """The literals on the images and their copies. Those of one concept change together."""
        subjects = defaultdict(list)
        for index, candidate in enumerate(self.found):
            subjects[frozenset(candidate.literal.concepts)].append(index)
        count = len(self.decided)
        noisy = np.empty((len(self.found), len(origin)), bool)
        for indices in subjects.values():
            # A draw beyond the images leaves the copy as it is.
            source = self.random.integers(round(count / NOISE), size=len(origin))
            source = np.where(source < count, source, origin)
            source[:count] = origin[:count]
            noisy[indices] = self.holds[indices].take(source, axis=1)
        return noisy

    def _search(self, way: Way, images: np.ndarray) -> list[Rule]:
        examples = way.bits.pack(images[way.origin])
        search = Search(
            way.covers, way.bits.boundary, examples, way.costs, self.budget, self.deadline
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
                index not in used - idle and set(candidate.literal.concepts) in pairs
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


def _tidy(literals: list[Literal]) -> list[Literal]:
    """In reading order, with a concept's sign moved into the relations that name it."""
    relations = [copy.deepcopy(x) for x in literals if x.relation != PRESENCE]
    relations.sort(key=lambda literal: list(RELATIONS).index(literal.relation))
    rest = []
    for literal in sorted((x for x in literals if x.relation == PRESENCE), key=lambda x: x.negated):
        places = [(r, k) for r in relations for k in (0, 1) if r.concepts[k] == literal.concepts[0]]
        if literal.negated or not places:
            rest.append(literal)
        elif literal.signs[0] != SIGN_ANY:
            for relation, place in places:
                relation.signs[place] = literal.signs[0]
    return relations + rest


def _why_empty(problem: Problem, settings: LearnerSettings) -> str:
    if not len(problem.facts.frame):
        return "No concept has any relevance for this decision. Try another --layer."
    if settings.forbid:
        return (
            f"No rule was found without {', '.join(settings.forbid)}, so the constraints may be "
            "too tight. Forbid less."
        )
    return (
        f"No rule tells the model's decisions apart on the {len(problem.margin)} fit images. "
        "They may be too few, or the concepts the same in all of them. Add images, or try another "
        "--layer or another number of --concepts."
    )
