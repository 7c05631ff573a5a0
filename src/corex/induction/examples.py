"""Examples: images with the model's decision, each on one side of the split."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import pyarrow as pa

from corex.errors import InputError
from corex.images.folder import folder_label
from corex.induction.theories import says_target
from corex.store import Store
from corex.v1.common_pb2 import Artifact, Decision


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

    def select(self, among: np.ndarray) -> Examples:
        return Examples(**{field.name: getattr(self, field.name)[among] for field in fields(self)})

    def distinct(self, among: np.ndarray) -> np.ndarray:
        """Copies count once, and neither names nor other images affect the order."""
        own = np.flatnonzero(among)
        return own[np.unique(self.content[own], return_index=True)[1]]

    def some(self, among: np.ndarray, count: int) -> np.ndarray:
        """The first distinct ones, sorted by shard so that each shard is read once."""
        drawn = self.distinct(among)[:count]
        return drawn[np.argsort(self.shard[drawn], kind="stable")]

    def labels(self, decision: Decision) -> tuple[np.ndarray, np.ndarray] | None:
        """Which images are of the target, and which have a label at all.

        None unless subfolders are named as both classes.
        """
        folders = np.array([(folder_label(path) or "").casefold() for path in self.path])
        is_target = folders == decision.target.name.casefold()
        is_rival = ~is_target & (folders != "")
        if decision.HasField("contrast"):
            is_rival = folders == decision.contrast.name.casefold()
        return (is_target, is_target | is_rival) if is_target.any() and is_rival.any() else None

    def save(self, store: Store, **more: pa.Array) -> Artifact:
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        return store.put_table(pa.table(columns | more))

    @classmethod
    def of(cls, table: pa.Table) -> Examples:
        return cls(**{field.name: table[field.name].to_numpy() for field in fields(cls)})

    @classmethod
    def load(cls, store: Store, artifact: Artifact) -> Examples:
        return cls.of(store.get_table(artifact, "held_out")[0])


@dataclass(frozen=True)
class Outcomes:
    """Examples, and which rules fire on each."""

    examples: Examples
    fired: np.ndarray  # [example, rule]
    probability: np.ndarray  # of the target; 0 or 1 unless the theory is weighted

    @property
    def explained(self) -> np.ndarray:
        """Where the theory decides for the target."""
        return says_target(self.probability)

    def save(self, store: Store) -> Artifact:
        fired = pa.array(self.fired.tolist(), pa.list_(pa.bool_()))
        return self.examples.save(store, fired=fired, probability=pa.array(self.probability))

    @classmethod
    def load(cls, store: Store, artifact: Artifact) -> Outcomes:
        table, _ = store.get_table(artifact, "fired")
        fired = np.array(table["fired"].to_pylist(), bool)
        return cls(Examples.of(table), fired, table["probability"].to_numpy())


def check_shards(given: Sequence[Artifact], used: Sequence[int]) -> None:
    if len(given) <= max(used, default=0):
        raise InputError(f"The request has only {len(given)} shards. Give all of the data set's.")
