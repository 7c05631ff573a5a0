"""The induction stages: learn a theory, and try it."""

import time

import numpy as np
from cachetools import LRUCache, cached

from corex.induction.examples import Examples, Outcomes, check_shards
from corex.induction.fidelity import fidelity
from corex.induction.learners import learn, learner_named
from corex.induction.problem import Problem
from corex.induction.theories import probability
from corex.relations.facts import Facts
from corex.store import Store
from corex.v1.common_pb2 import Artifact
from corex.v1.induction_pb2 import (
    CheckLearnerRequest,
    CheckLearnerResponse,
    EvaluateRequest,
    EvaluateResponse,
    InduceRequest,
    InduceResponse,
)
from corex.watcher import advance

KEPT_ENTRIES = 2**22  # of facts, about 90 MB; with more, a learner reads them anew for each pass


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
