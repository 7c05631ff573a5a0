"""The order of the stages, written once for any way of running them.

It passes references only, and touches no file, clock or random number, so that a workflow engine
can replay it.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from google.protobuf.message import Message

from corex import stages
from corex.concepts import masking_notes
from corex.errors import MissingArtifactError
from corex.induction.ablation import small_study
from corex.induction.constraints import spelled
from corex.induction.learners import learner_named
from corex.induction.theories import concepts_of
from corex.names import set_names
from corex.settings import arities, check_constraints
from corex.stages import Stage
from corex.store import digest
from corex.v1.common_pb2 import Artifact, Files
from corex.v1.crp_pb2 import FindConceptsRequest, PrepareRequest
from corex.v1.induction_pb2 import (
    Ablation,
    AssembleRequest,
    AssembleResponse,
    CheckLearnerRequest,
    EvaluateRequest,
    EvaluateResponse,
    Evidence,
    GatherRequest,
    InduceRequest,
    JudgeRequest,
    JudgeResponse,
    LearnerSettings,
    PlanAblationRequest,
    PlanVerificationRequest,
    ScoreAblationRequest,
    ScoreMethodsRequest,
    ShakenRun,
    SplitRequest,
    SplitSettings,
    TrySplitRequest,
)
from corex.v1.inference_pb2 import (
    AddNoiseRequest,
    DecodeRequest,
    PredictEditedRequest,
    PredictMaskedRequest,
    PredictRequest,
)
from corex.v1.job_pb2 import (
    AblationOrder,
    ComparisonOrder,
    Job,
    JobSettings,
    Order,
    Study,
    SuggestionOrder,
)
from corex.v1.relations_pb2 import ReadDomainRequest, RelateRequest
from corex.v1.tables_pb2 import Documents, RankRequest
from corex.v1.theory_pb2 import Theory
from corex.v1.verbalization_pb2 import (
    VerbalizeRequest,
    VerbalizeResponse,
)
from corex.verification.judging import superseded

MAX_MENDS = 4


class Runner(ABC):
    """A way to run stages."""

    @abstractmethod
    async def each[Request: Message, Response: Message](
        self, stage: Stage[Request, Response], requests: Sequence[Request]
    ) -> list[Response]:
        """The responses, in the order of the requests."""

    async def one[Request: Message, Response: Message](
        self, stage: Stage[Request, Response], request: Request
    ) -> Response:
        return (await self.each(stage, [request]))[0]

    def for_sample(self) -> Runner:
        """For other shards than the job's own."""
        return self


@dataclass(frozen=True)
class Conclusion:
    study: Study
    documents: VerbalizeResponse


def order_of(settings: JobSettings, files: Files, held_out_files: Files | None = None) -> Order:
    return Order(settings=settings, files=files, held_out_files=held_out_files)


async def mending[Result](steps: Callable[[], Awaitable[Result]]) -> Result:
    """Start over if an artifact is lost. Only the stage that made it has to work again."""
    losses: set[str] = set()
    while True:
        try:
            return await steps()
        except MissingArtifactError as error:
            if str(error) in losses or len(losses) == MAX_MENDS:
                raise
            losses.add(str(error))


async def prepare(order: Order, run: Runner) -> Job:
    """Refuse settings that do not fit the model, and only then decode the images."""
    order = copy.deepcopy(order)
    settings = order.settings
    prepared = await run.one(
        stages.PREPARE,
        PrepareRequest(network=settings.network, settings=settings.concepts, masks=settings.masks),
    )
    for field in ("layers", "masks", "preprocessing"):
        settings.ClearField(field)
    settings.MergeFrom(
        JobSettings(
            layers=prepared.layers, masks=prepared.masks, preprocessing=prepared.preprocessing
        )
    )
    settings.concepts.layers[:] = [layer.name for layer in prepared.layers]
    set_names(settings, settings.names)
    await _prepare_learning(settings, run)
    assembled = await decode(order, run)
    return Job(settings=settings, dataset=assembled.dataset, shards=assembled.shards)


async def decode(order: Order, run: Runner) -> AssembleResponse:
    decoded = await run.each(
        stages.DECODE,
        [
            DecodeRequest(packs=shard.packs, preprocessing=order.settings.preprocessing)
            for shard in (*order.files.shards, *order.held_out_files.shards)
        ],
    )
    return await run.one(
        stages.ASSEMBLE,
        AssembleRequest(
            manifest=order.files.manifest,
            held_out_manifest=order.held_out_files.manifest,
            shards=decoded,
        ),
    )


async def explain(job: Job, run: Runner) -> Conclusion:
    await _check_learner(job.settings, run)
    return await _conclude(job.settings, await observe(job, job.settings.split, run), run)


async def relearn(order: Order, run: Runner) -> Conclusion:
    """Learn from the evidence of an earlier run, or only verify the order's theory on it."""
    settings, evidence = copy.deepcopy(order.settings), copy.deepcopy(order.evidence)
    if order.HasField("theory"):
        return await _settle(settings, evidence, order.theory, run)
    await _check_learner(settings, run)
    await _prepare_learning(settings, run)
    if not evidence.concepts:
        job = Job(settings=settings, dataset=evidence.dataset, shards=evidence.shards)
        evidence = await observe(job, settings.split, run)
        evidence.earlier.CopyFrom(order.evidence.earlier)
    if not evidence.facts:
        evidence.facts.extend(await _relate(settings, evidence.concepts, run))
    return await _conclude(settings, evidence, run)


async def ablate(order: AblationOrder, run: Runner) -> Ablation:
    study, settings = order.study, order.study.settings
    planned = await run.one(
        stages.PLAN_ABLATION,
        PlanAblationRequest(
            evidence=study.evidence,
            theory=study.theory,
            layers=settings.layers,
            controls=order.controls,
            seed=settings.split.seed,
        ),
    )
    predictions = await (run.for_sample() if order.sample else run).each(
        stages.PREDICT_MASKED,
        [
            PredictMaskedRequest(prediction=_prediction(settings, shard), plan=planned.plan)
            for shard in [order.shards[index] for index in order.sample] or order.shards
        ],
    )
    scored = await run.one(
        stages.SCORE_ABLATION,
        ScoreAblationRequest(
            evidence=study.evidence,
            plan=planned.plan,
            margins=[response.margins for response in predictions],
            decision=settings.decision,
            sample=order.sample,
        ),
    )
    scored.ablation.notes.extend(masking_notes(settings.masks))
    return scored.ablation


async def suggest(order: SuggestionOrder, run: Runner) -> Conclusion:
    """The study's documents anew. Earlier suggestions for other concepts stay."""
    study = copy.deepcopy(order.study)
    found = (await run.one(stages.SUGGEST_NAMES, order.request)).suggestions
    latest = {own.concept: own for own in (*order.study.settings.suggestions, *found)}
    del study.settings.suggestions[:]
    study.settings.suggestions.extend(latest.values())
    return await verbalize(study, run)


async def compare(order: ComparisonOrder, run: Runner) -> Documents:
    requests = [
        ScoreMethodsRequest(
            name=own.name,
            methods=order.methods,
            table=own.table if own.HasField("table") else None,
            run=await shake(own.study, run) if own.HasField("study") else None,
        )
        for own in order.subjects
    ]
    scores = [x for own in await run.each(stages.SCORE_METHODS, requests) for x in own.scores]
    return (await run.one(stages.RANK, RankRequest(scores=scores))).documents


async def shake(study: Study, run: Runner) -> ShakenRun:
    """Put some held-out images through the model and the rules again, with a little noise."""
    settings, seed = study.settings, study.settings.split.seed
    noise = AddNoiseRequest(
        evidence=study.evidence, preprocessing=settings.preprocessing, seed=seed
    )
    noisy = await run.one(stages.ADD_NOISE, noise)
    job = Job(settings=settings, dataset=noisy.dataset, shards=noisy.shards)
    seen = await observe(job, None, run.for_sample())
    gathered = await run.one(stages.GATHER, GatherRequest(evidence=seen, network=settings.network))
    return ShakenRun(
        evidence=study.evidence,
        theory=study.theory,
        evaluation=study.evaluation,
        decision=settings.decision,
        seed=seed,
        noisy_profiles=gathered.profiles,
        noisy_evaluation=await evaluate(seen, study.theory, run),
    )


async def apply(job: Job, theory: Theory, run: Runner) -> EvaluateResponse:
    """Try a theory on images that it was not learned from."""
    return await evaluate(await observe(job, None, run), theory, run)


async def observe(job: Job, split: SplitSettings | None, run: Runner) -> Evidence:
    settings, decision = job.settings, job.settings.decision
    if split is not None:
        await _refuse_if_hopeless(job, split, run)
    found = await run.each(
        stages.FIND_CONCEPTS,
        [
            FindConceptsRequest(
                network=settings.network,
                frames=shard,
                decision=decision,
                settings=settings.concepts,
                masks=settings.masks,
            )
            for shard in job.shards
        ],
    )
    concepts = [response.concepts for response in found]
    return Evidence(
        dataset=job.dataset,
        shards=job.shards,
        examples=await _split(job, split, run, concepts=concepts),
        concepts=concepts,
        facts=await _relate(settings, concepts, run),
    )


async def evaluate(seen: Evidence, theory: Theory, run: Runner) -> EvaluateResponse:
    return await run.one(
        stages.EVALUATE, EvaluateRequest(examples=seen.examples, facts=seen.facts, theory=theory)
    )


async def score(settings: JobSettings, evidence: Evidence, theory: Theory, run: Runner) -> Study:
    """This counts as one more try on the held-out images."""
    evaluation = await evaluate(evidence, theory, run)
    request = GatherRequest(evidence=evidence, network=settings.network)
    request.evidence.tries.append(_fingerprint(settings, theory))
    gathered = await run.one(stages.GATHER, request)
    return Study(
        settings=settings, evidence=gathered.evidence, theory=theory, evaluation=evaluation
    )


async def verbalize(study: Study, run: Runner) -> Conclusion:
    return Conclusion(study, await run.one(stages.VERBALIZE, VerbalizeRequest(study=study)))


async def _prepare_learning(settings: JobSettings, run: Runner) -> None:
    """Read the domain theory, and spell the constraints as the facts will."""
    if settings.domain.program and not settings.domain.predicates:
        request = ReadDomainRequest(program=settings.domain.program, settings=settings.relations)
        settings.domain.CopyFrom((await run.one(stages.READ_DOMAIN, request)).domain)
    for texts in (settings.learner.forbid, settings.learner.require):
        texts[:] = sorted(spelled(texts, settings.layers))
    check_constraints(settings.learner, arities(settings.relations.sets, settings.domain))


async def _check_learner(settings: JobSettings, run: Runner) -> None:
    if learner_named(settings.learner.learner).locate:
        await run.one(stages.CHECK_LEARNER, CheckLearnerRequest(learner=settings.learner.learner))


async def _refuse_if_hopeless(job: Job, split: SplitSettings, run: Runner) -> None:
    """Before the slow stage. That finds the decisions anyway, so a sample mostly does here."""

    async def margins(shards: Sequence[Artifact], run: Runner) -> list[Artifact]:
        requests = [_prediction(job.settings, shard) for shard in shards]
        return [response.margins for response in await run.each(stages.PREDICT, requests)]

    count = 2  # shards follow the files' digests, so the first ones are a random sample
    while count < len(job.shards):
        some = await margins(job.shards[:count], run.for_sample())
        request = TrySplitRequest(dataset=job.dataset, margins=some, settings=split)
        if (await run.one(stages.TRY_SPLIT, request)).enough:
            return
        count *= 8
    await _split(job, split, run, margins=await margins(job.shards, run))


async def _split(
    job: Job,
    split: SplitSettings | None,
    run: Runner,
    *,
    margins: Sequence[Artifact] = (),
    concepts: Sequence[Artifact] = (),
) -> Artifact:
    request = SplitRequest(
        dataset=job.dataset,
        margins=margins,
        concepts=concepts,
        decision=job.settings.decision,
        settings=split,
        masks=job.settings.masks,
    )
    return (await run.one(stages.SPLIT, request)).examples


async def _relate(
    settings: JobSettings, concepts: Sequence[Artifact], run: Runner
) -> list[Artifact]:
    requests = [
        RelateRequest(concepts=shard, settings=settings.relations, domain=settings.domain)
        for shard in concepts
    ]
    return [response.facts for response in await run.each(stages.RELATE, requests)]


async def _conclude(settings: JobSettings, evidence: Evidence, run: Runner) -> Conclusion:
    return await _settle(settings, evidence, await _learn(settings.learner, evidence, run), run)


async def _learn(settings: LearnerSettings, evidence: Evidence, run: Runner) -> Theory:
    request = InduceRequest(examples=evidence.examples, facts=evidence.facts, settings=settings)
    return (await run.one(stages.INDUCE, request)).theory


async def _settle(
    settings: JobSettings, evidence: Evidence, learned: Theory, run: Runner
) -> Conclusion:
    """Only the final theory meets the held-out images."""
    if settings.verification.verify == "none":
        return await verbalize(await score(settings, evidence, learned, run), run)
    if not evidence.HasField("profiles"):
        request = GatherRequest(evidence=evidence, network=settings.network)
        evidence.profiles.CopyFrom((await run.one(stages.GATHER, request)).profiles)
    judged = await _verify(settings, evidence, learned, run)
    if judged.HasField("retry") and (other := await _learn(judged.retry, evidence, run)).rules:
        judged = superseded(judged, await _verify(settings, evidence, other, run))
    study = await score(settings, evidence, judged.theory, run)
    study.verification.CopyFrom(judged.verification)
    study.learned.CopyFrom(learned)
    if settings.verification.verify == "all" and concepts_of(study.theory):
        sample, controls = small_study(settings.layers, len(evidence.shards))
        order = AblationOrder(study=study, shards=evidence.shards, controls=controls, sample=sample)
        study.ablation.CopyFrom(await ablate(order, run))
    return await verbalize(study, run)


async def _verify(
    settings: JobSettings, evidence: Evidence, theory: Theory, run: Runner
) -> JudgeResponse:
    seen = copy.deepcopy(evidence)
    for history in ("format", "tries", "earlier"):
        seen.ClearField(history)
    plan = await run.one(
        stages.PLAN_VERIFICATION,
        PlanVerificationRequest(
            evidence=seen,
            theory=theory,
            settings=settings.verification,
            relations=settings.relations,
            seed=settings.split.seed,
        ),
    )
    requests = [
        PredictEditedRequest(
            network=settings.network,
            probe=plan.probes[index],
            decision=settings.decision,
            masks=settings.masks,
        )
        for index in plan.runnable
    ]
    predictions = await run.each(stages.PREDICT_EDITED, requests) if requests else []
    request = JudgeRequest(
        evidence=seen, theory=theory, learner=settings.learner, plan=plan, predictions=predictions
    )
    request.blind = all(layer.blind for layer in settings.layers)
    return await run.one(stages.JUDGE, request)


def _prediction(settings: JobSettings, shard: Artifact) -> PredictRequest:
    return PredictRequest(
        network=settings.network, frames=shard, decision=settings.decision, masks=settings.masks
    )


def _fingerprint(settings: JobSettings, theory: Theory) -> str:
    """Of a theory and the choices behind it, once the model and the split are given."""
    choices = JobSettings(
        concepts=settings.concepts,
        relations=settings.relations,
        learner=settings.learner,
        domain=settings.domain,
    )
    choices.learner.ClearField("time_limit_seconds")
    attempt = Study(settings=choices, theory=Theory(rules=theory.rules))
    return digest(attempt.SerializeToString(deterministic=True))[:16]
