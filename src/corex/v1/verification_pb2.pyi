from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import theory_pb2 as _theory_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class VerifySettings(_message.Message):
    __slots__ = ("verify", "sample")
    VERIFY_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    verify: str
    sample: int
    def __init__(self, verify: _Optional[str] = ..., sample: _Optional[int] = ...) -> None: ...

class Edit(_message.Message):
    __slots__ = ("pieces",)
    class Piece(_message.Message):
        __slots__ = ("regions", "right", "down", "erase")
        REGIONS_FIELD_NUMBER: _ClassVar[int]
        RIGHT_FIELD_NUMBER: _ClassVar[int]
        DOWN_FIELD_NUMBER: _ClassVar[int]
        ERASE_FIELD_NUMBER: _ClassVar[int]
        regions: bytes
        right: int
        down: int
        erase: bool
        def __init__(self, regions: _Optional[bytes] = ..., right: _Optional[int] = ..., down: _Optional[int] = ..., erase: _Optional[bool] = ...) -> None: ...
    PIECES_FIELD_NUMBER: _ClassVar[int]
    pieces: _containers.RepeatedCompositeFieldContainer[Edit.Piece]
    def __init__(self, pieces: _Optional[_Iterable[_Union[Edit.Piece, _Mapping]]] = ...) -> None: ...

class Probe(_message.Message):
    __slots__ = ("format", "claim", "trials", "entangled", "suspect")
    class Trial(_message.Message):
        __slots__ = ("frames", "row", "edits", "mover")
        FRAMES_FIELD_NUMBER: _ClassVar[int]
        ROW_FIELD_NUMBER: _ClassVar[int]
        EDITS_FIELD_NUMBER: _ClassVar[int]
        MOVER_FIELD_NUMBER: _ClassVar[int]
        frames: _common_pb2.Artifact
        row: int
        edits: _containers.RepeatedCompositeFieldContainer[Edit]
        mover: str
        def __init__(self, frames: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., row: _Optional[int] = ..., edits: _Optional[_Iterable[_Union[Edit, _Mapping]]] = ..., mover: _Optional[str] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    ENTANGLED_FIELD_NUMBER: _ClassVar[int]
    SUSPECT_FIELD_NUMBER: _ClassVar[int]
    format: int
    claim: _theory_pb2.Literal
    trials: _containers.RepeatedCompositeFieldContainer[Probe.Trial]
    entangled: _containers.RepeatedCompositeFieldContainer[_theory_pb2.Literal]
    suspect: Shortcut
    def __init__(self, format: _Optional[int] = ..., claim: _Optional[_Union[_theory_pb2.Literal, _Mapping]] = ..., trials: _Optional[_Iterable[_Union[Probe.Trial, _Mapping]]] = ..., entangled: _Optional[_Iterable[_Union[_theory_pb2.Literal, _Mapping]]] = ..., suspect: _Optional[_Union[Shortcut, _Mapping]] = ...) -> None: ...

class Verification(_message.Message):
    __slots__ = ("concepts", "relations", "shortcuts", "margin", "notes")
    class Check(_message.Message):
        __slots__ = ("relation", "concepts", "verdict", "effect", "interval", "flips", "control_flips", "images", "note", "negated", "learned", "stated")
        RELATION_FIELD_NUMBER: _ClassVar[int]
        CONCEPTS_FIELD_NUMBER: _ClassVar[int]
        VERDICT_FIELD_NUMBER: _ClassVar[int]
        EFFECT_FIELD_NUMBER: _ClassVar[int]
        INTERVAL_FIELD_NUMBER: _ClassVar[int]
        FLIPS_FIELD_NUMBER: _ClassVar[int]
        CONTROL_FLIPS_FIELD_NUMBER: _ClassVar[int]
        IMAGES_FIELD_NUMBER: _ClassVar[int]
        NOTE_FIELD_NUMBER: _ClassVar[int]
        NEGATED_FIELD_NUMBER: _ClassVar[int]
        LEARNED_FIELD_NUMBER: _ClassVar[int]
        STATED_FIELD_NUMBER: _ClassVar[int]
        relation: str
        concepts: _containers.RepeatedScalarFieldContainer[str]
        verdict: str
        effect: float
        interval: _containers.RepeatedScalarFieldContainer[float]
        flips: float
        control_flips: float
        images: int
        note: str
        negated: bool
        learned: bool
        stated: bool
        def __init__(self, relation: _Optional[str] = ..., concepts: _Optional[_Iterable[str]] = ..., verdict: _Optional[str] = ..., effect: _Optional[float] = ..., interval: _Optional[_Iterable[float]] = ..., flips: _Optional[float] = ..., control_flips: _Optional[float] = ..., images: _Optional[int] = ..., note: _Optional[str] = ..., negated: _Optional[bool] = ..., learned: _Optional[bool] = ..., stated: _Optional[bool] = ...) -> None: ...
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    RELATIONS_FIELD_NUMBER: _ClassVar[int]
    SHORTCUTS_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    concepts: _containers.RepeatedCompositeFieldContainer[Verification.Check]
    relations: _containers.RepeatedCompositeFieldContainer[Verification.Check]
    shortcuts: _containers.RepeatedCompositeFieldContainer[Shortcut]
    margin: float
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, concepts: _Optional[_Iterable[_Union[Verification.Check, _Mapping]]] = ..., relations: _Optional[_Iterable[_Union[Verification.Check, _Mapping]]] = ..., shortcuts: _Optional[_Iterable[_Union[Shortcut, _Mapping]]] = ..., margin: _Optional[float] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...

class Shortcut(_message.Message):
    __slots__ = ("concepts", "reason", "cues", "images", "examples", "effect", "interval", "regions")
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    CUES_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_FIELD_NUMBER: _ClassVar[int]
    REGIONS_FIELD_NUMBER: _ClassVar[int]
    concepts: _containers.RepeatedScalarFieldContainer[str]
    reason: str
    cues: _containers.RepeatedScalarFieldContainer[str]
    images: int
    examples: _containers.RepeatedScalarFieldContainer[str]
    effect: float
    interval: _containers.RepeatedScalarFieldContainer[float]
    regions: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, concepts: _Optional[_Iterable[str]] = ..., reason: _Optional[str] = ..., cues: _Optional[_Iterable[str]] = ..., images: _Optional[int] = ..., examples: _Optional[_Iterable[str]] = ..., effect: _Optional[float] = ..., interval: _Optional[_Iterable[float]] = ..., regions: _Optional[_Iterable[str]] = ...) -> None: ...

class Repair(_message.Message):
    __slots__ = ("masked", "head", "comparisons", "notes")
    class Score(_message.Message):
        __slots__ = ("accuracy", "targets")
        ACCURACY_FIELD_NUMBER: _ClassVar[int]
        TARGETS_FIELD_NUMBER: _ClassVar[int]
        accuracy: float
        targets: float
        def __init__(self, accuracy: _Optional[float] = ..., targets: _Optional[float] = ...) -> None: ...
    class Comparison(_message.Message):
        __slots__ = ("artefact", "images", "before", "after")
        ARTEFACT_FIELD_NUMBER: _ClassVar[int]
        IMAGES_FIELD_NUMBER: _ClassVar[int]
        BEFORE_FIELD_NUMBER: _ClassVar[int]
        AFTER_FIELD_NUMBER: _ClassVar[int]
        artefact: str
        images: int
        before: Repair.Score
        after: Repair.Score
        def __init__(self, artefact: _Optional[str] = ..., images: _Optional[int] = ..., before: _Optional[_Union[Repair.Score, _Mapping]] = ..., after: _Optional[_Union[Repair.Score, _Mapping]] = ...) -> None: ...
    MASKED_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    COMPARISONS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    masked: _containers.RepeatedScalarFieldContainer[str]
    head: str
    comparisons: _containers.RepeatedCompositeFieldContainer[Repair.Comparison]
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, masked: _Optional[_Iterable[str]] = ..., head: _Optional[str] = ..., comparisons: _Optional[_Iterable[_Union[Repair.Comparison, _Mapping]]] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...
