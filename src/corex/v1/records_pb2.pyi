import datetime

from corex.v1 import batch_pb2 as _batch_pb2
from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import gateway_pb2 as _gateway_pb2
from corex.v1 import induction_pb2 as _induction_pb2
from corex.v1 import inference_pb2 as _inference_pb2
from corex.v1 import job_pb2 as _job_pb2
from corex.v1 import tables_pb2 as _tables_pb2
from corex.v1 import theory_pb2 as _theory_pb2
from corex.v1 import verbalization_pb2 as _verbalization_pb2
from google.protobuf import any_pb2 as _any_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ModelRecord(_message.Message):
    __slots__ = ("format", "info", "model")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    INFO_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    format: int
    info: _gateway_pb2.ModelInfo
    model: _inference_pb2.ImportModelResponse
    def __init__(self, format: _Optional[int] = ..., info: _Optional[_Union[_gateway_pb2.ModelInfo, _Mapping]] = ..., model: _Optional[_Union[_inference_pb2.ImportModelResponse, _Mapping]] = ...) -> None: ...

class DatasetRecord(_message.Message):
    __slots__ = ("format", "info", "files")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    INFO_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    format: int
    info: _gateway_pb2.DatasetInfo
    files: _common_pb2.Artifact
    def __init__(self, format: _Optional[int] = ..., info: _Optional[_Union[_gateway_pb2.DatasetInfo, _Mapping]] = ..., files: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class TableRecord(_message.Message):
    __slots__ = ("format", "info", "file")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    INFO_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    format: int
    info: _gateway_pb2.TableInfo
    file: _common_pb2.Artifact
    def __init__(self, format: _Optional[int] = ..., info: _Optional[_Union[_gateway_pb2.TableInfo, _Mapping]] = ..., file: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class JobRecord(_message.Message):
    __slots__ = ("format", "info", "uid", "order", "batch_uid")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    INFO_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    BATCH_UID_FIELD_NUMBER: _ClassVar[int]
    format: int
    info: _gateway_pb2.JobInfo
    uid: str
    order: _common_pb2.Artifact
    batch_uid: str
    def __init__(self, format: _Optional[int] = ..., info: _Optional[_Union[_gateway_pb2.JobInfo, _Mapping]] = ..., uid: _Optional[str] = ..., order: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., batch_uid: _Optional[str] = ...) -> None: ...

class JobOutcome(_message.Message):
    __slots__ = ("format", "state", "end_time", "error", "study", "documents", "seconds", "ablation", "repaired", "files", "metrics", "appraisal", "tally")
    class SecondsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    ABLATION_FIELD_NUMBER: _ClassVar[int]
    REPAIRED_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    APPRAISAL_FIELD_NUMBER: _ClassVar[int]
    TALLY_FIELD_NUMBER: _ClassVar[int]
    format: int
    state: _gateway_pb2.JobState
    end_time: _timestamp_pb2.Timestamp
    error: _gateway_pb2.Failure
    study: _job_pb2.Study
    documents: _verbalization_pb2.VerbalizeResponse
    seconds: _containers.ScalarMap[str, float]
    ablation: _induction_pb2.Ablation
    repaired: _inference_pb2.RepairModelResponse
    files: _tables_pb2.Documents
    metrics: _theory_pb2.Metrics
    appraisal: _batch_pb2.Appraisal
    tally: _batch_pb2.Tally
    def __init__(self, format: _Optional[int] = ..., state: _Optional[_Union[_gateway_pb2.JobState, str]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., error: _Optional[_Union[_gateway_pb2.Failure, _Mapping]] = ..., study: _Optional[_Union[_job_pb2.Study, _Mapping]] = ..., documents: _Optional[_Union[_verbalization_pb2.VerbalizeResponse, _Mapping]] = ..., seconds: _Optional[_Mapping[str, float]] = ..., ablation: _Optional[_Union[_induction_pb2.Ablation, _Mapping]] = ..., repaired: _Optional[_Union[_inference_pb2.RepairModelResponse, _Mapping]] = ..., files: _Optional[_Union[_tables_pb2.Documents, _Mapping]] = ..., metrics: _Optional[_Union[_theory_pb2.Metrics, _Mapping]] = ..., appraisal: _Optional[_Union[_batch_pb2.Appraisal, _Mapping]] = ..., tally: _Optional[_Union[_batch_pb2.Tally, _Mapping]] = ...) -> None: ...

class MissingRuns(_message.Message):
    __slots__ = ("runs", "at_once")
    RUNS_FIELD_NUMBER: _ClassVar[int]
    AT_ONCE_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.RepeatedCompositeFieldContainer[JobRecord]
    at_once: int
    def __init__(self, runs: _Optional[_Iterable[_Union[JobRecord, _Mapping]]] = ..., at_once: _Optional[int] = ...) -> None: ...

class Batch(_message.Message):
    __slots__ = ("messages",)
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    messages: _containers.RepeatedCompositeFieldContainer[_any_pb2.Any]
    def __init__(self, messages: _Optional[_Iterable[_Union[_any_pb2.Any, _Mapping]]] = ...) -> None: ...
