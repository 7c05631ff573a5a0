"""Facts as arrays, and which frames a literal holds on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from corex.concepts import concept_channel
from corex.errors import InputError
from corex.store import Store
from corex.v1.common_pb2 import Artifact
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_POS, Literal, Rule

_COLUMNS = {
    "frame": np.int32,
    "first": np.int32,
    "second": np.int32,
    "first_positive": bool,
    "second_positive": bool,
    "bits": np.uint64,
}


@dataclass(frozen=True)
class Facts:
    """One entry per frame and ordered pair of channels. Presence pairs a channel with itself."""

    frame: np.ndarray
    first: np.ndarray
    second: np.ndarray
    first_positive: np.ndarray
    second_positive: np.ndarray
    bits: np.ndarray  # bit i is set where relations[i] holds
    relations: list[str]
    frame_count: int

    def holds(self, literal: Literal) -> np.ndarray:
        """Per frame."""
        if literal.relation not in self.relations:
            raise InputError(f"The facts do not state {literal.relation!r}. Add its set to them.")
        first, second = (concept_channel(literal.concepts[end]) for end in (0, -1))
        rows = np.flatnonzero((self.first == first) & (self.second == second))
        true = self.bits[rows] >> self.relations.index(literal.relation) & 1 == 1
        for sign, positive in zip(
            literal.signs, (self.first_positive, self.second_positive), strict=False
        ):
            if sign != SIGN_ANY:
                true &= positive[rows] == (sign == SIGN_POS)
        return (
            np.bincount(self.frame[rows[true]], minlength=self.frame_count) > 0
        ) != literal.negated

    def fires(self, rule: Rule) -> np.ndarray:
        return np.all([self.holds(literal) for literal in rule.literals], axis=0)

    def select(self, entries: np.ndarray) -> "Facts":
        return replace(self, **{name: getattr(self, name)[entries] for name in _COLUMNS})

    @classmethod
    def join(cls, parts: Sequence["Facts"], frame_count: int) -> "Facts":
        """The parts' frames must be numbered already as the whole's."""
        columns = {name: np.concatenate([getattr(p, name) for p in parts]) for name in _COLUMNS}
        return cls(**columns, relations=parts[0].relations, frame_count=frame_count)

    def save(self, store: Store) -> Artifact:
        table = pa.table({name: getattr(self, name).astype(t) for name, t in _COLUMNS.items()})
        return store.put_table(table, relations=self.relations, frame_count=self.frame_count)

    @classmethod
    def load(cls, store: Store, artifact: Artifact) -> "Facts":
        table, header = store.get_table(artifact, "bits")
        columns = {name: table[name].to_numpy() for name in _COLUMNS}
        return cls(**columns, relations=header["relations"], frame_count=header["frame_count"])
