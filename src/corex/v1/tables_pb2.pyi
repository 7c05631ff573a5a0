from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import theory_pb2 as _theory_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TableOptions(_message.Message):
    __slots__ = ("predictions", "labels", "ignore", "categorical", "decimal", "holdout", "seed")
    PREDICTIONS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FIELD_NUMBER: _ClassVar[int]
    CATEGORICAL_FIELD_NUMBER: _ClassVar[int]
    DECIMAL_FIELD_NUMBER: _ClassVar[int]
    HOLDOUT_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    predictions: str
    labels: str
    ignore: _containers.RepeatedScalarFieldContainer[str]
    categorical: _containers.RepeatedScalarFieldContainer[str]
    decimal: str
    holdout: float
    seed: int
    def __init__(self, predictions: _Optional[str] = ..., labels: _Optional[str] = ..., ignore: _Optional[_Iterable[str]] = ..., categorical: _Optional[_Iterable[str]] = ..., decimal: _Optional[str] = ..., holdout: _Optional[float] = ..., seed: _Optional[int] = ...) -> None: ...

class TableSource(_message.Message):
    __slots__ = ("file", "model", "options")
    FILE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    file: _common_pb2.Artifact
    model: _common_pb2.Artifact
    options: TableOptions
    def __init__(self, file: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., model: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., options: _Optional[_Union[TableOptions, _Mapping]] = ...) -> None: ...

class Documents(_message.Message):
    __slots__ = ("names", "files")
    NAMES_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    files: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    def __init__(self, names: _Optional[_Iterable[str]] = ..., files: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ...) -> None: ...

class ExtractRequest(_message.Message):
    __slots__ = ("source", "method", "max_literals")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    MAX_LITERALS_FIELD_NUMBER: _ClassVar[int]
    source: TableSource
    method: str
    max_literals: int
    def __init__(self, source: _Optional[_Union[TableSource, _Mapping]] = ..., method: _Optional[str] = ..., max_literals: _Optional[int] = ...) -> None: ...

class ExtractResponse(_message.Message):
    __slots__ = ("documents", "metrics")
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    documents: Documents
    metrics: _theory_pb2.Metrics
    def __init__(self, documents: _Optional[_Union[Documents, _Mapping]] = ..., metrics: _Optional[_Union[_theory_pb2.Metrics, _Mapping]] = ...) -> None: ...

class Score(_message.Message):
    __slots__ = ("subject", "method", "metrics", "notes")
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    subject: str
    method: str
    metrics: _theory_pb2.Metrics
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, subject: _Optional[str] = ..., method: _Optional[str] = ..., metrics: _Optional[_Union[_theory_pb2.Metrics, _Mapping]] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...

class RankRequest(_message.Message):
    __slots__ = ("scores",)
    SCORES_FIELD_NUMBER: _ClassVar[int]
    scores: _containers.RepeatedCompositeFieldContainer[Score]
    def __init__(self, scores: _Optional[_Iterable[_Union[Score, _Mapping]]] = ...) -> None: ...

class RankResponse(_message.Message):
    __slots__ = ("documents",)
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    documents: Documents
    def __init__(self, documents: _Optional[_Union[Documents, _Mapping]] = ...) -> None: ...

class PredictRowsRequest(_message.Message):
    __slots__ = ("model", "rows")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    model: _common_pb2.Artifact
    rows: bytes
    def __init__(self, model: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., rows: _Optional[bytes] = ...) -> None: ...

class PredictRowsResponse(_message.Message):
    __slots__ = ("classes",)
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    classes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, classes: _Optional[_Iterable[int]] = ...) -> None: ...
