"""What learning again has changed."""

from corex.induction.examples import Outcomes
from corex.v1.induction_pb2 import Fidelity
from corex.v1.theory_pb2 import Rule, Theory
from corex.v1.verbalization_pb2 import Changes
from corex.verbalization.casebook import Casebook


def changes(book: Casebook) -> Changes | None:
    if not book.evidence.HasField("earlier"):
        return None
    earlier = book.evidence.earlier
    was, now = Outcomes.load(book.store, earlier.evaluation.outcomes), book.outcomes
    old, new = _rules(earlier.theory), _rules(book.theory)
    return Changes(
        added=[book.wording.sentence(rule) for key, rule in new.items() if key not in old],
        removed=[book.wording.sentence(rule) for key, rule in old.items() if key not in new],
        kept=len(old.keys() & new.keys()),
        before=_figures(earlier.evaluation.fidelity, was),
        after=_figures(book.fidelity, now),
        gained=book.examples.path[now.explained & ~was.explained],
        flipped=(was.examples.decided != book.examples.decided).sum(),
        lost=book.examples.path[was.explained & ~now.explained],
    )


def rule_key(rule: Rule) -> frozenset[bytes]:
    """Its literals, in whatever order and with whatever weight."""
    return frozenset(literal.SerializeToString() for literal in rule.literals)


def _rules(theory: Theory) -> dict[frozenset[bytes], Rule]:
    return {rule_key(rule): rule for rule in theory.rules}


def _figures(fidelity: Fidelity, outcomes: Outcomes) -> Changes.Figures:
    return Changes.Figures(
        held_out=fidelity.held_out, fit=fidelity.fit, covered=outcomes.explained.sum()
    )
