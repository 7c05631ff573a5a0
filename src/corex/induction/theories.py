"""What holds for a theory, whichever learner made it."""

import copy
from collections.abc import Iterable

import numpy as np

from corex.concepts import parse_concept
from corex.relations.counting import COUNTING
from corex.relations.definitions import PRESENCE, RELATIONS
from corex.v1.theory_pb2 import SIGN_ANY, Literal, Sign, Theory


def is_weighted(theory: Theory) -> bool:
    return theory.HasField("leak")


def probability(theory: Theory, fired: np.ndarray) -> np.ndarray:
    """The noisy-or of the rules that fire. `fired` is [..., rule]. A plain rule is certain."""
    weights = np.array([rule.weight if is_weighted(theory) else 1 for rule in theory.rules])
    return 1 - (1 - theory.leak) * np.where(fired, 1 - weights, 1).prod(-1)


def says_target[Chance: (np.ndarray, float)](chance: Chance) -> np.ndarray:
    return np.greater(chance, 0.5)


def concepts_of(theory: Theory) -> list[str]:
    """In the order in which they are first named."""
    literals = (literal for rule in theory.rules for literal in rule.literals)
    return list(dict.fromkeys(name for literal in literals for name in literal.concepts))


def sign_word(sign: Sign) -> str:
    return Sign.Name(sign).removeprefix("SIGN_").lower()


def opposite(literal: Literal) -> Literal:
    other = copy.deepcopy(literal)
    other.negated = not literal.negated
    return other


def tidy(literals: Iterable[Literal]) -> list[Literal]:
    """In reading order, with a concept's sign moved into the relations that name it."""
    unique = list({x.SerializeToString(): copy.deepcopy(x) for x in literals}.values())
    order = {name: place for place, name in enumerate(RELATIONS)}
    relations = [literal for literal in unique if literal.relation != PRESENCE]
    relations.sort(key=lambda literal: (literal.negated, order.get(literal.relation, len(order))))
    rest = []
    presence = (literal for literal in unique if literal.relation == PRESENCE)
    for literal in sorted(presence, key=lambda x: (x.negated, parse_concept(x.concepts[0]))):
        places = [
            (relation, place)
            for relation in relations
            for place, name in enumerate(relation.concepts)
            if name == literal.concepts[0] and not relation.negated
            if relation.relation != COUNTING
        ]
        if literal.negated or not places:
            rest.append(literal)
        elif literal.signs[0] != SIGN_ANY:
            for relation, place in places:
                relation.signs[place] = literal.signs[0]
    return relations + rest
