"""A run's evidence with its artifacts at hand. Each is read when it is first needed."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import shapely

from corex.concepts import Concepts
from corex.images.frames import load_frames
from corex.induction.examples import Examples, check_shards
from corex.induction.profiles import Profiles
from corex.relations.facts import Facts
from corex.store import Store
from corex.v1.common_pb2 import Dataset
from corex.v1.induction_pb2 import Evidence
from corex.watcher import advance

SHARDS_AT_HAND = 32


class Dossier:
    def __init__(self, evidence: Evidence, store: Store) -> None:
        self.evidence, self.store = evidence, store
        self.examples = Examples.load(store, evidence.examples)
        for shards in (evidence.shards, evidence.concepts, evidence.facts):
            check_shards(shards, self.examples.shard.tolist())
        remember = lru_cache(SHARDS_AT_HAND)
        self._frames = remember(lambda shard: load_frames(store, evidence.shards[shard], keep=True))
        self._concepts = remember(
            lambda shard: Concepts.load(store, evidence.concepts[shard], keep=True)
        )

    def close(self) -> None:
        """Let go of the frames now, where a reference cycle would keep them for long."""
        vars(self).clear()

    @cached_property
    def dataset(self) -> Dataset:
        return self.store.get_message(self.evidence.dataset, Dataset)

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles.load(self.store, self.evidence.profiles)

    def relevance(self, concept: str) -> np.ndarray:
        """Per example."""
        return self.profiles.per_example(concept, self.profiles.relevance)

    def frame(self, example: int) -> np.ndarray:
        advance()
        return self._frames(self.examples.shard[example])[self.examples.row[example]]

    def concepts(self, example: int) -> Concepts:
        """Those of the example's whole shard."""
        advance()
        return self._concepts(self.examples.shard[example])

    def facts(self, example: int) -> Facts:
        shard = Facts.load(self.store, self.evidence.facts[self.examples.shard[example]])
        return shard.of_frame(self.examples.row[example])

    def regions(self, example: int, concept: str) -> shapely.MultiPolygon:
        found = self.concepts(example)
        own = found.frame == self.examples.row[example]
        regions = found.regions[own & (found.channel == found.vocabulary.find(concept))]
        return regions[0] if len(regions) else shapely.MultiPolygon()

    def references(self, concept: str, count: int) -> np.ndarray:
        """The examples in which it matters most (RelMax)."""
        relevance = self.relevance(concept)
        return self.best(relevance != 0, count, [concept], abs(relevance))

    def best(
        self, among: np.ndarray, count: int, concepts: Sequence[str], *keys: np.ndarray
    ) -> np.ndarray:
        """Examples that differ, from the highest keys down, of which the last counts most.

        Those with regions for the `concepts` come before all others.
        """
        placed = [self.profiles.per_example(name, self.profiles.placed) for name in concepts]
        order = np.lexsort([*keys, np.sum([np.zeros_like(among), *placed], 0)])[::-1]
        ranked = order[among[order]]
        firsts = np.unique(self.examples.content[ranked], return_index=True)[1]
        return ranked[np.sort(firsts)[:count]]
