import datetime

from corex.v1 import batch_pb2 as _batch_pb2
from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import crp_pb2 as _crp_pb2
from corex.v1 import induction_pb2 as _induction_pb2
from corex.v1 import tables_pb2 as _tables_pb2
from corex.v1 import theory_pb2 as _theory_pb2
from corex.v1 import verbalization_pb2 as _verbalization_pb2
from corex.v1 import verification_pb2 as _verification_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class JobState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    JOB_STATE_UNSPECIFIED: _ClassVar[JobState]
    JOB_STATE_QUEUED: _ClassVar[JobState]
    JOB_STATE_RUNNING: _ClassVar[JobState]
    JOB_STATE_SUCCEEDED: _ClassVar[JobState]
    JOB_STATE_FAILED: _ClassVar[JobState]
    JOB_STATE_CANCELLED: _ClassVar[JobState]
JOB_STATE_UNSPECIFIED: JobState
JOB_STATE_QUEUED: JobState
JOB_STATE_RUNNING: JobState
JOB_STATE_SUCCEEDED: JobState
JOB_STATE_FAILED: JobState
JOB_STATE_CANCELLED: JobState

class Limits(_message.Message):
    __slots__ = ("upload_bytes", "unpacked_bytes", "files", "file_bytes", "image_bytes", "pixels", "concepts")
    UPLOAD_BYTES_FIELD_NUMBER: _ClassVar[int]
    UNPACKED_BYTES_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    FILE_BYTES_FIELD_NUMBER: _ClassVar[int]
    IMAGE_BYTES_FIELD_NUMBER: _ClassVar[int]
    PIXELS_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    upload_bytes: int
    unpacked_bytes: int
    files: int
    file_bytes: int
    image_bytes: int
    pixels: int
    concepts: int
    def __init__(self, upload_bytes: _Optional[int] = ..., unpacked_bytes: _Optional[int] = ..., files: _Optional[int] = ..., file_bytes: _Optional[int] = ..., image_bytes: _Optional[int] = ..., pixels: _Optional[int] = ..., concepts: _Optional[int] = ...) -> None: ...

class ModelInfo(_message.Message):
    __slots__ = ("id", "name", "creator", "create_time", "preprocessing", "logit_count", "classes", "columns")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CREATOR_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    PREPROCESSING_FIELD_NUMBER: _ClassVar[int]
    LOGIT_COUNT_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    creator: str
    create_time: _timestamp_pb2.Timestamp
    preprocessing: _common_pb2.Preprocessing
    logit_count: int
    classes: _containers.RepeatedScalarFieldContainer[str]
    columns: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., creator: _Optional[str] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., preprocessing: _Optional[_Union[_common_pb2.Preprocessing, _Mapping]] = ..., logit_count: _Optional[int] = ..., classes: _Optional[_Iterable[str]] = ..., columns: _Optional[_Iterable[str]] = ...) -> None: ...

class DatasetInfo(_message.Message):
    __slots__ = ("id", "name", "creator", "create_time", "image_count", "skipped_count", "skipped")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CREATOR_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    IMAGE_COUNT_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_COUNT_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    creator: str
    create_time: _timestamp_pb2.Timestamp
    image_count: int
    skipped_count: int
    skipped: _containers.RepeatedCompositeFieldContainer[_common_pb2.SkippedImage]
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., creator: _Optional[str] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., image_count: _Optional[int] = ..., skipped_count: _Optional[int] = ..., skipped: _Optional[_Iterable[_Union[_common_pb2.SkippedImage, _Mapping]]] = ...) -> None: ...

class TableInfo(_message.Message):
    __slots__ = ("id", "name", "creator", "create_time", "bytes")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CREATOR_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    BYTES_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    creator: str
    create_time: _timestamp_pb2.Timestamp
    bytes: int
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., creator: _Optional[str] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., bytes: _Optional[int] = ...) -> None: ...

class TableChoice(_message.Message):
    __slots__ = ("table", "model", "options")
    TABLE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    table: str
    model: str
    options: _tables_pb2.TableOptions
    def __init__(self, table: _Optional[str] = ..., model: _Optional[str] = ..., options: _Optional[_Union[_tables_pb2.TableOptions, _Mapping]] = ...) -> None: ...

class Extracting(_message.Message):
    __slots__ = ("source", "method", "max_literals")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    MAX_LITERALS_FIELD_NUMBER: _ClassVar[int]
    source: TableChoice
    method: str
    max_literals: int
    def __init__(self, source: _Optional[_Union[TableChoice, _Mapping]] = ..., method: _Optional[str] = ..., max_literals: _Optional[int] = ...) -> None: ...

class Comparing(_message.Message):
    __slots__ = ("tables", "jobs", "methods")
    TABLES_FIELD_NUMBER: _ClassVar[int]
    JOBS_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    tables: _containers.RepeatedCompositeFieldContainer[TableChoice]
    jobs: _containers.RepeatedScalarFieldContainer[str]
    methods: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, tables: _Optional[_Iterable[_Union[TableChoice, _Mapping]]] = ..., jobs: _Optional[_Iterable[str]] = ..., methods: _Optional[_Iterable[str]] = ...) -> None: ...

class ExplainOptions(_message.Message):
    __slots__ = ("layer", "concepts", "quantile", "regions", "engine", "composite", "relations", "close_range", "center_radius", "learner", "max_literals", "time_limit", "forbid", "holdout", "groups", "seed", "require", "mask", "domain", "language", "tolerance", "verify", "sample")
    LAYER_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    QUANTILE_FIELD_NUMBER: _ClassVar[int]
    REGIONS_FIELD_NUMBER: _ClassVar[int]
    ENGINE_FIELD_NUMBER: _ClassVar[int]
    COMPOSITE_FIELD_NUMBER: _ClassVar[int]
    RELATIONS_FIELD_NUMBER: _ClassVar[int]
    CLOSE_RANGE_FIELD_NUMBER: _ClassVar[int]
    CENTER_RADIUS_FIELD_NUMBER: _ClassVar[int]
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    MAX_LITERALS_FIELD_NUMBER: _ClassVar[int]
    TIME_LIMIT_FIELD_NUMBER: _ClassVar[int]
    FORBID_FIELD_NUMBER: _ClassVar[int]
    HOLDOUT_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    VERIFY_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    layer: _containers.RepeatedScalarFieldContainer[str]
    concepts: int
    quantile: float
    regions: str
    engine: str
    composite: str
    relations: _containers.RepeatedScalarFieldContainer[str]
    close_range: float
    center_radius: float
    learner: str
    max_literals: int
    time_limit: float
    forbid: _containers.RepeatedScalarFieldContainer[str]
    holdout: float
    groups: str
    seed: int
    require: _containers.RepeatedScalarFieldContainer[str]
    mask: _containers.RepeatedScalarFieldContainer[str]
    domain: str
    language: str
    tolerance: float
    verify: str
    sample: int
    def __init__(self, layer: _Optional[_Iterable[str]] = ..., concepts: _Optional[int] = ..., quantile: _Optional[float] = ..., regions: _Optional[str] = ..., engine: _Optional[str] = ..., composite: _Optional[str] = ..., relations: _Optional[_Iterable[str]] = ..., close_range: _Optional[float] = ..., center_radius: _Optional[float] = ..., learner: _Optional[str] = ..., max_literals: _Optional[int] = ..., time_limit: _Optional[float] = ..., forbid: _Optional[_Iterable[str]] = ..., holdout: _Optional[float] = ..., groups: _Optional[str] = ..., seed: _Optional[int] = ..., require: _Optional[_Iterable[str]] = ..., mask: _Optional[_Iterable[str]] = ..., domain: _Optional[str] = ..., language: _Optional[str] = ..., tolerance: _Optional[float] = ..., verify: _Optional[str] = ..., sample: _Optional[int] = ...) -> None: ...

class Relearning(_message.Message):
    __slots__ = ("job", "forbid", "require", "allow", "learner", "max_literals", "time_limit", "domain", "tolerance", "verify", "mask")
    JOB_FIELD_NUMBER: _ClassVar[int]
    FORBID_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_FIELD_NUMBER: _ClassVar[int]
    ALLOW_FIELD_NUMBER: _ClassVar[int]
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    MAX_LITERALS_FIELD_NUMBER: _ClassVar[int]
    TIME_LIMIT_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    VERIFY_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    job: str
    forbid: _containers.RepeatedScalarFieldContainer[str]
    require: _containers.RepeatedScalarFieldContainer[str]
    allow: _containers.RepeatedScalarFieldContainer[str]
    learner: str
    max_literals: int
    time_limit: float
    domain: str
    tolerance: float
    verify: str
    mask: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, job: _Optional[str] = ..., forbid: _Optional[_Iterable[str]] = ..., require: _Optional[_Iterable[str]] = ..., allow: _Optional[_Iterable[str]] = ..., learner: _Optional[str] = ..., max_literals: _Optional[int] = ..., time_limit: _Optional[float] = ..., domain: _Optional[str] = ..., tolerance: _Optional[float] = ..., verify: _Optional[str] = ..., mask: _Optional[_Iterable[str]] = ...) -> None: ...

class Ablating(_message.Message):
    __slots__ = ("job", "controls")
    JOB_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    job: str
    controls: int
    def __init__(self, job: _Optional[str] = ..., controls: _Optional[int] = ...) -> None: ...

class Verifying(_message.Message):
    __slots__ = ("job", "sample")
    JOB_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    job: str
    sample: int
    def __init__(self, job: _Optional[str] = ..., sample: _Optional[int] = ...) -> None: ...

class Repairing(_message.Message):
    __slots__ = ("job", "mask", "refit")
    JOB_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    REFIT_FIELD_NUMBER: _ClassVar[int]
    job: str
    mask: _containers.RepeatedScalarFieldContainer[str]
    refit: bool
    def __init__(self, job: _Optional[str] = ..., mask: _Optional[_Iterable[str]] = ..., refit: _Optional[bool] = ...) -> None: ...

class Suggesting(_message.Message):
    __slots__ = ("job", "concepts", "words")
    JOB_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    job: str
    concepts: _containers.RepeatedScalarFieldContainer[str]
    words: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, job: _Optional[str] = ..., concepts: _Optional[_Iterable[str]] = ..., words: _Optional[_Iterable[str]] = ...) -> None: ...

class Batching(_message.Message):
    __slots__ = ("models", "datasets", "pairs", "settings", "common", "exclude", "thresholds", "at_once", "earlier")
    class Model(_message.Message):
        __slots__ = ("name", "id", "options", "error")
        NAME_FIELD_NUMBER: _ClassVar[int]
        ID_FIELD_NUMBER: _ClassVar[int]
        OPTIONS_FIELD_NUMBER: _ClassVar[int]
        ERROR_FIELD_NUMBER: _ClassVar[int]
        name: str
        id: str
        options: ExplainOptions
        error: str
        def __init__(self, name: _Optional[str] = ..., id: _Optional[str] = ..., options: _Optional[_Union[ExplainOptions, _Mapping]] = ..., error: _Optional[str] = ...) -> None: ...
    class Images(_message.Message):
        __slots__ = ("name", "id", "holdout_dataset", "pairs", "options", "error")
        NAME_FIELD_NUMBER: _ClassVar[int]
        ID_FIELD_NUMBER: _ClassVar[int]
        HOLDOUT_DATASET_FIELD_NUMBER: _ClassVar[int]
        PAIRS_FIELD_NUMBER: _ClassVar[int]
        OPTIONS_FIELD_NUMBER: _ClassVar[int]
        ERROR_FIELD_NUMBER: _ClassVar[int]
        name: str
        id: str
        holdout_dataset: str
        pairs: _containers.RepeatedCompositeFieldContainer[Batching.Pair]
        options: ExplainOptions
        error: str
        def __init__(self, name: _Optional[str] = ..., id: _Optional[str] = ..., holdout_dataset: _Optional[str] = ..., pairs: _Optional[_Iterable[_Union[Batching.Pair, _Mapping]]] = ..., options: _Optional[_Union[ExplainOptions, _Mapping]] = ..., error: _Optional[str] = ...) -> None: ...
    class Pair(_message.Message):
        __slots__ = ("target", "contrast")
        TARGET_FIELD_NUMBER: _ClassVar[int]
        CONTRAST_FIELD_NUMBER: _ClassVar[int]
        target: str
        contrast: str
        def __init__(self, target: _Optional[str] = ..., contrast: _Optional[str] = ...) -> None: ...
    class Variant(_message.Message):
        __slots__ = ("name", "options")
        NAME_FIELD_NUMBER: _ClassVar[int]
        OPTIONS_FIELD_NUMBER: _ClassVar[int]
        name: str
        options: ExplainOptions
        def __init__(self, name: _Optional[str] = ..., options: _Optional[_Union[ExplainOptions, _Mapping]] = ...) -> None: ...
    MODELS_FIELD_NUMBER: _ClassVar[int]
    DATASETS_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    COMMON_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_FIELD_NUMBER: _ClassVar[int]
    THRESHOLDS_FIELD_NUMBER: _ClassVar[int]
    AT_ONCE_FIELD_NUMBER: _ClassVar[int]
    EARLIER_FIELD_NUMBER: _ClassVar[int]
    models: _containers.RepeatedCompositeFieldContainer[Batching.Model]
    datasets: _containers.RepeatedCompositeFieldContainer[Batching.Images]
    pairs: _containers.RepeatedCompositeFieldContainer[Batching.Pair]
    settings: _containers.RepeatedCompositeFieldContainer[Batching.Variant]
    common: ExplainOptions
    exclude: _containers.RepeatedCompositeFieldContainer[_batch_pb2.RunLabel]
    thresholds: _containers.RepeatedCompositeFieldContainer[_batch_pb2.Threshold]
    at_once: int
    earlier: str
    def __init__(self, models: _Optional[_Iterable[_Union[Batching.Model, _Mapping]]] = ..., datasets: _Optional[_Iterable[_Union[Batching.Images, _Mapping]]] = ..., pairs: _Optional[_Iterable[_Union[Batching.Pair, _Mapping]]] = ..., settings: _Optional[_Iterable[_Union[Batching.Variant, _Mapping]]] = ..., common: _Optional[_Union[ExplainOptions, _Mapping]] = ..., exclude: _Optional[_Iterable[_Union[_batch_pb2.RunLabel, _Mapping]]] = ..., thresholds: _Optional[_Iterable[_Union[_batch_pb2.Threshold, _Mapping]]] = ..., at_once: _Optional[int] = ..., earlier: _Optional[str] = ...) -> None: ...

class JobProgress(_message.Message):
    __slots__ = ("stage", "done", "total", "problem")
    STAGE_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    stage: str
    done: int
    total: int
    problem: str
    def __init__(self, stage: _Optional[str] = ..., done: _Optional[int] = ..., total: _Optional[int] = ..., problem: _Optional[str] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("reason", "message")
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    reason: str
    message: str
    def __init__(self, reason: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class JobInfo(_message.Message):
    __slots__ = ("id", "request", "creator", "create_time", "end_time", "state", "progress", "error", "findings", "artifacts", "ablation", "repair", "model_name", "decision", "metrics", "batch", "run_count", "tally")
    ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    CREATOR_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    ARTIFACTS_FIELD_NUMBER: _ClassVar[int]
    ABLATION_FIELD_NUMBER: _ClassVar[int]
    REPAIR_FIELD_NUMBER: _ClassVar[int]
    MODEL_NAME_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    RUN_COUNT_FIELD_NUMBER: _ClassVar[int]
    TALLY_FIELD_NUMBER: _ClassVar[int]
    id: str
    request: CreateJobRequest
    creator: str
    create_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    state: JobState
    progress: JobProgress
    error: Failure
    findings: _verbalization_pb2.Findings
    artifacts: _containers.RepeatedScalarFieldContainer[str]
    ablation: _induction_pb2.Ablation
    repair: _verification_pb2.Repair
    model_name: str
    decision: _common_pb2.Decision
    metrics: _theory_pb2.Metrics
    batch: str
    run_count: int
    tally: _batch_pb2.Tally
    def __init__(self, id: _Optional[str] = ..., request: _Optional[_Union[CreateJobRequest, _Mapping]] = ..., creator: _Optional[str] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., state: _Optional[_Union[JobState, str]] = ..., progress: _Optional[_Union[JobProgress, _Mapping]] = ..., error: _Optional[_Union[Failure, _Mapping]] = ..., findings: _Optional[_Union[_verbalization_pb2.Findings, _Mapping]] = ..., artifacts: _Optional[_Iterable[str]] = ..., ablation: _Optional[_Union[_induction_pb2.Ablation, _Mapping]] = ..., repair: _Optional[_Union[_verification_pb2.Repair, _Mapping]] = ..., model_name: _Optional[str] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., metrics: _Optional[_Union[_theory_pb2.Metrics, _Mapping]] = ..., batch: _Optional[str] = ..., run_count: _Optional[int] = ..., tally: _Optional[_Union[_batch_pb2.Tally, _Mapping]] = ...) -> None: ...

class GetLimitsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetLimitsResponse(_message.Message):
    __slots__ = ("limits",)
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    limits: Limits
    def __init__(self, limits: _Optional[_Union[Limits, _Mapping]] = ...) -> None: ...

class UploadModelRequest(_message.Message):
    __slots__ = ("name", "spec", "chunk")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    name: str
    spec: _common_pb2.ModelSpec
    chunk: bytes
    def __init__(self, name: _Optional[str] = ..., spec: _Optional[_Union[_common_pb2.ModelSpec, _Mapping]] = ..., chunk: _Optional[bytes] = ...) -> None: ...

class UploadModelResponse(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: ModelInfo
    def __init__(self, model: _Optional[_Union[ModelInfo, _Mapping]] = ...) -> None: ...

class GetModelRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetModelResponse(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: ModelInfo
    def __init__(self, model: _Optional[_Union[ModelInfo, _Mapping]] = ...) -> None: ...

class InspectModelRequest(_message.Message):
    __slots__ = ("id", "composite")
    ID_FIELD_NUMBER: _ClassVar[int]
    COMPOSITE_FIELD_NUMBER: _ClassVar[int]
    id: str
    composite: str
    def __init__(self, id: _Optional[str] = ..., composite: _Optional[str] = ...) -> None: ...

class InspectModelResponse(_message.Message):
    __slots__ = ("inspection",)
    INSPECTION_FIELD_NUMBER: _ClassVar[int]
    inspection: _crp_pb2.Inspection
    def __init__(self, inspection: _Optional[_Union[_crp_pb2.Inspection, _Mapping]] = ...) -> None: ...

class ListModelsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListModelsResponse(_message.Message):
    __slots__ = ("models", "next_page_token")
    MODELS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    models: _containers.RepeatedCompositeFieldContainer[ModelInfo]
    next_page_token: str
    def __init__(self, models: _Optional[_Iterable[_Union[ModelInfo, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeleteModelRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class DeleteModelResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class UploadDatasetRequest(_message.Message):
    __slots__ = ("name", "file", "zip", "prefix", "skipped")
    class FileChunk(_message.Message):
        __slots__ = ("path", "chunk")
        PATH_FIELD_NUMBER: _ClassVar[int]
        CHUNK_FIELD_NUMBER: _ClassVar[int]
        path: str
        chunk: bytes
        def __init__(self, path: _Optional[str] = ..., chunk: _Optional[bytes] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    ZIP_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    name: str
    file: UploadDatasetRequest.FileChunk
    zip: bytes
    prefix: str
    skipped: _common_pb2.SkippedImage
    def __init__(self, name: _Optional[str] = ..., file: _Optional[_Union[UploadDatasetRequest.FileChunk, _Mapping]] = ..., zip: _Optional[bytes] = ..., prefix: _Optional[str] = ..., skipped: _Optional[_Union[_common_pb2.SkippedImage, _Mapping]] = ...) -> None: ...

class UploadDatasetResponse(_message.Message):
    __slots__ = ("dataset",)
    DATASET_FIELD_NUMBER: _ClassVar[int]
    dataset: DatasetInfo
    def __init__(self, dataset: _Optional[_Union[DatasetInfo, _Mapping]] = ...) -> None: ...

class GetDatasetRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetDatasetResponse(_message.Message):
    __slots__ = ("dataset",)
    DATASET_FIELD_NUMBER: _ClassVar[int]
    dataset: DatasetInfo
    def __init__(self, dataset: _Optional[_Union[DatasetInfo, _Mapping]] = ...) -> None: ...

class ListDatasetsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListDatasetsResponse(_message.Message):
    __slots__ = ("datasets", "next_page_token")
    DATASETS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    datasets: _containers.RepeatedCompositeFieldContainer[DatasetInfo]
    next_page_token: str
    def __init__(self, datasets: _Optional[_Iterable[_Union[DatasetInfo, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeleteDatasetRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class DeleteDatasetResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class UploadTableRequest(_message.Message):
    __slots__ = ("name", "chunk")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    name: str
    chunk: bytes
    def __init__(self, name: _Optional[str] = ..., chunk: _Optional[bytes] = ...) -> None: ...

class UploadTableResponse(_message.Message):
    __slots__ = ("table",)
    TABLE_FIELD_NUMBER: _ClassVar[int]
    table: TableInfo
    def __init__(self, table: _Optional[_Union[TableInfo, _Mapping]] = ...) -> None: ...

class GetTableRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetTableResponse(_message.Message):
    __slots__ = ("table",)
    TABLE_FIELD_NUMBER: _ClassVar[int]
    table: TableInfo
    def __init__(self, table: _Optional[_Union[TableInfo, _Mapping]] = ...) -> None: ...

class ListTablesRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListTablesResponse(_message.Message):
    __slots__ = ("tables", "next_page_token")
    TABLES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    tables: _containers.RepeatedCompositeFieldContainer[TableInfo]
    next_page_token: str
    def __init__(self, tables: _Optional[_Iterable[_Union[TableInfo, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeleteTableRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class DeleteTableResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class CreateJobRequest(_message.Message):
    __slots__ = ("request_id", "model", "dataset", "target", "contrast", "holdout_dataset", "options", "relearn", "ablate", "verify", "repair", "suggest", "rules", "compare", "batch")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    CONTRAST_FIELD_NUMBER: _ClassVar[int]
    HOLDOUT_DATASET_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    RELEARN_FIELD_NUMBER: _ClassVar[int]
    ABLATE_FIELD_NUMBER: _ClassVar[int]
    VERIFY_FIELD_NUMBER: _ClassVar[int]
    REPAIR_FIELD_NUMBER: _ClassVar[int]
    SUGGEST_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    COMPARE_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    model: str
    dataset: str
    target: str
    contrast: str
    holdout_dataset: str
    options: ExplainOptions
    relearn: Relearning
    ablate: Ablating
    verify: Verifying
    repair: Repairing
    suggest: Suggesting
    rules: Extracting
    compare: Comparing
    batch: Batching
    def __init__(self, request_id: _Optional[str] = ..., model: _Optional[str] = ..., dataset: _Optional[str] = ..., target: _Optional[str] = ..., contrast: _Optional[str] = ..., holdout_dataset: _Optional[str] = ..., options: _Optional[_Union[ExplainOptions, _Mapping]] = ..., relearn: _Optional[_Union[Relearning, _Mapping]] = ..., ablate: _Optional[_Union[Ablating, _Mapping]] = ..., verify: _Optional[_Union[Verifying, _Mapping]] = ..., repair: _Optional[_Union[Repairing, _Mapping]] = ..., suggest: _Optional[_Union[Suggesting, _Mapping]] = ..., rules: _Optional[_Union[Extracting, _Mapping]] = ..., compare: _Optional[_Union[Comparing, _Mapping]] = ..., batch: _Optional[_Union[Batching, _Mapping]] = ...) -> None: ...

class CreateClassJobsRequest(_message.Message):
    __slots__ = ("job", "targets")
    JOB_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    job: CreateJobRequest
    targets: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, job: _Optional[_Union[CreateJobRequest, _Mapping]] = ..., targets: _Optional[_Iterable[str]] = ...) -> None: ...

class CreateClassJobsResponse(_message.Message):
    __slots__ = ("jobs",)
    JOBS_FIELD_NUMBER: _ClassVar[int]
    jobs: _containers.RepeatedCompositeFieldContainer[JobInfo]
    def __init__(self, jobs: _Optional[_Iterable[_Union[JobInfo, _Mapping]]] = ...) -> None: ...

class CreateJobResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: JobInfo
    def __init__(self, job: _Optional[_Union[JobInfo, _Mapping]] = ...) -> None: ...

class GetJobRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetJobResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: JobInfo
    def __init__(self, job: _Optional[_Union[JobInfo, _Mapping]] = ...) -> None: ...

class ListJobsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListJobsResponse(_message.Message):
    __slots__ = ("jobs", "next_page_token")
    JOBS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    jobs: _containers.RepeatedCompositeFieldContainer[JobInfo]
    next_page_token: str
    def __init__(self, jobs: _Optional[_Iterable[_Union[JobInfo, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class WatchJobRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class WatchJobResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: JobInfo
    def __init__(self, job: _Optional[_Union[JobInfo, _Mapping]] = ...) -> None: ...

class CancelJobRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class CancelJobResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: JobInfo
    def __init__(self, job: _Optional[_Union[JobInfo, _Mapping]] = ...) -> None: ...

class DeleteJobRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class DeleteJobResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReadArtifactRequest(_message.Message):
    __slots__ = ("id", "name")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class ReadArtifactResponse(_message.Message):
    __slots__ = ("chunk",)
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    chunk: bytes
    def __init__(self, chunk: _Optional[bytes] = ...) -> None: ...

class ExplainImageRequest(_message.Message):
    __slots__ = ("id", "image")
    ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    id: str
    image: bytes
    def __init__(self, id: _Optional[str] = ..., image: _Optional[bytes] = ...) -> None: ...

class ExplainImageResponse(_message.Message):
    __slots__ = ("model", "explainer", "margin", "rules", "sentences", "concepts", "probability")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    EXPLAINER_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    SENTENCES_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    model: bool
    explainer: bool
    margin: float
    rules: _containers.RepeatedScalarFieldContainer[int]
    sentences: _containers.RepeatedScalarFieldContainer[str]
    concepts: _containers.RepeatedCompositeFieldContainer[_crp_pb2.ConceptRelevance]
    probability: float
    def __init__(self, model: _Optional[bool] = ..., explainer: _Optional[bool] = ..., margin: _Optional[float] = ..., rules: _Optional[_Iterable[int]] = ..., sentences: _Optional[_Iterable[str]] = ..., concepts: _Optional[_Iterable[_Union[_crp_pb2.ConceptRelevance, _Mapping]]] = ..., probability: _Optional[float] = ...) -> None: ...

class ContrastImageRequest(_message.Message):
    __slots__ = ("id", "image", "path", "prove")
    ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    PROVE_FIELD_NUMBER: _ClassVar[int]
    id: str
    image: bytes
    path: str
    prove: bool
    def __init__(self, id: _Optional[str] = ..., image: _Optional[bytes] = ..., path: _Optional[str] = ..., prove: _Optional[bool] = ...) -> None: ...

class ContrastImageResponse(_message.Message):
    __slots__ = ("explanation",)
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    explanation: _verbalization_pb2.Explanation
    def __init__(self, explanation: _Optional[_Union[_verbalization_pb2.Explanation, _Mapping]] = ...) -> None: ...

class GetClustersRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetClustersResponse(_message.Message):
    __slots__ = ("clusters", "uncovered")
    CLUSTERS_FIELD_NUMBER: _ClassVar[int]
    UNCOVERED_FIELD_NUMBER: _ClassVar[int]
    clusters: _containers.RepeatedCompositeFieldContainer[_verbalization_pb2.Cluster]
    uncovered: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, clusters: _Optional[_Iterable[_Union[_verbalization_pb2.Cluster, _Mapping]]] = ..., uncovered: _Optional[_Iterable[str]] = ...) -> None: ...

class GetConceptsRequest(_message.Message):
    __slots__ = ("id", "concepts", "references")
    ID_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    REFERENCES_FIELD_NUMBER: _ClassVar[int]
    id: str
    concepts: _containers.RepeatedScalarFieldContainer[str]
    references: int
    def __init__(self, id: _Optional[str] = ..., concepts: _Optional[_Iterable[str]] = ..., references: _Optional[int] = ...) -> None: ...

class GetConceptsResponse(_message.Message):
    __slots__ = ("concepts",)
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    concepts: _containers.RepeatedCompositeFieldContainer[_verbalization_pb2.Portrait]
    def __init__(self, concepts: _Optional[_Iterable[_Union[_verbalization_pb2.Portrait, _Mapping]]] = ...) -> None: ...

class GetViewRequest(_message.Message):
    __slots__ = ("id", "view")
    ID_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    id: str
    view: _verbalization_pb2.View
    def __init__(self, id: _Optional[str] = ..., view: _Optional[_Union[_verbalization_pb2.View, _Mapping]] = ...) -> None: ...

class GetViewResponse(_message.Message):
    __slots__ = ("html",)
    HTML_FIELD_NUMBER: _ClassVar[int]
    html: str
    def __init__(self, html: _Optional[str] = ...) -> None: ...

class ViewImageRequest(_message.Message):
    __slots__ = ("id", "image", "caption", "controls")
    ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    CAPTION_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    id: str
    image: bytes
    caption: str
    controls: bool
    def __init__(self, id: _Optional[str] = ..., image: _Optional[bytes] = ..., caption: _Optional[str] = ..., controls: _Optional[bool] = ...) -> None: ...

class ViewImageResponse(_message.Message):
    __slots__ = ("html",)
    HTML_FIELD_NUMBER: _ClassVar[int]
    html: str
    def __init__(self, html: _Optional[str] = ...) -> None: ...

class NameConceptsRequest(_message.Message):
    __slots__ = ("id", "names", "language")
    class Name(_message.Message):
        __slots__ = ("concept", "name")
        CONCEPT_FIELD_NUMBER: _ClassVar[int]
        NAME_FIELD_NUMBER: _ClassVar[int]
        concept: str
        name: str
        def __init__(self, concept: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    id: str
    names: _containers.RepeatedCompositeFieldContainer[NameConceptsRequest.Name]
    language: str
    def __init__(self, id: _Optional[str] = ..., names: _Optional[_Iterable[_Union[NameConceptsRequest.Name, _Mapping]]] = ..., language: _Optional[str] = ...) -> None: ...

class NameConceptsResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: JobInfo
    def __init__(self, job: _Optional[_Union[JobInfo, _Mapping]] = ...) -> None: ...

class CreateSheetRequest(_message.Message):
    __slots__ = ("id", "options")
    ID_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    id: str
    options: _verbalization_pb2.SheetOptions
    def __init__(self, id: _Optional[str] = ..., options: _Optional[_Union[_verbalization_pb2.SheetOptions, _Mapping]] = ...) -> None: ...

class CreateSheetResponse(_message.Message):
    __slots__ = ("sheet",)
    SHEET_FIELD_NUMBER: _ClassVar[int]
    sheet: _verbalization_pb2.Sheet
    def __init__(self, sheet: _Optional[_Union[_verbalization_pb2.Sheet, _Mapping]] = ...) -> None: ...

class ScoreRatingsRequest(_message.Message):
    __slots__ = ("key", "files")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    key: _verbalization_pb2.SheetKey
    files: _containers.RepeatedCompositeFieldContainer[_verbalization_pb2.RatingsFile]
    def __init__(self, key: _Optional[_Union[_verbalization_pb2.SheetKey, _Mapping]] = ..., files: _Optional[_Iterable[_Union[_verbalization_pb2.RatingsFile, _Mapping]]] = ...) -> None: ...

class ScoreRatingsResponse(_message.Message):
    __slots__ = ("ratings",)
    RATINGS_FIELD_NUMBER: _ClassVar[int]
    ratings: _verbalization_pb2.Ratings
    def __init__(self, ratings: _Optional[_Union[_verbalization_pb2.Ratings, _Mapping]] = ...) -> None: ...
