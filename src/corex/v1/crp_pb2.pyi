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
    __slots__ = ("layers", "count", "quantile", "regions", "engine", "composite")
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    QUANTILE_FIELD_NUMBER: _ClassVar[int]
    REGIONS_FIELD_NUMBER: _ClassVar[int]
    ENGINE_FIELD_NUMBER: _ClassVar[int]
    COMPOSITE_FIELD_NUMBER: _ClassVar[int]
    layers: _containers.RepeatedScalarFieldContainer[str]
    count: int
    quantile: float
    regions: str
    engine: str
    composite: str
    def __init__(self, layers: _Optional[_Iterable[str]] = ..., count: _Optional[int] = ..., quantile: _Optional[float] = ..., regions: _Optional[str] = ..., engine: _Optional[str] = ..., composite: _Optional[str] = ...) -> None: ...

class PrepareRequest(_message.Message):
    __slots__ = ("network", "settings", "masks")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    settings: ConceptSettings
    masks: _containers.RepeatedCompositeFieldContainer[_common_pb2.Mask]
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., settings: _Optional[_Union[ConceptSettings, _Mapping]] = ..., masks: _Optional[_Iterable[_Union[_common_pb2.Mask, _Mapping]]] = ...) -> None: ...

class PrepareResponse(_message.Message):
    __slots__ = ("layers", "preprocessing", "masks")
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    PREPROCESSING_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    layers: _containers.RepeatedCompositeFieldContainer[_common_pb2.Layer]
    preprocessing: _common_pb2.Preprocessing
    masks: _containers.RepeatedCompositeFieldContainer[_common_pb2.Mask]
    def __init__(self, layers: _Optional[_Iterable[_Union[_common_pb2.Layer, _Mapping]]] = ..., preprocessing: _Optional[_Union[_common_pb2.Preprocessing, _Mapping]] = ..., masks: _Optional[_Iterable[_Union[_common_pb2.Mask, _Mapping]]] = ...) -> None: ...

class FindConceptsRequest(_message.Message):
    __slots__ = ("network", "frames", "decision", "settings", "masks")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    frames: _common_pb2.Artifact
    decision: _common_pb2.Decision
    settings: ConceptSettings
    masks: _containers.RepeatedCompositeFieldContainer[_common_pb2.Mask]
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., frames: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., settings: _Optional[_Union[ConceptSettings, _Mapping]] = ..., masks: _Optional[_Iterable[_Union[_common_pb2.Mask, _Mapping]]] = ...) -> None: ...

class FindConceptsResponse(_message.Message):
    __slots__ = ("concepts",)
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    concepts: _common_pb2.Artifact
    def __init__(self, concepts: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class ExamineRequest(_message.Message):
    __slots__ = ("network", "decision", "concepts", "relations", "theory", "image", "masks", "domain", "depict")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    RELATIONS_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    DEPICT_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    decision: _common_pb2.Decision
    concepts: ConceptSettings
    relations: _relations_pb2.RelationSettings
    theory: _theory_pb2.Theory
    image: bytes
    masks: _containers.RepeatedCompositeFieldContainer[_common_pb2.Mask]
    domain: _relations_pb2.Domain
    depict: bool
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., concepts: _Optional[_Union[ConceptSettings, _Mapping]] = ..., relations: _Optional[_Union[_relations_pb2.RelationSettings, _Mapping]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., image: _Optional[bytes] = ..., masks: _Optional[_Iterable[_Union[_common_pb2.Mask, _Mapping]]] = ..., domain: _Optional[_Union[_relations_pb2.Domain, _Mapping]] = ..., depict: _Optional[bool] = ...) -> None: ...

class ConceptRelevance(_message.Message):
    __slots__ = ("name", "relevance", "without_region")
    NAME_FIELD_NUMBER: _ClassVar[int]
    RELEVANCE_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_REGION_FIELD_NUMBER: _ClassVar[int]
    name: str
    relevance: float
    without_region: bool
    def __init__(self, name: _Optional[str] = ..., relevance: _Optional[float] = ..., without_region: _Optional[bool] = ...) -> None: ...

class ExamineResponse(_message.Message):
    __slots__ = ("margin", "rules", "concepts", "facts", "depiction")
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    DEPICTION_FIELD_NUMBER: _ClassVar[int]
    margin: float
    rules: _containers.RepeatedScalarFieldContainer[int]
    concepts: _containers.RepeatedCompositeFieldContainer[ConceptRelevance]
    facts: _relations_pb2.FrameFacts
    depiction: Depiction
    def __init__(self, margin: _Optional[float] = ..., rules: _Optional[_Iterable[int]] = ..., concepts: _Optional[_Iterable[_Union[ConceptRelevance, _Mapping]]] = ..., facts: _Optional[_Union[_relations_pb2.FrameFacts, _Mapping]] = ..., depiction: _Optional[_Union[Depiction, _Mapping]] = ...) -> None: ...

class Depiction(_message.Message):
    __slots__ = ("frame", "traces")
    class Trace(_message.Message):
        __slots__ = ("concept", "regions", "heat")
        CONCEPT_FIELD_NUMBER: _ClassVar[int]
        REGIONS_FIELD_NUMBER: _ClassVar[int]
        HEAT_FIELD_NUMBER: _ClassVar[int]
        concept: str
        regions: bytes
        heat: bytes
        def __init__(self, concept: _Optional[str] = ..., regions: _Optional[bytes] = ..., heat: _Optional[bytes] = ...) -> None: ...
    FRAME_FIELD_NUMBER: _ClassVar[int]
    TRACES_FIELD_NUMBER: _ClassVar[int]
    frame: bytes
    traces: _containers.RepeatedCompositeFieldContainer[Depiction.Trace]
    def __init__(self, frame: _Optional[bytes] = ..., traces: _Optional[_Iterable[_Union[Depiction.Trace, _Mapping]]] = ...) -> None: ...

class InspectRequest(_message.Message):
    __slots__ = ("network", "composite")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    COMPOSITE_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    composite: str
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., composite: _Optional[str] = ...) -> None: ...

class InspectResponse(_message.Message):
    __slots__ = ("inspection",)
    INSPECTION_FIELD_NUMBER: _ClassVar[int]
    inspection: Inspection
    def __init__(self, inspection: _Optional[_Union[Inspection, _Mapping]] = ...) -> None: ...

class Inspection(_message.Message):
    __slots__ = ("layers", "operations", "gaps")
    class UsableLayer(_message.Message):
        __slots__ = ("name", "channels", "height", "width", "default")
        NAME_FIELD_NUMBER: _ClassVar[int]
        CHANNELS_FIELD_NUMBER: _ClassVar[int]
        HEIGHT_FIELD_NUMBER: _ClassVar[int]
        WIDTH_FIELD_NUMBER: _ClassVar[int]
        DEFAULT_FIELD_NUMBER: _ClassVar[int]
        name: str
        channels: int
        height: int
        width: int
        default: bool
        def __init__(self, name: _Optional[str] = ..., channels: _Optional[int] = ..., height: _Optional[int] = ..., width: _Optional[int] = ..., default: _Optional[bool] = ...) -> None: ...
    class Operation(_message.Message):
        __slots__ = ("operation", "rule", "count")
        OPERATION_FIELD_NUMBER: _ClassVar[int]
        RULE_FIELD_NUMBER: _ClassVar[int]
        COUNT_FIELD_NUMBER: _ClassVar[int]
        operation: str
        rule: str
        count: int
        def __init__(self, operation: _Optional[str] = ..., rule: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...
    class Gap(_message.Message):
        __slots__ = ("operation", "places", "count", "reason")
        OPERATION_FIELD_NUMBER: _ClassVar[int]
        PLACES_FIELD_NUMBER: _ClassVar[int]
        COUNT_FIELD_NUMBER: _ClassVar[int]
        REASON_FIELD_NUMBER: _ClassVar[int]
        operation: str
        places: _containers.RepeatedScalarFieldContainer[str]
        count: int
        reason: str
        def __init__(self, operation: _Optional[str] = ..., places: _Optional[_Iterable[str]] = ..., count: _Optional[int] = ..., reason: _Optional[str] = ...) -> None: ...
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    OPERATIONS_FIELD_NUMBER: _ClassVar[int]
    GAPS_FIELD_NUMBER: _ClassVar[int]
    layers: _containers.RepeatedCompositeFieldContainer[Inspection.UsableLayer]
    operations: _containers.RepeatedCompositeFieldContainer[Inspection.Operation]
    gaps: _containers.RepeatedCompositeFieldContainer[Inspection.Gap]
    def __init__(self, layers: _Optional[_Iterable[_Union[Inspection.UsableLayer, _Mapping]]] = ..., operations: _Optional[_Iterable[_Union[Inspection.Operation, _Mapping]]] = ..., gaps: _Optional[_Iterable[_Union[Inspection.Gap, _Mapping]]] = ...) -> None: ...
