"""What a theory says about rows."""

from functools import cache

import numpy as np

from corex.metrics import Answers
from corex.relations.cells import MISSING, ONE_OF
from corex.relations.counting import COUNTING
from corex.tabular.columns import Columns
from corex.v1.theory_pb2 import Literal, Theory


def answers(theory: Theory, columns: Columns, matrix: np.ndarray) -> tuple[Answers, np.ndarray]:
    """Also the rule that decides each row, or -1."""
    cells = {
        own.name: (own, np.ascontiguousarray(x)) for own, x in zip(columns, matrix.T, strict=True)
    }

    def holds(literal: Literal) -> np.ndarray:
        if literal.relation == COUNTING:
            return np.sum([holds(own) for own in literal.parts], 0) >= literal.count
        column, values = cells[literal.column]
        gaps = np.isnan(values)
        if literal.relation == MISSING:
            return gaps != literal.negated
        if literal.relation == ONE_OF:
            inside = np.isin(values, [column.codes[own] for own in literal.values])
        else:
            inside = values > (literal.above if literal.HasField("above") else -np.inf)
            inside &= values <= (literal.up_to if literal.HasField("up_to") else np.inf)
        return np.where(gaps, literal.or_missing, inside != literal.negated)

    @cache  # as bits, since thousands of rules share their literals
    def cover(literal: bytes) -> np.ndarray:
        return np.packbits(holds(Literal.FromString(literal)))

    deciding, firing = np.full(len(matrix), -1), np.zeros(len(matrix), int)
    for number, rule in enumerate(theory.rules):
        if not rule.literals:
            deciding[deciding < 0] = number
            continue
        bits = np.bitwise_and.reduce([cover(own.SerializeToString()) for own in rule.literals])
        rows = np.flatnonzero(np.unpackbits(bits).view(bool))
        firing[rows] += 1
        deciding[rows[deciding[rows] < 0]] = number
    cover.cache_clear()
    labels = np.array([*(rule.label for rule in theory.rules), None], object)
    return Answers(labels[deciding], firing), deciding
