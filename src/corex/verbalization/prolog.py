"""A theory as a Prolog program."""

from corex.relations.definitions import PRESENCE
from corex.v1.common_pb2 import Decision
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Literal, Rule, Theory

_SIGNS = {SIGN_POS: "pos", SIGN_NEG: "neg", SIGN_ANY: "_"}
_PREAMBLE = """\
% Rules learned by CoReX. They run on facts such as
%   image(i1).
%   has_a(i1, concept(c30, pos)).
%   above_of(i1, concept(c30, pos), concept(c7, neg)).
"""


def atom(text: str) -> str:
    """Quoted and in ASCII, so that it reads the same under any locale."""
    plain = (c if " " <= c <= "~" and c not in "'\\" else f"\\x{ord(c):x}\\" for c in text)
    return f"'{''.join(plain)}'"


def clause(rule: Rule, decision: Decision) -> str:
    goals = ",\n    ".join(["image(A)", *map(_goal, rule.literals)])
    return f"is_class(A, {atom(decision.target.name)}) :-\n    {goals}."


def program(theory: Theory, decision: Decision) -> str:
    used = {literal.relation for rule in theory.rules for literal in rule.literals}
    predicates = ["is_class/2", "image/1", f"{PRESENCE}/2"]
    predicates += [f"{relation}/3" for relation in sorted(used - {PRESENCE})]
    # Declared, a predicate with no facts fails instead of raising an error.
    declaration = f":- dynamic {', '.join(predicates)}."
    clauses = [clause(rule, decision) for rule in theory.rules]
    return "\n\n".join([_PREAMBLE + declaration, *clauses]) + "\n"


def _goal(literal: Literal) -> str:
    pairs = zip(literal.concepts, literal.signs, strict=True)
    arguments = ", ".join(f"concept({concept}, {_SIGNS[sign]})" for concept, sign in pairs)
    return ("\\+ " if literal.negated else "") + f"{literal.relation}(A, {arguments})"
