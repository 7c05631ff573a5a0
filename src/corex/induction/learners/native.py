"""The native learner.

It has up to four ways to learn: tersely with presence alone, with relations too, with signs too,
and robustly, which is by counting where that is allowed. Cross-validation on the fit images chooses
among them.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from corex.induction.constraints import Constraints
from corex.induction.learners import Learner
from corex.induction.literals import Candidate, candidates, meeting
from corex.induction.problem import MIN_COVER, Problem
from corex.induction.search import Bits, Rule, Search
from corex.induction.theories import tidy
from corex.induction.votes import Ballot
from corex.relations.counting import COUNTING
from corex.v1.induction_pb2 import LearnerSettings
from corex.v1.theory_pb2 import Literal, Theory

FOLDS = 4
TERSE_COST = 1.5  # the images that a literal must set right
ROBUST_COST = 0.2
NOISE = 0.3  # the chance that a noisy copy has a concept as some other image has it
ADDING_UP = 0.3
NEARLY_EXACT = 0.98
MAX_COPIES = 64
MAX_NOISY_IMAGES = 20_000  # with more real images than this, chance fits are rare anyway


@dataclass(frozen=True)
class Way:
    """Examples to search on, each made from one fit image, and the costs of the literals."""

    bits: Bits
    covers: np.ndarray
    origin: np.ndarray
    costs: np.ndarray
    robust: bool = False


@dataclass(frozen=True)
class Attempt:
    theory: list[Rule]
    right: np.ndarray  # per fit image, when the way is tried without that image's fold
    stable: bool = False  # at least half of those tries give the same theory
    relational: bool = False
    robust: bool = False
    vote: Literal | None = None  # in place of the theory
    adds_up: bool = False  # the more of its conditions hold, the higher is the model's margin

    @property
    def length(self) -> int:
        return len(self.vote.concepts) if self.vote else sum(map(len, self.theory))


def learn(problem: Problem, settings: LearnerSettings, deadline: float) -> Theory:
    constraints = Constraints.of(settings)
    if not (found := candidates(problem, constraints)):
        return Theory()
    contest = Contest(found, constraints, problem.margin, deadline)
    attempts = [contest.best(settings.max_literals, contest.may_count)]
    partial = contest.cut_short
    for budget in (2**power for power in reversed(range(8))):
        if budget < attempts[-1].length and not contest.cut_short:
            shorter = contest.best(budget, contest.may_count)
            attempts += [shorter] if shorter.length and not contest.cut_short else []

    chosen = attempts[0]
    if settings.HasField("tolerance"):
        enough = max(own.right.mean() for own in attempts) - settings.tolerance
        chosen = [own for own in attempts if own.right.mean() >= enough][-1]
        partial = contest.cut_short
    theory = Theory(partial=partial)
    if chosen.vote:
        theory.rules.add(literals=[chosen.vote])
    for rule in sorted(chosen.theory, key=lambda rule: -contest.fires([rule]).sum()):
        theory.rules.add().literals.extend(tidy([found[index].literal for index in rule]))
    for own in reversed(attempts if chosen.length and not contest.cut_short else []):
        theory.lengths.add(literals=own.length, fidelity=own.right.mean())
    return theory


class Contest:
    """Among the ways to learn."""

    def __init__(
        self,
        found: Sequence[Candidate],
        constraints: Constraints,
        margin: np.ndarray,
        deadline: float,
    ) -> None:
        decided = margin > 0
        self.found, self.margin, self.decided, self.deadline = found, margin, decided, deadline
        self.holds = np.array([candidate.holds for candidate in found])
        self.required = meeting(constraints.required, found)
        self.may_count = constraints.only_counting or (
            not constraints.required and constraints.allow(Literal(relation=COUNTING))
        )
        self.cut_short = False
        shuffled = np.random.default_rng(0).permutation(len(decided))
        self.fold = np.empty(len(decided), int)
        self.fold[shuffled[np.argsort(decided[shuffled], kind="stable")]] = (
            np.arange(len(decided)) % FOLDS
        )

    def best(self, budget: int, counting: bool = False) -> Attempt:
        attempts = self._attempts(budget, counting)
        best = next(attempts)
        while not (self.cut_short or best.right.all()) and (rival := next(attempts, None)):
            if rival.length and not self.cut_short and (not best.length or _displaces(rival, best)):
                best = rival
        return best

    def fires(self, theory: Sequence[Rule]) -> np.ndarray:
        fired = np.zeros(len(self.decided), bool)
        for rule in theory:
            fired |= self.holds[list(rule)].all(0)
        return fired

    def _attempts(self, budget: int, counting: bool) -> Iterator[Attempt]:
        """From the most to the least preferred."""
        yield from (self._attempt(way, budget) for way in self._terse_ways)
        # A head that adds up many weak concepts fits no short theory, and a search then seizes on
        # chance. A count does not, and nor do rules that must survive noise.
        if counting:
            yield self._counted(budget)
        elif self._noisy_way:
            yield self._attempt(self._noisy_way, budget)

    @cached_property
    def _terse_ways(self) -> list[Way]:
        images = np.arange(len(self.decided))
        signed = np.array([candidate.signed for candidate in self.found])
        relational = np.array([candidate.relational for candidate in self.found])
        costs = self._costs(max(TERSE_COST, len(images) / 1000))
        bits = Bits(self.decided)
        covers = bits.pack(self.holds)
        unwanted = [signed | relational] * bool(relational.any()) + [signed] * bool(signed.any())
        return [
            Way(bits, covers, images, own)
            for own in (*(self._without(kind, costs) for kind in unwanted), costs)
        ]

    @cached_property
    def _noisy_way(self) -> Way | None:
        if not (copies := min(MAX_COPIES, MAX_NOISY_IMAGES // len(self.decided))):
            return None
        origin = np.tile(np.arange(len(self.decided)), copies + 1)
        bits = Bits(self.decided[origin])
        costs = self._costs(ROBUST_COST) * (copies + 1)
        return Way(bits, bits.pack(self._noisy(origin)), origin, costs, robust=True)

    def _costs(self, usual: float) -> np.ndarray:
        return usual + np.array([candidate.extra_cost for candidate in self.found])

    @cached_property
    def _ballots(self) -> list[Ballot]:
        """Without each fold, and then with all."""
        return [Ballot(self.found, self.decided, self.fold != fold) for fold in range(FOLDS + 1)]

    def _counted(self, budget: int) -> Attempt:
        *tries, whole = (ballot.vote(budget) for ballot in self._ballots)
        leads = np.array([vote.lead if vote else np.full(len(self.fold), -1) for vote in tries])
        lead = leads[self.fold, np.arange(len(self.fold))]
        right = (lead >= 0) == self.decided
        adds_up = _correlation_within(self.decided, lead, self.margin) > ADDING_UP
        vote = whole.literal if whole else None
        return Attempt([], right, robust=True, vote=vote, adds_up=adds_up)

    def _without(self, unwanted: np.ndarray, costs: np.ndarray) -> np.ndarray:
        """But for those that alone can meet a requirement."""
        needed = self.required[~(self.required & ~unwanted).any(1)].any(0)
        return np.where(unwanted & ~needed, np.inf, costs)

    def _noisy(self, origin: np.ndarray) -> np.ndarray:
        """The literals on the images and their copies. Those of one concept change together."""
        subjects = defaultdict(list)
        for index, candidate in enumerate(self.found):
            subjects[frozenset(candidate.literal.concepts)].append(index)
        count = len(self.decided)
        noisy = np.empty((len(self.found), len(origin)), bool)
        for concepts, indices in subjects.items():
            # Seeded by the subject, so that a constraint on one leaves the others' noise as it is.
            random = np.random.default_rng(zlib.crc32(" ".join(sorted(concepts)).encode()))
            # A draw beyond the images leaves the copy as it is.
            source = random.integers(round(count / NOISE), size=len(origin))
            source = np.where(source < count, source, origin)
            source[:count] = origin[:count]
            noisy[indices] = self.holds[indices].take(source, axis=1)
        return noisy

    def _search(self, way: Way, images: np.ndarray, budget: int) -> list[Rule]:
        examples = way.bits.pack(images[way.origin])
        search = Search(
            way.covers,
            way.bits.boundary,
            examples,
            way.costs,
            budget,
            self.deadline,
            self.required,
        )
        theory = search.best_theory()
        self.cut_short |= search.cut_short
        targets = self.decided & images
        return [rule for rule in theory if (self.fires([rule]) & targets).sum() >= MIN_COVER]

    def _attempt(self, way: Way, budget: int) -> Attempt:
        theory = self._final(way, budget)
        right, repeats = np.zeros(len(self.decided), bool), 0
        for fold in range(FOLDS):
            if not self.cut_short:
                own = self.fold == fold
                without = self._search(way, ~own, budget)
                right[own] = (self.fires(without) == self.decided)[own]
                repeats += set(without) == set(theory)
        relational = any(self.found[index].relational for rule in theory for index in rule)
        return Attempt(theory, right, repeats >= FOLDS / 2, relational, way.robust)

    def _final(self, way: Way, budget: int) -> list[Rule]:
        """Learn from all fit images, again and again until every relation earns its place."""
        while True:
            theory = self._search(way, np.ones(len(self.decided), bool), budget)
            used = {index for rule in theory for index in rule}
            idle = {index for index in used if self._is_idle(index, theory)}
            if not idle:
                return theory
            if self.cut_short:
                return [rule for rule in theory if idle.isdisjoint(rule)]
            pairs = [set(self.found[index].literal.concepts) for index in idle]
            banned = [
                index not in used - idle
                and candidate.both_present is not None
                and set(candidate.literal.concepts) in pairs
                for index, candidate in enumerate(self.found)
            ]
            way = replace(way, costs=np.where(banned, np.inf, way.costs))

    def _is_idle(self, index: int, theory: list[Rule]) -> bool:
        """It is a relation, and in some rule the mere presence of its concepts fits as well."""
        both = self.found[index].both_present
        if both is None:
            return False
        agreeing = (self.fires(theory) == self.decided).sum()
        for rule in theory:
            if index in rule:
                loosened = both & self.fires([tuple(other for other in rule if other != index)])
                if ((self.fires(theory) | loosened) == self.decided).sum() >= agreeing:
                    return True
        return False


def _correlation_within(sides: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    x, y = (v - np.where(sides, v[sides].mean(), v[~sides].mean()) for v in (first, second))
    return x @ y / (np.linalg.norm(x) * np.linalg.norm(y) or 1)


def _displaces(rival: Attempt, best: Attempt) -> bool:
    wins, losses = (rival.right & ~best.right).sum(), (best.right & ~rival.right).sum()
    chance = 2 * np.sqrt(wins + losses)
    if best.relational:
        # A sign can hide a position, so only a clearly better theory displaces a relation.
        return wins - losses > max(chance, 0.02 * len(best.right))
    rough = rival.adds_up and best.right.mean() < NEARLY_EXACT
    if rival.robust and not rival.relational and (rough or not best.stable):
        # A terse theory that changes with the images, or that only sketches a sum, owes its lead,
        # if it is small, to luck.
        return wins - losses > -chance
    return wins > losses


LEARNERS = {"native": Learner(learn)}
