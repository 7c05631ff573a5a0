"""The colours of concepts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from corex.relations.counting import leanings
from corex.relations.definitions import PRESENCE
from corex.v1.theory_pb2 import Rule


class Colour(NamedTuple):
    fill: str
    ink: str = "#000"  # of text on it


# Okabe and Ito's, which stay apart under colour blindness. A label goes with each use, too.
COLOURS = (
    Colour("#56b4e9"),
    Colour("#e69f00"),
    Colour("#f0e442"),
    Colour("#0072b2", "#fff"),
    Colour("#d55e00"),
    Colour("#009e73"),
    Colour("#cc79a7"),
)
NEUTRAL = Colour("#e6e9ed")


def sought(rule: Rule) -> list[str]:
    """Its concepts, but for those that it only wants to be missing."""
    literals = (x for x in leanings(rule.literals) if not x.negated or x.relation != PRESENCE)
    return list(dict.fromkeys(name for literal in literals for name in literal.concepts))


def palette(rules: Iterable[Rule], earlier: Sequence[Rule] = ()) -> dict[str, Colour]:
    """One colour for each sought concept, if possible none that its rules already have.

    It keeps the one that it has in the `earlier` rules, unless another in its rules has that too.
    """
    groups, before = [sought(rule) for rule in rules], palette(earlier) if earlier else {}
    names, chosen = dict.fromkeys(name for group in groups for name in group), dict[str, Colour]()
    for name in sorted(names, key=lambda name: name not in before):
        near = Counter(chosen.get(other) for group in groups if name in group for other in group)
        anywhere = Counter(chosen.values())
        chosen[name] = min(
            COLOURS, key=lambda colour: (near[colour], colour != before.get(name), anywhere[colour])
        )
    return chosen
