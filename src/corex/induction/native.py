"""The native learner.

It has up to four ways to learn: tersely with presence alone, with relations too, with signs too,
and robustly. Each displaces an earlier one only by cross-validating better on the fit images.
"""

import copy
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
ROBUST_COST = 0.3
NOISE = 0.3  # the chance that a noisy copy has a concept as some other image has it
MAX_COPIES = 8
MAX_NOISY_IMAGES = 4000  # with more real images than this, chance fits are rare anyway


@dataclass(frozen=True)
class Way:
    """Examples to search on, each made from one fit image, and the costs of the literals."""

    bits: Bits
    covers: np.ndarray
    origin: np.ndarray
    costs: np.ndarray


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
        way = next(ways)
        theory = self._final(way)
        right = None
        for rival in ways:
            right = self._cross_validated(way) if right is None else right
            if right.all():
                break
            rival_right = self._cross_validated(rival)
            if self.cut_short:
                break
            wins, losses = (rival_right & ~right).sum(), (right & ~rival_right).sum()
            # A sign can hide a position, so only a clearly better theory displaces a relation.
            has_relation = any(self.found[index].relational for rule in theory for index in rule)
            needed = max(2 * np.sqrt(wins + losses), 0.02 * len(right)) if has_relation else 0
            if wins - losses > needed and (better := self._final(rival)) and not self.cut_short:
                way, theory, right = rival, better, rival_right
        return theory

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
            subjects = [" ".join(sorted(candidate.literal.concepts)) for candidate in self.found]
            subject = np.unique(subjects, return_inverse=True)[1]
            shape = (subject.max() + 1, len(origin))
            swapped = self.random.random(shape, np.float32) < NOISE
            swapped[:, : len(images)] = False
            source = np.where(swapped, self.random.integers(len(images), size=shape), origin)
            noisy = np.array(
                [row[source[own]] for row, own in zip(self.holds, subject, strict=True)]
            )
            bits = Bits(self.decided[origin])
            yield Way(bits, bits.pack(noisy), origin, (ROBUST_COST + extra) * (copies + 1))

    def _search(self, way: Way, images: np.ndarray) -> list[Rule]:
        examples = way.bits.pack(images[way.origin])
        search = Search(
            way.covers, way.bits.boundary, examples, way.costs, self.budget, self.deadline
        )
        theory = search.best_theory()
        self.cut_short |= search.cut_short
        targets = self.decided & images
        return [rule for rule in theory if (self.fires([rule]) & targets).sum() >= MIN_COVER]

    def _cross_validated(self, way: Way) -> np.ndarray:
        """Per image, whether the theory that was learned without its fold gets it right."""
        right = np.zeros(len(self.decided), bool)
        for fold in range(FOLDS):
            own = self.fold == fold
            if not self.cut_short:
                right[own] = (self.fires(self._search(way, ~own)) == self.decided)[own]
        return right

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
