import datetime

from corex.v1 import batch_pb2 as _batch_pb2
from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import crp_pb2 as _crp_pb2
from corex.v1 import induction_pb2 as _induction_pb2
from corex.v1 import inference_pb2 as _inference_pb2
from corex.v1 import relations_pb2 as _relations_pb2
from corex.v1 import tables_pb2 as _tables_pb2
from corex.v1 import theory_pb2 as _theory_pb2
from corex.v1 import verification_pb2 as _verification_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class JobSettings(_message.Message):
    __slots__ = ("model_name", "network", "preprocessing", "decision", "concepts", "relations", "split", "learner", "layers", "masks", "domain", "language", "names", "verification", "suggestions")
    MODEL_NAME_FIELD_NUMBER: _ClassVar[int]
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    PREPROCESSING_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    RELATIONS_FIELD_NUMBER: _ClassVar[int]
    SPLIT_FIELD_NUMBER: _ClassVar[int]
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    VERIFICATION_FIELD_NUMBER: _ClassVar[int]
    SUGGESTIONS_FIELD_NUMBER: _ClassVar[int]
    model_name: str
    network: _common_pb2.Artifact
    preprocessing: _common_pb2.Preprocessing
    decision: _common_pb2.Decision
    concepts: _crp_pb2.ConceptSettings
    relations: _relations_pb2.RelationSettings
    split: _induction_pb2.SplitSettings
    learner: _induction_pb2.LearnerSettings
    layers: _containers.RepeatedCompositeFieldContainer[_common_pb2.Layer]
    masks: _containers.RepeatedCompositeFieldContainer[_common_pb2.Mask]
    domain: _relations_pb2.Domain
    language: str
    names: _containers.RepeatedCompositeFieldContainer[ChannelName]
    verification: _verification_pb2.VerifySettings
    suggestions: _containers.RepeatedCompositeFieldContainer[_inference_pb2.Suggestion]
    def __init__(self, model_name: _Optional[str] = ..., network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., preprocessing: _Optional[_Union[_common_pb2.Preprocessing, _Mapping]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., concepts: _Optional[_Union[_crp_pb2.ConceptSettings, _Mapping]] = ..., relations: _Optional[_Union[_relations_pb2.RelationSettings, _Mapping]] = ..., split: _Optional[_Union[_induction_pb2.SplitSettings, _Mapping]] = ..., learner: _Optional[_Union[_induction_pb2.LearnerSettings, _Mapping]] = ..., layers: _Optional[_Iterable[_Union[_common_pb2.Layer, _Mapping]]] = ..., masks: _Optional[_Iterable[_Union[_common_pb2.Mask, _Mapping]]] = ..., domain: _Optional[_Union[_relations_pb2.Domain, _Mapping]] = ..., language: _Optional[str] = ..., names: _Optional[_Iterable[_Union[ChannelName, _Mapping]]] = ..., verification: _Optional[_Union[_verification_pb2.VerifySettings, _Mapping]] = ..., suggestions: _Optional[_Iterable[_Union[_inference_pb2.Suggestion, _Mapping]]] = ...) -> None: ...

class ChannelName(_message.Message):
    __slots__ = ("node", "channel", "name", "create_time")
    NODE_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    node: str
    channel: int
    name: str
    create_time: _timestamp_pb2.Timestamp
    def __init__(self, node: _Optional[str] = ..., channel: _Optional[int] = ..., name: _Optional[str] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Naming(_message.Message):
    __slots__ = ("format", "names")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    format: int
    names: _containers.RepeatedCompositeFieldContainer[ChannelName]
    def __init__(self, format: _Optional[int] = ..., names: _Optional[_Iterable[_Union[ChannelName, _Mapping]]] = ...) -> None: ...

class Study(_message.Message):
    __slots__ = ("settings", "evidence", "theory", "evaluation", "verification", "learned", "ablation")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    EVALUATION_FIELD_NUMBER: _ClassVar[int]
    VERIFICATION_FIELD_NUMBER: _ClassVar[int]
    LEARNED_FIELD_NUMBER: _ClassVar[int]
    ABLATION_FIELD_NUMBER: _ClassVar[int]
    settings: JobSettings
    evidence: _common_pb2.Artifact
    theory: _theory_pb2.Theory
    evaluation: _induction_pb2.EvaluateResponse
    verification: _verification_pb2.Verification
    learned: _theory_pb2.Theory
    ablation: _induction_pb2.Ablation
    def __init__(self, settings: _Optional[_Union[JobSettings, _Mapping]] = ..., evidence: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., evaluation: _Optional[_Union[_induction_pb2.EvaluateResponse, _Mapping]] = ..., verification: _Optional[_Union[_verification_pb2.Verification, _Mapping]] = ..., learned: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., ablation: _Optional[_Union[_induction_pb2.Ablation, _Mapping]] = ...) -> None: ...

class AblationOrder(_message.Message):
    __slots__ = ("study", "shards", "controls", "sample")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    study: Study
    shards: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    controls: int
    sample: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, study: _Optional[_Union[Study, _Mapping]] = ..., shards: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., controls: _Optional[int] = ..., sample: _Optional[_Iterable[int]] = ...) -> None: ...

class SuggestionOrder(_message.Message):
    __slots__ = ("study", "request")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    study: Study
    request: _inference_pb2.SuggestNamesRequest
    def __init__(self, study: _Optional[_Union[Study, _Mapping]] = ..., request: _Optional[_Union[_inference_pb2.SuggestNamesRequest, _Mapping]] = ...) -> None: ...

class ComparisonOrder(_message.Message):
    __slots__ = ("subjects", "methods")
    class Subject(_message.Message):
        __slots__ = ("name", "table", "study")
        NAME_FIELD_NUMBER: _ClassVar[int]
        TABLE_FIELD_NUMBER: _ClassVar[int]
        STUDY_FIELD_NUMBER: _ClassVar[int]
        name: str
        table: _tables_pb2.TableSource
        study: Study
        def __init__(self, name: _Optional[str] = ..., table: _Optional[_Union[_tables_pb2.TableSource, _Mapping]] = ..., study: _Optional[_Union[Study, _Mapping]] = ...) -> None: ...
    SUBJECTS_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    subjects: _containers.RepeatedCompositeFieldContainer[ComparisonOrder.Subject]
    methods: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, subjects: _Optional[_Iterable[_Union[ComparisonOrder.Subject, _Mapping]]] = ..., methods: _Optional[_Iterable[str]] = ...) -> None: ...

class Job(_message.Message):
    __slots__ = ("settings", "dataset", "shards")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    settings: JobSettings
    dataset: _common_pb2.Artifact
    shards: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    def __init__(self, settings: _Optional[_Union[JobSettings, _Mapping]] = ..., dataset: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., shards: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ...) -> None: ...

class Order(_message.Message):
    __slots__ = ("settings", "files", "held_out_files", "evidence", "ablation", "repair", "suggestion", "theory", "extraction", "comparison", "batch", "appraise", "version")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_FILES_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    ABLATION_FIELD_NUMBER: _ClassVar[int]
    REPAIR_FIELD_NUMBER: _ClassVar[int]
    SUGGESTION_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    EXTRACTION_FIELD_NUMBER: _ClassVar[int]
    COMPARISON_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    APPRAISE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    settings: JobSettings
    files: _common_pb2.Files
    held_out_files: _common_pb2.Files
    evidence: _induction_pb2.Evidence
    ablation: AblationOrder
    repair: _inference_pb2.RepairModelRequest
    suggestion: SuggestionOrder
    theory: _theory_pb2.Theory
    extraction: _tables_pb2.ExtractRequest
    comparison: ComparisonOrder
    batch: _batch_pb2.BatchOrder
    appraise: bool
    version: str
    def __init__(self, settings: _Optional[_Union[JobSettings, _Mapping]] = ..., files: _Optional[_Union[_common_pb2.Files, _Mapping]] = ..., held_out_files: _Optional[_Union[_common_pb2.Files, _Mapping]] = ..., evidence: _Optional[_Union[_induction_pb2.Evidence, _Mapping]] = ..., ablation: _Optional[_Union[AblationOrder, _Mapping]] = ..., repair: _Optional[_Union[_inference_pb2.RepairModelRequest, _Mapping]] = ..., suggestion: _Optional[_Union[SuggestionOrder, _Mapping]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., extraction: _Optional[_Union[_tables_pb2.ExtractRequest, _Mapping]] = ..., comparison: _Optional[_Union[ComparisonOrder, _Mapping]] = ..., batch: _Optional[_Union[_batch_pb2.BatchOrder, _Mapping]] = ..., appraise: _Optional[bool] = ..., version: _Optional[str] = ...) -> None: ...
