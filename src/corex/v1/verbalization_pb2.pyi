from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import induction_pb2 as _induction_pb2
from corex.v1 import job_pb2 as _job_pb2
from corex.v1 import theory_pb2 as _theory_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class VerbalizeRequest(_message.Message):
    __slots__ = ("job", "concepts", "theory", "evaluation")
    JOB_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    EVALUATION_FIELD_NUMBER: _ClassVar[int]
    job: _job_pb2.Job
    concepts: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    theory: _theory_pb2.Theory
    evaluation: _induction_pb2.EvaluateResponse
    def __init__(self, job: _Optional[_Union[_job_pb2.Job, _Mapping]] = ..., concepts: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., evaluation: _Optional[_Union[_induction_pb2.EvaluateResponse, _Mapping]] = ...) -> None: ...

class Findings(_message.Message):
    __slots__ = ("rules", "theory", "fidelity", "notes")
    RULES_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    FIDELITY_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    rules: _containers.RepeatedScalarFieldContainer[str]
    theory: _theory_pb2.Theory
    fidelity: _induction_pb2.Fidelity
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, rules: _Optional[_Iterable[str]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., fidelity: _Optional[_Union[_induction_pb2.Fidelity, _Mapping]] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...

class VerbalizeResponse(_message.Message):
    __slots__ = ("result", "prolog", "report", "findings")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    PROLOG_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    result: _common_pb2.Artifact
    prolog: _common_pb2.Artifact
    report: _common_pb2.Artifact
    findings: Findings
    def __init__(self, result: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., prolog: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., report: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., findings: _Optional[_Union[Findings, _Mapping]] = ...) -> None: ...
