from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Artifact(_message.Message):
    __slots__ = ("digest",)
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    digest: str
    def __init__(self, digest: _Optional[str] = ...) -> None: ...

class ModelClass(_message.Message):
    __slots__ = ("name", "index")
    NAME_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    name: str
    index: int
    def __init__(self, name: _Optional[str] = ..., index: _Optional[int] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ("target", "contrast")
    TARGET_FIELD_NUMBER: _ClassVar[int]
    CONTRAST_FIELD_NUMBER: _ClassVar[int]
    target: ModelClass
    contrast: ModelClass
    def __init__(self, target: _Optional[_Union[ModelClass, _Mapping]] = ..., contrast: _Optional[_Union[ModelClass, _Mapping]] = ...) -> None: ...

class Preprocessing(_message.Message):
    __slots__ = ("height", "width", "crop_fraction", "squash", "interpolation", "mean", "std")
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    CROP_FRACTION_FIELD_NUMBER: _ClassVar[int]
    SQUASH_FIELD_NUMBER: _ClassVar[int]
    INTERPOLATION_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    STD_FIELD_NUMBER: _ClassVar[int]
    height: int
    width: int
    crop_fraction: float
    squash: bool
    interpolation: str
    mean: _containers.RepeatedScalarFieldContainer[float]
    std: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, height: _Optional[int] = ..., width: _Optional[int] = ..., crop_fraction: _Optional[float] = ..., squash: _Optional[bool] = ..., interpolation: _Optional[str] = ..., mean: _Optional[_Iterable[float]] = ..., std: _Optional[_Iterable[float]] = ...) -> None: ...

class Dataset(_message.Message):
    __slots__ = ("format", "images", "skipped", "shards")
    class Image(_message.Message):
        __slots__ = ("path", "shard", "row", "pixel_digest", "held_out")
        PATH_FIELD_NUMBER: _ClassVar[int]
        SHARD_FIELD_NUMBER: _ClassVar[int]
        ROW_FIELD_NUMBER: _ClassVar[int]
        PIXEL_DIGEST_FIELD_NUMBER: _ClassVar[int]
        HELD_OUT_FIELD_NUMBER: _ClassVar[int]
        path: str
        shard: int
        row: int
        pixel_digest: str
        held_out: bool
        def __init__(self, path: _Optional[str] = ..., shard: _Optional[int] = ..., row: _Optional[int] = ..., pixel_digest: _Optional[str] = ..., held_out: _Optional[bool] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    format: int
    images: _containers.RepeatedCompositeFieldContainer[Dataset.Image]
    skipped: _containers.RepeatedCompositeFieldContainer[SkippedImage]
    shards: _containers.RepeatedCompositeFieldContainer[Artifact]
    def __init__(self, format: _Optional[int] = ..., images: _Optional[_Iterable[_Union[Dataset.Image, _Mapping]]] = ..., skipped: _Optional[_Iterable[_Union[SkippedImage, _Mapping]]] = ..., shards: _Optional[_Iterable[_Union[Artifact, _Mapping]]] = ...) -> None: ...

class Files(_message.Message):
    __slots__ = ("manifest", "shards")
    class Shard(_message.Message):
        __slots__ = ("packs",)
        PACKS_FIELD_NUMBER: _ClassVar[int]
        packs: _containers.RepeatedCompositeFieldContainer[Artifact]
        def __init__(self, packs: _Optional[_Iterable[_Union[Artifact, _Mapping]]] = ...) -> None: ...
    MANIFEST_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    manifest: Artifact
    shards: _containers.RepeatedCompositeFieldContainer[Files.Shard]
    def __init__(self, manifest: _Optional[_Union[Artifact, _Mapping]] = ..., shards: _Optional[_Iterable[_Union[Files.Shard, _Mapping]]] = ...) -> None: ...

class Manifest(_message.Message):
    __slots__ = ("format", "files", "skipped")
    class File(_message.Message):
        __slots__ = ("path", "digest")
        PATH_FIELD_NUMBER: _ClassVar[int]
        DIGEST_FIELD_NUMBER: _ClassVar[int]
        path: str
        digest: str
        def __init__(self, path: _Optional[str] = ..., digest: _Optional[str] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    format: int
    files: _containers.RepeatedCompositeFieldContainer[Manifest.File]
    skipped: _containers.RepeatedCompositeFieldContainer[SkippedImage]
    def __init__(self, format: _Optional[int] = ..., files: _Optional[_Iterable[_Union[Manifest.File, _Mapping]]] = ..., skipped: _Optional[_Iterable[_Union[SkippedImage, _Mapping]]] = ...) -> None: ...

class ShardIndex(_message.Message):
    __slots__ = ("format", "entries")
    class Entry(_message.Message):
        __slots__ = ("digest", "row", "pixel_digest", "unreadable")
        DIGEST_FIELD_NUMBER: _ClassVar[int]
        ROW_FIELD_NUMBER: _ClassVar[int]
        PIXEL_DIGEST_FIELD_NUMBER: _ClassVar[int]
        UNREADABLE_FIELD_NUMBER: _ClassVar[int]
        digest: str
        row: int
        pixel_digest: str
        unreadable: str
        def __init__(self, digest: _Optional[str] = ..., row: _Optional[int] = ..., pixel_digest: _Optional[str] = ..., unreadable: _Optional[str] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    format: int
    entries: _containers.RepeatedCompositeFieldContainer[ShardIndex.Entry]
    def __init__(self, format: _Optional[int] = ..., entries: _Optional[_Iterable[_Union[ShardIndex.Entry, _Mapping]]] = ...) -> None: ...

class ModelSpec(_message.Message):
    __slots__ = ("architecture", "size", "resize", "mean", "std")
    ARCHITECTURE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    RESIZE_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    STD_FIELD_NUMBER: _ClassVar[int]
    architecture: str
    size: _containers.RepeatedScalarFieldContainer[int]
    resize: str
    mean: _containers.RepeatedScalarFieldContainer[float]
    std: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, architecture: _Optional[str] = ..., size: _Optional[_Iterable[int]] = ..., resize: _Optional[str] = ..., mean: _Optional[_Iterable[float]] = ..., std: _Optional[_Iterable[float]] = ...) -> None: ...

class ClassNames(_message.Message):
    __slots__ = ("names",)
    NAMES_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, names: _Optional[_Iterable[str]] = ...) -> None: ...

class SkippedImage(_message.Message):
    __slots__ = ("path", "reason")
    PATH_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    path: str
    reason: str
    def __init__(self, path: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class Layer(_message.Message):
    __slots__ = ("name", "node", "channel_count", "blind", "last")
    NAME_FIELD_NUMBER: _ClassVar[int]
    NODE_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_COUNT_FIELD_NUMBER: _ClassVar[int]
    BLIND_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    name: str
    node: str
    channel_count: int
    blind: bool
    last: bool
    def __init__(self, name: _Optional[str] = ..., node: _Optional[str] = ..., channel_count: _Optional[int] = ..., blind: _Optional[bool] = ..., last: _Optional[bool] = ...) -> None: ...

class Mask(_message.Message):
    __slots__ = ("layer", "channels")
    LAYER_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    layer: str
    channels: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, layer: _Optional[str] = ..., channels: _Optional[_Iterable[int]] = ...) -> None: ...
