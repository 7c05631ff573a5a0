from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import crp_pb2 as _crp_pb2
from corex.v1 import induction_pb2 as _induction_pb2
from corex.v1 import relations_pb2 as _relations_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class JobSettings(_message.Message):
    __slots__ = ("model_name", "network", "preprocessing", "decision", "concepts", "relations", "split", "learner")
    MODEL_NAME_FIELD_NUMBER: _ClassVar[int]
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    PREPROCESSING_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    RELATIONS_FIELD_NUMBER: _ClassVar[int]
    SPLIT_FIELD_NUMBER: _ClassVar[int]
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    model_name: str
    network: _common_pb2.Artifact
    preprocessing: _common_pb2.Preprocessing
    decision: _common_pb2.Decision
    concepts: _crp_pb2.ConceptSettings
    relations: _relations_pb2.RelationSettings
    split: _induction_pb2.SplitSettings
    learner: _induction_pb2.LearnerSettings
    def __init__(self, model_name: _Optional[str] = ..., network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., preprocessing: _Optional[_Union[_common_pb2.Preprocessing, _Mapping]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., concepts: _Optional[_Union[_crp_pb2.ConceptSettings, _Mapping]] = ..., relations: _Optional[_Union[_relations_pb2.RelationSettings, _Mapping]] = ..., split: _Optional[_Union[_induction_pb2.SplitSettings, _Mapping]] = ..., learner: _Optional[_Union[_induction_pb2.LearnerSettings, _Mapping]] = ...) -> None: ...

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
    __slots__ = ("settings", "files", "held_out_files")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_FILES_FIELD_NUMBER: _ClassVar[int]
    settings: JobSettings
    files: _common_pb2.Files
    held_out_files: _common_pb2.Files
    def __init__(self, settings: _Optional[_Union[JobSettings, _Mapping]] = ..., files: _Optional[_Union[_common_pb2.Files, _Mapping]] = ..., held_out_files: _Optional[_Union[_common_pb2.Files, _Mapping]] = ...) -> None: ...
