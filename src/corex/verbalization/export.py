"""A study as Prolog and ProbLog files. They can be large, so each comes in pieces."""

from collections.abc import Callable, Collection, Iterator

import numpy as np

from corex.prolog.terms import quoted
from corex.relations.counting import leanings
from corex.relations.definitions import PRESENCE
from corex.relations.facts import NO_CONCEPT, Facts
from corex.relations.prolog_facts import facts_text, indicators
from corex.verbalization.casebook import Casebook
from corex.verbalization.prolog import problog_rules, program


def _facts(book: Casebook) -> Iterator[str]:
    """Without the domain theory's predicates, which theory.pl defines."""
    sample = Facts.load(book.store, book.evidence.facts[0])
    stated = [name for name in sample.relations if name not in sample.predicates]
    declared = ", ".join(indicators(sample, stated))
    yield "% What CoReX found in each image. examples.pl gives the images' paths.\n"
    yield f":- dynamic {declared}.\n:- discontiguous {declared}.\n"
    for example, facts in _each_image(book):
        yield facts_text(facts, book.examples.row[example], f"i{example}", stated)


def _examples(book: Casebook) -> Iterator[str]:
    examples, target = book.examples, quoted(book.settings.decision.target.name)
    yield "% The model's decisions. The rules were learned from the images that are not held out.\n"
    for word, own in (("pos", examples.decided), ("neg", ~examples.decided)):
        yield "".join(f"{word}(is_class(i{index}, {target})).\n" for index in np.flatnonzero(own))
    yield "".join(f"held_out(i{index}).\n" for index in np.flatnonzero(examples.held_out))
    yield "".join(f"image_path(i{k}, {quoted(path)}).\n" for k, path in enumerate(examples.path))


def _theory(book: Casebook) -> Iterator[str]:
    yield program(book.theory, book.settings.decision, book.settings.domain)


def _problog(book: Casebook) -> Iterator[str]:
    """The rules, a query, and just the facts that the rules can use."""
    literals = [own for rule in book.theory.rules for own in leanings(rule.literals)]
    relations = list(dict.fromkeys([PRESENCE, *(literal.relation for literal in literals)]))
    yield problog_rules(book.theory, book.settings.decision)
    for example, facts in _each_image(book, {name for x in literals for name in x.concepts}):
        yield facts_text(facts, book.examples.row[example], f"i{example}", relations)


def _each_image(
    book: Casebook, concepts: Collection[str] | None = None
) -> Iterator[tuple[int, Facts]]:
    """With the facts of its shard, perhaps only those on some concepts."""
    for shard, artifact in enumerate(book.evidence.facts):
        facts = Facts.load(book.store, artifact)
        if concepts is not None:
            numbers = [NO_CONCEPT, *map(facts.vocabulary.find, concepts)]
            facts = facts.select(np.isin(facts.first, numbers) & np.isin(facts.second, numbers))
        yield from ((int(index), facts) for index in np.flatnonzero(book.examples.shard == shard))


EXPORTS: dict[str, Callable[[Casebook], Iterator[str]]] = {
    "examples.pl": _examples,
    "facts.pl": _facts,
    "theory.pl": _theory,
    "theory.problog": _problog,
}


def exported(book: Casebook, name: str) -> Iterator[bytes]:
    return map(str.encode, EXPORTS[name](book))
