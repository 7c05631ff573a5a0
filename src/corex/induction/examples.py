"""Examples: images with the model's decision, each on one side of the split."""

from dataclasses import dataclass, fields

import numpy as np
import pyarrow as pa

from corex.store import Store
from corex.v1.common_pb2 import Artifact


@dataclass(frozen=True)
class Examples:
    """One entry per image, in the data set's order."""

    path: np.ndarray
    shard: np.ndarray
    row: np.ndarray
    content: np.ndarray  # ranks the frames by the digest of their pixels
    margin: np.ndarray
    group: np.ndarray
    held_out: np.ndarray

    @property
    def decided(self) -> np.ndarray:
        """Where the model decides for the target."""
        return self.margin > 0

    def save(self, store: Store, **more: pa.Array) -> Artifact:
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        return store.put_table(pa.table(columns | more))

    @classmethod
    def of(cls, table: pa.Table) -> "Examples":
        return cls(**{field.name: table[field.name].to_numpy() for field in fields(cls)})

    @classmethod
    def load(cls, store: Store, artifact: Artifact) -> "Examples":
        return cls.of(store.get_table(artifact, "held_out")[0])


@dataclass(frozen=True)
class Outcomes:
    """Examples, and which rules fire on each."""

    examples: Examples
    fired: np.ndarray  # [example, rule]

    @property
    def explained(self) -> np.ndarray:
        """Where the theory decides for the target."""
        return self.fired.sum(axis=1) > 0

    def save(self, store: Store) -> Artifact:
        return self.examples.save(store, fired=pa.array(self.fired.tolist(), pa.list_(pa.bool_())))

    @classmethod
    def load(cls, store: Store, artifact: Artifact) -> "Outcomes":
        table, _ = store.get_table(artifact, "fired")
        return cls(Examples.of(table), np.array(table["fired"].to_pylist(), bool))
