from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import inference_pb2 as _inference_pb2
from corex.v1 import theory_pb2 as _theory_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AssembleRequest(_message.Message):
    __slots__ = ("manifest", "held_out_manifest", "shards")
    MANIFEST_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_MANIFEST_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    manifest: _common_pb2.Artifact
    held_out_manifest: _common_pb2.Artifact
    shards: _containers.RepeatedCompositeFieldContainer[_inference_pb2.DecodeResponse]
    def __init__(self, manifest: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., held_out_manifest: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., shards: _Optional[_Iterable[_Union[_inference_pb2.DecodeResponse, _Mapping]]] = ...) -> None: ...

class AssembleResponse(_message.Message):
    __slots__ = ("dataset", "shards")
    DATASET_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    dataset: _common_pb2.Artifact
    shards: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    def __init__(self, dataset: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., shards: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ...) -> None: ...

class SplitSettings(_message.Message):
    __slots__ = ("holdout", "groups", "seed")
    HOLDOUT_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    holdout: float
    groups: str
    seed: int
    def __init__(self, holdout: _Optional[float] = ..., groups: _Optional[str] = ..., seed: _Optional[int] = ...) -> None: ...

class SplitRequest(_message.Message):
    __slots__ = ("dataset", "margins", "decision", "settings")
    DATASET_FIELD_NUMBER: _ClassVar[int]
    MARGINS_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    dataset: _common_pb2.Artifact
    margins: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    decision: _common_pb2.Decision
    settings: SplitSettings
    def __init__(self, dataset: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., margins: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., settings: _Optional[_Union[SplitSettings, _Mapping]] = ...) -> None: ...

class SplitResponse(_message.Message):
    __slots__ = ("examples",)
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    examples: _common_pb2.Artifact
    def __init__(self, examples: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class LearnerSettings(_message.Message):
    __slots__ = ("learner", "max_literals", "time_limit_seconds", "forbid")
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    MAX_LITERALS_FIELD_NUMBER: _ClassVar[int]
    TIME_LIMIT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    FORBID_FIELD_NUMBER: _ClassVar[int]
    learner: str
    max_literals: int
    time_limit_seconds: float
    forbid: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, learner: _Optional[str] = ..., max_literals: _Optional[int] = ..., time_limit_seconds: _Optional[float] = ..., forbid: _Optional[_Iterable[str]] = ...) -> None: ...

class InduceRequest(_message.Message):
    __slots__ = ("examples", "facts", "settings")
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    examples: _common_pb2.Artifact
    facts: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    settings: LearnerSettings
    def __init__(self, examples: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., facts: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., settings: _Optional[_Union[LearnerSettings, _Mapping]] = ...) -> None: ...

class InduceResponse(_message.Message):
    __slots__ = ("theory",)
    THEORY_FIELD_NUMBER: _ClassVar[int]
    theory: _theory_pb2.Theory
    def __init__(self, theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ...) -> None: ...

class EvaluateRequest(_message.Message):
    __slots__ = ("examples", "facts", "theory")
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    examples: _common_pb2.Artifact
    facts: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    theory: _theory_pb2.Theory
    def __init__(self, examples: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., facts: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ...) -> None: ...

class Fidelity(_message.Message):
    __slots__ = ("held_out", "low", "high", "fit", "majority")
    HELD_OUT_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    FIT_FIELD_NUMBER: _ClassVar[int]
    MAJORITY_FIELD_NUMBER: _ClassVar[int]
    held_out: float
    low: float
    high: float
    fit: float
    majority: float
    def __init__(self, held_out: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., fit: _Optional[float] = ..., majority: _Optional[float] = ...) -> None: ...

class EvaluateResponse(_message.Message):
    __slots__ = ("outcomes", "fidelity")
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    FIDELITY_FIELD_NUMBER: _ClassVar[int]
    outcomes: _common_pb2.Artifact
    fidelity: Fidelity
    def __init__(self, outcomes: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., fidelity: _Optional[_Union[Fidelity, _Mapping]] = ...) -> None: ...
