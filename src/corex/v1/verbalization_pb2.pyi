from corex.v1 import batch_pb2 as _batch_pb2
from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import crp_pb2 as _crp_pb2
from corex.v1 import induction_pb2 as _induction_pb2
from corex.v1 import inference_pb2 as _inference_pb2
from corex.v1 import job_pb2 as _job_pb2
from corex.v1 import tables_pb2 as _tables_pb2
from corex.v1 import theory_pb2 as _theory_pb2
from corex.v1 import verification_pb2 as _verification_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AppraiseRequest(_message.Message):
    __slots__ = ("study", "noisy_evaluation")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    NOISY_EVALUATION_FIELD_NUMBER: _ClassVar[int]
    study: _job_pb2.Study
    noisy_evaluation: _induction_pb2.EvaluateResponse
    def __init__(self, study: _Optional[_Union[_job_pb2.Study, _Mapping]] = ..., noisy_evaluation: _Optional[_Union[_induction_pb2.EvaluateResponse, _Mapping]] = ...) -> None: ...

class AppraiseResponse(_message.Message):
    __slots__ = ("appraisal",)
    APPRAISAL_FIELD_NUMBER: _ClassVar[int]
    appraisal: _batch_pb2.Appraisal
    def __init__(self, appraisal: _Optional[_Union[_batch_pb2.Appraisal, _Mapping]] = ...) -> None: ...

class TabulateRequest(_message.Message):
    __slots__ = ("ledger",)
    LEDGER_FIELD_NUMBER: _ClassVar[int]
    ledger: _common_pb2.Artifact
    def __init__(self, ledger: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class TabulateResponse(_message.Message):
    __slots__ = ("documents", "tally")
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    TALLY_FIELD_NUMBER: _ClassVar[int]
    documents: _tables_pb2.Documents
    tally: _batch_pb2.Tally
    def __init__(self, documents: _Optional[_Union[_tables_pb2.Documents, _Mapping]] = ..., tally: _Optional[_Union[_batch_pb2.Tally, _Mapping]] = ...) -> None: ...

class VerbalizeRequest(_message.Message):
    __slots__ = ("study",)
    STUDY_FIELD_NUMBER: _ClassVar[int]
    study: _job_pb2.Study
    def __init__(self, study: _Optional[_Union[_job_pb2.Study, _Mapping]] = ...) -> None: ...

class Findings(_message.Message):
    __slots__ = ("rules", "theory", "fidelity", "notes", "tries", "changes", "verification", "suggestions")
    RULES_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    FIDELITY_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    TRIES_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    VERIFICATION_FIELD_NUMBER: _ClassVar[int]
    SUGGESTIONS_FIELD_NUMBER: _ClassVar[int]
    rules: _containers.RepeatedScalarFieldContainer[str]
    theory: _theory_pb2.Theory
    fidelity: _induction_pb2.Fidelity
    notes: _containers.RepeatedScalarFieldContainer[str]
    tries: int
    changes: Changes
    verification: _verification_pb2.Verification
    suggestions: _containers.RepeatedCompositeFieldContainer[_inference_pb2.Suggestion]
    def __init__(self, rules: _Optional[_Iterable[str]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., fidelity: _Optional[_Union[_induction_pb2.Fidelity, _Mapping]] = ..., notes: _Optional[_Iterable[str]] = ..., tries: _Optional[int] = ..., changes: _Optional[_Union[Changes, _Mapping]] = ..., verification: _Optional[_Union[_verification_pb2.Verification, _Mapping]] = ..., suggestions: _Optional[_Iterable[_Union[_inference_pb2.Suggestion, _Mapping]]] = ...) -> None: ...

class Changes(_message.Message):
    __slots__ = ("added", "removed", "kept", "before", "after", "gained", "lost", "flipped")
    class Figures(_message.Message):
        __slots__ = ("held_out", "fit", "covered")
        HELD_OUT_FIELD_NUMBER: _ClassVar[int]
        FIT_FIELD_NUMBER: _ClassVar[int]
        COVERED_FIELD_NUMBER: _ClassVar[int]
        held_out: float
        fit: float
        covered: int
        def __init__(self, held_out: _Optional[float] = ..., fit: _Optional[float] = ..., covered: _Optional[int] = ...) -> None: ...
    ADDED_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    GAINED_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    FLIPPED_FIELD_NUMBER: _ClassVar[int]
    added: _containers.RepeatedScalarFieldContainer[str]
    removed: _containers.RepeatedScalarFieldContainer[str]
    kept: int
    before: Changes.Figures
    after: Changes.Figures
    gained: _containers.RepeatedScalarFieldContainer[str]
    lost: _containers.RepeatedScalarFieldContainer[str]
    flipped: int
    def __init__(self, added: _Optional[_Iterable[str]] = ..., removed: _Optional[_Iterable[str]] = ..., kept: _Optional[int] = ..., before: _Optional[_Union[Changes.Figures, _Mapping]] = ..., after: _Optional[_Union[Changes.Figures, _Mapping]] = ..., gained: _Optional[_Iterable[str]] = ..., lost: _Optional[_Iterable[str]] = ..., flipped: _Optional[int] = ...) -> None: ...

class Cluster(_message.Message):
    __slots__ = ("rules", "size", "targets", "rare", "prototypes", "outliers")
    RULES_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    RARE_FIELD_NUMBER: _ClassVar[int]
    PROTOTYPES_FIELD_NUMBER: _ClassVar[int]
    OUTLIERS_FIELD_NUMBER: _ClassVar[int]
    rules: _containers.RepeatedScalarFieldContainer[int]
    size: int
    targets: int
    rare: bool
    prototypes: _containers.RepeatedScalarFieldContainer[str]
    outliers: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, rules: _Optional[_Iterable[int]] = ..., size: _Optional[int] = ..., targets: _Optional[int] = ..., rare: _Optional[bool] = ..., prototypes: _Optional[_Iterable[str]] = ..., outliers: _Optional[_Iterable[str]] = ...) -> None: ...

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

class ContrastRequest(_message.Message):
    __slots__ = ("study", "path", "examined", "prove")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    EXAMINED_FIELD_NUMBER: _ClassVar[int]
    PROVE_FIELD_NUMBER: _ClassVar[int]
    study: _job_pb2.Study
    path: str
    examined: _crp_pb2.ExamineResponse
    prove: bool
    def __init__(self, study: _Optional[_Union[_job_pb2.Study, _Mapping]] = ..., path: _Optional[str] = ..., examined: _Optional[_Union[_crp_pb2.ExamineResponse, _Mapping]] = ..., prove: _Optional[bool] = ...) -> None: ...

class ContrastResponse(_message.Message):
    __slots__ = ("explanation",)
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    explanation: Explanation
    def __init__(self, explanation: _Optional[_Union[Explanation, _Mapping]] = ...) -> None: ...

class Explanation(_message.Message):
    __slots__ = ("model", "explainer", "margin", "probability", "fired", "nearest", "neighbour", "text", "proof")
    class Condition(_message.Message):
        __slots__ = ("literal", "holds", "absent", "reasons")
        LITERAL_FIELD_NUMBER: _ClassVar[int]
        HOLDS_FIELD_NUMBER: _ClassVar[int]
        ABSENT_FIELD_NUMBER: _ClassVar[int]
        REASONS_FIELD_NUMBER: _ClassVar[int]
        literal: _theory_pb2.Literal
        holds: bool
        absent: _containers.RepeatedScalarFieldContainer[str]
        reasons: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, literal: _Optional[_Union[_theory_pb2.Literal, _Mapping]] = ..., holds: _Optional[bool] = ..., absent: _Optional[_Iterable[str]] = ..., reasons: _Optional[_Iterable[str]] = ...) -> None: ...
    class RuleCheck(_message.Message):
        __slots__ = ("rule", "text", "conditions")
        RULE_FIELD_NUMBER: _ClassVar[int]
        TEXT_FIELD_NUMBER: _ClassVar[int]
        CONDITIONS_FIELD_NUMBER: _ClassVar[int]
        rule: int
        text: str
        conditions: _containers.RepeatedCompositeFieldContainer[Explanation.Condition]
        def __init__(self, rule: _Optional[int] = ..., text: _Optional[str] = ..., conditions: _Optional[_Iterable[_Union[Explanation.Condition, _Mapping]]] = ...) -> None: ...
    class Neighbour(_message.Message):
        __slots__ = ("path", "similarity", "model", "rules", "number")
        PATH_FIELD_NUMBER: _ClassVar[int]
        SIMILARITY_FIELD_NUMBER: _ClassVar[int]
        MODEL_FIELD_NUMBER: _ClassVar[int]
        RULES_FIELD_NUMBER: _ClassVar[int]
        NUMBER_FIELD_NUMBER: _ClassVar[int]
        path: str
        similarity: float
        model: bool
        rules: _containers.RepeatedScalarFieldContainer[int]
        number: int
        def __init__(self, path: _Optional[str] = ..., similarity: _Optional[float] = ..., model: _Optional[bool] = ..., rules: _Optional[_Iterable[int]] = ..., number: _Optional[int] = ...) -> None: ...
    MODEL_FIELD_NUMBER: _ClassVar[int]
    EXPLAINER_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    FIRED_FIELD_NUMBER: _ClassVar[int]
    NEAREST_FIELD_NUMBER: _ClassVar[int]
    NEIGHBOUR_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    PROOF_FIELD_NUMBER: _ClassVar[int]
    model: bool
    explainer: bool
    margin: float
    probability: float
    fired: _containers.RepeatedCompositeFieldContainer[Explanation.RuleCheck]
    nearest: Explanation.RuleCheck
    neighbour: Explanation.Neighbour
    text: _containers.RepeatedScalarFieldContainer[str]
    proof: Proof
    def __init__(self, model: _Optional[bool] = ..., explainer: _Optional[bool] = ..., margin: _Optional[float] = ..., probability: _Optional[float] = ..., fired: _Optional[_Iterable[_Union[Explanation.RuleCheck, _Mapping]]] = ..., nearest: _Optional[_Union[Explanation.RuleCheck, _Mapping]] = ..., neighbour: _Optional[_Union[Explanation.Neighbour, _Mapping]] = ..., text: _Optional[_Iterable[str]] = ..., proof: _Optional[_Union[Proof, _Mapping]] = ...) -> None: ...

class Proof(_message.Message):
    __slots__ = ("proved", "steps")
    class Step(_message.Message):
        __slots__ = ("depth", "goal", "holds")
        DEPTH_FIELD_NUMBER: _ClassVar[int]
        GOAL_FIELD_NUMBER: _ClassVar[int]
        HOLDS_FIELD_NUMBER: _ClassVar[int]
        depth: int
        goal: str
        holds: bool
        def __init__(self, depth: _Optional[int] = ..., goal: _Optional[str] = ..., holds: _Optional[bool] = ...) -> None: ...
    PROVED_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    proved: bool
    steps: _containers.RepeatedCompositeFieldContainer[Proof.Step]
    def __init__(self, proved: _Optional[bool] = ..., steps: _Optional[_Iterable[_Union[Proof.Step, _Mapping]]] = ...) -> None: ...

class PortrayRequest(_message.Message):
    __slots__ = ("study", "concepts", "references")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    REFERENCES_FIELD_NUMBER: _ClassVar[int]
    study: _job_pb2.Study
    concepts: _containers.RepeatedScalarFieldContainer[str]
    references: int
    def __init__(self, study: _Optional[_Union[_job_pb2.Study, _Mapping]] = ..., concepts: _Optional[_Iterable[str]] = ..., references: _Optional[int] = ...) -> None: ...

class PortrayResponse(_message.Message):
    __slots__ = ("concepts",)
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    concepts: _containers.RepeatedCompositeFieldContainer[Portrait]
    def __init__(self, concepts: _Optional[_Iterable[_Union[Portrait, _Mapping]]] = ...) -> None: ...

class Portrait(_message.Message):
    __slots__ = ("concept", "name", "positive", "negative", "ranks", "references", "suggestion")
    class Reference(_message.Message):
        __slots__ = ("path", "relevance", "jpeg")
        PATH_FIELD_NUMBER: _ClassVar[int]
        RELEVANCE_FIELD_NUMBER: _ClassVar[int]
        JPEG_FIELD_NUMBER: _ClassVar[int]
        path: str
        relevance: float
        jpeg: bytes
        def __init__(self, path: _Optional[str] = ..., relevance: _Optional[float] = ..., jpeg: _Optional[bytes] = ...) -> None: ...
    CONCEPT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    POSITIVE_FIELD_NUMBER: _ClassVar[int]
    NEGATIVE_FIELD_NUMBER: _ClassVar[int]
    RANKS_FIELD_NUMBER: _ClassVar[int]
    REFERENCES_FIELD_NUMBER: _ClassVar[int]
    SUGGESTION_FIELD_NUMBER: _ClassVar[int]
    concept: str
    name: str
    positive: int
    negative: int
    ranks: _containers.RepeatedScalarFieldContainer[int]
    references: _containers.RepeatedCompositeFieldContainer[Portrait.Reference]
    suggestion: _inference_pb2.Suggestion
    def __init__(self, concept: _Optional[str] = ..., name: _Optional[str] = ..., positive: _Optional[int] = ..., negative: _Optional[int] = ..., ranks: _Optional[_Iterable[int]] = ..., references: _Optional[_Iterable[_Union[Portrait.Reference, _Mapping]]] = ..., suggestion: _Optional[_Union[_inference_pb2.Suggestion, _Mapping]] = ...) -> None: ...

class View(_message.Message):
    __slots__ = ("name", "concept", "only", "search", "page", "path", "number", "controls")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CONCEPT_FIELD_NUMBER: _ClassVar[int]
    ONLY_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    name: str
    concept: str
    only: str
    search: str
    page: int
    path: str
    number: int
    controls: bool
    def __init__(self, name: _Optional[str] = ..., concept: _Optional[str] = ..., only: _Optional[str] = ..., search: _Optional[str] = ..., page: _Optional[int] = ..., path: _Optional[str] = ..., number: _Optional[int] = ..., controls: _Optional[bool] = ...) -> None: ...

class RenderRequest(_message.Message):
    __slots__ = ("study", "view", "examined")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    EXAMINED_FIELD_NUMBER: _ClassVar[int]
    study: _job_pb2.Study
    view: View
    examined: _crp_pb2.ExamineResponse
    def __init__(self, study: _Optional[_Union[_job_pb2.Study, _Mapping]] = ..., view: _Optional[_Union[View, _Mapping]] = ..., examined: _Optional[_Union[_crp_pb2.ExamineResponse, _Mapping]] = ...) -> None: ...

class RenderResponse(_message.Message):
    __slots__ = ("html",)
    HTML_FIELD_NUMBER: _ClassVar[int]
    html: str
    def __init__(self, html: _Optional[str] = ...) -> None: ...

class SheetOptions(_message.Message):
    __slots__ = ("items", "descriptions", "seed")
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    items: int
    descriptions: _containers.RepeatedScalarFieldContainer[str]
    seed: int
    def __init__(self, items: _Optional[int] = ..., descriptions: _Optional[_Iterable[str]] = ..., seed: _Optional[int] = ...) -> None: ...

class WriteSheetRequest(_message.Message):
    __slots__ = ("study", "options")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    study: _job_pb2.Study
    options: SheetOptions
    def __init__(self, study: _Optional[_Union[_job_pb2.Study, _Mapping]] = ..., options: _Optional[_Union[SheetOptions, _Mapping]] = ...) -> None: ...

class WriteSheetResponse(_message.Message):
    __slots__ = ("sheet",)
    SHEET_FIELD_NUMBER: _ClassVar[int]
    sheet: Sheet
    def __init__(self, sheet: _Optional[_Union[Sheet, _Mapping]] = ...) -> None: ...

class Sheet(_message.Message):
    __slots__ = ("page", "form", "key")
    PAGE_FIELD_NUMBER: _ClassVar[int]
    FORM_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    page: str
    form: str
    key: SheetKey
    def __init__(self, page: _Optional[str] = ..., form: _Optional[str] = ..., key: _Optional[_Union[SheetKey, _Mapping]] = ...) -> None: ...

class SheetKey(_message.Message):
    __slots__ = ("format", "items")
    class Item(_message.Message):
        __slots__ = ("id", "path", "kinds")
        ID_FIELD_NUMBER: _ClassVar[int]
        PATH_FIELD_NUMBER: _ClassVar[int]
        KINDS_FIELD_NUMBER: _ClassVar[int]
        id: str
        path: str
        kinds: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, id: _Optional[str] = ..., path: _Optional[str] = ..., kinds: _Optional[_Iterable[str]] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    format: int
    items: _containers.RepeatedCompositeFieldContainer[SheetKey.Item]
    def __init__(self, format: _Optional[int] = ..., items: _Optional[_Iterable[_Union[SheetKey.Item, _Mapping]]] = ...) -> None: ...

class RatingsFile(_message.Message):
    __slots__ = ("name", "content")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    name: str
    content: bytes
    def __init__(self, name: _Optional[str] = ..., content: _Optional[bytes] = ...) -> None: ...

class ReadRatingsRequest(_message.Message):
    __slots__ = ("key", "files")
    KEY_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    key: SheetKey
    files: _containers.RepeatedCompositeFieldContainer[RatingsFile]
    def __init__(self, key: _Optional[_Union[SheetKey, _Mapping]] = ..., files: _Optional[_Iterable[_Union[RatingsFile, _Mapping]]] = ...) -> None: ...

class ReadRatingsResponse(_message.Message):
    __slots__ = ("ratings",)
    RATINGS_FIELD_NUMBER: _ClassVar[int]
    ratings: Ratings
    def __init__(self, ratings: _Optional[_Union[Ratings, _Mapping]] = ...) -> None: ...

class Ratings(_message.Message):
    __slots__ = ("raters", "rankings", "kinds", "alpha")
    class Kind(_message.Message):
        __slots__ = ("kind", "mean_rank")
        KIND_FIELD_NUMBER: _ClassVar[int]
        MEAN_RANK_FIELD_NUMBER: _ClassVar[int]
        kind: str
        mean_rank: float
        def __init__(self, kind: _Optional[str] = ..., mean_rank: _Optional[float] = ...) -> None: ...
    RATERS_FIELD_NUMBER: _ClassVar[int]
    RANKINGS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    raters: int
    rankings: int
    kinds: _containers.RepeatedCompositeFieldContainer[Ratings.Kind]
    alpha: float
    def __init__(self, raters: _Optional[int] = ..., rankings: _Optional[int] = ..., kinds: _Optional[_Iterable[_Union[Ratings.Kind, _Mapping]]] = ..., alpha: _Optional[float] = ...) -> None: ...
