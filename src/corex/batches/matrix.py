"""From the matrix of a batch to its runs."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from corex.batches.columns import check_threshold
from corex.errors import InputError, LimitError
from corex.names import checked_name
from corex.output import folder_names
from corex.settings import Settings, arities, check_constraints, check_one_holdout, listed, whole
from corex.v1.batch_pb2 import RunLabel
from corex.v1.gateway_pb2 import Batching, CreateJobRequest, ExplainOptions
from corex.v1.job_pb2 import JobSettings

MAX_RUNS = 1000  # at about ten events a run, far below Temporal's limit on a history
MAX_CONSTRAINTS = 200_000  # over all runs, since each run's are read on their own
AT_ONCE, MAX_AT_ONCE = 4, 32
MAX_CLASS_LENGTH = 200
DEFAULT = "default"
RUNS_FOLDER = "runs"
_RIVALS = {"concepts": "quantile", "quantile": "concepts"}


class Cell(NamedTuple):
    """One run of the matrix."""

    label: RunLabel
    request: CreateJobRequest
    error: str  # why its model or its data set is not there


def cells_of(batch: Batching) -> list[Cell]:
    """Checked as far as can be without the models. One model's come together, to load it once."""
    for threshold in batch.thresholds:
        check_threshold(threshold)
    at_once(batch)
    cells = _without(batch.exclude, list(itertools.starmap(_cell, _combinations(batch))))
    if not cells:
        raise InputError("The exclusions leave no run. Exclude less.")
    _check_constraint_count(cells)
    for cell in cells:
        try:
            settings_of(cell.request)
        except InputError as error:
            raise InputError(f"{title(cell.label)}: {error}") from error
    return cells


def at_once(batch: Batching) -> int:
    return whole("at-once", batch.at_once, 1, MAX_AT_ONCE) if batch.HasField("at_once") else AT_ONCE


def settings_of(request: CreateJobRequest) -> JobSettings:
    options = _stated(request.options)
    check_one_holdout(options.get("holdout"), request.holdout_dataset or None)
    settings = Settings(**options).message()
    if not settings.domain.program:
        check_constraints(settings.learner, arities(settings.relations.sets, settings.domain))
    return settings


def pair_name(label: RunLabel | Batching.Pair) -> str:
    return f"{label.target} vs {label.contrast or 'the rest'}"


def title(label: RunLabel) -> str:
    return f"{label.model} on {label.dataset}, {pair_name(label)}, {label.settings}"


def folders_of(labels: Sequence[RunLabel]) -> list[str]:
    """Below the batch's own, such as runs/v2/insects/bee_vs_ant/default."""
    paths = [(own.model, own.dataset, pair_name(own), own.settings) for own in labels]
    levels = [folder_names(dict.fromkeys(names)) for names in zip(*paths, strict=True)]
    return [
        "/".join([RUNS_FOLDER, *map(dict.__getitem__, levels, path, strict=True)]) for path in paths
    ]


def _combinations(batch: Batching) -> Iterator[tuple[Any, ...]]:
    variants = list(batch.settings) or [Batching.Variant(name=DEFAULT)]
    _check_names("model", map(_name, batch.models))
    _check_names("data set", map(_name, batch.datasets))
    _check_names("variant of the settings", (own.name for own in variants))
    blocks = []
    for images in batch.datasets:
        pairs = images.pairs or batch.pairs
        _check_pairs(pairs, _name(images))
        blocks += [(images, pair) for pair in pairs]
        if len(batch.models) * len(blocks) * len(variants) > MAX_RUNS:
            raise LimitError(
                f"The matrix has more than {MAX_RUNS:,} runs, before its exclusions. "
                "Divide it into several batches."
            )
    for model, (images, pair), variant in itertools.product(batch.models, blocks, variants):
        yield batch.common, model, images, pair, variant


def _cell(
    common: ExplainOptions,
    model: Batching.Model,
    images: Batching.Images,
    pair: Batching.Pair,
    variant: Batching.Variant,
) -> Cell:
    options = _merged(_stated(common), _stated(model.options))
    if images.holdout_dataset:
        options.pop("holdout", None)  # a share is for the data sets that have no such folder
    options = _merged(_merged(options, _stated(images.options)), _stated(variant.options))
    classes: dict[str, Any] = {"target": pair.target, "contrast": pair.contrast}
    return Cell(
        RunLabel(model=_name(model), dataset=_name(images), settings=variant.name, **classes),
        CreateJobRequest(
            model=model.id,
            dataset=images.id,
            holdout_dataset=images.holdout_dataset,
            options=options,
            **classes,
        ),
        model.error or images.error,
    )


def _stated(message: ExplainOptions | RunLabel) -> dict[str, Any]:
    return {field.name: value for field, value in message.ListFields()}


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    return {name: own for name, own in under.items() if _RIVALS.get(name) not in over} | over


def _name(entry: Batching.Model | Batching.Images) -> str:
    return entry.name or entry.id


def _without(exclusions: Iterable[RunLabel], cells: list[Cell]) -> list[Cell]:
    having: dict[tuple[str, str], set[int]] = defaultdict(set)
    for number, cell in enumerate(cells):
        for name in _stated(cell.label).items():
            having[name].add(number)
    everything, excluded = set(range(len(cells))), set()
    for names in map(_stated, exclusions):
        if not (fitting := everything.intersection(*(having[own] for own in names.items()))):
            given = ", ".join(f"{field} {name!r}" for field, name in names.items())
            raise InputError(f"The exclusion of {given} fits no run. Check its names.")
        excluded |= fitting
    return [cell for number, cell in enumerate(cells) if number not in excluded]


def _check_constraint_count(cells: Iterable[Cell]) -> None:
    options = (cell.request.options for cell in cells)
    counts = (len(listed([*own.forbid, *own.require, *own.mask])) for own in options)
    if any(total > MAX_CONSTRAINTS for total in itertools.accumulate(counts)):
        raise LimitError(
            f"Together, the runs forbid, require and mask more than {MAX_CONSTRAINTS:,} things. "
            "Divide them into several batches."
        )


def _check_names(noun: str, names: Iterable[str]) -> None:
    counts = Counter(checked_name(name, f"The name of a {noun}") for name in names)
    if not counts or "" in counts:
        raise InputError(f"The batch needs at least one {noun}, and a name for each.")
    _check_once(noun, counts)


def _check_pairs(pairs: Sequence[Batching.Pair], dataset: str) -> None:
    if not pairs:
        raise InputError(
            f"The data set {dataset!r} has no classes to explain. Give `pairs`, for it or for all."
        )
    for pair in pairs:
        if not pair.target or max(len(pair.target), len(pair.contrast)) > MAX_CLASS_LENGTH:
            raise InputError(
                f"A pair needs a target, and a class has at most {MAX_CLASS_LENGTH} characters."
            )
    _check_once("pair", Counter(map(pair_name, pairs)))


def _check_once(noun: str, counts: Counter[str]) -> None:
    name, count = counts.most_common(1)[0]
    if count > 1:
        raise InputError(f"The {noun} {name!r} is given twice. Give each once.")
