"""The stages: for each its messages, its service, and where its function is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import Message

from corex.v1 import (
    crp_pb2,
    induction_pb2,
    inference_pb2,
    relations_pb2,
    tables_pb2,
    verbalization_pb2,
)

# The definition of each service, by the name that `corex service` takes.
SERVICES = {
    name: module.DESCRIPTOR.services_by_name[f"{name.title()}Service"]
    for name, module in (
        ("inference", inference_pb2),
        ("crp", crp_pb2),
        ("relations", relations_pb2),
        ("induction", induction_pb2),
        ("verbalization", verbalization_pb2),
    )
}
STAGES: dict[str, Stage[Any, Any]] = {}


@dataclass(frozen=True)
class Stage[Request: Message, Response: Message]:
    request: type[Request]
    response: type[Response]
    label: str  # in progress and timings
    function: str  # a name, since most processes must not import torch
    # With a version, a response is remembered by its request. Raise it when the results change.
    version: int | None = None
    keep: Callable[[Request, Response], bool] = lambda request, response: True
    uses_networks: bool = False
    asks_inference: bool = False
    sharded: bool = False

    def __post_init__(self) -> None:
        STAGES[self.method] = self

    @property
    def method(self) -> str:
        return self.request.DESCRIPTOR.name.removesuffix("Request")

    @property
    def service(self) -> str:
        return next(name for name, own in SERVICES.items() if self.method in own.methods_by_name)


IMPORT_MODEL = Stage(
    inference_pb2.ImportModelRequest,
    inference_pb2.ImportModelResponse,
    "model",
    "corex.inference.importing:import_model",
    version=1,
    # An architecture is traced every time, since its code may change under its name.
    keep=lambda request, response: not request.spec.architecture,
)
PREPARE = Stage(
    crp_pb2.PrepareRequest,
    crp_pb2.PrepareResponse,
    "model",
    "corex.crp.stage:prepare",
    version=4,
    uses_networks=True,
)
DECODE = Stage(
    inference_pb2.DecodeRequest,
    inference_pb2.DecodeResponse,
    "images",
    "corex.images.stage:decode",
    version=2,
    sharded=True,
)
ASSEMBLE = Stage(
    induction_pb2.AssembleRequest,
    induction_pb2.AssembleResponse,
    "images",
    "corex.images.stage:assemble",
    version=1,
)
PREDICT = Stage(
    inference_pb2.PredictRequest,
    inference_pb2.PredictResponse,
    "predict",
    "corex.inference.stage:predict",
    version=1,
    uses_networks=True,
    sharded=True,
)
PREDICT_MASKED = Stage(
    inference_pb2.PredictMaskedRequest,
    inference_pb2.PredictMaskedResponse,
    "masking",
    "corex.inference.stage:predict_masked",
    version=1,
    uses_networks=True,
    sharded=True,
)
TRY_SPLIT = Stage(
    induction_pb2.TrySplitRequest,
    induction_pb2.TrySplitResponse,
    "predict",
    "corex.induction.splitting:try_split",
    version=1,
)
SPLIT = Stage(
    induction_pb2.SplitRequest,
    induction_pb2.SplitResponse,
    "split",
    "corex.induction.splitting:split",
    version=1,
)
FIND_CONCEPTS = Stage(
    crp_pb2.FindConceptsRequest,
    crp_pb2.FindConceptsResponse,
    "concepts",
    "corex.crp.stage:find_concepts",
    version=6,
    uses_networks=True,
    sharded=True,
)
RELATE = Stage(
    relations_pb2.RelateRequest,
    relations_pb2.RelateResponse,
    "relations",
    "corex.relations.stage:relate",
    version=2,
    sharded=True,
)
INDUCE = Stage(
    induction_pb2.InduceRequest,
    induction_pb2.InduceResponse,
    "induction",
    "corex.induction.stage:induce",
    version=4,
    # A search that was cut short may get further next time.
    keep=lambda request, response: not response.theory.partial,
)
EVALUATE = Stage(
    induction_pb2.EvaluateRequest,
    induction_pb2.EvaluateResponse,
    "evaluation",
    "corex.induction.stage:evaluate",
    version=2,
)
VERBALIZE = Stage(
    verbalization_pb2.VerbalizeRequest,
    verbalization_pb2.VerbalizeResponse,
    "report",
    "corex.verbalization.stage:verbalize",
    version=9,
)
EXAMINE = Stage(
    crp_pb2.ExamineRequest,
    crp_pb2.ExamineResponse,
    "examination",
    "corex.crp.examination:examine",
    uses_networks=True,
)
READ_DOMAIN = Stage(
    relations_pb2.ReadDomainRequest,
    relations_pb2.ReadDomainResponse,
    "relations",
    "corex.relations.domain:read_domain",
    version=1,
)
CHECK_LEARNER = Stage(
    induction_pb2.CheckLearnerRequest,
    induction_pb2.CheckLearnerResponse,
    "induction",
    "corex.induction.stage:check_learner",
)
GATHER = Stage(
    induction_pb2.GatherRequest,
    induction_pb2.GatherResponse,
    "evaluation",
    "corex.induction.evidence:gather",
)
PLAN_ABLATION = Stage(
    induction_pb2.PlanAblationRequest,
    induction_pb2.PlanAblationResponse,
    "ablation",
    "corex.induction.ablation:plan_ablation",
)
SCORE_ABLATION = Stage(
    induction_pb2.ScoreAblationRequest,
    induction_pb2.ScoreAblationResponse,
    "ablation",
    "corex.induction.ablation:score_ablation",
)
CONTRAST = Stage(
    verbalization_pb2.ContrastRequest,
    verbalization_pb2.ContrastResponse,
    "contrast",
    "corex.verbalization.contrast:contrast",
)
PORTRAY = Stage(
    verbalization_pb2.PortrayRequest,
    verbalization_pb2.PortrayResponse,
    "references",
    "corex.verbalization.portraits:portray",
)
RENDER = Stage(
    verbalization_pb2.RenderRequest,
    verbalization_pb2.RenderResponse,
    "view",
    "corex.verbalization.views.stage:render_view",
)
WRITE_SHEET = Stage(
    verbalization_pb2.WriteSheetRequest,
    verbalization_pb2.WriteSheetResponse,
    "sheet",
    "corex.verbalization.sheet:write_sheet",
)
READ_RATINGS = Stage(
    verbalization_pb2.ReadRatingsRequest,
    verbalization_pb2.ReadRatingsResponse,
    "ratings",
    "corex.verbalization.ratings:read_ratings",
)
PLAN_VERIFICATION = Stage(
    induction_pb2.PlanVerificationRequest,
    induction_pb2.PlanVerificationResponse,
    "verification",
    "corex.verification.planning:plan_verification",
    version=2,
)
PREDICT_EDITED = Stage(
    inference_pb2.PredictEditedRequest,
    inference_pb2.PredictEditedResponse,
    "verification",
    "corex.inference.stage:predict_edited",
    version=1,
    uses_networks=True,
)
JUDGE = Stage(
    induction_pb2.JudgeRequest,
    induction_pb2.JudgeResponse,
    "verification",
    "corex.verification.judging:judge",
    version=1,
)
REPAIR_MODEL = Stage(
    inference_pb2.RepairModelRequest,
    inference_pb2.RepairModelResponse,
    "repair",
    "corex.inference.repair:repair_model",
    version=2,
    uses_networks=True,
)
# Not remembered: the answer depends on the model, which the request does not name.
SUGGEST_NAMES = Stage(
    inference_pb2.SuggestNamesRequest,
    inference_pb2.SuggestNamesResponse,
    "names",
    "corex.suggesting.stage:suggest_names",
    uses_networks=True,
)
INSPECT = Stage(
    crp_pb2.InspectRequest,
    crp_pb2.InspectResponse,
    "model",
    "corex.crp.inspection:inspect",
    uses_networks=True,
)
EXTRACT = Stage(
    tables_pb2.ExtractRequest,
    tables_pb2.ExtractResponse,
    "extraction",
    "corex.tabular.stage:extract_rules",
    version=2,
    asks_inference=True,
)
SCORE_METHODS = Stage(
    induction_pb2.ScoreMethodsRequest,
    induction_pb2.ScoreMethodsResponse,
    "extraction",
    "corex.tabular.stage:score_methods",
    version=2,
    asks_inference=True,
)
RANK = Stage(tables_pb2.RankRequest, tables_pb2.RankResponse, "report", "corex.tabular.stage:rank")
PREDICT_ROWS = Stage(
    tables_pb2.PredictRowsRequest,
    tables_pb2.PredictRowsResponse,
    "predict",
    "corex.tabular.queries:predict_rows",
)
ADD_NOISE = Stage(
    inference_pb2.AddNoiseRequest,
    inference_pb2.AddNoiseResponse,
    "noise",
    "corex.inference.noise:add_noise",
    version=1,
)
APPRAISE = Stage(
    verbalization_pb2.AppraiseRequest,
    verbalization_pb2.AppraiseResponse,
    "report",
    "corex.batches.appraisal:appraise",
)
TABULATE = Stage(
    verbalization_pb2.TabulateRequest,
    verbalization_pb2.TabulateResponse,
    "report",
    "corex.batches.table:tabulate",
)
