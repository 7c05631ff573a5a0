from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import tables_pb2 as _tables_pb2
from corex.v1 import verification_pb2 as _verification_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ImportModelRequest(_message.Message):
    __slots__ = ("weights", "spec")
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    weights: _common_pb2.Artifact
    spec: _common_pb2.ModelSpec
    def __init__(self, weights: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., spec: _Optional[_Union[_common_pb2.ModelSpec, _Mapping]] = ...) -> None: ...

class ImportModelResponse(_message.Message):
    __slots__ = ("network", "preprocessing", "logit_count", "labels")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    PREPROCESSING_FIELD_NUMBER: _ClassVar[int]
    LOGIT_COUNT_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    preprocessing: _common_pb2.Preprocessing
    logit_count: int
    labels: _containers.RepeatedCompositeFieldContainer[_common_pb2.ClassNames]
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., preprocessing: _Optional[_Union[_common_pb2.Preprocessing, _Mapping]] = ..., logit_count: _Optional[int] = ..., labels: _Optional[_Iterable[_Union[_common_pb2.ClassNames, _Mapping]]] = ...) -> None: ...

class DecodeRequest(_message.Message):
    __slots__ = ("packs", "preprocessing")
    PACKS_FIELD_NUMBER: _ClassVar[int]
    PREPROCESSING_FIELD_NUMBER: _ClassVar[int]
    packs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    preprocessing: _common_pb2.Preprocessing
    def __init__(self, packs: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., preprocessing: _Optional[_Union[_common_pb2.Preprocessing, _Mapping]] = ...) -> None: ...

class DecodeResponse(_message.Message):
    __slots__ = ("frames", "index")
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    frames: _common_pb2.Artifact
    index: _common_pb2.Artifact
    def __init__(self, frames: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., index: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class PredictRequest(_message.Message):
    __slots__ = ("network", "frames", "decision", "masks")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    frames: _common_pb2.Artifact
    decision: _common_pb2.Decision
    masks: _containers.RepeatedCompositeFieldContainer[_common_pb2.Mask]
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., frames: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., masks: _Optional[_Iterable[_Union[_common_pb2.Mask, _Mapping]]] = ...) -> None: ...

class PredictResponse(_message.Message):
    __slots__ = ("margins",)
    MARGINS_FIELD_NUMBER: _ClassVar[int]
    margins: _common_pb2.Artifact
    def __init__(self, margins: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class MaskingPlan(_message.Message):
    __slots__ = ("format", "variants", "concepts")
    class Variant(_message.Message):
        __slots__ = ("masks",)
        MASKS_FIELD_NUMBER: _ClassVar[int]
        masks: _containers.RepeatedCompositeFieldContainer[_common_pb2.Mask]
        def __init__(self, masks: _Optional[_Iterable[_Union[_common_pb2.Mask, _Mapping]]] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    VARIANTS_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    format: int
    variants: _containers.RepeatedCompositeFieldContainer[MaskingPlan.Variant]
    concepts: ConceptCounts
    def __init__(self, format: _Optional[int] = ..., variants: _Optional[_Iterable[_Union[MaskingPlan.Variant, _Mapping]]] = ..., concepts: _Optional[_Union[ConceptCounts, _Mapping]] = ...) -> None: ...

class ConceptCounts(_message.Message):
    __slots__ = ("rule", "background", "irrelevant")
    RULE_FIELD_NUMBER: _ClassVar[int]
    BACKGROUND_FIELD_NUMBER: _ClassVar[int]
    IRRELEVANT_FIELD_NUMBER: _ClassVar[int]
    rule: int
    background: int
    irrelevant: int
    def __init__(self, rule: _Optional[int] = ..., background: _Optional[int] = ..., irrelevant: _Optional[int] = ...) -> None: ...

class PredictMaskedRequest(_message.Message):
    __slots__ = ("prediction", "plan")
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    prediction: PredictRequest
    plan: _common_pb2.Artifact
    def __init__(self, prediction: _Optional[_Union[PredictRequest, _Mapping]] = ..., plan: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class PredictMaskedResponse(_message.Message):
    __slots__ = ("margins",)
    MARGINS_FIELD_NUMBER: _ClassVar[int]
    margins: _common_pb2.Artifact
    def __init__(self, margins: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class PredictEditedRequest(_message.Message):
    __slots__ = ("network", "probe", "decision", "masks")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    PROBE_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    probe: _common_pb2.Artifact
    decision: _common_pb2.Decision
    masks: _containers.RepeatedCompositeFieldContainer[_common_pb2.Mask]
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., probe: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., masks: _Optional[_Iterable[_Union[_common_pb2.Mask, _Mapping]]] = ...) -> None: ...

class PredictEditedResponse(_message.Message):
    __slots__ = ("margins",)
    MARGINS_FIELD_NUMBER: _ClassVar[int]
    margins: _common_pb2.Artifact
    def __init__(self, margins: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class RepairModelRequest(_message.Message):
    __slots__ = ("network", "evidence", "decision", "layers", "masks", "concepts", "refit", "seed")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    REFIT_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    evidence: _common_pb2.Artifact
    decision: _common_pb2.Decision
    layers: _containers.RepeatedCompositeFieldContainer[_common_pb2.Layer]
    masks: _containers.RepeatedCompositeFieldContainer[_common_pb2.Mask]
    concepts: _containers.RepeatedScalarFieldContainer[str]
    refit: bool
    seed: int
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., evidence: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., layers: _Optional[_Iterable[_Union[_common_pb2.Layer, _Mapping]]] = ..., masks: _Optional[_Iterable[_Union[_common_pb2.Mask, _Mapping]]] = ..., concepts: _Optional[_Iterable[str]] = ..., refit: _Optional[bool] = ..., seed: _Optional[int] = ...) -> None: ...

class RepairModelResponse(_message.Message):
    __slots__ = ("network", "repair")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    REPAIR_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    repair: _verification_pb2.Repair
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., repair: _Optional[_Union[_verification_pb2.Repair, _Mapping]] = ...) -> None: ...

class SuggestNamesRequest(_message.Message):
    __slots__ = ("evidence", "concepts", "words")
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    evidence: _common_pb2.Artifact
    concepts: _containers.RepeatedScalarFieldContainer[str]
    words: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, evidence: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., concepts: _Optional[_Iterable[str]] = ..., words: _Optional[_Iterable[str]] = ...) -> None: ...

class SuggestNamesResponse(_message.Message):
    __slots__ = ("suggestions",)
    SUGGESTIONS_FIELD_NUMBER: _ClassVar[int]
    suggestions: _containers.RepeatedCompositeFieldContainer[Suggestion]
    def __init__(self, suggestions: _Optional[_Iterable[_Union[Suggestion, _Mapping]]] = ...) -> None: ...

class Suggestion(_message.Message):
    __slots__ = ("concept", "name", "score", "model")
    CONCEPT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    concept: str
    name: str
    score: float
    model: str
    def __init__(self, concept: _Optional[str] = ..., name: _Optional[str] = ..., score: _Optional[float] = ..., model: _Optional[str] = ...) -> None: ...

class AddNoiseRequest(_message.Message):
    __slots__ = ("evidence", "preprocessing", "seed")
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    PREPROCESSING_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    evidence: _common_pb2.Artifact
    preprocessing: _common_pb2.Preprocessing
    seed: int
    def __init__(self, evidence: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., preprocessing: _Optional[_Union[_common_pb2.Preprocessing, _Mapping]] = ..., seed: _Optional[int] = ...) -> None: ...

class AddNoiseResponse(_message.Message):
    __slots__ = ("dataset", "shards")
    DATASET_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    dataset: _common_pb2.Artifact
    shards: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    def __init__(self, dataset: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., shards: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ...) -> None: ...
