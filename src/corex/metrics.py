"""Vilone and Longo's eight metrics of a rule set, alike for tables and for images."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from corex.relations.counting import length
from corex.v1.theory_pb2 import Metrics, Rule

NAMES = tuple(field.name for field in Metrics.DESCRIPTOR.fields)
LOWER_IS_BETTER = ("rules", "rule_length", "overlap")


class Answers(NamedTuple):
    """A rule set on some examples."""

    label: np.ndarray  # None where no rule fires
    firing: np.ndarray  # how many rules do, besides the one that says "otherwise"


class Shaken(NamedTuple):
    """Some of the examples, with a little noise."""

    examples: np.ndarray
    label: np.ndarray  # the rules'
    decided: np.ndarray  # the model's


def measure(
    rules: Sequence[Rule],
    classes: Collection[str],
    answers: Answers,
    decided: np.ndarray,
    truth: np.ndarray | None = None,
    shaken: Shaken | None = None,
) -> Metrics:
    """An example that no rule covers counts as wrong. `truth` is None where it is unknown."""
    label, covered = answers.label, _known(answers.label)
    correct = lasting = np.zeros(0)
    if truth is not None:
        correct = (label == truth)[_known(truth)]
    if shaken:
        own = shaken.examples
        lasting = (covered[own] & (shaken.label == label[own]))[shaken.decided == decided[own]]
    return Metrics(
        completeness=covered.mean(),
        correctness=correct.mean() if len(correct) else None,
        fidelity=(label == decided).mean(),
        robustness=lasting.mean() if len(lasting) else None,
        rules=len(rules),
        rule_length=length(rules) / max(len(rules), 1),
        class_fraction=len({rule.label for rule in rules} & {*classes}) / len({*classes}),
        overlap=(answers.firing > 1).mean(),
    )


def as_numbers(metrics: Metrics) -> dict[str, float | None]:
    return {name: getattr(metrics, name) if metrics.HasField(name) else None for name in NAMES}


def _known(labels: np.ndarray) -> np.ndarray:
    return np.not_equal(labels, np.array(None))
