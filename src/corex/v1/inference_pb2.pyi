from corex.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ImportModelRequest(_message.Message):
    __slots__ = ("weights", "spec")
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    weights: _common_pb2.Artifact
    spec: _common_pb2.ModelSpec
    def __init__(self, weights: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., spec: _Optional[_Union[_common_pb2.ModelSpec, _Mapping]] = ...) -> None: ...

class ImportModelResponse(_message.Message):
    __slots__ = ("network", "preprocessing", "logit_count", "labels")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    PREPROCESSING_FIELD_NUMBER: _ClassVar[int]
    LOGIT_COUNT_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    preprocessing: _common_pb2.Preprocessing
    logit_count: int
    labels: _containers.RepeatedCompositeFieldContainer[_common_pb2.ClassNames]
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., preprocessing: _Optional[_Union[_common_pb2.Preprocessing, _Mapping]] = ..., logit_count: _Optional[int] = ..., labels: _Optional[_Iterable[_Union[_common_pb2.ClassNames, _Mapping]]] = ...) -> None: ...

class DecodeRequest(_message.Message):
    __slots__ = ("packs", "preprocessing")
    PACKS_FIELD_NUMBER: _ClassVar[int]
    PREPROCESSING_FIELD_NUMBER: _ClassVar[int]
    packs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    preprocessing: _common_pb2.Preprocessing
    def __init__(self, packs: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., preprocessing: _Optional[_Union[_common_pb2.Preprocessing, _Mapping]] = ...) -> None: ...

class DecodeResponse(_message.Message):
    __slots__ = ("frames", "index")
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    frames: _common_pb2.Artifact
    index: _common_pb2.Artifact
    def __init__(self, frames: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., index: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class Mask(_message.Message):
    __slots__ = ("layer", "channels")
    LAYER_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    layer: str
    channels: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, layer: _Optional[str] = ..., channels: _Optional[_Iterable[int]] = ...) -> None: ...

class PredictRequest(_message.Message):
    __slots__ = ("network", "frames", "decision", "masks")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    network: _common_pb2.Artifact
    frames: _common_pb2.Artifact
    decision: _common_pb2.Decision
    masks: _containers.RepeatedCompositeFieldContainer[Mask]
    def __init__(self, network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., frames: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., masks: _Optional[_Iterable[_Union[Mask, _Mapping]]] = ...) -> None: ...

class PredictResponse(_message.Message):
    __slots__ = ("margins",)
    MARGINS_FIELD_NUMBER: _ClassVar[int]
    margins: _common_pb2.Artifact
    def __init__(self, margins: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...
