"""The induction stages: split the examples, learn a theory, and try it."""

import time

import numpy as np
from cachetools import LRUCache, cached

from corex.decision import rival_name
from corex.errors import InputError
from corex.images.split import find_groups, hold_out
from corex.induction.examples import Examples, Outcomes, check_shards
from corex.induction.fidelity import fidelity
from corex.induction.learners import learn, learner_named
from corex.induction.problem import Problem
from corex.induction.theories import probability
from corex.relations.facts import Facts
from corex.store import Store
from corex.v1.common_pb2 import Artifact, Dataset, Decision
from corex.v1.induction_pb2 import (
    CheckLearnerRequest,
    CheckLearnerResponse,
    EvaluateRequest,
    EvaluateResponse,
    InduceRequest,
    InduceResponse,
    SplitRequest,
    SplitResponse,
)
from corex.watcher import advance

MIN_IMAGES_PER_SIDE = 3
KEPT_ENTRIES = 2**22  # of facts, about 90 MB; with more, a learner reads them anew for each pass


def split(request: SplitRequest, store: Store) -> SplitResponse:
    images = store.get_message(request.dataset, Dataset).images
    check_shards(request.margins, [image.shard for image in images])
    margins = [
        store.get_table(shard, "margin")[0]["margin"].to_numpy() for shard in request.margins
    ]
    margin = np.array([margins[image.shard][image.row] for image in images])
    groups = find_groups(images, request.settings.groups)
    held_out = np.ones(len(images), bool)
    if request.HasField("settings"):
        if request.masks and len({*(margin > 0)}) == 1:
            side = request.decision.target.name if margin[0] > 0 else rival_name(request.decision)
            raise InputError(
                f"With its mask, the model says {side!r} on all {len(margin)} images, so there is "
                "no rule to learn. Mask fewer concepts, or forbid them instead."
            )
        _check_both_sides(margin > 0, request.decision, "images")
        held_out = hold_out(images, (margin > 0).astype(int), groups, request.settings)
        _check_both_sides(margin[~held_out] > 0, request.decision, "images that are not held out")
    examples = Examples(
        path=np.array([image.path for image in images], object),
        shard=np.array([image.shard for image in images]),
        row=np.array([image.row for image in images]),
        content=find_groups(images, ""),
        margin=margin,
        group=groups,
        held_out=held_out,
    )
    return SplitResponse(examples=examples.save(store))


def check_learner(request: CheckLearnerRequest, store: Store) -> CheckLearnerResponse:
    if locate := learner_named(request.learner).locate:
        locate()
    return CheckLearnerResponse()


def induce(request: InduceRequest, store: Store) -> InduceResponse:
    deadline = time.monotonic() + request.settings.time_limit_seconds
    examples = Examples.load(store, request.examples)
    check_shards(request.facts, examples.shard.tolist())

    @cached(LRUCache(KEPT_ENTRIES, getsizeof=lambda facts: len(facts.frame)))
    def load(shard: int) -> Facts:
        return _facts(request.facts[shard], store)

    problem = Problem.reading(examples, lambda: map(load, range(len(request.facts))))
    return InduceResponse(theory=learn(problem, request.settings, deadline))


def evaluate(request: EvaluateRequest, store: Store) -> EvaluateResponse:
    examples = Examples.load(store, request.examples)
    fired = np.zeros((len(examples.path), len(request.theory.rules)), bool)
    check_shards(request.facts, examples.shard.tolist())
    for shard, artifact in enumerate(request.facts):
        facts, own = _facts(artifact, store), examples.shard == shard
        for number, rule in enumerate(request.theory.rules):
            fired[own, number] = facts.fires(rule)[examples.row[own]]
    outcomes = Outcomes(examples, fired, probability(request.theory, fired))
    return EvaluateResponse(outcomes=outcomes.save(store), fidelity=fidelity(outcomes))


def _facts(shard: Artifact, store: Store) -> Facts:
    advance()
    return Facts.load(store, shard)


def _check_both_sides(decided: np.ndarray, decision: Decision, what: str) -> None:
    if len(decided) < 2 * MIN_IMAGES_PER_SIDE:
        raise InputError(
            f"There are too few images to learn from: {len(decided)} {what}. "
            f"Give at least {MIN_IMAGES_PER_SIDE} of each decision to learn from, and better 50."
        )
    for name, count in (
        (decision.target.name, decided.sum()),
        (rival_name(decision), (~decided).sum()),
    ):
        if count < MIN_IMAGES_PER_SIDE:
            how_often = (
                f"predicts {name!r} on only {count}" if count else f"never predicts {name!r} on any"
            )
            raise InputError(
                f"The model {how_often} of the {len(decided)} {what}, which is too few for rules "
                "to tell its decisions apart. Add images of that class, and check the class "
                "indices, --weights and the preprocessing (--size, --mean, --std)."
            )
