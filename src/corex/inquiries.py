"""What can be asked of a finished study, alike in this process and at a gateway."""

import copy
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from corex import stages
from corex.concepts import concept_name, concepts_masked, find_concept, own_name
from corex.errors import InputError
from corex.induction.ablation import CONTROLS, MAX_CONTROLS
from corex.induction.constraints import spelled
from corex.induction.theories import concepts_of
from corex.output import REPAIRED, as_json
from corex.paths import PathLike, printable, read_file
from corex.pipeline import Runner
from corex.settings import Settings, whole
from corex.store import FORMAT, NETWORK_FILE, Store
from corex.suggesting.words import checked_words
from corex.v1.crp_pb2 import ExamineRequest, ExamineResponse
from corex.v1.gateway_pb2 import Relearning
from corex.v1.induction_pb2 import Evidence
from corex.v1.inference_pb2 import RepairModelRequest, RepairModelResponse, SuggestNamesRequest
from corex.v1.job_pb2 import AblationOrder, Order, Study, SuggestionOrder
from corex.v1.verbalization_pb2 import (
    ContrastRequest,
    Explanation,
    Portrait,
    PortrayRequest,
    RenderRequest,
    View,
)
from corex.verbalization.portraits import MAX_CROPS, MAX_REFERENCES, REFERENCES
from corex.verbalization.result import document


def relearning_order(study: Study, evidence: Evidence, wishes: Relearning) -> Order:
    """The new constraints join the study's, once those that are allowed again are taken out."""
    order = Order(settings=study.settings, evidence=evidence)
    earlier, layers = study.settings.learner, study.settings.layers
    lifted, tested = spelled(wishes.allow, layers), study.settings.verification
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
    masked = [find_concept(name.strip(), layers) for name in wishes.mask]
    # Erasing each concept takes far longer than learning does, unless the model is new as well.
    verify = "none" if tested.verify == "none" else "all" if masked else "relations"
    new = Settings(
        learner=learner,
        max_literals=given.get("max_literals", earlier.max_literals),
        tolerance=given.get("tolerance", tolerance),
        time_limit=given.get("time_limit", seconds),
        forbid={*earlier.forbid} - lifted | spelled(wishes.forbid, layers),
        require={*earlier.require} - lifted | spelled(wishes.require, layers),
        domain=given.get("domain"),
        mask=concepts_masked(study.settings.masks)
        + [concept_name(channel, layer.name) for layer, channel in masked],
        verify=given.get("verify", verify),
        sample=tested.sample,
    ).message()
    order.settings.learner.CopyFrom(new.learner)
    order.settings.verification.CopyFrom(new.verification)
    if new.HasField("domain"):
        order.settings.domain.CopyFrom(new.domain)
        del order.evidence.facts[:]
    if masked:
        del order.settings.masks[:], order.evidence.concepts[:]
        order.settings.masks.extend(new.masks)
    order.evidence.earlier.CopyFrom(
        Evidence.Earlier(theory=study.theory, evaluation=study.evaluation)
    )
    return order


def verifying_order(study: Study, evidence: Evidence, sample: int | None) -> Order:
    theory = study.learned if study.HasField("verification") else study.theory
    order = Order(settings=study.settings, evidence=evidence, theory=theory)
    size = study.settings.verification.sample if sample is None else sample
    order.settings.verification.CopyFrom(Settings(sample=size).message().verification)
    return order


def repair_request(study: Study, mask: Sequence[str], refit: bool) -> RepairModelRequest:
    """Without a `mask`, the concepts of the study's shortcuts."""
    flagged = [name for own in study.verification.shortcuts for name in own.concepts]
    if not (concepts := _spelled(mask, study) or flagged):
        if not study.HasField("verification"):
            raise InputError(
                "This run was not searched for shortcuts. Verify it with `corex verify --out`, "
                "or give --mask CONCEPT."
            )
        raise InputError("This run has no shortcut to take out. Give --mask CONCEPT.")
    settings = study.settings
    return RepairModelRequest(
        network=settings.network,
        evidence=study.evidence,
        decision=settings.decision,
        layers=settings.layers,
        masks=settings.masks,
        concepts=concepts,
        refit=refit,
        seed=settings.split.seed,
    )


def repaired_files(repaired: RepairModelResponse, store: Store) -> dict[str, Iterable[bytes]]:
    """The model is read only when it is asked for."""
    index = as_json({"format": FORMAT} | document(repaired.repair))
    return {REPAIRED.index: [index], NETWORK_FILE: map(store.get, [repaired.network])}


def suggestion_order(
    study: Study, concepts: Sequence[str], words: Sequence[str]
) -> SuggestionOrder:
    """Without `concepts`, those of the rules, and the first of each shortcut."""
    flagged = [own.concepts[0] for own in study.verification.shortcuts]
    names = _spelled(concepts, study) or dict.fromkeys(concepts_of(study.theory) + flagged)
    request = SuggestNamesRequest(
        evidence=study.evidence, concepts=names, words=checked_words(words)
    )
    return SuggestionOrder(study=study, request=request)


def ablation_order(study: Study, evidence: Evidence, controls: int | None) -> AblationOrder:
    count = whole("controls", CONTROLS if controls is None else controls, 1, MAX_CONTROLS)
    return AblationOrder(study=study, shards=evidence.shards, controls=count)


def reworded(study: Study, language: str | None) -> Study:
    study = copy.deepcopy(study)
    if language:
        study.settings.language = Settings(language=language).message().language
    return study


async def examine(study: Study, image: bytes, run: Runner, depict: bool = False) -> ExamineResponse:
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
        depict=depict,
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
    names = _spelled(concepts, study) or concepts_of(study.theory)
    if references is None:
        references = min(REFERENCES, MAX_CROPS // max(len(names), 1))
    count = whole("references", references, 0, MAX_REFERENCES)
    request = PortrayRequest(study=study, concepts=names, references=count)
    return (await run.one(stages.PORTRAY, request)).concepts


def view_of(
    name: str | None,
    concept: str = "",
    image: PathLike | None = None,
    only: str = "",
    search: str = "",
    page: int = 0,
) -> tuple[View, bytes | None]:
    """From a library call. Also the `image`'s content, if it is a file."""
    default = (
        "image" if image else "images" if only or search else "concept" if concept else "summary"
    )
    view = View(name=name or default, concept=concept, only=only, search=printable(search))
    view.page, view.path = whole("page", page, 0, 2**32 - 1), printable(os.fspath(image or ""))
    if view.name != "image" or not Path(image or "").is_file():
        return view, None
    view.path = Path(view.path).name
    return view, read_file(image or "")


async def render(study: Study, view: View, run: Runner, image: bytes | None = None) -> str:
    """With the content of a new `image`, the view's path is what to call it."""
    request = RenderRequest(study=study, view=view)
    if image is not None:
        request.examined.CopyFrom(await examine(study, image, run, depict=True))
    return (await run.one(stages.RENDER, request)).html


def _spelled(concepts: Sequence[str], study: Study) -> list[str]:
    return list(dict.fromkeys(own_name(name.strip(), study.settings.layers) for name in concepts))
