"""What a theory claims about the model, and on which fit images."""

import itertools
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
    counts = np.bincount(profiles.concept[own])
    totals = np.bincount(profiles.concept[own], abs(profiles.relevance[own]))
    ranked = np.argsort(-totals, kind="stable")
    usual = map(profiles.vocabulary.name, ranked[counts[ranked] >= NEARLY_ALWAYS * len(targets)])
    return named + [name for name in usual if name not in named][:COMPANIONS]


def concept_claims(theory: Theory) -> list[Literal]:
    """Each concept's presence, as the first rule that names it would have it."""
    claims: dict[str, Literal] = {}
    for literal in leanings(own for rule in theory.rules for own in rule.literals):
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
    known, found = stated_relations(theory.rules), list[Literal]()
    names = distinct(name for name in problem.facts.relations if name in RELATIONS)
    for rule in theory.rules:
        covered = covered_by(rule, problem)
        usual = [own for own in cast if is_usual(_unsigned(PRESENCE, [own]), covered, problem)]
        for name, pair in itertools.product(names, itertools.permutations(usual, 2)):
            literal = _unsigned(name, pair)
            if not is_among(literal, known + found) and is_usual(literal, covered, problem):
                found.append(literal)
    return sorted(found, key=lambda literal: names.index(literal.relation))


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
