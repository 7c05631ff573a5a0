"""The learners by name. Each gets a problem, its settings and a deadline on the monotonic clock."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from corex.errors import InputError
from corex.induction import aleph, native, outside, popper, probabilistic
from corex.induction.constraints import Constraints
from corex.induction.problem import Problem
from corex.v1.induction_pb2 import LearnerSettings
from corex.v1.theory_pb2 import Theory


@dataclass(frozen=True)
class Learner:
    learn: Callable[[Problem, LearnerSettings, float], Theory]
    seconds: float = 60  # its time limit, unless the user gives one
    locate: Callable[[], object] | None = None  # raises if its program is not installed


def _outside(program: outside.Program, locate: Callable[[], object]) -> Learner:
    return Learner(partial(outside.learn, program), 300, locate)


LEARNERS = {
    "native": Learner(native.learn),
    "probabilistic": Learner(probabilistic.learn),
    "aleph": _outside(partial(aleph.induce, noisy=True), aleph.locate),
    "aleph-strict": _outside(partial(aleph.induce, noisy=False), aleph.locate),
    "popper": _outside(partial(popper.induce, concepts_first=True), popper.locate),
    "popper-b": _outside(partial(popper.induce, concepts_first=False), popper.locate),
}


def learner_named(name: str) -> Learner:
    if name not in LEARNERS:
        raise InputError(f"--learner {name!r} is unknown. Give one of {', '.join(LEARNERS)}.")
    return LEARNERS[name]


def learn(problem: Problem, settings: LearnerSettings, deadline: float) -> Theory:
    theory = learner_named(settings.learner).learn(problem, settings, deadline)
    if not theory.rules and not theory.partial:
        theory.empty_reason = _why_empty(problem, Constraints.of(settings))
    theory.idle_predicates.extend(_idle_predicates(problem))
    return theory


def _idle_predicates(problem: Problem) -> list[str]:
    idle = list(problem.singles.predicates)
    for part in problem.parts(lambda facts: facts.bits != 0) if idle else ():
        idle = [name for name in idle if not part.stating(name).any()]
    return idle


def _why_empty(problem: Problem, constraints: Constraints) -> str:
    if not len(problem.singles.presence().frame):
        return "No concept has any relevance for this decision. Try another --layer."
    if words := constraints.words():
        return f"No rule was found {words}, so the constraints may be too tight. Drop some."
    return (
        f"No rule tells the model's decisions apart on the {len(problem.margin)} fit images. "
        "They may be too few, or the concepts the same in all of them. Add images, or try another "
        "--layer or another number of --concepts."
    )
