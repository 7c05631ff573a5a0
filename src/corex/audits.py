"""The library's calls on a finished run. Only those that run the model import torch.

`run` is a `Run` or its folder. What they return as a dict is what `--json` prints.
"""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from corex import inquiries, pipeline, stages
from corex.desk import Desk
from corex.forms import read_forms, save_sheet, sheet_options
from corex.local import finish
from corex.names import keep_names, naming_of, take_up_names
from corex.output import EXPORT, REFERENCES, REPAIRED, RUN, as_json, check_folder, write_folder
from corex.paths import PathLike, printable, read_file
from corex.runs import DOCUMENTS, Run
from corex.settings import listed, relearning
from corex.store import FORMAT
from corex.suggesting.words import words_of
from corex.v1.verbalization_pb2 import WriteSheetRequest
from corex.verbalization.casebook import Casebook
from corex.verbalization.export import EXPORTS, exported
from corex.verbalization.ratings import score
from corex.verbalization.result import Document, document


def ablate(
    run: Run | PathLike,
    *,
    controls: int | None = None,
    device: str = "auto",
    store: PathLike | None = None,
    progress: bool = False,
) -> Document:
    """The masking study: what the model does without the rules' concepts, and without others."""
    desk = Desk(run, store, device, progress)
    order = inquiries.ablation_order(desk.study(), desk.evidence, controls)
    return {"format": FORMAT} | document(finish(pipeline.ablate(order, desk.runner)))


def relearn(
    run: Run | PathLike,
    *,
    forbid: str | Iterable[str] = (),
    require: str | Iterable[str] = (),
    allow: str | Iterable[str] = (),
    mask: str | Iterable[str] = (),
    learner: str | None = None,
    max_literals: int | None = None,
    tolerance: float | None = None,
    time_limit: float | None = None,
    domain: PathLike | None = None,
    verify: str | None = None,
    out: PathLike | None = None,
    device: str = "auto",
    store: PathLike | None = None,
    progress: bool = False,
) -> Run:
    """Learn again from the stored facts. Constraints add to the run's, and `allow` lifts one.

    With a `mask`, the stored images go through the masked model first.
    """
    wishes = relearning(
        forbid,
        require,
        allow,
        mask,
        learner=learner,
        max_literals=max_literals,
        tolerance=tolerance,
        time_limit=time_limit,
        domain=domain,
        verify=verify,
    )
    if out is not None:
        check_folder(Path(out), RUN)
    desk = Desk(run, store, device, progress)
    order = inquiries.relearning_order(desk.study(), desk.evidence, wishes)
    new = desk.here.run_of(finish(pipeline.relearn(order, desk.runner)))
    if out is not None:
        new.save(out)
    return new


def verify(
    run: Run | PathLike,
    *,
    sample: int | None = None,
    out: PathLike | None = None,
    device: str = "auto",
    store: PathLike | None = None,
    progress: bool = False,
) -> Document:
    """Whether each concept and relation is a real reason, and which concepts are shortcuts.

    `out` gets the run with its rules revised by these verdicts.
    """
    if out is not None:
        check_folder(Path(out), RUN)
    desk = Desk(run, store, device, progress)
    study, new = desk.study(), desk.run
    order = inquiries.verifying_order(study, desk.evidence, sample)
    if not study.HasField("verification") or order.settings != study.settings:
        new = desk.here.run_of(finish(pipeline.relearn(order, desk.runner)))
    if out is not None:
        new.save(out)
    return {key: new.result[key] for key in ("format", "rules", "fidelity")} | new.verification


def repair(
    run: Run | PathLike,
    out: PathLike,
    *,
    mask: str | Iterable[str] = (),
    refit: bool = False,
    device: str = "auto",
    store: PathLike | None = None,
    progress: bool = False,
) -> Document:
    """Save the model without some concepts, by default the shortcuts', and compare the two."""
    check_folder(Path(out), REPAIRED)
    desk = Desk(run, store, device, progress)
    request = inquiries.repair_request(desk.archived, listed(mask), refit)
    repaired = finish(desk.runner.one(stages.REPAIR_MODEL, request))
    write_folder(Path(out), REPAIRED, inquiries.repaired_files(repaired, desk.store))
    return {"format": FORMAT} | document(repaired.repair)


def suggest_names(
    run: Run | PathLike,
    concepts: str | Iterable[str] = (),
    *,
    words: PathLike | Iterable[str] | None = None,
    device: str = "auto",
    store: PathLike | None = None,
) -> Run:
    """Have an image-text model suggest names. A run that is given as a folder is rewritten.

    `words` is a file with one on each line, or a list.
    """
    given, desk = words_of(words), Desk(run, store, device)
    order = inquiries.suggestion_order(desk.study(), listed(concepts), given)
    new = desk.run_of(finish(pipeline.suggest(order, desk.runner)))
    if not isinstance(run, Run):
        new.save(run, DOCUMENTS)
    return new


def why(
    run: Run | PathLike,
    image: PathLike,
    *,
    prove: bool = False,
    device: str = "auto",
    store: PathLike | None = None,
) -> Document:
    """Why the rules decide as they do on a file, or else on the run's image with this path."""
    desk = Desk(run, store, device)
    subject = read_file(image) if Path(image).is_file() else printable(os.fspath(image))
    return document(finish(inquiries.contrast(desk.study(), subject, prove, desk.runner)))


def describe_concepts(
    run: Run | PathLike,
    concepts: str | Iterable[str] = (),
    *,
    references: int | None = None,
    out: PathLike | None = None,
    store: PathLike | None = None,
) -> Document:
    """The ranks and reference images of some concepts, by default the rules'. `out` gets JPEGs."""
    desk = Desk(run, store)
    portraits = finish(inquiries.portray(desk.study(), listed(concepts), references, desk.runner))
    result = {"format": FORMAT, "concepts": [document(portrait) for portrait in portraits]}
    if out is not None:
        pictures = {
            "{}-{}.jpg".format(re.sub(r"[^\w.]", "-", portrait.concept), number): reference.jpeg
            for portrait in portraits
            for number, reference in enumerate(portrait.references, 1)
        }
        index = as_json(result | {REFERENCES.listing: list(pictures)})
        write_folder(Path(out), REFERENCES, {REFERENCES.index: index, **pictures})
    return result


def name_concepts(
    run: Run | PathLike,
    names: Mapping[str, str] | None = None,
    *,
    language: str | None = None,
    store: PathLike | None = None,
) -> Run:
    """Name concepts for all runs on this model. A run that is given as a folder is rewritten."""
    desk = Desk(run, store)
    study = inquiries.reworded(desk.study(), language)
    keep_names(naming_of((names or {}).items(), study.settings), study.settings, desk.here.names)
    take_up_names(study.settings, desk.here.names)
    new = desk.rewritten(study)
    if not isinstance(run, Run):
        new.save(run, DOCUMENTS)
    return new


def export(run: Run | PathLike, out: PathLike, *, store: PathLike | None = None) -> Document:
    """Write the facts, the examples and the theory for Prolog, and the theory for ProbLog."""
    desk = Desk(run, store)
    book, index = Casebook(desk.study(), desk.store), {"format": FORMAT, "exported": list(EXPORTS)}
    files = {name: exported(book, name) for name in EXPORTS}
    write_folder(Path(out), EXPORT, {EXPORT.index: as_json(index), **files})
    return index


def rating_sheet(
    run: Run | PathLike,
    out: PathLike,
    *,
    items: int | None = None,
    descriptions: str | Iterable[str] = (),
    seed: int = 0,
    store: PathLike | None = None,
) -> Document:
    """Write the page, the form and the key of a human study. Returns the key."""
    options, desk = sheet_options(items, descriptions, seed), Desk(run, store)
    request = WriteSheetRequest(study=desk.study(), options=options)
    sheet = desk.here.call(stages.WRITE_SHEET, request).sheet
    save_sheet(sheet, out)
    return document(sheet.key)


def score_ratings(key: PathLike, forms: PathLike | Iterable[PathLike]) -> Document:
    """Mean ranks and Krippendorff's alpha. `key` is a sheet's key.json, or its folder."""
    return document(score(read_forms(key, forms)))
