"""A batch's YAML file. See docs/batches.md."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from corex.batches.columns import FIGURES, check_threshold
from corex.batches.matrix import DEFAULT, MAX_AT_ONCE, Cell, cells_of
from corex.batches.nodes import Value
from corex.errors import InputError
from corex.models.given import LIBRARIES
from corex.names import MAX_LENGTH, checked_name
from corex.paths import PathLike, printable
from corex.settings import Settings
from corex.v1.batch_pb2 import RunLabel
from corex.v1.gateway_pb2 import Batching, ExplainOptions

KEEP = ("all", "reports")
_OPTIONS: dict[str, Any] = dict(ExplainOptions.DESCRIPTOR.fields_by_name)
_LOADING: dict[str, Callable[[Value], Any]] = {
    "weights": lambda value: _path(value, "file of weights", os.path.exists),
    "size": lambda value: [side.whole() for side in value.split("[xX]")],
    "resize": Value.text,
    "mean": lambda value: [part.number() for part in value.split(",")],
    "std": lambda value: [part.number() for part in value.split(",")],
}
_TOP = ("models", "datasets", "pairs", "settings", "common", "exclude", "thresholds")


@dataclass
class Plan:
    """In `matrix`, the ids of models and data sets are their names."""

    matrix: Batching = field(default_factory=Batching)
    models: dict[str, tuple[str, dict[str, Any]]] = field(default_factory=dict)  # with options
    folders: dict[str, tuple[Path, Path | None]] = field(default_factory=dict)  # and held out
    keep: str = KEEP[0]
    cells: list[Cell] = field(default_factory=list)  # the runs of the matrix


def read_plan(file: PathLike) -> Plan:
    """All that can be refused without loading a model or an image is."""
    try:
        plan = _plan(Value.read(file))
    except RecursionError as error:
        raise InputError(f"{file} merges too many mappings into each other.") from error
    try:
        plan.cells = cells_of(plan.matrix)
    except InputError as error:
        raise type(error)(f"{file}: {error}") from error
    return plan


def _plan(document: Value) -> Plan:
    top, plan = document.fields((*_TOP, "keep", "at_once"), spare="x-"), Plan()
    matrix = plan.matrix
    for name, entry in _named(_required(top, "models", document), "model", _model_name):
        _add_model(plan, name, entry)
    for name, entry in _named(_required(top, "datasets", document), "images", _folder_name):
        _add_dataset(plan, name, entry)
    matrix.pairs.extend(_pairs(top))
    matrix.common.CopyFrom(_options(top.get("common")))
    if "settings" in top:
        matrix.settings.extend(_variants(top["settings"]))
    for pattern in top["exclude"].items() if "exclude" in top else ():
        names = pattern.fields(tuple(RunLabel.DESCRIPTOR.fields_by_name))
        if not names:
            raise pattern.error(
                "An exclusion needs a model, dataset, target, contrast or settings."
            )
        matrix.exclude.append(RunLabel(**{key: own.text() for key, own in names.items()}))
    if "thresholds" in top:
        _add_thresholds(matrix, top["thresholds"])
    if "at_once" in top:
        if not 1 <= (count := top["at_once"].whole()) <= MAX_AT_ONCE:
            raise top["at_once"].error(f"`at_once` is {count}. Give 1 to {MAX_AT_ONCE}.")
        matrix.at_once = count
    if "keep" in top:
        if (keep := top["keep"].text()) not in KEEP:
            raise top["keep"].error(f"`keep` is {keep[:60]!r}. Give {' or '.join(KEEP)}.")
        plan.keep = keep
    return plan


def _named(
    value: Value, source: str, default: Callable[[dict[str, Value]], str]
) -> Iterator[tuple[str, dict[str, Value]]]:
    """From a mapping by name, or from a list. An entry that is one value is its `source`."""
    more = {"model": tuple(_LOADING), "images": ("holdout_images", "pairs")}[source]
    known = (source, *more, "settings")
    # With this key it is one entry, whose other keys would else be taken for names.
    if value.is_mapping and source not in value.entries():
        given: list[tuple[str | None, Value]] = list(value.entries().items())
    else:
        given, known = [(None, own) for own in value.items()], ("name", *known)
    taken: set[str] = set()
    for name, own in given:
        entry = own.fields(known) if own.is_mapping else {source: own}
        _required(entry, source, own)
        stated = entry["name"].text() if "name" in entry else name
        yield _new_name(stated or default(entry)[:MAX_LENGTH], own, taken), entry


def _new_name(given: str, place: Value, taken: set[str]) -> str:
    with place.blamed():
        name = checked_name(given, f"The name {given[:MAX_LENGTH]!r}")
    if name in taken:
        raise place.error(f"Two entries are called {name!r}. Give each a `name` of its own.")
    taken.add(name)
    return name


def _required(entry: dict[str, Value], key: str, place: Value) -> Value:
    if key not in entry:
        raise place.error(f"The key `{key}` is missing here. Add it.")
    return entry[key]


def _model_name(entry: dict[str, Value]) -> str:
    return Path(entry.get("weights", entry["model"]).text()).name or "model"


def _folder_name(entry: dict[str, Value]) -> str:
    return printable(_path(entry["images"], "folder of images", os.path.isdir).resolve().name)


def _add_model(plan: Plan, name: str, entry: dict[str, Value]) -> None:
    source = entry["model"].text()
    file, _, function = source.rpartition(":")
    if file.endswith(".py"):
        source = f"{_path(entry['model'], 'model file', os.path.isfile, file)}:{function}"
    elif not source.startswith(tuple(f"{library}:" for library in LIBRARIES)):
        forms = " Or give timm:NAME, torchvision:NAME or FILE.py:FUNCTION, and `weights`."
        source = str(_path(entry["model"], "folder of a model", os.path.isdir, hint=forms))
    plan.models[name] = source, {k: read(entry[k]) for k, read in _LOADING.items() if k in entry}
    plan.matrix.models.add(name=name, id=name, options=_options(entry.get("settings")))


def _add_dataset(plan: Plan, name: str, entry: dict[str, Value]) -> None:
    images, held_out = _path(entry["images"], "folder of images", os.path.isdir), None
    if "holdout_images" in entry:
        held_out = _path(entry["holdout_images"], "folder of images", os.path.isdir)
    plan.folders[name] = images, held_out
    plan.matrix.datasets.add(
        name=name,
        id=name,
        holdout_dataset=held_out and name,
        pairs=_pairs(entry),
        options=_options(entry.get("settings")),
    )


def _path(
    value: Value, what: str, exists: Callable[[Path], bool], text: str = "", hint: str = ""
) -> Path:
    path = value.file.parent / os.path.expanduser(text or value.text())  # noqa: PTH111 (it never raises)
    if not exists(path):
        raise value.error(
            f"{printable(str(path))[:300]} is no {what}. Paths start at the folder of this "
            f"file.{hint}"
        )
    return path


def _pairs(entry: dict[str, Value]) -> Iterator[Batching.Pair]:
    for pair in entry["pairs"].items() if "pairs" in entry else ():
        if pair.is_mapping:
            classes = pair.fields(("target", "contrast"))
        elif pair.is_list and len(pair.items()) <= 2:
            classes = dict(zip(("target", "contrast"), pair.items(), strict=False))
        else:
            # `[bee, ant]` could be one pair or two targets.
            raise pair.error(
                "`pairs` is a list of pairs. Write `[[bee, ant]]` for one class against another, "
                "or `[[bee], [ant]]` for each against the rest."
            )
        contrast = classes.get("contrast")
        yield Batching.Pair(
            target=_required(classes, "target", pair).text(),
            contrast="" if contrast is None or contrast.is_null else contrast.text(),
        )


def _variants(value: Value) -> Iterator[Batching.Variant]:
    taken: set[str] = set()
    if value.is_list:
        for own in value.items():
            entry = own.fields(("name", *_OPTIONS))
            name = entry.pop("name").text() if "name" in entry else _variant_name(entry)
            yield Batching.Variant(name=_new_name(name, own, taken), options=_read_options(entry))
    elif all(own.is_mapping or _is_bare(name, own) for name, own in value.entries().items()):
        for name, own in value.entries().items():
            yield Batching.Variant(name=_new_name(name, own, taken), options=_options(own))
    else:
        yield Batching.Variant(name=DEFAULT, options=_options(value))


def _is_bare(name: str, value: Value) -> bool:
    """A variant that changes nothing, and not an option whose value was forgotten."""
    return value.is_null and name.replace("-", "_") not in _OPTIONS


def _variant_name(entry: dict[str, Value]) -> str:
    parts = (f"{key}={','.join(x.text() for x in own.items())}" for key, own in entry.items())
    return " ".join(parts)[:MAX_LENGTH] or DEFAULT


def _options(value: Value | None) -> ExplainOptions:
    return _read_options(value.fields(tuple(_OPTIONS)) if value else {})


def _read_options(entry: dict[str, Value]) -> ExplainOptions:
    options = {}
    for name, value in entry.items():
        with value.blamed():
            settings = Settings.given({name: _option(name, value)})
            settings.message()
        options[name] = getattr(settings, name)
    return ExplainOptions(**options)


def _option(name: str, value: Value) -> Any:
    kind = _OPTIONS[name]
    if value.is_null:
        raise value.error(f"{value.key} has no value. Give one, or leave it out.")
    if name == "domain":
        return _path(value, "Prolog file", os.path.isfile)
    if kind.is_repeated:
        return [own.text() for own in value.items()]
    readers = {kind.TYPE_STRING: Value.text, kind.TYPE_DOUBLE: Value.number}
    return readers.get(kind.type, Value.whole)(value)


def _add_thresholds(matrix: Batching, value: Value) -> None:
    if not (columns := value.fields(FIGURES)):
        raise value.error("`thresholds` names no column. Give one, or leave it out.")
    for column, own in columns.items():
        if not own.is_mapping:
            raise own.error(f"Say which way {column} is bounded, as in {{min: 0.9}} or {{max: 0}}.")
        bounds = {end: bound.number() for end, bound in own.fields(("min", "max")).items()}
        with own.blamed():
            check_threshold(matrix.thresholds.add(column=column, **bounds))
