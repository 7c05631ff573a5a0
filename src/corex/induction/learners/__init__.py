"""The learners. A module here lists its own in `LEARNERS`: `aleph` has aleph and aleph-strict."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from corex.errors import InputError
from corex.induction.constraints import Constraints
from corex.induction.problem import Problem
from corex.v1.induction_pb2 import LearnerSettings
from corex.v1.theory_pb2 import Theory


@dataclass(frozen=True)
class Learner:
    learn: Callable[[Problem, LearnerSettings, float], Theory]  # by a monotonic deadline
    seconds: float = 60  # its time limit, unless the user gives one
    locate: Callable[[], object] | None = None  # raises if its program is not installed


def all_learners() -> dict[str, Learner]:
    return {name: own for module in _modules() for name, own in _learners_of(module).items()}


def learner_named(name: str) -> Learner:
    """It imports only the module that the name starts with, since some take long."""
    module = name.partition("-")[0]
    if module not in _modules() or name not in _learners_of(module):
        choices = ", ".join(all_learners())
        raise InputError(f"--learner {name!r} is unknown. Give one of {choices}.")
    return _learners_of(module)[name]


def learn(problem: Problem, settings: LearnerSettings, deadline: float) -> Theory:
    theory = learner_named(settings.learner).learn(problem, settings, deadline)
    if not theory.rules and not theory.partial:
        theory.empty_reason = _why_empty(problem, Constraints.of(settings))
    theory.idle_predicates.extend(_idle_predicates(problem))
    return theory


def _modules() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def _learners_of(module: str) -> dict[str, Learner]:
    return importlib.import_module(f"{__name__}.{module}").LEARNERS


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
