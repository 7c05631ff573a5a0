"""What a learner may see: the facts and margins of the fit images, and nothing of the others."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from corex.induction.examples import Examples
from corex.relations.facts import Facts

MIN_COVER = 3  # targets; a rule for fewer would be memorising them


@dataclass(frozen=True)
class Problem:
    facts: Facts
    margin: np.ndarray  # per frame of the facts

    @property
    def decided(self) -> np.ndarray:
        return self.margin > 0

    @classmethod
    def of(cls, examples: Examples, shards: Iterable[Facts]) -> "Problem":
        chosen = examples.distinct(~examples.held_out)
        parts = []
        for shard, facts in enumerate(shards):
            own = np.flatnonzero(examples.shard[chosen] == shard)
            number = np.full(facts.frame_count, -1, np.int32)
            number[examples.row[chosen[own]]] = own
            part = facts.select(number[facts.frame] >= 0)
            parts.append(replace(part, frame=number[part.frame]))
        return cls(Facts.join(parts, len(chosen)), examples.margin[chosen])
