"""What a learner may see: the facts and margins of the fit images, and nothing of the others."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from corex.induction.examples import Examples
from corex.relations.counting import COUNTING
from corex.relations.facts import Facts
from corex.v1.theory_pb2 import Literal

MIN_COVER = 3  # targets; a rule for fewer would be memorising them
Wanted = Callable[[Facts], np.ndarray]  # per entry


@dataclass(frozen=True)
class Problem:
    """The facts come shard by shard, since 5,000 images with 200 concepts have gigabytes."""

    # Each shard's facts, and for each of its frames the number of the fit image, or -1.
    shards: Callable[[], Iterable[tuple[Facts, np.ndarray]]]
    margin: np.ndarray  # per fit image

    @property
    def decided(self) -> np.ndarray:
        return self.margin > 0

    @cached_property
    def facts(self) -> Facts:
        """All at once."""
        return self.where(lambda facts: np.ones(len(facts.frame), bool))

    @cached_property
    def singles(self) -> Facts:
        """Those on one concept, and on an image as a whole."""
        return self.where(lambda facts: facts.first == facts.second)

    def holds(self, literal: Literal) -> np.ndarray:
        """Per fit image. For a relation it reads all shards."""
        if literal.relation == COUNTING or len(literal.concepts) < 2:
            return self.singles.holds(literal)
        return self.where(lambda facts: facts.about(literal.concepts)).holds(literal)

    def where(self, wanted: Wanted) -> Facts:
        return Facts.join(list(self.parts(wanted)), len(self.margin))

    def parts(self, wanted: Wanted) -> Iterator[Facts]:
        for facts, number in self.shards():
            part = facts.select((number >= 0).take(facts.frame) & wanted(facts))
            yield replace(part, frame=number.take(part.frame), frame_count=len(self.margin))

    @classmethod
    def of(cls, examples: Examples, shards: Iterable[Facts]) -> Problem:
        kept = list(shards)
        return cls.reading(examples, lambda: kept)

    @classmethod
    def reading(cls, examples: Examples, read: Callable[[], Iterable[Facts]]) -> Problem:
        chosen = examples.distinct(~examples.held_out)

        def shards() -> Iterator[tuple[Facts, np.ndarray]]:
            for shard, facts in enumerate(read()):
                own = np.flatnonzero(examples.shard[chosen] == shard)
                number = np.full(facts.frame_count, -1, np.int32)
                number[examples.row[chosen[own]]] = own
                yield facts, number

        return cls(shards, examples.margin[chosen])
