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
    __slots__ = ("concepts", "settings", "domain")
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    concepts: _common_pb2.Artifact
    settings: RelationSettings
    domain: Domain
    def __init__(self, concepts: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., settings: _Optional[_Union[RelationSettings, _Mapping]] = ..., domain: _Optional[_Union[Domain, _Mapping]] = ...) -> None: ...

class RelateResponse(_message.Message):
    __slots__ = ("facts",)
    FACTS_FIELD_NUMBER: _ClassVar[int]
    facts: _common_pb2.Artifact
    def __init__(self, facts: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class Domain(_message.Message):
    __slots__ = ("program", "predicates")
    class Predicate(_message.Message):
        __slots__ = ("name", "concepts")
        NAME_FIELD_NUMBER: _ClassVar[int]
        CONCEPTS_FIELD_NUMBER: _ClassVar[int]
        name: str
        concepts: int
        def __init__(self, name: _Optional[str] = ..., concepts: _Optional[int] = ...) -> None: ...
    PROGRAM_FIELD_NUMBER: _ClassVar[int]
    PREDICATES_FIELD_NUMBER: _ClassVar[int]
    program: str
    predicates: _containers.RepeatedCompositeFieldContainer[Domain.Predicate]
    def __init__(self, program: _Optional[str] = ..., predicates: _Optional[_Iterable[_Union[Domain.Predicate, _Mapping]]] = ...) -> None: ...

class ReadDomainRequest(_message.Message):
    __slots__ = ("program", "settings")
    PROGRAM_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    program: str
    settings: RelationSettings
    def __init__(self, program: _Optional[str] = ..., settings: _Optional[_Union[RelationSettings, _Mapping]] = ...) -> None: ...

class ReadDomainResponse(_message.Message):
    __slots__ = ("domain",)
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    domain: Domain
    def __init__(self, domain: _Optional[_Union[Domain, _Mapping]] = ...) -> None: ...

class FrameFacts(_message.Message):
    __slots__ = ("first", "second", "first_positive", "second_positive", "bits", "relations", "predicates", "layers")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    FIRST_POSITIVE_FIELD_NUMBER: _ClassVar[int]
    SECOND_POSITIVE_FIELD_NUMBER: _ClassVar[int]
    BITS_FIELD_NUMBER: _ClassVar[int]
    RELATIONS_FIELD_NUMBER: _ClassVar[int]
    PREDICATES_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    first: _containers.RepeatedScalarFieldContainer[int]
    second: _containers.RepeatedScalarFieldContainer[int]
    first_positive: _containers.RepeatedScalarFieldContainer[bool]
    second_positive: _containers.RepeatedScalarFieldContainer[bool]
    bits: _containers.RepeatedScalarFieldContainer[int]
    relations: _containers.RepeatedScalarFieldContainer[str]
    predicates: _containers.RepeatedCompositeFieldContainer[Domain.Predicate]
    layers: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, first: _Optional[_Iterable[int]] = ..., second: _Optional[_Iterable[int]] = ..., first_positive: _Optional[_Iterable[bool]] = ..., second_positive: _Optional[_Iterable[bool]] = ..., bits: _Optional[_Iterable[int]] = ..., relations: _Optional[_Iterable[str]] = ..., predicates: _Optional[_Iterable[_Union[Domain.Predicate, _Mapping]]] = ..., layers: _Optional[_Iterable[str]] = ...) -> None: ...
