"""The rules, concepts, relations and shortcuts of two runs, side by side."""

import copy
from collections.abc import Mapping
from typing import Any

from corex.induction.theories import concepts_of
from corex.relations.counting import COUNTING, at_least, conditions
from corex.relations.definitions import PRESENCE, equivalents
from corex.v1.theory_pb2 import SIGN_ANY, Literal, Rule
from corex.v1.verification_pb2 import Shortcut, Verification
from corex.verbalization.casebook import Casebook
from corex.verbalization.changes import rule_key
from corex.verbalization.result import document
from corex.verbalization.verdicts import LISTED, Document, claim


def named_concepts(book: Casebook) -> list[str]:
    found = book.verification or Verification()
    tested = [name for own in (*found.concepts, *found.relations) for name in own.concepts]
    suspects = [name for own in found.shortcuts for name in own.concepts[:LISTED]]
    return list(dict.fromkeys([*concepts_of(book.theory), *tested, *suspects]))


class Reasons:
    """One run's, keyed by names that both runs share. An unmatched concept equals no other."""

    def __init__(self, book: Casebook, side: str, shared_names: Mapping[str, str]) -> None:
        self.side, self.shared_names = side, shared_names
        self.rules = {
            rule_key(Rule(literals=map(self._normal, rule.literals))): book.wording.sentence(rule)
            for rule in book.theory.rules
        }
        self.concepts = {self._shared(name): name for name in concepts_of(book.theory)}
        literals = (literal for rule in book.theory.rules for literal in rule.literals)
        self.relations = {
            self._claim_key(own): claim(document(own))
            for own in literals
            if own.relation not in (PRESENCE, COUNTING)
        }
        found = book.verification or Verification()
        self.shortcuts = found.shortcuts
        self.checks = {self._claim_key(own): own for own in (*found.concepts, *found.relations)}

    def suspects(self, shortcut: Shortcut) -> set[str]:
        return set(map(self._shared, shortcut.concepts))

    def _shared(self, name: str) -> str:
        return self.shared_names.get(name, f"{self.side} {name}")

    def _claim_key(self, own: Literal | Verification.Check) -> bytes:
        signs = [SIGN_ANY] * len(own.concepts)
        bare = Literal(
            relation=own.relation, concepts=own.concepts, signs=signs, negated=own.negated
        )
        return self._normal(bare).SerializeToString()

    def _normal(self, literal: Literal) -> Literal:
        """So that "a is above b" equals "b is below a", and a count has no order."""
        literal = copy.deepcopy(literal)
        literal.concepts[:] = list(map(self._shared, literal.concepts))
        if literal.relation == COUNTING:
            counted = at_least(literal.count, sorted(conditions(literal), key=_serialized))
            counted.negated = literal.negated
            return counted
        forms = (
            Literal(
                relation=relation,
                concepts=literal.concepts[:: -1 if swapped else 1],
                signs=literal.signs[:: -1 if swapped else 1],
                negated=literal.negated,
            )
            for relation, swapped in equivalents(literal.relation)
        )
        return min(forms, key=_serialized)


def _serialized(literal: Literal) -> bytes:
    return literal.SerializeToString()


def paired[Item](a: Mapping[Any, Item], b: Mapping[Any, Item]) -> Document:
    return {
        "both": [{"a": own, "b": b[key]} for key, own in a.items() if key in b],
        "only_a": [own for key, own in a.items() if key not in b],
        "only_b": [own for key, own in b.items() if key not in a],
    }


def changed_verdicts(a: Reasons, b: Reasons) -> list[Document]:
    return [
        {
            side: {"claim": claim(document(own)), "verdict": own.verdict}
            for side, own in pair.items()
        }
        for pair in paired(a.checks, b.checks)["both"]
        if pair["a"].verdict != pair["b"].verdict
    ]


def shortcuts(a: Reasons, b: Reasons) -> Document:
    """Two are the same if they share a concept."""
    first = dict(enumerate(a.shortcuts))
    second: dict[int, Shortcut] = {}
    for number, own in enumerate(b.shortcuts, len(first)):
        same = (k for k, x in first.items() if k not in second and a.suspects(x) & b.suspects(own))
        second[next(same, number)] = own
    return paired(*({k: _described(x) for k, x in own.items()} for own in (first, second)))


def _described(shortcut: Shortcut) -> Document:
    return {"concepts": list(shortcut.concepts), "reason": shortcut.reason}
