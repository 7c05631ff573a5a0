"""Facts as Prolog text."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from corex.prolog.terms import concept_term
from corex.relations.definitions import PRESENCE
from corex.relations.facts import Facts


def facts_text(facts: Facts, frame: int, image: str, relations: Iterable[str]) -> str:
    own = facts.select(facts.frame == frame)
    first, second = (
        _terms(own, own.first, own.first_positive),
        _terms(own, own.second, own.second_positive),
    )
    arguments = (np.full(len(first), "", object), first, first + second)  # by their number
    lines = [f"image({image}).\n"]
    for relation in relations:
        if true := arguments[own.arity(relation)][own.stating(relation)].tolist():
            start = f"{relation}({image}"
            lines += [start, f").\n{start}".join(true), ").\n"]
    return "".join(lines)


def indicators(facts: Facts, relations: Iterable[str]) -> list[str]:
    return ["image/1", *(f"{name}/{facts.arity(name) + 1}" for name in relations)]


def mentioned(program: str, relations: Collection[str]) -> list[str]:
    """Presence, and the relations that a program may call. An image has thousands of the others."""
    words = {PRESENCE, *re.findall(r"\w+", program)}
    return [name for name in relations if name in words]


def _terms(facts: Facts, numbers: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Per entry, its concept as one more argument."""
    signed, index = np.unique(2 * numbers + positive, return_inverse=True)
    terms = [
        f", {concept_term(facts.vocabulary.name(own // 2), 'pos' if own % 2 else 'neg')}"
        for own in signed.tolist()
    ]
    return np.array(terms, object)[index]
