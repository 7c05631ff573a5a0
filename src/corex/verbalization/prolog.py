"""A theory as a Prolog program, and a weighted one as a ProbLog program."""

from collections.abc import Iterator

from numpy import format_float_positional

from corex.induction.theories import is_weighted, sign_word
from corex.prolog.terms import atom, concept_term, quoted
from corex.relations.counting import COUNTING, conditions
from corex.relations.definitions import PRESENCE, RELATIONS
from corex.relations.prolog_facts import mentioned
from corex.v1.common_pb2 import Decision
from corex.v1.relations_pb2 import Domain
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Literal, Rule, Theory

_SIGNS = {SIGN_POS: "pos", SIGN_NEG: "neg", SIGN_ANY: "_"}
_PREAMBLE = """\
% Rules learned by CoReX. They run on facts such as
%   image(i1).
%   has_a(i1, concept(c30, pos)).
%   above_of(i1, concept(c30, pos), concept(c7, neg)).
"""
_COUNTING = """\
% At least Count of the conditions hold in the image A.
at_least(_, 0, _).
at_least(A, Count, [Condition|Others]) :-
    Count > 0,
    (   meets(A, Condition), Left is Count - 1
    ;   \\+ meets(A, Condition), Left = Count
    ),
    at_least(A, Left, Others).

meets(A, present(Name, any)) :- has_a(A, concept(Name, _)).
meets(A, present(Name, Sign)) :- has_a(A, concept(Name, Sign)).
meets(A, absent(Name, Sign)) :- \\+ meets(A, present(Name, Sign))."""
_NOISY_OR = """\
target_probability(A, P) :-
    image(A),
    findall(Number-Weight, weighted_rule(A, Number, Weight), Solutions),
    sort(Solutions, Fired),
    foldl([_-W, Before, After]>>(After is Before * (1 - W)), Fired, 1, Product),
    P is 1 - (1 - {leak}) * Product.

is_class(A, {target}) :-
    target_probability(A, P),
    P > 0.5."""


def clause(rule: Rule, number: int, decision: Decision) -> str:
    if rule.HasField("weight"):
        return _clause(f"weighted_rule(A, {number}, {number_term(rule.weight)})", rule)
    return _clause(f"is_class(A, {quoted(decision.target.name)})", rule)


def program(theory: Theory, decision: Decision, domain: Domain) -> str:
    used = {literal.relation for rule in theory.rules for literal in rule.literals}
    used.update(mentioned(domain.program, RELATIONS))
    stated = ["image/1", f"{PRESENCE}/2", *(f"{name}/3" for name in sorted(used & {*RELATIONS}))]
    own = ["is_class/2", *["weighted_rule/3"] * is_weighted(theory)]
    # Declared, a predicate with no facts fails instead of raising an error.
    parts = [f"{_PREAMBLE}:- dynamic {', '.join(own + stated)}."]
    parts += [clause(rule, number, decision) for number, rule in enumerate(theory.rules, 1)]
    parts += [_COUNTING] * (COUNTING in used)
    if is_weighted(theory):
        target = quoted(decision.target.name)
        parts.append(_NOISY_OR.format(leak=number_term(theory.leak), target=target))
    if domain.program:
        encoding = "" if domain.program.isascii() else ":- encoding(utf8).\n"
        parts.append(f"% The domain theory.\n{encoding}{domain.program.rstrip()}")
    return "\n\n".join(parts) + "\n"


def problog_rules(theory: Theory, decision: Decision) -> str:
    """A plain rule is certain. The facts that a domain theory gives have to be stated."""
    head = f"is_class(A, {quoted(decision.target.name)})"
    used = {PRESENCE: 1} | {x.relation: len(x.concepts) for r in theory.rules for x in r.literals}
    parts = ["% Weighted rules learned by CoReX, combined by noisy-or."]
    # ProbLog has no declarations, and refuses a predicate without clauses.
    parts += [_COUNTING] if used.pop(COUNTING, None) else []
    parts += [f"{atom(name)}(_{', _' * arity}) :- fail." for name, arity in used.items()]
    for rule in (*theory.rules, Rule(weight=theory.leak)):
        weight = rule.weight if rule.HasField("weight") else 1
        parts.append(_clause(f"{number_term(weight)}::{head}", rule))
    return "\n".join([*parts, f"query({head}) :- image(A)."]) + "\n"


def _clause(head: str, rule: Rule) -> str:
    goals = ["image(A)", *(_goal(x, number) for number, x in enumerate(rule.literals, 1))]
    return f"{head} :-\n    " + ",\n    ".join(goals) + "."


def _goal(literal: Literal, number: int) -> str:
    goals = list(_goals(literal, number))
    if literal.negated:
        return f"\\+ {goals[0]}" if len(goals) == 1 else f"\\+ ({', '.join(goals)})"
    return ", ".join(goals)


def _goals(literal: Literal, number: int) -> Iterator[str]:
    """A domain theory's predicate gets whole concepts, as it did when its facts were stated."""
    if literal.relation == COUNTING:
        # Without variables, which ProbLog would need bound.
        counted = (
            f"{'absent' if own.negated else 'present'}"
            f"({atom(own.concepts[0])}, {sign_word(own.signs[0])})"
            for own in conditions(literal)
        )
        yield f"{COUNTING}(A, {literal.count}, [\n        " + ",\n        ".join(counted) + "])"
        return
    derived = literal.relation != PRESENCE and literal.relation not in RELATIONS
    terms = [
        concept_term(name, f"S{number}{place}" if derived and sign == SIGN_ANY else _SIGNS[sign])
        for name, sign, place in zip(literal.concepts, literal.signs, "ab", strict=False)
    ]
    yield from (f"{PRESENCE}(A, {term})" for term in terms if derived)
    yield f"{atom(literal.relation)}({', '.join(['A', *terms])})"


def number_term(value: float) -> str:
    """Prolog needs a digit on each side of the point."""
    return format_float_positional(value, trim="0")
