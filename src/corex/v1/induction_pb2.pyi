from corex.v1 import common_pb2 as _common_pb2
from corex.v1 import inference_pb2 as _inference_pb2
from corex.v1 import relations_pb2 as _relations_pb2
from corex.v1 import tables_pb2 as _tables_pb2
from corex.v1 import theory_pb2 as _theory_pb2
from corex.v1 import verification_pb2 as _verification_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AssembleRequest(_message.Message):
    __slots__ = ("manifest", "held_out_manifest", "shards")
    MANIFEST_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_MANIFEST_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    manifest: _common_pb2.Artifact
    held_out_manifest: _common_pb2.Artifact
    shards: _containers.RepeatedCompositeFieldContainer[_inference_pb2.DecodeResponse]
    def __init__(self, manifest: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., held_out_manifest: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., shards: _Optional[_Iterable[_Union[_inference_pb2.DecodeResponse, _Mapping]]] = ...) -> None: ...

class AssembleResponse(_message.Message):
    __slots__ = ("dataset", "shards")
    DATASET_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    dataset: _common_pb2.Artifact
    shards: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    def __init__(self, dataset: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., shards: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ...) -> None: ...

class SplitSettings(_message.Message):
    __slots__ = ("holdout", "groups", "seed")
    HOLDOUT_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    holdout: float
    groups: str
    seed: int
    def __init__(self, holdout: _Optional[float] = ..., groups: _Optional[str] = ..., seed: _Optional[int] = ...) -> None: ...

class SplitRequest(_message.Message):
    __slots__ = ("dataset", "margins", "decision", "settings", "masks", "concepts")
    DATASET_FIELD_NUMBER: _ClassVar[int]
    MARGINS_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    MASKS_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    dataset: _common_pb2.Artifact
    margins: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    decision: _common_pb2.Decision
    settings: SplitSettings
    masks: _containers.RepeatedCompositeFieldContainer[_common_pb2.Mask]
    concepts: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    def __init__(self, dataset: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., margins: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., settings: _Optional[_Union[SplitSettings, _Mapping]] = ..., masks: _Optional[_Iterable[_Union[_common_pb2.Mask, _Mapping]]] = ..., concepts: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ...) -> None: ...

class SplitResponse(_message.Message):
    __slots__ = ("examples",)
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    examples: _common_pb2.Artifact
    def __init__(self, examples: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class TrySplitRequest(_message.Message):
    __slots__ = ("dataset", "margins", "settings")
    DATASET_FIELD_NUMBER: _ClassVar[int]
    MARGINS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    dataset: _common_pb2.Artifact
    margins: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    settings: SplitSettings
    def __init__(self, dataset: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., margins: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., settings: _Optional[_Union[SplitSettings, _Mapping]] = ...) -> None: ...

class TrySplitResponse(_message.Message):
    __slots__ = ("enough",)
    ENOUGH_FIELD_NUMBER: _ClassVar[int]
    enough: bool
    def __init__(self, enough: _Optional[bool] = ...) -> None: ...

class LearnerSettings(_message.Message):
    __slots__ = ("learner", "max_literals", "time_limit_seconds", "forbid", "require", "tolerance")
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    MAX_LITERALS_FIELD_NUMBER: _ClassVar[int]
    TIME_LIMIT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    FORBID_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    learner: str
    max_literals: int
    time_limit_seconds: float
    forbid: _containers.RepeatedScalarFieldContainer[str]
    require: _containers.RepeatedScalarFieldContainer[str]
    tolerance: float
    def __init__(self, learner: _Optional[str] = ..., max_literals: _Optional[int] = ..., time_limit_seconds: _Optional[float] = ..., forbid: _Optional[_Iterable[str]] = ..., require: _Optional[_Iterable[str]] = ..., tolerance: _Optional[float] = ...) -> None: ...

class CheckLearnerRequest(_message.Message):
    __slots__ = ("learner",)
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    learner: str
    def __init__(self, learner: _Optional[str] = ...) -> None: ...

class CheckLearnerResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class InduceRequest(_message.Message):
    __slots__ = ("examples", "facts", "settings")
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    examples: _common_pb2.Artifact
    facts: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    settings: LearnerSettings
    def __init__(self, examples: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., facts: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., settings: _Optional[_Union[LearnerSettings, _Mapping]] = ...) -> None: ...

class InduceResponse(_message.Message):
    __slots__ = ("theory",)
    THEORY_FIELD_NUMBER: _ClassVar[int]
    theory: _theory_pb2.Theory
    def __init__(self, theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ...) -> None: ...

class EvaluateRequest(_message.Message):
    __slots__ = ("examples", "facts", "theory")
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    examples: _common_pb2.Artifact
    facts: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    theory: _theory_pb2.Theory
    def __init__(self, examples: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., facts: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ...) -> None: ...

class Fidelity(_message.Message):
    __slots__ = ("held_out", "low", "high", "fit", "majority")
    HELD_OUT_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    FIT_FIELD_NUMBER: _ClassVar[int]
    MAJORITY_FIELD_NUMBER: _ClassVar[int]
    held_out: float
    low: float
    high: float
    fit: float
    majority: float
    def __init__(self, held_out: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., fit: _Optional[float] = ..., majority: _Optional[float] = ...) -> None: ...

class EvaluateResponse(_message.Message):
    __slots__ = ("outcomes", "fidelity")
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    FIDELITY_FIELD_NUMBER: _ClassVar[int]
    outcomes: _common_pb2.Artifact
    fidelity: Fidelity
    def __init__(self, outcomes: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., fidelity: _Optional[_Union[Fidelity, _Mapping]] = ...) -> None: ...

class Evidence(_message.Message):
    __slots__ = ("format", "dataset", "shards", "concepts", "facts", "examples", "profiles", "tries", "earlier")
    class Earlier(_message.Message):
        __slots__ = ("theory", "evaluation")
        THEORY_FIELD_NUMBER: _ClassVar[int]
        EVALUATION_FIELD_NUMBER: _ClassVar[int]
        theory: _theory_pb2.Theory
        evaluation: EvaluateResponse
        def __init__(self, theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., evaluation: _Optional[_Union[EvaluateResponse, _Mapping]] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    PROFILES_FIELD_NUMBER: _ClassVar[int]
    TRIES_FIELD_NUMBER: _ClassVar[int]
    EARLIER_FIELD_NUMBER: _ClassVar[int]
    format: int
    dataset: _common_pb2.Artifact
    shards: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    concepts: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    facts: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    examples: _common_pb2.Artifact
    profiles: _common_pb2.Artifact
    tries: _containers.RepeatedScalarFieldContainer[str]
    earlier: Evidence.Earlier
    def __init__(self, format: _Optional[int] = ..., dataset: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., shards: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., concepts: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., facts: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., examples: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., profiles: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., tries: _Optional[_Iterable[str]] = ..., earlier: _Optional[_Union[Evidence.Earlier, _Mapping]] = ...) -> None: ...

class GatherRequest(_message.Message):
    __slots__ = ("evidence", "network")
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    evidence: Evidence
    network: _common_pb2.Artifact
    def __init__(self, evidence: _Optional[_Union[Evidence, _Mapping]] = ..., network: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class GatherResponse(_message.Message):
    __slots__ = ("evidence", "profiles")
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    PROFILES_FIELD_NUMBER: _ClassVar[int]
    evidence: _common_pb2.Artifact
    profiles: _common_pb2.Artifact
    def __init__(self, evidence: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., profiles: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class PlanAblationRequest(_message.Message):
    __slots__ = ("evidence", "theory", "layers", "controls", "seed")
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    evidence: _common_pb2.Artifact
    theory: _theory_pb2.Theory
    layers: _containers.RepeatedCompositeFieldContainer[_common_pb2.Layer]
    controls: int
    seed: int
    def __init__(self, evidence: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., layers: _Optional[_Iterable[_Union[_common_pb2.Layer, _Mapping]]] = ..., controls: _Optional[int] = ..., seed: _Optional[int] = ...) -> None: ...

class PlanAblationResponse(_message.Message):
    __slots__ = ("plan",)
    PLAN_FIELD_NUMBER: _ClassVar[int]
    plan: _common_pb2.Artifact
    def __init__(self, plan: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ...) -> None: ...

class ScoreAblationRequest(_message.Message):
    __slots__ = ("evidence", "plan", "margins", "decision", "sample")
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    MARGINS_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    evidence: _common_pb2.Artifact
    plan: _common_pb2.Artifact
    margins: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    decision: _common_pb2.Decision
    sample: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, evidence: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., plan: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., margins: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., sample: _Optional[_Iterable[int]] = ...) -> None: ...

class ScoreAblationResponse(_message.Message):
    __slots__ = ("ablation",)
    ABLATION_FIELD_NUMBER: _ClassVar[int]
    ablation: Ablation
    def __init__(self, ablation: _Optional[_Union[Ablation, _Mapping]] = ...) -> None: ...

class Ablation(_message.Message):
    __slots__ = ("labels", "confusion", "concepts", "f1", "held_out_f1", "margin_shift", "margin", "control", "notes", "images")
    class Confusion(_message.Message):
        __slots__ = ("true_positives", "true_negatives", "false_positives", "false_negatives")
        TRUE_POSITIVES_FIELD_NUMBER: _ClassVar[int]
        TRUE_NEGATIVES_FIELD_NUMBER: _ClassVar[int]
        FALSE_POSITIVES_FIELD_NUMBER: _ClassVar[int]
        FALSE_NEGATIVES_FIELD_NUMBER: _ClassVar[int]
        true_positives: int
        true_negatives: int
        false_positives: int
        false_negatives: int
        def __init__(self, true_positives: _Optional[int] = ..., true_negatives: _Optional[int] = ..., false_positives: _Optional[int] = ..., false_negatives: _Optional[int] = ...) -> None: ...
    class Scores(_message.Message):
        __slots__ = ("unmasked", "irrelevant", "rule_and_irrelevant", "random_control")
        UNMASKED_FIELD_NUMBER: _ClassVar[int]
        IRRELEVANT_FIELD_NUMBER: _ClassVar[int]
        RULE_AND_IRRELEVANT_FIELD_NUMBER: _ClassVar[int]
        RANDOM_CONTROL_FIELD_NUMBER: _ClassVar[int]
        unmasked: float
        irrelevant: float
        rule_and_irrelevant: float
        random_control: float
        def __init__(self, unmasked: _Optional[float] = ..., irrelevant: _Optional[float] = ..., rule_and_irrelevant: _Optional[float] = ..., random_control: _Optional[float] = ...) -> None: ...
    class Spread(_message.Message):
        __slots__ = ("deviation", "low", "high")
        DEVIATION_FIELD_NUMBER: _ClassVar[int]
        LOW_FIELD_NUMBER: _ClassVar[int]
        HIGH_FIELD_NUMBER: _ClassVar[int]
        deviation: float
        low: float
        high: float
        def __init__(self, deviation: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ...) -> None: ...
    class Control(_message.Message):
        __slots__ = ("draws", "concepts", "f1", "margin_shift", "as_harmful")
        DRAWS_FIELD_NUMBER: _ClassVar[int]
        CONCEPTS_FIELD_NUMBER: _ClassVar[int]
        F1_FIELD_NUMBER: _ClassVar[int]
        MARGIN_SHIFT_FIELD_NUMBER: _ClassVar[int]
        AS_HARMFUL_FIELD_NUMBER: _ClassVar[int]
        draws: int
        concepts: int
        f1: Ablation.Spread
        margin_shift: Ablation.Spread
        as_harmful: int
        def __init__(self, draws: _Optional[int] = ..., concepts: _Optional[int] = ..., f1: _Optional[_Union[Ablation.Spread, _Mapping]] = ..., margin_shift: _Optional[_Union[Ablation.Spread, _Mapping]] = ..., as_harmful: _Optional[int] = ...) -> None: ...
    LABELS_FIELD_NUMBER: _ClassVar[int]
    CONFUSION_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    F1_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_F1_FIELD_NUMBER: _ClassVar[int]
    MARGIN_SHIFT_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    CONTROL_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    labels: str
    confusion: Ablation.Confusion
    concepts: _inference_pb2.ConceptCounts
    f1: Ablation.Scores
    held_out_f1: Ablation.Scores
    margin_shift: Ablation.Scores
    margin: float
    control: Ablation.Control
    notes: _containers.RepeatedScalarFieldContainer[str]
    images: int
    def __init__(self, labels: _Optional[str] = ..., confusion: _Optional[_Union[Ablation.Confusion, _Mapping]] = ..., concepts: _Optional[_Union[_inference_pb2.ConceptCounts, _Mapping]] = ..., f1: _Optional[_Union[Ablation.Scores, _Mapping]] = ..., held_out_f1: _Optional[_Union[Ablation.Scores, _Mapping]] = ..., margin_shift: _Optional[_Union[Ablation.Scores, _Mapping]] = ..., margin: _Optional[float] = ..., control: _Optional[_Union[Ablation.Control, _Mapping]] = ..., notes: _Optional[_Iterable[str]] = ..., images: _Optional[int] = ...) -> None: ...

class PlanVerificationRequest(_message.Message):
    __slots__ = ("evidence", "theory", "settings", "relations", "seed")
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    RELATIONS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    evidence: Evidence
    theory: _theory_pb2.Theory
    settings: _verification_pb2.VerifySettings
    relations: _relations_pb2.RelationSettings
    seed: int
    def __init__(self, evidence: _Optional[_Union[Evidence, _Mapping]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., settings: _Optional[_Union[_verification_pb2.VerifySettings, _Mapping]] = ..., relations: _Optional[_Union[_relations_pb2.RelationSettings, _Mapping]] = ..., seed: _Optional[int] = ...) -> None: ...

class PlanVerificationResponse(_message.Message):
    __slots__ = ("probes", "runnable", "untested")
    PROBES_FIELD_NUMBER: _ClassVar[int]
    RUNNABLE_FIELD_NUMBER: _ClassVar[int]
    UNTESTED_FIELD_NUMBER: _ClassVar[int]
    probes: _containers.RepeatedCompositeFieldContainer[_common_pb2.Artifact]
    runnable: _containers.RepeatedScalarFieldContainer[int]
    untested: bool
    def __init__(self, probes: _Optional[_Iterable[_Union[_common_pb2.Artifact, _Mapping]]] = ..., runnable: _Optional[_Iterable[int]] = ..., untested: _Optional[bool] = ...) -> None: ...

class JudgeRequest(_message.Message):
    __slots__ = ("evidence", "theory", "learner", "plan", "predictions", "blind")
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    PREDICTIONS_FIELD_NUMBER: _ClassVar[int]
    BLIND_FIELD_NUMBER: _ClassVar[int]
    evidence: Evidence
    theory: _theory_pb2.Theory
    learner: LearnerSettings
    plan: PlanVerificationResponse
    predictions: _containers.RepeatedCompositeFieldContainer[_inference_pb2.PredictEditedResponse]
    blind: bool
    def __init__(self, evidence: _Optional[_Union[Evidence, _Mapping]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., learner: _Optional[_Union[LearnerSettings, _Mapping]] = ..., plan: _Optional[_Union[PlanVerificationResponse, _Mapping]] = ..., predictions: _Optional[_Iterable[_Union[_inference_pb2.PredictEditedResponse, _Mapping]]] = ..., blind: _Optional[bool] = ...) -> None: ...

class JudgeResponse(_message.Message):
    __slots__ = ("verification", "theory", "retry")
    VERIFICATION_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    RETRY_FIELD_NUMBER: _ClassVar[int]
    verification: _verification_pb2.Verification
    theory: _theory_pb2.Theory
    retry: LearnerSettings
    def __init__(self, verification: _Optional[_Union[_verification_pb2.Verification, _Mapping]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., retry: _Optional[_Union[LearnerSettings, _Mapping]] = ...) -> None: ...

class ShakenRun(_message.Message):
    __slots__ = ("evidence", "theory", "evaluation", "decision", "seed", "noisy_profiles", "noisy_evaluation")
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    THEORY_FIELD_NUMBER: _ClassVar[int]
    EVALUATION_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    NOISY_PROFILES_FIELD_NUMBER: _ClassVar[int]
    NOISY_EVALUATION_FIELD_NUMBER: _ClassVar[int]
    evidence: _common_pb2.Artifact
    theory: _theory_pb2.Theory
    evaluation: EvaluateResponse
    decision: _common_pb2.Decision
    seed: int
    noisy_profiles: _common_pb2.Artifact
    noisy_evaluation: EvaluateResponse
    def __init__(self, evidence: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., theory: _Optional[_Union[_theory_pb2.Theory, _Mapping]] = ..., evaluation: _Optional[_Union[EvaluateResponse, _Mapping]] = ..., decision: _Optional[_Union[_common_pb2.Decision, _Mapping]] = ..., seed: _Optional[int] = ..., noisy_profiles: _Optional[_Union[_common_pb2.Artifact, _Mapping]] = ..., noisy_evaluation: _Optional[_Union[EvaluateResponse, _Mapping]] = ...) -> None: ...

class ScoreMethodsRequest(_message.Message):
    __slots__ = ("name", "table", "run", "methods")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    name: str
    table: _tables_pb2.TableSource
    run: ShakenRun
    methods: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., table: _Optional[_Union[_tables_pb2.TableSource, _Mapping]] = ..., run: _Optional[_Union[ShakenRun, _Mapping]] = ..., methods: _Optional[_Iterable[str]] = ...) -> None: ...

class ScoreMethodsResponse(_message.Message):
    __slots__ = ("scores",)
    SCORES_FIELD_NUMBER: _ClassVar[int]
    scores: _containers.RepeatedCompositeFieldContainer[_tables_pb2.Score]
    def __init__(self, scores: _Optional[_Iterable[_Union[_tables_pb2.Score, _Mapping]]] = ...) -> None: ...
