"""The literals worth searching over, each with the fit images on which it holds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import xlogy

from corex.induction.constraints import Constraint, Constraints, signings
from corex.induction.problem import Problem
from corex.relations.counting import COUNTING
from corex.relations.definitions import PRESENCE, distinct, equivalents
from corex.relations.facts import Facts
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Literal

MAX_RELATION_LITERALS = 1000
MAX_REQUIRED_LITERALS = 200  # of one relation
# What a literal must gain beyond the usual, in images.
RELATION_COST = 1.0
CONTRARY_COST = 1.0  # a concept that always speaks against the target, as a reason for it
TIE_BREAK = 1e-3


@dataclass(frozen=True)
class Candidate:
    literal: Literal
    holds: np.ndarray  # per fit image
    extra_cost: float
    both_present: np.ndarray | None = None  # for a relation that has to earn its place
    stands_in: bool = False

    @property
    def signed(self) -> bool:
        return not self.stands_in and any(sign != SIGN_ANY for sign in self.literal.signs)

    @property
    def relational(self) -> bool:
        return len(self.literal.concepts) == 2


def candidates(problem: Problem, constraints: Constraints) -> list[Candidate]:
    """A concept has one sign in an image, so a signed relation is a conjunction of these."""
    facts, decided = problem.facts, problem.decided
    presence = facts.presence()
    support = max(2, min(decided.sum(), (~decided).sum()) // 30)
    counts = np.bincount(presence.first)
    usable = np.append(counts >= support, False)  # the last is for entries without a concept
    for own, wanted in ((constraints.required, True), (constraints.forbidden, False)):
        numbers = [facts.vocabulary.find(c.arguments[0][0]) for c in own if not c.relation]
        usable[[n for n in numbers if n < len(counts) and counts[n]]] = wanted
    found = _presence(presence, np.flatnonzero(usable))
    found += _derived(facts, presence.select(usable[presence.first]), support)

    required = [
        own.relation
        for own in constraints.required
        if own.relation not in ("", COUNTING) and not own.literal
    ]
    names = [
        name
        for name in distinct([*required, *facts.relations])
        if facts.arity(name) == 2 and constraints.allow(Literal(relation=name))
    ]
    paired = (facts.first != facts.second) & usable[facts.first] & usable[facts.second]
    pairs = _Pairs(facts.select(paired), decided)
    is_present = cache(
        lambda name: presence.holds(Literal(relation=PRESENCE, concepts=[name], signs=[SIGN_ANY]))
    )
    for literal, holds in pairs.telling([name for name in names if name not in required]):
        both = np.logical_and(*(is_present(name) for name in literal.concepts))
        cost = RELATION_COST + TIE_BREAK * names.index(literal.relation)
        found.append(Candidate(literal, holds, cost, both))
    for name in (name for name in names if name in required):
        found += [Candidate(literal, holds, 0) for literal, holds in pairs.promising(name)]
    found += [
        Candidate(x, facts.holds(x), -TIE_BREAK) for c in constraints.required if (x := c.literal)
    ]
    return [form for candidate in found for form in _allowed(candidate, constraints, facts)]


def _allowed(candidate: Candidate, constraints: Constraints, facts: Facts) -> list[Candidate]:
    """Where only one of its signs is forbidden, the others stand in for it."""
    if constraints.allow(candidate.literal):
        return [candidate]
    return [
        replace(candidate, literal=literal, holds=facts.holds(literal), stands_in=True)
        for literal in filter(constraints.allow, signings(candidate.literal))
    ]


def meeting(required: Sequence[Constraint], found: Sequence[Candidate]) -> np.ndarray:
    """[requirement, candidate]"""
    met = [[own.is_met_by(candidate.literal) for candidate in found] for own in required]
    return np.array(met, bool).reshape(len(required), len(found))


def _presence(presence: Facts, channels: np.ndarray) -> list[Candidate]:
    own = presence.select(np.isin(presence.first, channels))
    signs = np.zeros((len(channels), presence.frame_count), np.int8)
    signs[np.searchsorted(channels, own.first), own.frame] = np.where(own.first_positive, 1, -1)
    found = []
    for channel, sign_of in zip(channels.tolist(), signs, strict=True):
        helps, hinders = sign_of > 0, sign_of < 0
        # Each form comes with the way in which it points: for the target, against it, or both.
        forms = [(SIGN_ANY, helps | hinders, int(helps.any()) - int(hinders.any()))]
        if helps.any() and hinders.any():
            forms += [(SIGN_POS, helps, 1), (SIGN_NEG, hinders, -1)]
        for sign, holds, way in forms:
            for negated in (False, True):
                literal = Literal(
                    relation=PRESENCE,
                    concepts=[presence.vocabulary.name(channel)],
                    signs=[sign],
                    negated=negated,
                )
                contrary = way == (1 if negated else -1)
                cost = CONTRARY_COST * contrary + TIE_BREAK * (negated + (sign != SIGN_ANY))
                found.append(Candidate(literal, holds != negated, cost))
    return found


def _derived(facts: Facts, presence: Facts, support: int) -> list[Candidate]:
    """A domain theory's predicates on an image, and on one concept."""
    found = []
    for name, arity in facts.predicates.items():
        if arity == 0:
            forms = (Literal(relation=name, negated=negated) for negated in (False, True))
            found += [Candidate(x, facts.holds(x), TIE_BREAK * (3 + x.negated)) for x in forms]
        elif arity == 1:
            true = presence.select(presence.stating(name))
            for number in np.flatnonzero(np.bincount(true.first) >= support).tolist():
                concept = facts.vocabulary.name(number)
                literal = Literal(relation=name, concepts=[concept], signs=[SIGN_ANY])
                found.append(Candidate(literal, true.holds(literal), 3 * TIE_BREAK))
    return found


class _Pairs:
    """The facts between two concepts, counted for each pair."""

    def __init__(self, facts: Facts, decided: np.ndarray) -> None:
        self.facts, self.target = facts, decided[facts.frame]
        keys = facts.first.astype(np.int64) << 32 | facts.second
        keys, self.pair = np.unique(keys, return_inverse=True)
        self.first, self.second = keys >> 32, keys & 0xFFFFFFFF

    def telling(self, names: Sequence[str]) -> Iterator[tuple[Literal, np.ndarray]]:
        """Those that tell the decisions apart among the images that have both concepts.

        Any other is presence in disguise, or chance: there are so many that some always fit.
        """
        total, targets = np.bincount(self.pair), np.bincount(self.pair, self.target)
        doubt = _entropy(targets, total)
        # The log of the number of tests that could succeed: Bonferroni's correction in nats.
        threshold = math.log(max(int((doubt > 3).sum()) * len(names), 20))
        entries = np.flatnonzero((doubt > threshold)[self.pair])
        scored = []
        for name, count, hits in self._counts(names, entries):
            gain = doubt - _entropy(hits, count) - _entropy(targets - hits, total - count)
            telling = (gain > threshold) & (hits * total > targets * count) & self._one_way(name)
            scored += [(-gain[index], name, index) for index in np.flatnonzero(telling).tolist()]
        return self._literals([row[1:] for row in sorted(scored)[:MAX_RELATION_LITERALS]])

    def promising(self, name: str) -> Iterator[tuple[Literal, np.ndarray]]:
        """Those of one relation that a rule does best to start from."""
        ((_, count, hits),) = self._counts([name], np.arange(len(self.pair)))
        order = np.argsort((count - hits) / 2 - hits, kind="stable")
        best = order[((hits > 0) & self._one_way(name))[order]][:MAX_REQUIRED_LITERALS]
        return self._literals([(name, index) for index in best])

    def _one_way(self, name: str) -> np.ndarray:
        return (self.first < self.second) | ((name, True) not in equivalents(name))

    def _counts(
        self, names: Sequence[str], entries: np.ndarray
    ) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """For each pair, the images on which the relation holds, and the targets among them."""
        facts, pair, target = self.facts.select(entries), self.pair[entries], self.target[entries]
        for name in names:
            true = facts.stating(name)
            count, hits = (
                np.bincount(pair[own], minlength=len(self.first)) for own in (true, true & target)
            )
            yield name, count, hits

    def _literals(self, chosen: Sequence[tuple[str, int]]) -> Iterator[tuple[Literal, np.ndarray]]:
        entries = np.flatnonzero(np.isin(self.pair, [index for _, index in chosen]))
        order = entries[np.argsort(self.pair[entries], kind="stable")]
        starts = np.searchsorted(self.pair[order], np.arange(len(self.first) + 1))
        for name, index in chosen:
            concepts = [
                self.facts.vocabulary.name(side[index]) for side in (self.first, self.second)
            ]
            literal = Literal(relation=name, concepts=concepts, signs=[SIGN_ANY, SIGN_ANY])
            yield (
                literal,
                self.facts.select(order[starts[index] : starts[index + 1]]).holds(literal),
            )


def _entropy(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """The nats needed to say which `part` of the `whole` it is."""
    return xlogy(whole, whole) - xlogy(part, part) - xlogy(whole - part, whole - part)
