"""Facts as Prolog text."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from corex.concepts import Vocabulary
from corex.prolog.terms import concept_term
from corex.relations.definitions import PRESENCE
from corex.relations.facts import Facts


def facts_text(facts: Facts, frame: int, image: str, relations: Iterable[str]) -> str:
    own = facts.select(facts.frame == frame)
    return f"image({image}).\n" + "".join(
        line for relation in relations for line in _lines(own, image, relation)
    )


def indicators(facts: Facts, relations: Iterable[str]) -> list[str]:
    return ["image/1", *(f"{name}/{facts.arity(name) + 1}" for name in relations)]


def mentioned(program: str, relations: Collection[str]) -> list[str]:
    """Presence, and the relations that a program may call. An image has thousands of the others."""
    words = {PRESENCE, *re.findall(r"\w+", program)}
    return [name for name in relations if name in words]


def _lines(facts: Facts, image: str, relation: str) -> Iterator[str]:
    true = facts.select(facts.stating(relation))
    sides = [(true.first, true.first_positive), (true.second, true.second_positive)]
    columns = [
        [_term(facts.vocabulary, *pair) for pair in zip(n.tolist(), p.tolist(), strict=True)]
        for n, p in sides[: facts.arity(relation)]
    ]
    for row in zip([image] * len(true.frame), *columns, strict=True):
        yield f"{relation}({', '.join(row)}).\n"


@lru_cache(2**16)
def _term(vocabulary: Vocabulary, number: int, positive: bool) -> str:
    return concept_term(vocabulary.name(number), "pos" if positive else "neg")
