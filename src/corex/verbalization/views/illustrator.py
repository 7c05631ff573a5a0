"""Sentences and pictures in which a concept has one colour."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from markupsafe import Markup

from corex.concepts import Trace
from corex.relations.counting import COUNTING
from corex.relations.definitions import RELATIONS
from corex.v1.theory_pb2 import Literal, Rule
from corex.verbalization.casebook import Casebook
from corex.verbalization.sentences import Wording
from corex.verbalization.views.palette import NEUTRAL, Colour, palette, sought
from corex.verbalization.views.pictures import Mark, Picture, picture

# The outlines in one picture: of counted concepts of either kind, of both kinds, and of others.
OF_A_KIND, COUNTED, NEEDED = 3, 4, 8


@dataclass(frozen=True)
class Exhibit:
    """An image to draw on."""

    caption: str
    number: int | None  # of the example, unless the image is new
    frame: np.ndarray
    traces: Mapping[str, Trace]  # the most relevant first


@dataclass(frozen=True)
class Illustrator:
    book: Casebook
    link: Callable[[str], str | None] = lambda concept: None
    as_before: bool = False  # in the colours of the rules that these were learned again from
    text: ClassVar[type[str]] = Markup

    @cached_property
    def _colours(self) -> dict[str, Colour]:
        earlier = self.book.evidence.earlier.theory.rules
        return palette(earlier) if self.as_before else palette(self.book.theory.rules, earlier)

    def colour(self, concept: str) -> Colour:
        return self._colours.get(concept, NEUTRAL)

    def chip(self, concept: str, label: str = "") -> str:
        target = self.link(concept)
        return Markup(
            '<{tag} class="chip"{href} style="background:{0};color:{1}">{label}</{tag}>'
        ).format(
            *self.colour(concept),
            tag="a" if target else "span",
            href=Markup(' href="{}"').format(target) if target else "",
            label=label or self.book.wording.label(concept),
        )

    @cached_property
    def wording(self) -> Wording:
        return replace(self.book.wording, text=self.text, decorate=self.chip)

    def exhibit(self, example: int) -> Exhibit:
        book = self.book
        traces = book.concepts(example).traces(book.examples.row[example])
        return Exhibit(book.examples.path[example], int(example), book.frame(example), traces)

    def examples_of(self, number: int, count: int) -> list[Picture]:
        """First the images that the model agrees on, and of those the ones that need this rule."""
        book, rule = self.book, self.book.theory.rules[number]
        names, fired = sought(rule), book.outcomes.fired
        relevances = [abs(book.relevance(name)) for name in names] or [book.examples.margin]
        counts = any(literal.relation == COUNTING for literal in rule.literals)
        strength = np.sum(relevances, axis=0) if counts else np.min(relevances, axis=0)
        keys = strength, fired.sum(axis=1) == 1, book.examples.decided
        examples = book.best(fired[:, number], count, names, *keys)
        return [self.rule_on(self.exhibit(example), rule) for example in examples]

    def rule_on(
        self, exhibit: Exhibit, rule: Rule, holding: Sequence[Literal] | None = None
    ) -> Picture:
        """Given the literals that are `holding`, it also shows what speaks against the rule."""
        named = [name for own in rule.literals for name in own.concepts]
        needed = [c for own in rule.literals if own.relation != COUNTING for c in own.concepts]
        wanted = sought(rule)
        shown = [c for c in exhibit.traces if c in (wanted if holding is None else named)]
        counted = [name for name in shown if name not in needed]
        # The strongest of each colour, so that no two outlines look alike.
        helping = list({self.colour(c): c for c in counted[::-1] if c in wanted}.values())
        helping = sorted(helping, key=counted.index)[:OF_A_KIND]
        hindering = [name for name in counted if name not in wanted][:OF_A_KIND]
        hindering = hindering[: max(COUNTED // 2, COUNTED - len(helping))]
        names = [name for name in dict.fromkeys(needed) if name in shown][:NEEDED]
        names += helping[: COUNTED - len(hindering)] + hindering
        relations = [
            (own, self.book.wording.claim(own.relation, own.concepts))
            for own in (rule.literals if holding is None else holding)
            if own.relation in RELATIONS and not own.negated and set(own.concepts) <= set(names)
        ]
        marks = {c: self._mark(c, exhibit, self.colour(c), c not in wanted) for c in names}
        return picture(exhibit.caption, exhibit.number, exhibit.frame, marks, relations)

    def concepts_on(self, exhibit: Exhibit, concepts: Iterable[str]) -> Picture:
        marks = {
            name: self._mark(name, exhibit, self.colour(name))
            for name in concepts
            if name in exhibit.traces
        }
        return picture(exhibit.caption, exhibit.number, exhibit.frame, marks)

    def _mark(self, concept: str, exhibit: Exhibit, colour: Colour, dashed: bool = False) -> Mark:
        return Mark(self.book.wording.short(concept), colour, exhibit.traces[concept], dashed)
