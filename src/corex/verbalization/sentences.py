"""A rule as an English sentence that is true of every image on which the rule fires."""

from collections.abc import Callable

from corex.relations.definitions import PRESENCE, RELATIONS
from corex.v1.common_pb2 import Decision
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_NEG, SIGN_POS, Literal, Rule

_PRESENCE_WORDS = {
    (SIGN_ANY, False): "{a} is present",
    (SIGN_ANY, True): "{a} is absent",
    (SIGN_POS, False): "{a} speaks for {target}",
    (SIGN_POS, True): "{a} does not speak for {target}",
    (SIGN_NEG, False): "{a} speaks against {target}",
    (SIGN_NEG, True): "{a} does not speak against {target}",
}


def sentence(
    rule: Rule, decision: Decision, show: Callable[[str], str] = str, text: type[str] = str
) -> str:
    """`show` writes a concept. With `Markup` as `text`, whatever is filled in is escaped."""
    target = decision.target.name
    clauses = dict.fromkeys(
        text(words).format(target=target, **dict(zip("ab", map(show, concepts), strict=False)))
        for literal in rule.literals
        for words, concepts in _clauses(literal)
    )
    *most, last = clauses
    conditions = text("{} and {}").format(text(", ").join(most), last) if most else last
    return text("{}, if {}.").format(target, conditions)


def _clauses(literal: Literal) -> list[tuple[str, list[str]]]:
    concepts = list(literal.concepts)
    if literal.relation == PRESENCE:
        return [(_PRESENCE_WORDS[literal.signs[0], literal.negated], concepts)]
    signs = [
        (_PRESENCE_WORDS[sign, False], [concept])
        for concept, sign in zip(concepts, literal.signs, strict=True)
        if sign != SIGN_ANY
    ]
    return [(RELATIONS[literal.relation].words, concepts), *signs]
