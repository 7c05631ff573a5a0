"""The library's calls that show a finished run: its views, and the same as figures."""

import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from corex import inquiries
from corex.desk import Desk
from corex.local import finish
from corex.notebook import View
from corex.output import FIGURES, as_json, check_folder, write_folder
from corex.paths import PathLike
from corex.runs import Run
from corex.settings import check_choice
from corex.store import FORMAT
from corex.verbalization.casebook import Casebook
from corex.verbalization.result import Document
lazy from corex.verbalization.figures.plates import FORMATS, Plates


def view(
    run: Run | PathLike,
    name: str | None = None,
    *,
    concept: str = "",
    image: PathLike | None = None,
    only: str = "",
    search: str = "",
    page: int = 0,
    device: str = "auto",
    store: PathLike | None = None,
) -> View:
    """One view for a notebook: by default that of the `image` or `concept`, or else the summary."""
    wanted, content = inquiries.view_of(name, concept, image, only, search, page)
    desk = Desk(run, store, device)
    return View(wanted.name, finish(inquiries.render(desk.study(), wanted, desk.runner, content)))


def save_figures(
    run: Run | PathLike,
    out: PathLike,
    *,
    format: str = "png",
    images: PathLike | Iterable[PathLike] = (),
    device: str = "auto",
    store: PathLike | None = None,
) -> Document:
    """Save the report's views as figures, and one that says why for each of the `images`."""
    check_choice("format", format, FORMATS)
    check_folder(Path(out), FIGURES)
    desk = Desk(run, store, device)
    with closing(Casebook(study := desk.study(), desk.store)) as book:
        plates = Plates(book)
        for image in [images] if isinstance(images, str | os.PathLike) else images:
            wanted, content = inquiries.view_of(None, image=image)
            if content is None:
                plates.ask(wanted, None)
            else:
                plates.ask(wanted, finish(inquiries.examine(study, content, desk.runner, True)))
        files = plates.files(format)
    index = {"format": FORMAT, FIGURES.listing: list(files)}
    write_folder(Path(out), FIGURES, {FIGURES.index: as_json(index), **files})
    return index
