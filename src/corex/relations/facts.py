"""Facts as arrays, and which frames a literal holds on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from corex.concepts import Vocabulary
from corex.errors import InputError
from corex.relations.counting import COUNTING, conditions
from corex.relations.definitions import PRESENCE
from corex.store import Store
from corex.v1.common_pb2 import Artifact
from corex.v1.relations_pb2 import Domain, FrameFacts
from corex.v1.theory_pb2 import SIGN_ANY, SIGN_POS, Literal, Rule

_COLUMNS = {
    "frame": np.int32,
    "first": np.int32,
    "second": np.int32,
    "first_positive": bool,
    "second_positive": bool,
    "bits": np.uint64,
}
NO_CONCEPT = -1  # stands for both concepts in the entry of a frame as a whole


@dataclass(frozen=True)
class Facts:
    """One entry per frame and ordered pair of concepts. Presence pairs a concept with itself."""

    frame: np.ndarray
    first: np.ndarray
    second: np.ndarray
    first_positive: np.ndarray
    second_positive: np.ndarray
    bits: np.ndarray  # bit i is set where relations[i] holds
    relations: list[str]
    frame_count: int
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    # Those of the relations that a domain theory defines, and how many concepts each takes.
    predicates: dict[str, int] = field(default_factory=dict)

    def arity(self, relation: str) -> int:
        return 1 if relation == PRESENCE else self.predicates.get(relation, 2)

    def bit(self, relation: str) -> int:
        if relation not in self.relations:
            raise InputError(f"The facts do not state {relation!r}. Add its set to them.")
        return 1 << self.relations.index(relation)

    def stating(self, relation: str) -> np.ndarray:
        """Per entry."""
        return self.bits & self.bit(relation) != 0

    def about(self, concepts: Sequence[str]) -> np.ndarray:
        """Per entry: whether it is on just these, which are a literal's arguments."""
        numbers = [self.vocabulary.find(name) for name in concepts] or [NO_CONCEPT]
        return (self.first == numbers[0]) & (self.second == numbers[-1])

    def presence(self) -> Facts:
        return self.select((self.first == self.second) & (self.first != NO_CONCEPT))

    def holds(self, literal: Literal) -> np.ndarray:
        """Per frame."""
        if literal.relation == COUNTING:
            presence = self.presence()
            met = np.sum([presence.holds(own) for own in conditions(literal)], axis=0)
            return (met >= literal.count) != literal.negated
        own = self.select(self.about(literal.concepts))
        true = own.stating(literal.relation)
        for sign, positive in zip(
            literal.signs, (own.first_positive, own.second_positive), strict=False
        ):
            if sign != SIGN_ANY:
                true &= positive == (sign == SIGN_POS)
        return (np.bincount(own.frame[true], minlength=self.frame_count) > 0) != literal.negated

    def fires(self, rule: Rule) -> np.ndarray:
        return np.all([self.holds(literal) for literal in rule.literals], axis=0)

    def select(self, wanted: np.ndarray) -> Facts:
        entries = np.flatnonzero(wanted)
        columns: dict[str, Any] = {name: getattr(self, name).take(entries) for name in _COLUMNS}
        return replace(self, **columns)

    @classmethod
    def join(cls, parts: Sequence[Facts], frame_count: int) -> Facts:
        """The parts' frames must be numbered already as the whole's."""
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(p, name) for p in parts]) for name in _COLUMNS
        }
        return replace(parts[0], **columns, frame_count=frame_count)

    def of_frame(self, frame: int) -> Facts:
        own = self.select(self.frame == frame)
        return replace(own, frame=np.zeros_like(own.frame), frame_count=1)

    def save(self, store: Store) -> Artifact:
        return store.put_table(
            pa.table({name: getattr(self, name).astype(kind) for name, kind in _COLUMNS.items()}),
            relations=self.relations,
            frame_count=self.frame_count,
            layers=self.vocabulary.layers,
            predicates=self.predicates,
        )

    @classmethod
    def load(cls, store: Store, artifact: Artifact) -> Facts:
        table, header = store.get_table(artifact, "bits")
        return cls(
            **{name: table[name].to_numpy() for name in _COLUMNS},
            relations=header["relations"],
            frame_count=header["frame_count"],
            vocabulary=Vocabulary(tuple(header["layers"])),
            predicates=header["predicates"],
        )

    def to_message(self) -> FrameFacts:
        """For the facts of one frame."""
        return FrameFacts(
            **{name: getattr(self, name).tolist() for name in _COLUMNS if name != "frame"},
            relations=self.relations,
            layers=self.vocabulary.layers,
            predicates=[Domain.Predicate(name=n, concepts=k) for n, k in self.predicates.items()],
        )

    @classmethod
    def from_message(cls, message: FrameFacts) -> Facts:
        columns: dict[str, Any] = {
            name: np.array(getattr(message, name, [0] * len(message.bits)), kind)
            for name, kind in _COLUMNS.items()
        }
        if not message.layers or len(set(map(len, columns.values()))) > 1:
            raise InputError("The facts are malformed. Give those that Examine gave.")
        return cls(
            **columns,
            relations=list(message.relations),
            frame_count=1,
            vocabulary=Vocabulary(tuple(message.layers)),
            predicates={predicate.name: predicate.concepts for predicate in message.predicates},
        )
