"""What a theory claims about the model, and on which fit images."""

from collections.abc import Iterator, Sequence

import numpy as np

from corex.induction.dossier import Dossier
from corex.induction.problem import Problem
from corex.induction.theories import concepts_of
from corex.relations.counting import COUNTING, leanings
from corex.relations.definitions import PRESENCE, RELATIONS, distinct, equivalents
from corex.relations.facts import NO_CONCEPT, Facts
from corex.v1.theory_pb2 import SIGN_ANY, Literal, Rule, Theory
from corex.watcher import advance

NEARLY_ALWAYS = 0.9
MIN_IMAGES = 5
COMPANIONS = 3


def problem_of(dossier: Dossier, concepts: Sequence[str]) -> Problem:
    """The fit images, with only the facts about these concepts."""

    def shards() -> Iterator[Facts]:
        for shard in dossier.evidence.facts:
            advance()
            facts = Facts.load(dossier.store, shard)
            own = [NO_CONCEPT, *map(facts.vocabulary.find, concepts)]
            facts = facts.select(np.isin(facts.first, own))
            yield facts.select(np.isin(facts.second, own))

    return Problem.of(dossier.examples, shards())


def cast_of(theory: Theory, dossier: Dossier) -> list[str]:
    """The rules' concepts. A sign may hide a relation to another, so then some usual ones too."""
    named, profiles, examples = concepts_of(theory), dossier.profiles, dossier.examples
    literals = (literal for rule in theory.rules for literal in rule.literals)
    if all(x.relation == COUNTING or set(x.signs) <= {SIGN_ANY} for x in literals):
        return named
    targets = examples.distinct(~examples.held_out & examples.decided)
    own = np.isin(profiles.example, targets)
    counts, ranked = np.bincount(profiles.concept[own]), profiles.strongest(own)
    usual = map(profiles.vocabulary.name, ranked[counts[ranked] >= NEARLY_ALWAYS * len(targets)])
    return named + [name for name in usual if name not in named][:COMPANIONS]


def concept_claims(theory: Theory) -> list[Literal]:
    """Each concept's presence, as the first rule that names it would have it."""
    claims: dict[str, Literal] = {}
    literals = leanings(own for rule in theory.rules for own in rule.literals)
    # That a relation must not hold says least about its concepts.
    for literal in sorted(literals, key=lambda own: own.negated and own.relation != PRESENCE):
        for name, sign in zip(literal.concepts, literal.signs, strict=True):
            claim = Literal(
                relation=PRESENCE, concepts=[name], signs=[sign], negated=literal.negated
            )
            claims.setdefault(name, claim)
    return list(claims.values())


def stated_relations(rules: Sequence[Rule]) -> list[Literal]:
    """Without their signs, and each once."""
    found: list[Literal] = []
    for own in (literal for rule in rules for literal in rule.literals):
        if own.relation in RELATIONS and not is_among(own, found):
            found.append(_unsigned(own.relation, own.concepts, own.negated))
    return found


def usual_relations(theory: Theory, cast: Sequence[str], problem: Problem) -> list[Literal]:
    """Those within the `cast` that no rule states, though they go with one."""
    known, facts, found = stated_relations(theory.rules), problem.facts, set()
    names = distinct(name for name in facts.relations if name in RELATIONS)
    numbers = np.array([facts.vocabulary.find(name) for name in cast], int)
    place = np.zeros(numbers.max(initial=0) + 1, int)
    place[numbers] = np.arange(len(cast))
    for rule in theory.rules:
        advance()
        covered = covered_by(rule, problem)
        own = facts.select(covered[facts.frame] & (facts.first != facts.second))
        pairs = place[own.first] * len(cast) + place[own.second]
        for index, name in enumerate(names if covered.sum() >= MIN_IMAGES else ()):
            usual = np.bincount(pairs[own.stating(name)]) >= NEARLY_ALWAYS * covered.sum()
            both_ways = (name, True) in equivalents(name)
            for pair in (divmod(int(key), len(cast)) for key in np.flatnonzero(usual)):
                found.add((index, *(sorted(pair) if both_ways else pair)))
    literals = (_unsigned(names[index], [cast[a], cast[b]]) for index, a, b in sorted(found))
    return [literal for literal in literals if not is_among(literal, known)]


def covered_by(rule: Rule, problem: Problem) -> np.ndarray:
    return problem.facts.fires(rule) & problem.decided


def is_usual(literal: Literal, covered: np.ndarray, problem: Problem) -> bool:
    """On the `covered` images."""
    holds = problem.facts.holds(literal)[covered]
    return bool(len(holds) >= MIN_IMAGES and holds.mean() >= NEARLY_ALWAYS)


def is_among(literal: Literal, others: Sequence[Literal]) -> bool:
    """In any wording, and whatever the signs."""
    forms = {
        (name, tuple(literal.concepts)[:: -1 if swapped else 1], literal.negated)
        for name, swapped in equivalents(literal.relation)
    }
    return any((own.relation, tuple(own.concepts), own.negated) in forms for own in others)


def _unsigned(name: str, concepts: Sequence[str], negated: bool = False) -> Literal:
    signs = [SIGN_ANY] * len(concepts)
    return Literal(relation=name, concepts=concepts, signs=signs, negated=negated)
