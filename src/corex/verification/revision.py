"""Rewriting a theory by the verdicts on its relations."""

import copy
from collections.abc import Collection, Sequence

import numpy as np

from corex.induction.constraints import Constraints
from corex.induction.problem import Problem
from corex.induction.theories import is_weighted, probability, says_target, tidy
from corex.relations.counting import length
from corex.relations.definitions import PRESENCE
from corex.v1.induction_pb2 import LearnerSettings
from corex.v1.theory_pb2 import SIGN_ANY, Literal, Theory
from corex.v1.verification_pb2 import Probe
from corex.verification.claims import covered_by, is_among, is_usual

MAX_LOSS = 0.06  # of fit fidelity, for stating one relation


class Reviser:
    """It sees the fit images alone, and keeps to the learner's constraints and length."""

    def __init__(self, theory: Theory, problem: Problem, settings: LearnerSettings) -> None:
        self.theory, self.problem, self.constraints = theory, problem, Constraints.of(settings)
        self.budget = max(settings.max_literals, length(theory.rules))

    def revised(self, incidental: Sequence[Literal], confirmed: Sequence[Probe]) -> Theory:
        """Of two confirmed relations that cannot be told apart, the first is stated."""
        covered = [covered_by(rule, self.problem) for rule in self.theory.rules]
        for number in range(len(covered)):
            for literal in incidental:
                self._loosen(number, literal)
            for probe in confirmed:
                if is_usual(probe.claim, covered[number], self.problem):
                    self._state(number, probe)
        while length(self.theory.rules) > self.budget:
            self.theory = self._shortened()
        return self.theory if is_weighted(self.theory) else _without_repeats(self.theory)

    def _loosen(self, number: int, incidental: Literal) -> None:
        kept, present = [], []
        for own in self.theory.rules[number].literals:
            if not is_among(own, [incidental]):
                kept.append(own)
            elif not own.negated:
                present += [
                    Literal(relation=PRESENCE, concepts=[name], signs=[sign])
                    for name, sign in zip(own.concepts, own.signs, strict=True)
                ]
        named = len(kept) < len(self.theory.rules[number].literals)
        if named and kept + present and self.constraints.accept(kept + present):
            self.theory = self._with(number, kept + present)

    def _state(self, number: int, probe: Probe) -> None:
        literals = list(self.theory.rules[number].literals)
        if any(is_among(own, literals) for own in (probe.claim, *probe.entangled)):
            return
        # A sign may only have stood in for the relation.
        unsigned = [own for own in literals if not _is_presence(own, probe.claim.concepts)]
        rivals = [
            self._with(number, [*own, probe.claim])
            for own in (unsigned, literals)
            if self.constraints.accept([*own, probe.claim])
        ]
        best = max(rivals, key=self.fit, default=self.theory)
        fits = length(best.rules) <= max(self.budget, length(self.theory.rules))
        if fits and self.fit(best) >= self.fit(self.theory) - MAX_LOSS:
            self.theory = best

    def _shortened(self) -> Theory:
        """Without the presence that is missed least, or else without the last rule."""
        rivals = [
            self._with(number, others)
            for number, rule in enumerate(self.theory.rules)
            for literal in rule.literals
            if literal.relation == PRESENCE
            and (others := [own for own in rule.literals if own != literal])
            and self.constraints.accept(others)
        ]
        fewer = copy.deepcopy(self.theory)
        del fewer.rules[-1]
        return max(rivals, key=self.fit, default=fewer)

    def _with(self, number: int, literals: Sequence[Literal]) -> Theory:
        theory, literals = copy.deepcopy(self.theory), tidy(literals)
        signed = {own.concepts[0] for own in literals if _is_signed_presence(own)}
        del theory.rules[number].literals[:]
        theory.rules[number].literals.extend(
            own for own in literals if _is_signed_presence(own) or not _is_presence(own, signed)
        )
        return theory

    def fit(self, theory: Theory) -> float:
        fired = np.transpose([self.problem.facts.fires(rule) for rule in theory.rules])
        return float((says_target(probability(theory, fired)) == self.problem.decided).mean())


def _is_presence(literal: Literal, concepts: Collection[str]) -> bool:
    return literal.relation == PRESENCE and not literal.negated and literal.concepts[0] in concepts


def _is_signed_presence(literal: Literal) -> bool:
    return _is_presence(literal, literal.concepts) and literal.signs[0] != SIGN_ANY


def _without_repeats(theory: Theory) -> Theory:
    """A rule that asks for all that another does adds nothing."""
    theory = copy.deepcopy(theory)
    for number in reversed(range(len(theory.rules))):
        own = theory.rules[number].literals
        others = (rule for index, rule in enumerate(theory.rules) if index != number)
        if any(all(literal in own for literal in rule.literals) for rule in others):
            del theory.rules[number]
    return theory
