from corex.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RelationSettings(_message.Message):
    __slots__ = ("sets", "close_range", "center_radius")
    SETS_FIELD_NUMBER: _ClassVar[int]
    CLOSE_RANGE_FIELD_NUMBER: _ClassVar[int]
    CENTER_RADIUS_FIELD_NUMBER: _ClassVar[int]
    sets: _containers.RepeatedScalarFieldContainer[str]
    close_range: float
    center_radius: float
    def __init__(self, sets: _Optional[_Iterable[str]] = ..., close_range: _Optional[float] = ..., center_radius: _Optional[float] = ...) -> None: ...

class RelateRequest(_message.Message):
    __slots__ = ("concepts", "settings")
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    concepts: _common_pb2.Artifact
    settings: RelationSettings
    def __init__(self, concepts: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., settings: _Optional[_Union[RelationSettings, _Mapping]] = ...) -> None: ...

class RelateResponse(_message.Message):
    __slots__ = ("facts",)
    FACTS_FIELD_NUMBER: _ClassVar[int]
    facts: _common_pb2.Artifact
    def __init__(self, facts: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...
