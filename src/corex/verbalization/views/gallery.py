"""What the views say of a concept."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from corex.induction.theories import concepts_of
from corex.verbalization.casebook import Casebook
from corex.verbalization.views.palette import sought
from corex.verbalization.views.pixels import crop

REFERENCES, OTHERS = 4, 24


@dataclass(frozen=True)
class Card:
    book: Casebook
    concept: str

    @cached_property
    def relevance(self) -> np.ndarray:
        return self.book.relevance(self.concept)

    @property
    def count(self) -> int:
        return int((self.relevance != 0).sum())

    def share(self, target: bool) -> float:
        """Of the images with this decision of the model, those that have the concept."""
        side = self.book.examples.decided == target
        return np.count_nonzero(self.relevance[side]) / max(side.sum(), 1)

    @property
    def speaks_for(self) -> int:
        return int((self.relevance > 0).sum())

    @property
    def ranks(self) -> list[int]:
        counts = self.book.profiles.rank_histogram(self.concept)
        return counts + [0] * (int(self.book.profiles.rank.max(initial=0)) + 1 - len(counts))

    @property
    def rules(self) -> list[int]:
        return [
            number
            for number, rule in enumerate(self.book.theory.rules)
            if any(self.concept in literal.concepts for literal in rule.literals)
        ]

    @property
    def sought(self) -> bool:
        return any(self.concept in sought(rule) for rule in self.book.theory.rules)

    @property
    def means_target(self) -> bool:
        return self.sought if self.rules else bool(self.relevance.sum() > 0)

    @property
    def verdict(self) -> str:
        checks = self.book.verification.concepts if self.book.verification else ()
        return next((own.verdict for own in checks if own.concepts == [self.concept]), "")

    def crop(self, example: int) -> Image.Image:
        return crop(self.book.frame(example), self.book.regions(example, self.concept))

    @property
    def crops(self) -> dict[int, Image.Image]:
        """By example, the best first."""
        examples = self.book.references(self.concept, REFERENCES)
        return {int(example): self.crop(example) for example in examples}


def other_concepts(book: Casebook) -> list[str]:
    """Those with the most relevance over all images, of the ones that no rule names."""
    profiles, named = book.profiles, concepts_of(book.theory)
    order = profiles.strongest()[: len(named) + OTHERS]
    return [name for name in map(profiles.vocabulary.name, order) if name not in named][:OTHERS]
