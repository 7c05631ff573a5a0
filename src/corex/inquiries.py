"""What can be asked of a finished study, alike in this process and at a gateway."""

import copy
from collections.abc import Sequence

from corex import stages
from corex.concepts import own_name
from corex.errors import InputError
from corex.induction.ablation import CONTROLS, MAX_CONTROLS
from corex.induction.constraints import spelled
from corex.induction.theories import concepts_of
from corex.pipeline import Runner
from corex.settings import Settings, whole
from corex.v1.crp_pb2 import ExamineRequest, ExamineResponse
from corex.v1.gateway_pb2 import Relearning
from corex.v1.induction_pb2 import Evidence
from corex.v1.job_pb2 import AblationOrder, Order, Study
from corex.v1.verbalization_pb2 import ContrastRequest, Explanation, Portrait, PortrayRequest
from corex.verbalization.portraits import MAX_CROPS, MAX_REFERENCES, REFERENCES


def relearning_order(study: Study, evidence: Evidence, wishes: Relearning) -> Order:
    """The new constraints join the study's, once those that are allowed again are taken out."""
    order = Order(settings=study.settings, evidence=evidence)
    earlier, layers = study.settings.learner, study.settings.layers
    lifted = spelled(wishes.allow, layers)
    if unknown := lifted - {*earlier.forbid, *earlier.require}:
        raise InputError(
            f"{min(unknown)} is no constraint of this run, so it cannot be lifted. "
            f"The run has {', '.join([*earlier.forbid, *earlier.require]) or 'none'}."
        )
    given = {field.name: value for field, value in wishes.ListFields()}
    learner = given.get("learner", earlier.learner)
    seconds = earlier.time_limit_seconds if learner == earlier.learner else None
    # A length that is asked for by name is not shortened again.
    keeps_tolerance = learner == earlier.learner and "max_literals" not in given
    tolerance = earlier.tolerance if keeps_tolerance and earlier.HasField("tolerance") else None
    new = Settings(
        learner=learner,
        max_literals=given.get("max_literals", earlier.max_literals),
        tolerance=given.get("tolerance", tolerance),
        time_limit=given.get("time_limit", seconds),
        forbid={*earlier.forbid} - lifted | spelled(wishes.forbid, layers),
        require={*earlier.require} - lifted | spelled(wishes.require, layers),
        domain=given.get("domain"),
    ).message()
    order.settings.learner.CopyFrom(new.learner)
    if new.HasField("domain"):
        order.settings.domain.CopyFrom(new.domain)
        del order.evidence.facts[:]
    order.evidence.earlier.CopyFrom(
        Evidence.Earlier(theory=study.theory, evaluation=study.evaluation)
    )
    return order


def ablation_order(study: Study, evidence: Evidence, controls: int | None) -> AblationOrder:
    count = whole("controls", CONTROLS if controls is None else controls, 1, MAX_CONTROLS)
    return AblationOrder(study=study, shards=evidence.shards, controls=count)


def reworded(study: Study, language: str | None) -> Study:
    study = copy.deepcopy(study)
    if language:
        study.settings.language = Settings(language=language).message().language
    return study


async def examine(study: Study, image: bytes, run: Runner) -> ExamineResponse:
    settings = study.settings
    request = ExamineRequest(
        network=settings.network,
        decision=settings.decision,
        concepts=settings.concepts,
        relations=settings.relations,
        masks=settings.masks,
        domain=settings.domain,
        theory=study.theory,
        image=image,
    )
    return await run.one(stages.EXAMINE, request)


async def contrast(study: Study, image: bytes | str, prove: bool, run: Runner) -> Explanation:
    """`image` is the content of a file, or the path of one of the study's own."""
    if isinstance(image, str):
        request = ContrastRequest(study=study, prove=prove, path=image)
    else:
        seen = await examine(study, image, run)
        request = ContrastRequest(study=study, prove=prove, examined=seen)
    return (await run.one(stages.CONTRAST, request)).explanation


async def portray(
    study: Study, concepts: Sequence[str], references: int | None, run: Runner
) -> Sequence[Portrait]:
    """Without `concepts`, those of the rules."""
    given = dict.fromkeys(own_name(name.strip(), study.settings.layers) for name in concepts)
    names = list(given) or concepts_of(study.theory)
    if references is None:
        references = min(REFERENCES, MAX_CROPS // max(len(names), 1))
    count = whole("references", references, 0, MAX_REFERENCES)
    request = PortrayRequest(study=study, concepts=names, references=count)
    return (await run.one(stages.PORTRAY, request)).concepts
