from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import relations_pb2 as _relations_pb2
from corex.v1 import theory_pb2 as _theory_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ConceptSettings(_message.Message):
    __slots__ = ("layer", "count", "quantile", "regions", "engine", "composite")
    LAYER_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    QUANTILE_FIELD_NUMBER: _ClassVar[int]
    REGIONS_FIELD_NUMBER: _ClassVar[int]
    ENGINE_FIELD_NUMBER: _ClassVar[int]
    COMPOSITE_FIELD_NUMBER: _ClassVar[int]
    layer: str
    count: int
    quantile: float
    regions: str
    engine: str
    composite: str
    def __init__(self, layer: _Optional[str] = ..., count: _Optional[int] = ..., quantile: _Optional[float] = ..., regions: _Optional[str] = ..., engine: _Optional[str] = ..., composite: _Optional[str] = ...) -> None: ...

class PrepareRequest(_message.Message):
    __slots__ = ("network", "settings")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    settings: ConceptSettings
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., settings: _Optional[_Union[ConceptSettings, _Mapping]] = ...) -> None: ...

class PrepareResponse(_message.Message):
    __slots__ = ("layer", "preprocessing", "channel_count")
    LAYER_FIELD_NUMBER: _ClassVar[int]
    PREPROCESSING_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_COUNT_FIELD_NUMBER: _ClassVar[int]
    layer: str
    preprocessing: _common_pb2.Preprocessing
    channel_count: int
    def __init__(self, layer: _Optional[str] = ..., preprocessing: _Optional[_Union[_common_pb2.Preprocessing, _Mapping]] = ..., channel_count: _Optional[int] = ...) -> None: ...

class FindConceptsRequest(_message.Message):
    __slots__ = ("network", "frames", "decision", "settings")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    frames: _common_pb2.Artifact
    decision: _common_pb2.Decision
    settings: ConceptSettings
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., frames: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., settings: _Optional[_Union[ConceptSettings, _Mapping]] = ...) -> None: ...

class FindConceptsResponse(_message.Message):
    __slots__ = ("concepts",)
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    concepts: _common_pb2.Artifact
    def __init__(self, concepts: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class ExamineRequest(_message.Message):
    __slots__ = ("network", "decision", "concepts", "relations", "theory", "image")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    RELATIONS_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    decision: _common_pb2.Decision
    concepts: ConceptSettings
    relations: _relations_pb2.RelationSettings
    theory: _theory_pb2.Theory
    image: bytes
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., concepts: _Optional[_Union[ConceptSettings, _Mapping]] = ..., relations: _Optional[_Union[_relations_pb2.RelationSettings, _Mapping]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., image: _Optional[bytes] = ...) -> None: ...

class ConceptRelevance(_message.Message):
    __slots__ = ("name", "relevance")
    NAME_FIELD_NUMBER: _ClassVar[int]
    RELEVANCE_FIELD_NUMBER: _ClassVar[int]
    name: str
    relevance: float
    def __init__(self, name: _Optional[str] = ..., relevance: _Optional[float] = ...) -> None: ...

class ExamineResponse(_message.Message):
    __slots__ = ("margin", "rules", "concepts")
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    margin: float
    rules: _containers.RepeatedScalarFieldContainer[int]
    concepts: _containers.RepeatedCompositeFieldContainer[ConceptRelevance]
    def __init__(self, margin: _Optional[float] = ..., rules: _Optional[_Iterable[int]] = ..., concepts: _Optional[_Iterable[_Union[ConceptRelevance, _Mapping]]] = ...) -> None: ...
