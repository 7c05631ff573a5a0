"""Weighted rules, combined by noisy-or and fitted to the model's decisions by likelihood.

The native learner's rules, their parts and single literals form a pool. Rules join the theory while
they raise its likelihood by more than their literals cost.
"""

import itertools
import math
import time
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import minimize

from corex.induction.constraints import Constraints
from corex.induction.learners import Learner
from corex.induction.learners.native import Contest
from corex.induction.literals import candidates
from corex.induction.problem import MIN_COVER, Problem
from corex.induction.search import Rule, unmet
from corex.induction.theories import tidy
from corex.v1.induction_pb2 import LearnerSettings
from corex.v1.theory_pb2 import Theory
from corex.watcher import advance

TRIAL_WEIGHTS = np.array([0.2, 0.4, 0.6, 0.8, 0.95, 0.99])
DIGITS = 4
MAX_STRENGTH = -math.log(10**-DIGITS)


def learn(problem: Problem, settings: LearnerSettings, deadline: float) -> Theory:
    constraints = Constraints.of(settings)
    if not (found := candidates(problem, constraints)):
        return Theory()
    native = Contest(found, constraints, problem.margin, deadline)
    start = native.best(settings.max_literals).theory
    presence = [
        (index,) for index, own in enumerate(found) if not own.relational and not own.signed
    ]
    pool = [
        rule
        for rule in dict.fromkeys([*start, *_parts(start), *presence])
        if not unmet(native.required, [rule]).any()
        and (native.fires([rule]) & problem.decided).sum() >= MIN_COVER
    ]
    if not pool:
        return Theory(partial=native.cut_short)
    fit = _Fit(np.array([native.fires([rule]) for rule in pool]), problem.decided, pool)
    chosen = fit.improved([pool.index(rule) for rule in start], settings.max_literals, deadline)
    if not chosen:
        return Theory(partial=native.cut_short)
    leak, *weights = np.round(-np.expm1(-fit.strengths(chosen)[1]), DIGITS).tolist()
    theory = Theory(leak=leak, partial=native.cut_short or time.monotonic() > deadline)
    for weight, index in sorted(zip(weights, chosen, strict=True), reverse=True):
        theory.rules.add(weight=weight).literals.extend(tidy(found[k].literal for k in pool[index]))
    return theory


def _parts(rules: Sequence[Rule]) -> Iterator[Rule]:
    for rule in rules:
        for size in range(max(len(rule) - 2, 1), len(rule)):
            yield from itertools.combinations(rule, size)


class _Fit:
    """A rule's strength is -log(1 - weight). Strengths add up, and the likelihood is concave."""

    def __init__(self, fires: np.ndarray, decided: np.ndarray, pool: Sequence[Rule]) -> None:
        self.fires, self.decided = fires, decided
        self.sizes = np.array([len(rule) for rule in pool])
        self.cost = math.log(len(decided)) / 2  # of a literal, in nats, as in Schwarz's criterion

    def improved(self, chosen: list[int], budget: int, deadline: float) -> list[int]:
        """Take out a rule and refill, while that helps."""
        chosen = self._filled(chosen, budget)
        score, place = self._score(chosen), 0
        while place < len(chosen) and time.monotonic() < deadline:
            rival = self._filled(chosen[:place] + chosen[place + 1 :], budget)
            place += 1
            if (rival_score := self._score(rival)) > score + 1e-3:
                chosen, score, place = rival, rival_score, 0
        return chosen

    def strengths(self, chosen: Sequence[int]) -> tuple[float, np.ndarray]:
        """The highest log-likelihood, and the strengths of the leak and of each rule."""
        causes = self._causes(chosen)
        # Half an image of each kind on which a rule fires alone keeps its weight from 0 and 1.
        targets = np.vstack([causes[self.decided], np.eye(causes.shape[1])])
        shares = np.append(np.ones(self.decided.sum()), np.full(causes.shape[1], 0.5))
        others = causes[~self.decided].sum(0) + 0.5

        def loss(strengths: np.ndarray) -> tuple[float, np.ndarray]:
            total = targets @ strengths
            likelihood = shares @ np.log(-np.expm1(-total)) - others @ strengths
            return -likelihood, others - (shares / np.expm1(total)) @ targets

        bounds = [(10**-DIGITS, MAX_STRENGTH)] * len(others)
        best = minimize(loss, np.full(len(others), 0.5), jac=True, bounds=bounds, method="L-BFGS-B")
        return -best.fun, best.x

    def _causes(self, chosen: Sequence[int]) -> np.ndarray:
        """[image, the leak and each rule]"""
        return np.vstack([np.ones(len(self.decided)), self.fires[list(chosen)]]).T

    def _score(self, chosen: Sequence[int]) -> float:
        return self.strengths(chosen)[0] - self.cost * self.sizes[list(chosen)].sum()

    def _filled(self, chosen: list[int], budget: int) -> list[int]:
        while True:
            advance()
            total = (self._causes(chosen) @ self.strengths(chosen)[1])[:, None]
            added = -np.log1p(-TRIAL_WEIGHTS)
            on_targets = np.log(np.expm1(-total - added) / np.expm1(-total))
            changes = np.where(self.decided[:, None], on_targets, -added).astype(np.float32)
            gains = (self.fires @ changes).max(1) - self.cost * self.sizes
            gains[self.sizes > budget - self.sizes[chosen].sum()] = -np.inf
            gains[chosen] = -np.inf
            best = int(gains.argmax())
            if gains[best] <= 0 or self._score([*chosen, best]) <= self._score(chosen):
                return chosen
            chosen = [*chosen, best]


LEARNERS = {"probabilistic": Learner(learn)}
