"""The columns of a batch's table, and the thresholds on them."""

import math
from collections.abc import Iterable, Iterator, Mapping

from corex.errors import InputError
from corex.metrics import as_numbers
from corex.v1.batch_pb2 import Appraisal, Threshold
from corex.v1.induction_pb2 import Ablation

COUNTS = ("images", "held_out_images", "skipped", "rules", "shortcuts", "unconfirmed")
DIFFERENCES = ("fidelity_gain", "ablation_drop")
_ROUNDING = 1e-9  # or a gain of 0.7 - 0.5 would miss a minimum of 0.2


def figures_of(appraisal: Appraisal) -> dict[str, float | None]:
    """By column, with None for what was not measured."""
    known = {field.name: value for field, value in appraisal.ListFields()}
    fidelity, f1 = appraisal.fidelity, appraisal.f1
    ablation = {
        f"f1_{way}": getattr(f1, way) for way in Ablation.Scores.DESCRIPTOR.fields_by_name
    } | {"ablation_drop": f1.random_control - f1.rule_and_irrelevant}
    return {
        "fidelity": fidelity.held_out,
        "fidelity_low": fidelity.low,
        "fidelity_high": fidelity.high,
        "majority": fidelity.majority,
        "fidelity_gain": fidelity.held_out - fidelity.majority,
        "fit": fidelity.fit,
        **as_numbers(appraisal.metrics),
        **(ablation if "f1" in known else dict.fromkeys(ablation)),
        **{name: known.get(name) for name in ("shortcuts", "unconfirmed", "model_accuracy")},
        "images": appraisal.images,
        "held_out_images": appraisal.held_out_images,
        "skipped": appraisal.skipped,
    }


FIGURES = tuple(figures_of(Appraisal()))


def check_threshold(threshold: Threshold) -> None:
    """Also refuses one that no run could meet, or miss, such as a percentage."""
    column = threshold.column
    if column not in FIGURES:
        raise InputError(
            f"The table has no column of numbers {column[:60]!r}. Give one of {', '.join(FIGURES)}."
        )
    bounds = [getattr(threshold, end) for end in ("min", "max") if threshold.HasField(end)]
    if not bounds or not all(map(math.isfinite, bounds)) or bounds != sorted(bounds):
        raise InputError(
            f"The threshold on {column} needs a min, a max, or a min that is not above its max."
        )
    low = -1 if column in DIFFERENCES else 0
    high = math.inf if column in (*COUNTS, "rule_length") else 1
    if wrong := [bound for bound in bounds if not low <= bound <= high]:
        reach = f"from {low} to {high}" if high == 1 else "of 0 or more"
        raise InputError(f"The threshold on {column} is {wrong[0]:g}. Give a number {reach}.")


def misses(
    figures: Mapping[str, float | None], thresholds: Iterable[Threshold]
) -> Iterator[tuple[str, str]]:
    """Each column that misses a threshold, and how."""
    for own in thresholds:
        if (value := figures[own.column]) is None or math.isnan(value):
            yield own.column, f"{own.column} was not measured"
        elif own.HasField("min") and value < own.min - _ROUNDING:
            yield own.column, f"{own.column} {value:.4g} is below {own.min:g}"
        elif own.HasField("max") and value > own.max + _ROUNDING:
            yield own.column, f"{own.column} {value:.4g} is above {own.max:g}"
