from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Sign(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SIGN_UNSPECIFIED: _ClassVar[Sign]
    SIGN_POS: _ClassVar[Sign]
    SIGN_NEG: _ClassVar[Sign]
    SIGN_ANY: _ClassVar[Sign]
SIGN_UNSPECIFIED: Sign
SIGN_POS: Sign
SIGN_NEG: Sign
SIGN_ANY: Sign

class Literal(_message.Message):
    __slots__ = ("relation", "concepts", "signs", "negated", "count", "absent", "column", "above", "up_to", "values", "or_missing", "parts")
    RELATION_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    SIGNS_FIELD_NUMBER: _ClassVar[int]
    NEGATED_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    ABSENT_FIELD_NUMBER: _ClassVar[int]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    ABOVE_FIELD_NUMBER: _ClassVar[int]
    UP_TO_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    OR_MISSING_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    relation: str
    concepts: _containers.RepeatedScalarFieldContainer[str]
    signs: _containers.RepeatedScalarFieldContainer[Sign]
    negated: bool
    count: int
    absent: _containers.RepeatedScalarFieldContainer[bool]
    column: str
    above: float
    up_to: float
    values: _containers.RepeatedScalarFieldContainer[str]
    or_missing: bool
    parts: _containers.RepeatedCompositeFieldContainer[Literal]
    def __init__(self, relation: _Optional[str] = ..., concepts: _Optional[_Iterable[str]] = ..., signs: _Optional[_Iterable[_Union[Sign, str]]] = ..., negated: _Optional[bool] = ..., count: _Optional[int] = ..., absent: _Optional[_Iterable[bool]] = ..., column: _Optional[str] = ..., above: _Optional[float] = ..., up_to: _Optional[float] = ..., values: _Optional[_Iterable[str]] = ..., or_missing: _Optional[bool] = ..., parts: _Optional[_Iterable[_Union[Literal, _Mapping]]] = ...) -> None: ...

class Rule(_message.Message):
    __slots__ = ("literals", "weight", "label")
    LITERALS_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    literals: _containers.RepeatedCompositeFieldContainer[Literal]
    weight: float
    label: str
    def __init__(self, literals: _Optional[_Iterable[_Union[Literal, _Mapping]]] = ..., weight: _Optional[float] = ..., label: _Optional[str] = ...) -> None: ...

class Theory(_message.Message):
    __slots__ = ("rules", "partial", "empty_reason", "leak", "dropped_rules", "idle_predicates", "lengths")
    class Length(_message.Message):
        __slots__ = ("literals", "fidelity")
        LITERALS_FIELD_NUMBER: _ClassVar[int]
        FIDELITY_FIELD_NUMBER: _ClassVar[int]
        literals: int
        fidelity: float
        def __init__(self, literals: _Optional[int] = ..., fidelity: _Optional[float] = ...) -> None: ...
    RULES_FIELD_NUMBER: _ClassVar[int]
    PARTIAL_FIELD_NUMBER: _ClassVar[int]
    EMPTY_REASON_FIELD_NUMBER: _ClassVar[int]
    LEAK_FIELD_NUMBER: _ClassVar[int]
    DROPPED_RULES_FIELD_NUMBER: _ClassVar[int]
    IDLE_PREDICATES_FIELD_NUMBER: _ClassVar[int]
    LENGTHS_FIELD_NUMBER: _ClassVar[int]
    rules: _containers.RepeatedCompositeFieldContainer[Rule]
    partial: bool
    empty_reason: str
    leak: float
    dropped_rules: int
    idle_predicates: _containers.RepeatedScalarFieldContainer[str]
    lengths: _containers.RepeatedCompositeFieldContainer[Theory.Length]
    def __init__(self, rules: _Optional[_Iterable[_Union[Rule, _Mapping]]] = ..., partial: _Optional[bool] = ..., empty_reason: _Optional[str] = ..., leak: _Optional[float] = ..., dropped_rules: _Optional[int] = ..., idle_predicates: _Optional[_Iterable[str]] = ..., lengths: _Optional[_Iterable[_Union[Theory.Length, _Mapping]]] = ...) -> None: ...

class Metrics(_message.Message):
    __slots__ = ("completeness", "correctness", "fidelity", "robustness", "rules", "rule_length", "class_fraction", "overlap")
    COMPLETENESS_FIELD_NUMBER: _ClassVar[int]
    CORRECTNESS_FIELD_NUMBER: _ClassVar[int]
    FIDELITY_FIELD_NUMBER: _ClassVar[int]
    ROBUSTNESS_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    RULE_LENGTH_FIELD_NUMBER: _ClassVar[int]
    CLASS_FRACTION_FIELD_NUMBER: _ClassVar[int]
    OVERLAP_FIELD_NUMBER: _ClassVar[int]
    completeness: float
    correctness: float
    fidelity: float
    robustness: float
    rules: int
    rule_length: float
    class_fraction: float
    overlap: float
    def __init__(self, completeness: _Optional[float] = ..., correctness: _Optional[float] = ..., fidelity: _Optional[float] = ..., robustness: _Optional[float] = ..., rules: _Optional[int] = ..., rule_length: _Optional[float] = ..., class_fraction: _Optional[float] = ..., overlap: _Optional[float] = ...) -> None: ...
