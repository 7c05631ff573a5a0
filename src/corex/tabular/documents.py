"""A table's rules as JSON and as a Prolog program."""

from typing import Any

from corex.prolog.terms import quoted
from corex.relations.cells import MISSING, ONE_OF
from corex.relations.counting import COUNTING
from corex.v1.common_pb2 import Decision
from corex.v1.theory_pb2 import Literal, Rule, Theory
from corex.verbalization.prolog import number_term
from corex.verbalization.result import describe_literal
from corex.verbalization.sentences import Wording

_PREAMBLE = """\
% Rules learned by CoReX. The first that holds decides. They run on facts such as
%   row(r1).
%   value(r1, 'age', 39).
%   value(r1, 'job', 'admin').
% A category is an atom, and a missing value has no fact.
:- dynamic row/1, value/3, rule/3.

is_class(A, Class) :- row(A), once(rule(A, _, First)), Class = First.

in_range(A, Column, Above, UpTo) :- value(A, Column, V), V > Above, V =< UpTo.
one_of(A, Column, Values) :- value(A, Column, V), memberchk(V, Values).
none_of(A, Column, Values) :- value(A, Column, V), \\+ memberchk(V, Values).
missing(A, Column) :- \\+ value(A, Column, _).
at_least(Count, Goals) :- include(call, Goals, Held), length(Held, Met), Met >= Count."""


def described(theory: Theory) -> list[dict[str, Any]]:
    wording = Wording(Decision())
    return [
        {
            "text": wording.sentence(rule),
            "prolog": _clause(rule, number),
            "label": rule.label,
            "literals": list(map(describe_literal, rule.literals)),
        }
        for number, rule in enumerate(theory.rules, 1)
    ]


def program(theory: Theory) -> str:
    clauses = (_clause(rule, number) for number, rule in enumerate(theory.rules, 1))
    return "\n\n".join([_PREAMBLE, *clauses]) + "\n"


def _clause(rule: Rule, number: int) -> str:
    goals = ",\n    ".join(["row(A)", *map(_goal, rule.literals)])
    return f"rule(A, {number}, {quoted(rule.label)}) :-\n    {goals}."


def _goal(literal: Literal) -> str:
    if literal.relation == COUNTING:
        return f"{COUNTING}({literal.count}, [{', '.join(map(_goal, literal.parts))}])"
    column = quoted(literal.column)
    gap = f"missing(A, {column})"
    if literal.relation == MISSING:
        return f"\\+ {gap}" if literal.negated else gap
    if literal.relation == ONE_OF:
        name = "none_of" if literal.negated else ONE_OF
        goal = f"{name}(A, {column}, [{', '.join(map(quoted, literal.values))}])"
    else:
        above = number_term(literal.above) if literal.HasField("above") else "-inf"
        up_to = number_term(literal.up_to) if literal.HasField("up_to") else "inf"
        goal = f"in_range(A, {column}, {above}, {up_to})"
    return f"({goal} ; {gap})" if literal.or_missing else goal
