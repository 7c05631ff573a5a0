"""The learners by name. Each gets a problem, its settings and a deadline on the monotonic clock."""

from collections.abc import Callable

from corex.induction import native
from corex.induction.problem import Problem
from corex.v1.induction_pb2 import LearnerSettings
from corex.v1.theory_pb2 import Theory

LEARNERS: dict[str, Callable[[Problem, LearnerSettings, float], Theory]] = {"native": native.learn}
