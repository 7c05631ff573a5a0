"""What Aleph and Popper share: the facts that they get, and what becomes of their rules."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from corex.errors import CorexError, LimitError, MissingProgramError
from corex.induction.constraints import Constraints
from corex.induction.learners import Learner
from corex.induction.literals import candidates, meeting
from corex.induction.problem import MIN_COVER, Problem
from corex.induction.theories import tidy
from corex.programs import Ending
from corex.relations.definitions import distinct
from corex.relations.facts import Facts
from corex.v1.induction_pb2 import LearnerSettings
from corex.v1.theory_pb2 import SIGN_NEG, SIGN_POS, Literal, Rule, Theory

SECONDS = 300
MEMORY = 8 * 2**30
MAX_FACTS = 10_000_000
MAX_PAIRS = 20_000_000  # of concepts in the fit images, which we hold while we choose the facts
PREFIX = "is_"  # of each relation, so that none has the name of one of the program's predicates


@dataclass(frozen=True)
class Task:
    """As in the paper, a signed concept is a constant: c30_pos. No text of a user's is in it."""

    facts: Facts
    decided: np.ndarray
    images: np.ndarray  # the frames to learn from
    constraints: Constraints = field(default_factory=lambda: Constraints((), ()))

    def rows(self, relation: str, support: int, constrained: bool = True) -> list[tuple[str, ...]]:
        """An image and constants for each fact of a literal that holds on `support` targets."""
        return self._rows(*self._chosen(relation, support, constrained))

    def tables(self, support: int) -> dict[str, list[tuple[str, ...]]]:
        """The rows of each relation that has any, and that no earlier one says in other words."""
        chosen, count = {}, 0
        for name in distinct(self.facts.relations):
            chosen[name] = self._chosen(name, support, constrained=True)
            if (count := count + len(chosen[name][0])) > MAX_FACTS:
                raise _too_many(f"{MAX_FACTS:,} facts")
        return {name: rows for name, own in chosen.items() if (rows := self._rows(*own))}

    def examples(self, target: bool) -> Iterator[str]:
        return (f"i{frame}" for frame in np.flatnonzero(self.images & (self.decided == target)))

    def literal(self, relation: str, constants: Sequence[str]) -> Literal:
        """From the program's own words."""
        if relation not in self.facts.relations or len(constants) != self.facts.arity(relation):
            raise CorexError(f"The learner gave {relation[:80]!r} with {len(constants)} concepts.")
        literal = Literal(relation=relation)
        for constant in constants:
            if not (match := re.fullmatch(r"c([0-9]{1,7})_(pos|neg)", constant)):
                raise CorexError(f"The learner gave a rule with {constant[:80]!r} for a concept.")
            literal.concepts.append(self.facts.vocabulary.name(int(match[1])))
            literal.signs.append(SIGN_POS if match[2] == "pos" else SIGN_NEG)
        return literal

    def _chosen(
        self, relation: str, support: int, constrained: bool
    ) -> tuple[np.ndarray, np.ndarray, dict[int, tuple[str, ...]]]:
        """Each fact's frame and a key for its literal, and the constants by their key."""
        facts, arity = self.facts, self.facts.arity(relation)
        true = facts.stating(relation) & self.images[facts.frame]
        frames = facts.frame[true]
        keys = (2 * facts.first[true] + facts.first_positive[true]).astype(np.int64) << 32
        keys |= (2 * facts.second[true] + facts.second_positive[true]).astype(np.uint32)
        known, hits = np.unique(keys[self.decided[frames]] if support else keys, return_counts=True)
        constants = {
            key: tuple(map(_constant, divmod(key, 2**32)[:arity]))
            for key in known[hits >= support].tolist()
        }
        if constrained and self.constraints.forbidden:
            allow = self.constraints.allow
            constants = {k: c for k, c in constants.items() if allow(self.literal(relation, c))}
        kept = np.isin(keys, list(constants))
        return frames[kept], keys[kept], constants

    def _rows(
        self, frames: np.ndarray, keys: np.ndarray, constants: dict[int, tuple[str, ...]]
    ) -> list[tuple[str, ...]]:
        names = [f"i{frame}" for frame in range(self.facts.frame_count)]
        return [(names[frame], *constants[key]) for frame, key in zip(frames, keys, strict=True)]


# Gives rules, and whether it was stopped early.
Program = Callable[[Task, float], tuple[list[list[Literal]], bool]]


def learner(program: Program, locate: Callable[[], object]) -> Learner:
    return Learner(partial(learn, program), SECONDS, locate)


def learn(program: Program, problem: Problem, settings: LearnerSettings, deadline: float) -> Theory:
    """The program sees only images on which the required literals hold, and its rules get them."""
    if np.square(np.bincount(problem.singles.presence().frame)).sum() > MAX_PAIRS:
        raise _too_many(f"{MAX_PAIRS:,} pairs of concepts")
    facts, decided, constraints = problem.facts, problem.decided, Constraints.of(settings)
    if (chosen := _required_literals(problem, constraints)) is None:
        return Theory()
    required, images = chosen
    found: list[list[Literal]] = []
    stopped = False
    if (images & decided).sum() >= MIN_COVER and (images & ~decided).any():
        found, stopped = program(Task(facts, decided, images, constraints), deadline)
    options = [[tidy([*required, *own]) for own in found], [tidy(required)]]
    theories = [
        _within_budget(
            [Rule(literals=own) for own in rules if own and constraints.accept(own)],
            problem,
            settings,
        )
        for rules in options
    ]
    theory = max(theories, key=lambda scored: scored[0])[1]
    theory.partial = stopped
    return theory


def named_file(variable: str, what: str) -> Path:
    """Only whoever starts the process can name a program, and never a request."""
    if not (file := Path(os.environ.get(variable, "")).expanduser().absolute()).is_file():
        raise MissingProgramError(f"{variable} names no file. Set it to {what}.")
    return file


def failure(name: str, ending: Ending) -> CorexError:
    if ending.overran == "memory":
        return LimitError(
            f"{name} was stopped at {MEMORY // 2**30} GiB before it had a rule. "
            "Give fewer images, --concepts or --relations."
        )
    return MissingProgramError(
        f"{name} failed. Check that it is version 5, and runs by itself. "
        f"It said: {ending.last_words}"
    )


def _too_many(limit: str) -> LimitError:
    return LimitError(
        f"An outside learner gets at most {limit}. Give fewer images, --concepts or --relations, "
        "or use --learner native."
    )


def _constant(signed: int) -> str:
    return f"c{signed // 2}_{'pos' if signed % 2 else 'neg'}"


def _required_literals(
    problem: Problem, constraints: Constraints
) -> tuple[list[Literal], np.ndarray] | None:
    """For each requirement the most promising literal, and the images on which all hold."""
    literals: list[Literal] = []
    images = np.ones(len(problem.decided), bool)
    found = candidates(problem, constraints) if constraints.required else []
    for own, meets in zip(constraints.required, meeting(constraints.required, found), strict=True):
        if not meets.any():
            return None
        if not any(map(own.is_met_by, literals)):
            worth = np.where(problem.decided, 1, -0.5) * images
            options = (found[index] for index in np.flatnonzero(meets))
            # The program can narrow a rule but not widen it, so a relation is the last resort.
            best = max(options, key=lambda x: (not x.relational, worth @ x.holds - x.extra_cost))
            literals.append(best.literal)
            images &= best.holds
    return literals, images


def _within_budget(
    rules: list[Rule], problem: Problem, settings: LearnerSettings
) -> tuple[int, Theory]:
    """The images that it gets right, and a theory of the best rules that do not memorise."""
    decided = problem.decided
    left = [(rule, problem.facts.fires(rule)) for rule in rules]
    left = [(rule, fires) for rule, fires in left if (fires & decided).sum() >= MIN_COVER]
    kept, fired, budget = [], np.zeros_like(decided), settings.max_literals
    while fitting := [pair for pair in left if len(pair[0].literals) <= budget]:
        worth = np.where(decided, 1, -1) * ~fired
        best = max(fitting, key=lambda pair: worth @ pair[1] / len(pair[0].literals))
        left = [pair for pair in left if pair is not best]
        kept.append(best)
        fired, budget = fired | best[1], budget - len(best[0].literals)
    kept.sort(key=lambda pair: -pair[1].sum())
    theory = Theory(rules=[rule for rule, _ in kept], dropped_rules=len(left))
    return int((fired == decided).sum()), theory
