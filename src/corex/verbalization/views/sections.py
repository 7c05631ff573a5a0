"""What the views show of a study. Each part is worked out when it is first asked for.

The limits here keep a report's size the same for any number of images.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from PIL import Image

from corex.concepts import Trace
from corex.induction.examples import Outcomes
from corex.induction.theories import concepts_of
from corex.v1.theory_pb2 import Rule
from corex.v1.verification_pb2 import Shortcut
from corex.verbalization.changes import changes
from corex.verbalization.clusters import Group, clusters
from corex.verbalization.contrast import Case
from corex.verbalization.result import Document, accuracy_of, document
from corex.verbalization.views.answers import Answer, answer
from corex.verbalization.views.gallery import Card
from corex.verbalization.views.illustrator import Illustrator
from corex.verbalization.views.pictures import Picture
from corex.verbalization.views.pixels import THUMBNAIL_SIDE, shrunk

PICTURES, PICTURED_RULES, PICTURED_SHORTCUTS = 3, 8, 3
CARDS, OUTLINED_REFERENCES = 32, 6
LARGE_CLUSTERS, RARE_CLUSTERS = 6, 2
DISAGREEMENTS = 6


class Masking(NamedTuple):
    """One bar of the ablation chart."""

    label: str
    f1: float | None  # None if the images hold no target to find
    loss: float  # of the margin, as a share of its mean size
    f1_range: tuple[float, float] | None = None
    loss_range: tuple[float, float] | None = None


class Sections:
    def __init__(self, illustrator: Illustrator) -> None:
        self.illustrator, self.book = illustrator, illustrator.book
        self.changes = changes(self.book)

    def card(self, concept: str) -> Card:
        return Card(self.book, concept)

    def cards_of(self, concepts: Iterable[str]) -> list[Card]:
        return list(map(self.card, concepts))

    @cached_property
    def cards(self) -> list[Card]:
        return self.cards_of(concepts_of(self.book.theory)[:CARDS])

    def tiles(self, cards: Iterable[Card]) -> Iterator[tuple[Card, Image.Image | None]]:
        """One crop for each, if possible from an image of its own with the decision it means."""
        book = self.book
        unused = np.ones_like(book.examples.decided)
        for card in cards:
            keys = abs(card.relevance), book.examples.decided == card.means_target, unused
            best = book.best(card.relevance != 0, 1, [card.concept], *keys)
            unused[best] = False
            yield card, next(map(card.crop, best), None)

    def references(self, concept: str) -> list[Picture]:
        return [
            self.illustrator.concepts_on(self.illustrator.exhibit(example), [concept])
            for example in self.book.references(concept, OUTLINED_REFERENCES)
        ]

    def examples_of(self, rule: int) -> list[Picture]:
        pictured = rule < min(PICTURED_RULES, len(self.book.theory.rules))
        return self.illustrator.examples_of(rule, PICTURES) if pictured else []

    def thumbnail(self, example: int) -> Image.Image:
        return shrunk(self.book.frame(example), THUMBNAIL_SIDE)

    @cached_property
    def checks(self) -> list[Document]:
        found = self.book.verification
        return [document(own) for own in (*found.relations, *found.concepts)] if found else []

    def doubted(self, rule: Rule) -> list[Document]:
        """The checks that did not confirm one of its relations."""
        named = [(own.relation, sorted(own.concepts)) for own in rule.literals if own.concepts[1:]]
        return [
            own
            for own in self.checks
            if (own["relation"], sorted(own["concepts"])) in named and own["verdict"] != "confirmed"
        ]

    @property
    def earlier_accuracy(self) -> float | None:
        outcomes = Outcomes.load(self.book.store, self.book.evidence.earlier.evaluation.outcomes)
        return accuracy_of(outcomes.examples, self.book.settings.decision)

    @property
    def shortcuts(self) -> list[tuple[Document, list[Picture]]]:
        found = self.book.verification.shortcuts if self.book.verification else []
        return [
            (document(own), self._sightings(own) if number < PICTURED_SHORTCUTS else [])
            for number, own in enumerate(found)
        ]

    @cached_property
    def all_clusters(self) -> list[Group]:
        return clusters(self.book)

    @property
    def clusters(self) -> list[tuple[int, Group]]:
        """The largest and the rarest, each with its number."""
        numbered = list(enumerate(self.all_clusters, 1))
        return numbered[:LARGE_CLUSTERS] + numbered[LARGE_CLUSTERS:][-RARE_CLUSTERS:]

    @cached_property
    def disagreements(self) -> list[int]:
        """In turn from the model's two decisions, and first where it is surest."""
        examples = self.book.examples
        wrong = np.flatnonzero(examples.decided != self.book.outcomes.explained)
        wrong = wrong[np.argsort(-abs(examples.margin[wrong]), kind="stable")]
        decided = examples.decided[wrong]
        turn = np.where(decided, decided.cumsum(), (~decided).cumsum())
        return wrong[np.argsort(turn, kind="stable")].tolist()

    @property
    def explained_disagreements(self) -> list[Answer]:
        return [self.answer(example) for example in self.disagreements[:DISAGREEMENTS]]

    def answer(self, example: int) -> Answer:
        case = Case.of_example(self.book, example)
        return answer(self.illustrator, case, self.illustrator.exhibit(example))

    @property
    def maskings(self) -> list[Masking]:
        if not (study := self.book.ablation):
            return []
        f1, shift, control, counts = study.f1, study.margin_shift, study.control, study.concepts
        scale = -1 / (study.margin or 1)
        bars = [
            Masking("Nothing masked", f1.unmasked, 0),
            Masking(
                f"The {counts.irrelevant:,} irrelevant concepts",
                f1.irrelevant,
                scale * shift.irrelevant,
            ),
            Masking(
                f"Those and {control.concepts} random others",
                f1.random_control,
                scale * shift.random_control,
                (control.f1.low, control.f1.high),
                (scale * control.margin_shift.high, scale * control.margin_shift.low),
            ),
            Masking(
                f"Those and the {counts.rule} of the rules",
                f1.rule_and_irrelevant,
                scale * shift.rule_and_irrelevant,
            ),
        ]
        targets = study.confusion.true_positives + study.confusion.false_negatives
        return bars if targets else [own._replace(f1=None) for own in bars]

    def _sightings(self, shortcut: Shortcut) -> list[Picture]:
        name, paths, pictures = shortcut.concepts[0], self.book.examples.path.tolist(), []
        for path, regions in zip(shortcut.examples[:PICTURES], shortcut.regions, strict=False):
            exhibit = self.illustrator.exhibit(paths.index(path))
            heat = exhibit.traces[name].heat if name in exhibit.traces else np.zeros(0)
            marked = replace(exhibit, traces={name: Trace(shapely.from_wkt(regions), heat)})
            pictures.append(self.illustrator.concepts_on(marked, [name]))
        return pictures
