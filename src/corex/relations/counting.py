"""Counting literals: at least so many conditions hold, each a concept's presence or absence."""

from collections.abc import Iterable, Iterator, Sequence

from corex.relations.definitions import PRESENCE
from corex.v1.theory_pb2 import Literal, Rule

COUNTING = "at_least"


def at_least(count: int, conditions: Sequence[Literal]) -> Literal:
    return Literal(
        relation=COUNTING,
        count=count,
        concepts=[own.concepts[0] for own in conditions],
        signs=[own.signs[0] for own in conditions],
        absent=[own.negated for own in conditions],
    )


def conditions(literal: Literal) -> list[Literal]:
    """What a counting literal counts. Any other literal is its own only condition."""
    if literal.relation != COUNTING or literal.parts:
        return list(literal.parts) or [literal]
    absent = literal.absent or [False] * len(literal.concepts)
    return [
        Literal(relation=PRESENCE, concepts=[name], signs=[sign], negated=negated)
        for name, sign, negated in zip(literal.concepts, literal.signs, absent, strict=True)
    ]


def leanings(literals: Iterable[Literal]) -> Iterator[Literal]:
    """The conditions of all, each as it helps its literal to hold."""
    for literal in literals:
        for condition in conditions(literal):
            if literal.relation == COUNTING:
                condition.negated ^= literal.negated
            yield condition


def length(rules: Iterable[Rule]) -> int:
    """As the limit on literals counts. Each category that is listed is one."""
    parts = (own for rule in rules for literal in rule.literals for own in conditions(literal))
    return sum(len(own.values) or 1 for own in parts)
