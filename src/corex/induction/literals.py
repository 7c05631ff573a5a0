"""The literals worth searching over, each with the fit images on which it holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from corex.induction.constraints import Constraint, Constraints, signings
from corex.induction.pairs import Pairs
from corex.induction.problem import Problem
from corex.relations.counting import COUNTING
from corex.relations.definitions import PRESENCE, distinct
from corex.relations.facts import Facts
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Literal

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
    facts, decided = problem.singles, problem.decided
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
    pairs = Pairs(problem, np.flatnonzero(usable))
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
        Candidate(x, problem.holds(x), -TIE_BREAK) for c in constraints.required if (x := c.literal)
    ]
    return [form for candidate in found for form in _allowed(candidate, constraints, problem)]


def _allowed(candidate: Candidate, constraints: Constraints, problem: Problem) -> list[Candidate]:
    """Where only one of its signs is forbidden, the others stand in for it."""
    if constraints.allow(candidate.literal):
        return [candidate]
    return [
        replace(candidate, literal=literal, holds=problem.holds(literal), stands_in=True)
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
