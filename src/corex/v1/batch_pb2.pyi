from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import induction_pb2 as _induction_pb2
from corex.v1 import theory_pb2 as _theory_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunLabel(_message.Message):
    __slots__ = ("model", "dataset", "target", "contrast", "settings")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    CONTRAST_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    model: str
    dataset: str
    target: str
    contrast: str
    settings: str
    def __init__(self, model: _Optional[str] = ..., dataset: _Optional[str] = ..., target: _Optional[str] = ..., contrast: _Optional[str] = ..., settings: _Optional[str] = ...) -> None: ...

class Threshold(_message.Message):
    __slots__ = ("column", "min", "max")
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    column: str
    min: float
    max: float
    def __init__(self, column: _Optional[str] = ..., min: _Optional[float] = ..., max: _Optional[float] = ...) -> None: ...

class BatchOrder(_message.Message):
    __slots__ = ("runs", "thresholds", "at_once")
    class Run(_message.Message):
        __slots__ = ("label", "order", "error")
        LABEL_FIELD_NUMBER: _ClassVar[int]
        ORDER_FIELD_NUMBER: _ClassVar[int]
        ERROR_FIELD_NUMBER: _ClassVar[int]
        label: RunLabel
        order: _common_pb2.Artifact
        error: str
        def __init__(self, label: _Optional[_Union[RunLabel, _Mapping]] = ..., order: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., error: _Optional[str] = ...) -> None: ...
    RUNS_FIELD_NUMBER: _ClassVar[int]
    THRESHOLDS_FIELD_NUMBER: _ClassVar[int]
    AT_ONCE_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.RepeatedCompositeFieldContainer[BatchOrder.Run]
    thresholds: _containers.RepeatedCompositeFieldContainer[Threshold]
    at_once: int
    def __init__(self, runs: _Optional[_Iterable[_Union[BatchOrder.Run, _Mapping]]] = ..., thresholds: _Optional[_Iterable[_Union[Threshold, _Mapping]]] = ..., at_once: _Optional[int] = ...) -> None: ...

class Appraisal(_message.Message):
    __slots__ = ("images", "held_out_images", "model_accuracy", "fidelity", "metrics", "f1", "shortcuts", "unconfirmed", "rule_sentences", "shortcut_sentences", "skipped")
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_IMAGES_FIELD_NUMBER: _ClassVar[int]
    MODEL_ACCURACY_FIELD_NUMBER: _ClassVar[int]
    FIDELITY_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    F1_FIELD_NUMBER: _ClassVar[int]
    SHORTCUTS_FIELD_NUMBER: _ClassVar[int]
    UNCONFIRMED_FIELD_NUMBER: _ClassVar[int]
    RULE_SENTENCES_FIELD_NUMBER: _ClassVar[int]
    SHORTCUT_SENTENCES_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    images: int
    held_out_images: int
    model_accuracy: float
    fidelity: _induction_pb2.Fidelity
    metrics: _theory_pb2.Metrics
    f1: _induction_pb2.Ablation.Scores
    shortcuts: int
    unconfirmed: int
    rule_sentences: _containers.RepeatedScalarFieldContainer[str]
    shortcut_sentences: _containers.RepeatedScalarFieldContainer[str]
    skipped: int
    def __init__(self, images: _Optional[int] = ..., held_out_images: _Optional[int] = ..., model_accuracy: _Optional[float] = ..., fidelity: _Optional[_Union[_induction_pb2.Fidelity, _Mapping]] = ..., metrics: _Optional[_Union[_theory_pb2.Metrics, _Mapping]] = ..., f1: _Optional[_Union[_induction_pb2.Ablation.Scores, _Mapping]] = ..., shortcuts: _Optional[int] = ..., unconfirmed: _Optional[int] = ..., rule_sentences: _Optional[_Iterable[str]] = ..., shortcut_sentences: _Optional[_Iterable[str]] = ..., skipped: _Optional[int] = ...) -> None: ...

class Ledger(_message.Message):
    __slots__ = ("format", "entries", "thresholds")
    class Entry(_message.Message):
        __slots__ = ("label", "job", "appraisal", "error")
        LABEL_FIELD_NUMBER: _ClassVar[int]
        JOB_FIELD_NUMBER: _ClassVar[int]
        APPRAISAL_FIELD_NUMBER: _ClassVar[int]
        ERROR_FIELD_NUMBER: _ClassVar[int]
        label: RunLabel
        job: str
        appraisal: Appraisal
        error: str
        def __init__(self, label: _Optional[_Union[RunLabel, _Mapping]] = ..., job: _Optional[str] = ..., appraisal: _Optional[_Union[Appraisal, _Mapping]] = ..., error: _Optional[str] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    THRESHOLDS_FIELD_NUMBER: _ClassVar[int]
    format: int
    entries: _containers.RepeatedCompositeFieldContainer[Ledger.Entry]
    thresholds: _containers.RepeatedCompositeFieldContainer[Threshold]
    def __init__(self, format: _Optional[int] = ..., entries: _Optional[_Iterable[_Union[Ledger.Entry, _Mapping]]] = ..., thresholds: _Optional[_Iterable[_Union[Threshold, _Mapping]]] = ...) -> None: ...

class Tally(_message.Message):
    __slots__ = ("passed", "missed", "failed")
    PASSED_FIELD_NUMBER: _ClassVar[int]
    MISSED_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    passed: int
    missed: int
    failed: int
    def __init__(self, passed: _Optional[int] = ..., missed: _Optional[int] = ..., failed: _Optional[int] = ...) -> None: ...
