"""What a learner may see: the facts and margins of the fit images, and nothing of the others."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from corex.induction.examples import Examples
from corex.relations.facts import Facts


@dataclass(frozen=True)
class Problem:
    facts: Facts
    margin: np.ndarray  # per frame of the facts

    @property
    def decided(self) -> np.ndarray:
        return self.margin > 0

    @classmethod
    def of(cls, examples: Examples, shards: Iterable[Facts]) -> "Problem":
        """Copies of one file count once, so that repeating an image cannot make a rule."""
        parts, margins, count = [], [], 0
        for shard, facts in enumerate(shards):
            own = (examples.shard == shard) & ~examples.held_out
            rows, first = np.unique(examples.row[own], return_index=True)
            part = facts.select(np.isin(facts.frame, rows))
            number = count + np.searchsorted(rows, part.frame).astype(np.int32)
            parts.append(replace(part, frame=number))
            margins.append(examples.margin[own][first])
            count += len(rows)
        return cls(Facts.join(parts, count), np.concatenate(margins))
