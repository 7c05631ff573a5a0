"""Friedman's ranking of a batch's variants, each a model with its settings."""

from collections.abc import Sequence
from typing import Any

from corex.batches.matrix import pair_name
from corex.table_settings import distinct_names
from corex.tabular.ranking import MAX_METHODS, MIN_METHODS, overall_ranking
from corex.v1.batch_pb2 import Ledger
from corex.v1.tables_pb2 import Score


def standings(entries: Sequence[Ledger.Entry]) -> dict[str, Any]:
    """A block is a data set with a pair. One in which no run succeeded does not count."""
    keys = list(dict.fromkeys((own.label.model, own.label.settings) for own in entries))
    varied = len({settings for _, settings in keys}) > 1
    spelled = (f"{model} ({settings})" if varied else model for model, settings in keys)
    names = dict(zip(keys, distinct_names(spelled), strict=True))
    scores = [
        Score(
            subject=f"{own.label.dataset}\n{pair_name(own.label)}",
            method=names[own.label.model, own.label.settings],
            metrics=own.appraisal.metrics,
        )
        for own in entries
        if own.HasField("appraisal")
    ]
    test = overall_ranking(scores)
    unranked = [name for name in names.values() if name not in test["mean_ranks"]]
    return test | {"unranked": unranked, "note": _note(test)}


def _note(test: dict[str, Any]) -> str:
    variants, blocks = len(test["mean_ranks"]), test["blocks"]
    if not variants:
        return "A ranking needs two variants that succeeded on every data set and pair."
    if variants < MIN_METHODS or blocks < 2:
        return (
            f"These are too few for a test. Friedman's needs {MIN_METHODS} variants and 2 blocks, "
            f"each a data set with a pair, and there are {variants} and {blocks}."
        )
    if test["p"] is None:
        return "The variants tie in every block, so there is nothing to test."
    if variants > MAX_METHODS:
        return f"Nemenyi's test is left out for more than {MAX_METHODS} variants."
    return ""
