from corex.v1 import common_pb2 as _common_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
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
