"""Ranking methods by their metrics: Friedman's test, Nemenyi's, and what the metrics tell."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import scikit_posthocs
from scipy import stats

from corex.errors import InputError
from corex.metrics import LOWER_IS_BETTER, NAMES, as_numbers
from corex.tabular.columns import texts_of
from corex.v1.tables_pb2 import Score
from corex.v1.theory_pb2 import Metrics

ALPHA = 0.05
MIN_METHODS = 3
MAX_METHODS = 30  # for the test of each pair, and its plot
# As Vilone and Longo's result files call them.
_PUBLISHED = {"complete": "completeness", "rule_n": "rules", "avg_length": "rule_length"}


def scores_in(frame: pd.DataFrame) -> list[Score]:
    """From a table with a row for each data set and method."""
    frame = frame.rename(columns=_PUBLISHED)
    if lacking := [name for name in ("dataset", "method", *NAMES) if name not in frame]:
        raise InputError(f"The scores have no column {lacking[0]!r}. Add it, even if it is empty.")
    try:
        figures = frame[list(NAMES)].astype(float).to_dict("records")
        metrics = [
            Metrics(
                **{k: round(v) if k == "rules" else v for k, v in own.items() if not np.isnan(v)}
            )
            for own in figures
        ]
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"A score is no number that its metric can have ({error}).") from error
    for name in ("completeness", "correctness", "fidelity", "robustness"):
        if (wrong := frame[name].astype(float).abs() > 1).any():
            raise InputError(f"A {name} is {frame[name][wrong].iloc[0]}. Give shares from 0 to 1.")
    names = zip(texts_of(frame["dataset"]), texts_of(frame["method"]), metrics, strict=True)
    return [Score(subject=subject, method=method, metrics=own) for subject, method, own in names]


def ranking(scores: Sequence[Score]) -> dict[str, Any]:
    table = _table(scores)
    subjects, overall = table.index.unique(0), overall_ranking(scores)
    with warnings.catch_warnings(action="ignore"):  # of a metric that never varies
        spearman = table.corr("spearman")
    return {
        "subjects": {name: _tested(_ranks(table.loc[name])) for name in subjects},
        "overall": overall if overall["blocks"] > 1 else None,
        "entropy": {name: _unevenness(own.dropna().to_numpy()) for name, own in table.items()},
        "spearman": {name: _numbers(row) for name, row in spearman.iterrows()},
    }


def overall_ranking(scores: Sequence[Score]) -> dict[str, Any]:
    """Of the methods that every subject has, if there are two or more."""
    subjects = dict.fromkeys(own.subject for own in scores)
    counts = Counter(own.method for own in scores)
    common = [name for name, count in counts.items() if count == len(subjects)]
    if len(common) < 2:
        return _tested(pd.DataFrame())
    table = _table(scores)
    # Each subject is one block, in which a method counts with the sum of its ranks.
    totals = pd.DataFrame([_ranks(table.loc[name].loc[common]).sum() for name in subjects])
    return _tested(totals.rank(axis=1))


def _table(scores: Sequence[Score]) -> pd.DataFrame:
    index = pd.MultiIndex.from_tuples([(own.subject, own.method) for own in scores])
    if not index.is_unique:
        raise InputError(
            f"{index[index.duplicated()][0]} is scored twice. Give each a name of its own."
        )
    return pd.DataFrame([as_numbers(own.metrics) for own in scores], index, dtype=float)


def _ranks(metrics: pd.DataFrame) -> pd.DataFrame:
    """[metric, method], with 1 for the best. A metric counts only if all methods have it."""
    known = metrics.dropna(axis=1).T
    signs = [1 if name in LOWER_IS_BETTER else -1 for name in known.index]
    return known.mul(signs, axis=0).rank(axis=1)


def _tested(ranks: pd.DataFrame) -> dict[str, Any]:
    """`ranks` is [block, method]."""
    blocks, methods = ranks.shape
    result: dict[str, Any] = {
        "blocks": blocks,
        "mean_ranks": _numbers(ranks.mean().sort_values(kind="stable")),
    }
    result |= dict.fromkeys(["chi_square", "p", "critical_difference", "nemenyi"])
    if methods < MIN_METHODS or blocks < 2 or (ranks.nunique(axis=1) == 1).all():
        return result
    test = stats.friedmanchisquare(*ranks.to_numpy().T)
    result |= {"chi_square": float(test.statistic), "p": float(test.pvalue)}
    if methods > MAX_METHODS:
        return result
    quantile = stats.studentized_range.ppf(1 - ALPHA, methods, np.inf) / np.sqrt(2)
    pairs = scikit_posthocs.posthoc_nemenyi_friedman(ranks.to_numpy())
    pairs.index = pairs.columns = ranks.columns
    return result | {
        "critical_difference": float(quantile * np.sqrt(methods * (methods + 1) / (6 * blocks))),
        "nemenyi": {name: _numbers(row) for name, row in pairs.iterrows()},
    }


def _unevenness(values: np.ndarray) -> float | None:
    """The relative entropy of a metric's values to equal ones: 0 if it tells nothing apart."""
    if not len(values) or values.min() < 0:
        return None
    return float(stats.entropy(values, np.ones(len(values)))) if values.any() else 0.0


def _numbers(values: pd.Series) -> dict[Any, float | None]:
    return {name: None if np.isnan(value) else float(value) for name, value in values.items()}
