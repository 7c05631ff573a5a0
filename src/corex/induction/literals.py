"""The literals worth searching over, each with the fit images on which it holds."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import xlogy

from corex.concepts import concept_name
from corex.induction.problem import Problem
from corex.relations.definitions import PRESENCE, RELATIONS, equivalents
from corex.relations.facts import Facts
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Literal

MAX_RELATION_LITERALS = 1000
# What a literal must gain beyond the usual, in images.
RELATION_COST = 1.0
CONTRARY_COST = 1.0  # a concept that always speaks against the target, as a reason for it
TIE_BREAK = 1e-3


@dataclass(frozen=True)
class Candidate:
    literal: Literal
    holds: np.ndarray  # per fit image
    extra_cost: float
    both_present: np.ndarray | None = None  # for a relation

    @property
    def signed(self) -> bool:
        return any(sign != SIGN_ANY for sign in self.literal.signs)

    @property
    def relational(self) -> bool:
        return self.literal.relation != PRESENCE


def candidates(problem: Problem, forbid: Collection[str]) -> list[Candidate]:
    """A concept has one sign in an image, so a signed relation is a conjunction of these."""
    facts, decided = problem.facts, problem.decided
    presence = facts.select(facts.first == facts.second)
    support = max(2, min(decided.sum(), (~decided).sum()) // 30)
    usable = np.bincount(presence.first) >= support
    usable &= np.array([concept_name(c) not in forbid for c in range(len(usable))], bool)
    found = [] if PRESENCE in forbid else _presence(presence, np.flatnonzero(usable))
    is_present = cache(
        lambda name: presence.holds(Literal(relation=PRESENCE, concepts=[name], signs=[SIGN_ANY]))
    )
    paired = (facts.first != facts.second) & usable[facts.first] & usable[facts.second]
    for literal, holds, cost in _relations(facts.select(paired), decided, forbid):
        both = np.logical_and(*(is_present(name) for name in literal.concepts))
        found.append(Candidate(literal, holds, cost, both))
    return found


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
                    concepts=[concept_name(channel)],
                    signs=[sign],
                    negated=negated,
                )
                contrary = way == (1 if negated else -1)
                cost = CONTRARY_COST * contrary + TIE_BREAK * (negated + (sign != SIGN_ANY))
                found.append(Candidate(literal, holds != negated, cost))
    return found


def _relations(
    facts: Facts, decided: np.ndarray, forbid: Collection[str]
) -> Iterator[tuple[Literal, np.ndarray, float]]:
    """Those that tell the decisions apart among the images that have both concepts.

    Any other relation is presence in disguise, or chance: there are so many that some always fit.
    """
    keys, pair = np.unique(facts.first.astype(np.int64) << 32 | facts.second, return_inverse=True)
    target = decided[facts.frame]
    total, targets = np.bincount(pair), np.bincount(pair, target)
    doubt = _entropy(targets, total)
    names = _relation_names(facts.relations, forbid)
    # The log of the number of tests that could succeed, which is Bonferroni's correction in nats.
    threshold = math.log(max(int((doubt > 3).sum()) * len(names), 20))
    promising = np.flatnonzero((doubt > threshold)[pair])
    facts, pair, target = facts.select(promising), pair[promising], target[promising]
    first, second = keys >> 32, keys & 0xFFFFFFFF

    scored = []
    for name in names:
        true = facts.bits >> facts.relations.index(name) & 1 == 1
        count = np.bincount(pair[true], minlength=len(keys))
        hits = np.bincount(pair[true & target], minlength=len(keys))
        gain = doubt - _entropy(hits, count) - _entropy(targets - hits, total - count)
        telling = (gain > threshold) & (hits * total > targets * count)
        if RELATIONS[name].mirror == name:
            telling &= first < second
        scored += [(-gain[index], name, index) for index in np.flatnonzero(telling)]

    order = np.argsort(pair, kind="stable")
    starts = np.searchsorted(pair[order], np.arange(len(keys) + 1))
    for _, name, index in sorted(scored)[:MAX_RELATION_LITERALS]:
        concepts = [concept_name(first[index]), concept_name(second[index])]
        literal = Literal(relation=name, concepts=concepts, signs=[SIGN_ANY, SIGN_ANY])
        holds = facts.select(order[starts[index] : starts[index + 1]]).holds(literal)
        yield literal, holds, RELATION_COST + TIE_BREAK * names.index(name)


def _relation_names(stated: list[str], forbid: Collection[str]) -> list[str]:
    """One of those that say the same. Forbidding any of them forbids what they say."""
    names: list[str] = []
    for name in stated:
        if name != PRESENCE and equivalents(name).isdisjoint([*names, *forbid]):
            names.append(name)
    return names


def _entropy(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """The nats needed to say which `part` of the `whole` it is."""
    return xlogy(whole, whole) - xlogy(part, part) - xlogy(whole - part, whole - part)
