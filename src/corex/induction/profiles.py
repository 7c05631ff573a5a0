"""Each example's concepts without their regions: enough to count, rank and compare them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import shapely
from scipy.sparse import csr_array

from corex.concepts import Concepts, Vocabulary
from corex.induction.examples import Examples
from corex.store import Store
from corex.v1.common_pb2 import Artifact
from corex.v1.crp_pb2 import ConceptRelevance

_COLUMNS = {
    "example": np.int32,
    "concept": np.int32,
    "relevance": np.float32,
    "rank": np.int16,
    "placed": bool,
}


@dataclass(frozen=True)
class Profiles:
    """One entry per example and concept."""

    example: np.ndarray
    concept: np.ndarray
    relevance: np.ndarray
    rank: np.ndarray  # by absolute relevance within the image and the layer, from 0
    placed: np.ndarray  # it has a region
    example_count: int
    vocabulary: Vocabulary

    @classmethod
    def of(cls, examples: Examples, shards: Iterable[Concepts]) -> Profiles:
        parts = []
        for shard, concepts in enumerate(shards):
            vocabulary = concepts.vocabulary
            run = concepts.frame * len(vocabulary.layers) + vocabulary.layer_index(concepts.channel)
            rank = np.arange(len(run)) - np.searchsorted(run, run)
            own = np.flatnonzero(examples.shard == shard)
            example, entry = np.nonzero(examples.row[own, None] == concepts.frame)
            columns = (
                concepts.channel,
                concepts.relevance,
                rank,
                ~shapely.is_empty(concepts.regions),
            )
            parts.append([own[example], *(column[entry] for column in columns)])
        whole = dict(zip(_COLUMNS, map(np.concatenate, zip(*parts, strict=True)), strict=True))
        return cls(**whole, example_count=len(examples.path), vocabulary=vocabulary)

    def entries(self, name: str) -> np.ndarray:
        return np.flatnonzero(self.concept == self.vocabulary.find(name))

    def per_example(self, name: str, column: np.ndarray) -> np.ndarray:
        """One concept's values in one of the columns, and zero where it is absent."""
        values, own = np.zeros(self.example_count, column.dtype), self.entries(name)
        values[self.example[own]] = column[own]
        return values

    def strongest(self, entries: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The concepts of these entries, by their falling sum of absolute relevance."""
        totals = np.bincount(self.concept[entries], abs(self.relevance[entries]))
        return np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]

    def rank_histogram(self, name: str) -> list[int]:
        return np.bincount(self.rank[self.entries(name)]).tolist()

    @cached_property
    def directions(self) -> csr_array:
        """[example, concept]: the relevances, scaled to length one."""
        lengths = np.sqrt(np.bincount(self.example, self.relevance.astype(float) ** 2))
        shape = (self.example_count, self.concept.max(initial=0) + 1)
        return csr_array(
            (self.relevance / lengths[self.example], (self.example, self.concept)), shape
        )

    def similarities(self, concepts: Sequence[ConceptRelevance]) -> np.ndarray:
        """The cosine between an image with these concepts and each example."""
        vector = np.zeros(self.directions.shape[1])
        for concept in concepts:
            if (number := self.vocabulary.find(concept.name)) < len(vector):
                vector[number] = concept.relevance
        return self.directions @ vector / (np.linalg.norm([c.relevance for c in concepts]) or 1)

    def save(self, store: Store) -> Artifact:
        table = pa.table({name: getattr(self, name).astype(t) for name, t in _COLUMNS.items()})
        return store.put_table(table, examples=self.example_count, layers=self.vocabulary.layers)

    @classmethod
    def load(cls, store: Store, artifact: Artifact) -> Profiles:
        table, header = store.get_table(artifact, "rank")
        return cls(
            **{name: table[name].to_numpy() for name in _COLUMNS},
            example_count=header["examples"],
            vocabulary=Vocabulary(tuple(header["layers"])),
        )
